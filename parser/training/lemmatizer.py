"""Trains a lemmatizer for a model that already has a tagger."""

from typing import NamedTuple

import msgspec
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from parser.corpus.scan import FORM, LEMMA, UPOS
from parser.encoders.encoder import create_tag_feature_extractor, create_word_feature_extractor
from parser.engine.config import WordConfig
from parser.engine.embeddings import FIRST_ENTRY, NULL
from parser.engine.weights import merge_with_prefixes
from parser.kernels.arrays import BoolArray, Int32Array, IntArray, UInt8Array, WeightArray
from parser.kernels.jit import kernel
from parser.kernels.string_array import StringArray, encode_constant
from parser.kernels.unicode import CharacterTables, get_character_tables
from parser.nn.classifier import MASKED_SCORE
from parser.nn.embedders import StringEmbedder
from parser.nn.feedforward import ACTIVATION_FUNCTIONS
from parser.nn.layers import apply_dropout, create_uniform_parameter
from parser.nn.tensors import to_float16_array
from parser.pipeline.config import TrainingConfig
from parser.pipeline.model import Model
from parser.tagging.config import LemmatizerConfig
from parser.tagging.lemma_candidates import (
    AMBIGUOUS_LEXICON_ENTRY,
    CLASS,
    ENDING_HASH_COUNT,
    EVIDENCE,
    EXTRA_CLASS_COUNT,
    FIRST_ENDING,
    LEXICON_ENTRY,
    OPERATION,
    SOURCE,
    SOURCE_COUNT,
    CandidateBuffers,
    allocate_buffers,
    find_candidates,
)
from parser.tagging.lemma_tables import (
    CASE_CLASS_STRIDE,
    CASE_COUNT,
    EVIDENCE_CODE_COUNT,
    FREQUENCY_CLASS_STRIDE,
    IS_TREEBANK_LEMMA,
    LemmaTables,
    LemmatizerRules,
    load_lemma_tables,
)
from parser.tagging.lemmatizer import Lemmatizer
from parser.tagging.tagger import TagSet
from parser.training.context import TrainingContext
from parser.training.lemmatizer_evidence import (
    change_case,
    compute_text_evidence,
    count_words,
    read_lexicon,
)
from parser.training.lemmatizer_tables import (
    LemmaExample,
    TableBuilder,
    edit_form,
)
from parser.training.trainer import Step, TrainingTask

_WORDS = WordConfig(
    attributes=("shape", "suffix1", "suffix2", "suffix3", "prefix1"),
    min_count=3,
    hide_rare=5.0,
    dropout=0.2,  # Of all a word's features at once, so that the evidence alone must suffice.
)
_TRAINING = TrainingConfig(
    optimizer="adamw",
    learning_rate=0.01,
    schedule="one-cycle",
    decay_per_epoch=0.1,
    initial_range=0.1,
    batch_words=256,
    min_batches=20,
)
_IDENTITY_EXAMPLE = LemmaExample("0", "0", 0, 0, True)  # Keeps the training set non-empty.
# Added after training to the lexicon's lemma, which training underrates because a script usually
# produces the same lemma. The second value is for a form that is also a lemma in the lexicon.
_LEXICON_BONUS, _AMBIGUOUS_LEXICON_BONUS = 5.0, 2.0
_ENDING_LEARNING_RATE = 0.02
_EVIDENCE_LEARNING_RATE = 0.1
_TAG_NOISE = 0.1  # The probability of a random tag of the same group, like a tagger's error.


def train_lemmatizer(context: TrainingContext, model: Model) -> Model:
    """Return `model` with a lemmatizer trained as `context.config.lemmatizer` specifies.

    Any previous lemmatizer is replaced. Of `model`, training reads only the tag set. The result
    has no lemmatizer if that config section is null or if the treebank has no lemmas.
    """
    metadata, config = model.metadata, context.config.lemmatizer
    weights = {k: v for k, v in model.weights.items() if not k.startswith("lemmatizer.")}
    scores = {name: score for name, score in metadata.scores.items() if name != "lemmas"}
    rules = None
    if config and not context.train.get_column(LEMMA).get_blank_mask().all():
        torch.manual_seed(context.seed)
        task = LemmatizerTask(context, config, TagSet(metadata.tags, metadata.tag_columns))
        best = context.fit_task(task, msgspec.structs.replace(_TRAINING, epochs=config.epochs))
        rules, weights = task.rules, weights | merge_with_prefixes(lemmatizer=best.weights)
        scores |= {name: round(score, 2) for name, score in best.scores.items()}
    metadata = msgspec.structs.replace(
        metadata,
        config=msgspec.structs.replace(metadata.config, lemmatizer=config),
        lemmatizer_rules=rules,
        scores=scores,
    )
    return Model(metadata, weights)


class _Candidates(NamedTuple):
    """The candidates of the examples that have a correct one, padded to a common count."""

    examples: list[LemmaExample]
    fields: Int32Array  # [examples, candidates, fields]
    counts: IntArray
    is_correct: BoolArray  # [examples, candidates, cases]


class LemmatizerTask(TrainingTask):
    """Ranks the candidates of each word type, as if the lookup table lacked that word."""

    name = "lemmatizer"

    def __init__(self, context: TrainingContext, config: LemmatizerConfig, tags: TagSet) -> None:
        super().__init__()
        self._config, self._tag_set, self._dev = config, tags, context.dev
        builder = _build_tables(context, config, tags)
        self.rules = LemmatizerRules(
            builder.encoder.scripts,
            "\n".join(builder.encoder.literals),
            _WORDS.attributes,
            builder.context_entries,
        )
        self._table_weights = builder.export_weights()
        tables = load_lemma_tables(self.rules, self._table_weights, len(tags.groups))
        self._candidates = _collect_candidates(builder, tables)
        examples = self._candidates.examples
        self._tag_ids = np.array([example.tag for example in examples])
        self._sorted_tag_ids = np.sort(self._tag_ids)
        self.example_lengths = np.ones(len(examples), np.int64)
        self.gold_example_count = len(examples)

        network, limit = config.network, _TRAINING.initial_range
        forms = StringArray.from_strings(example.form for example in examples)
        extract_features = create_word_feature_extractor(_WORDS)
        self.words = StringEmbedder(
            forms, extract_features, _WORDS.min_count, network.hidden, limit
        )
        extract_features = create_tag_feature_extractor(tags.columns)
        self.tags = StringEmbedder(tags.spans, extract_features, 1, network.hidden, limit)
        class_count = len(builder.encoder.scripts) + EXTRA_CLASS_COUNT
        output_size = network.member_units or network.hidden
        limit = network.initial_gain * output_size**-0.5
        self.script_vectors = create_uniform_parameter((class_count, 1, output_size), limit)
        self.case_vectors = create_uniform_parameter((1, CASE_COUNT, output_size), limit)
        self.class_bias = nn.Parameter(torch.zeros(class_count, CASE_COUNT))
        self.ending_weights = nn.Parameter(torch.zeros(ENDING_HASH_COUNT))
        self.evidence_features: Tensor
        self.register_buffer("evidence_features", _create_evidence_features(), persistent=False)
        feature_count = self.evidence_features.shape[1]
        self.source_weights = nn.Parameter(torch.zeros(SOURCE_COUNT, feature_count, 1))
        self.case_weights = nn.Parameter(torch.zeros(1, feature_count, CASE_COUNT))
        self.shared_weights = nn.Parameter(torch.zeros(1, feature_count, 1))

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        parameters = self.source_weights, self.case_weights, self.shared_weights
        rates = dict.fromkeys(parameters, _EVIDENCE_LEARNING_RATE)
        return rates | {self.ending_weights: _ENDING_LEARNING_RATE}

    def _compute_evidence_weights(self) -> Tensor:
        weights = self.source_weights + self.case_weights + self.shared_weights
        return self.evidence_features @ weights

    def _embed_tags(self, tag_ids: IntArray) -> Tensor:
        ids = self.tags.sample_ids(tag_ids, 0, np.random.default_rng(0))
        return self.tags(ids)[FIRST_ENTRY:]  # type: ignore[no-any-return]

    def _sample_tags_of_same_group(self, tag_ids: IntArray, rng: np.random.Generator) -> IntArray:
        groups = self._tag_set.groups
        sorted_groups = groups[self._sorted_tag_ids]
        starts, ends = (
            sorted_groups.searchsorted(groups[tag_ids], side) for side in ("left", "right")
        )
        return np.take(self._sorted_tag_ids, np.asarray(rng.integers(starts, ends)))

    def compute_loss(self, items: IntArray, step: Step) -> Tensor:
        network, device = self._config.network, self.class_bias.device
        tag_ids = self._tag_ids[items]
        is_noisy = step.rng.random(len(items)) < _TAG_NOISE
        tag_ids[is_noisy] = self._sample_tags_of_same_group(tag_ids[is_noisy], step.rng)
        word_ids = self.words.sample_ids(items, _WORDS.hide_rare, step.rng)
        word_ids[step.rng.random(len(items)) < _WORDS.dropout] = NULL
        sums = self.words(word_ids)[FIRST_ENTRY:]
        sums = sums + self._embed_tags(tag_ids)
        hidden = apply_dropout(
            ACTIVATION_FUNCTIONS[network.activation](sums), network.dropout, True
        )
        hidden = hidden[:, : network.member_units]

        counts = self._candidates.counts[items]
        width = counts.max()
        fields = torch.as_tensor(self._candidates.fields[items, :width], device=device).long()
        is_correct = torch.as_tensor(self._candidates.is_correct[items, :width], device=device)
        is_padding = torch.as_tensor(np.arange(width) >= counts[:, None], device=device)
        script_scores = (hidden @ self.script_vectors[:, 0].T).gather(1, fields[..., CLASS])
        ending_scores = self.ending_weights.gather(0, fields[..., FIRST_ENDING:].flatten())
        evidence_ids = fields[..., SOURCE] * EVIDENCE_CODE_COUNT + fields[..., EVIDENCE]
        scores = (
            functional.embedding(fields[..., CLASS], self.class_bias)
            + functional.embedding(evidence_ids, self._compute_evidence_weights().flatten(0, 1))
            + (script_scores + ending_scores.view(*script_scores.shape, -1).sum(2))[:, :, None]
            + (hidden @ self.case_vectors[0].T)[:, None, :]
        ).masked_fill(is_padding[:, :, None], MASKED_SCORE)
        correct_scores = scores.masked_fill(~is_correct, MASKED_SCORE)
        return (scores.logsumexp((1, 2)) - correct_scores.logsumexp((1, 2))).sum()

    def export_weights(self) -> dict[str, WeightArray]:
        classes = self.script_vectors + self.case_vectors
        evidence_weights = self._compute_evidence_weights().detach()
        evidence_weights[LEXICON_ENTRY] += _LEXICON_BONUS
        evidence_weights[AMBIGUOUS_LEXICON_ENTRY] += _AMBIGUOUS_LEXICON_BONUS
        tensors = {
            "tag_vectors": self._embed_tags(np.arange(len(self._tag_set.groups))),
            "classes": functional.pad(classes, (0, self._config.network.hidden - classes.shape[2])),
            "ending_weights": self.ending_weights,
            "class_bias": self.class_bias,
            "evidence_weights": evidence_weights,
        }
        return {
            **self._table_weights,
            **merge_with_prefixes(words=self.words.export_weights()),
            **{name: to_float16_array(tensor) for name, tensor in tensors.items()},
        }

    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        """Score the dev set's lemmas given its gold tags. The last epoch is always selected."""
        tag_ids = self._tag_set.find_ids(self._dev)
        predicted = Lemmatizer(self._config, self.rules, weights, self._tag_set).predict_lemmas(
            self._dev.get_column(FORM), tag_ids.clip(min=0), self._dev.offsets
        )
        gold = self._dev.get_column(LEMMA)
        is_correct = (predicted.compute_hashes() == gold.compute_hashes()) | gold.get_blank_mask()
        return epoch, {"lemmas": 100 * float(is_correct.mean())}


def _build_tables(context: TrainingContext, config: LemmatizerConfig, tags: TagSet) -> TableBuilder:
    min_count, lexicon = context.config.words.min_count, []
    if context.lexicon_path:
        lexicon = read_lexicon(context.lexicon_path, context.train.get_column(UPOS).to_list())
    text_evidence = compute_text_evidence(count_words(context.text_paths), max(2, min_count))
    return TableBuilder(context.train, tags, lexicon, text_evidence, config.scripts, min_count)


def _create_evidence_features() -> Tensor:
    """Return [codes, features]: the parts of each evidence code, as indicator features."""
    codes = torch.arange(EVIDENCE_CODE_COUNT)
    frequency_classes = codes // FREQUENCY_CLASS_STRIDE
    case_classes = codes % FREQUENCY_CLASS_STRIDE // CASE_CLASS_STRIDE
    features = [
        functional.one_hot(codes % CASE_CLASS_STRIDE),
        functional.one_hot(case_classes) * (frequency_classes[:, None] > 0),
        frequency_classes[:, None] > frequency_classes.unique()[:-1],
    ]
    return torch.cat(features, dim=1).float()


@kernel
def _find_form_candidates(
    tables: LemmaTables,
    characters: CharacterTables,
    form: UInt8Array,
    tag: int,
    buffers: CandidateBuffers,
) -> int:
    return find_candidates(tables, characters, form, 0, len(form), tag, buffers)


def _collect_candidates(builder: TableBuilder, tables: LemmaTables) -> _Candidates:
    scripts, literals = builder.encoder.scripts, builder.encoder.literals
    all_examples = [
        _IDENTITY_EXAMPLE,
        *builder.example_counts,
        *builder.generate_inflected_examples(),
    ]
    strings = [*literals, *(example.form for example in all_examples)]
    strings += ["".join(script) for script in scripts]
    buffers = allocate_buffers(tables, 4 * max(len(string.encode()) for string in strings) + 1)
    examples, field_rows, correct_rows = [], [], []
    for example in all_examples:
        form, lemma, tag, group, is_standard = example
        if not is_standard:
            continue
        count = _find_form_candidates(
            tables, get_character_tables(), encode_constant(form), tag, buffers
        )
        fields, is_correct = buffers.candidates[:count].copy(), np.zeros((count, CASE_COUNT), bool)
        lower_form, lower_lemma = change_case(form), change_case(lemma)
        for index, operation in enumerate(fields[:, OPERATION].tolist()):
            if operation < len(scripts):
                candidate = edit_form(scripts[operation], form)
            else:
                candidate = literals[operation - len(scripts)]
            if change_case(candidate) == lower_lemma:
                is_correct[index] = [change_case(candidate, c) == lemma for c in range(CASE_COUNT)]
            # Leave-one-out: an unknown word is never the evidence for its own lemma.
            if builder.forms_by_lemma.get((change_case(candidate), group)) == {lower_form}:
                fields[index, EVIDENCE] &= ~IS_TREEBANK_LEMMA
        if is_correct.any():
            examples.append(example)
            field_rows.append(fields)
            correct_rows.append(is_correct)
    counts = np.array([len(fields) for fields in field_rows])
    is_candidate = np.arange(counts.max()) < counts[:, None]
    all_fields = np.zeros((*is_candidate.shape, buffers.candidates.shape[1]), np.int32)
    all_correct = np.zeros((*is_candidate.shape, CASE_COUNT), bool)
    all_fields[is_candidate] = np.concatenate(field_rows)
    all_correct[is_candidate] = np.concatenate(correct_rows)
    return _Candidates(examples, all_fields, counts, all_correct)
