"""Adapts an existing lemmatizer for fine-tuning, without its original treebank."""

from collections import Counter

import msgspec
import numpy as np

from parser.corpus.scan import FORM
from parser.engine.weights import Weights, merge_with_prefixes, select_prefix
from parser.kernels.arrays import WeightArray
from parser.kernels.hash_table import ABSENT
from parser.pipeline.model import Model
from parser.tagging.lemma_tables import TAG_KEY, LemmatizerRules, compute_keys, export_table
from parser.tagging.lemmatizer import Lemmatizer
from parser.tagging.tagger import TagSet
from parser.training.context import TrainingContext
from parser.training.lemmatizer_tables import EntryEncoder, LemmaExample, read_examples


def extend_lemmatizer(context: TrainingContext, model: Model, old_tags: list[str]) -> Model:
    """Adapt the lemmatizer of `model`, trained for `old_tags`, to `model.metadata.tags`.

    A new tag behaves as the most similar old tag. A word of `context.train` that the lemmatizer
    usually gets wrong is added to the lookup table.
    """
    metadata = model.metadata
    config, rules = metadata.config.lemmatizer, metadata.lemmatizer_rules
    if not (config and rules):
        return model
    tags = TagSet(metadata.tags, metadata.tag_columns)
    weights = select_prefix(model.weights, "lemmatizer")
    weights |= _reindex_tags(weights, TagSet(old_tags, metadata.tag_columns), tags)
    batch = context.train
    predicted = Lemmatizer(config, rules, weights, tags).predict_lemmas(
        batch.get_column(FORM), tags.find_ids(batch).clip(min=0), batch.offsets
    )
    rules, lookup_weights = _add_corrections(
        rules,
        weights,
        read_examples(batch, tags),
        predicted.to_list(),
        context.config.words.min_count,
    )
    return Model(
        msgspec.structs.replace(metadata, lemmatizer_rules=rules),
        model.weights | merge_with_prefixes(lemmatizer=weights | lookup_weights),
    )


def _reindex_tags(weights: Weights, old_tags: TagSet, tags: TagSet) -> dict[str, WeightArray]:
    def split_tag(tag: str) -> tuple[str, set[str]]:
        return tag.partition("\t")[0], set(tag.replace("|", "\t").split("\t"))

    old_ids = {tag: index for index, tag in enumerate(old_tags.strings)}
    old_parts = list(map(split_tag, old_tags.strings))

    def find_nearest_id(tag: str) -> int:
        group, values = split_tag(tag)
        distances = [(group != old_group, len(values ^ old)) for old_group, old in old_parts]
        return distances.index(min(distances))

    ids = [old_ids[tag] if tag in old_ids else find_nearest_id(tag) for tag in tags.strings]
    return {
        "tag_keys": weights["tag_keys"][ids],
        "tag_vectors": weights["tag_vectors"][ids],
        "context_weights": weights["context_weights"].take([*ids, len(old_ids)], axis=2),
    }


def _add_corrections(
    rules: LemmatizerRules,
    weights: Weights,
    examples: dict[int, LemmaExample],
    predicted: list[str],
    min_count: int,
) -> tuple[LemmatizerRules, dict[str, WeightArray]]:
    encoder = EntryEncoder(
        rules.scripts, rules.lookup_lemmas.split("\n"), Counter(examples.values()), min_count
    )
    tag_keys = weights["tag_keys"][:, TAG_KEY].tolist()
    lemma_counts, correct_counts = Counter[tuple[str, int, str]](), Counter[tuple[str, int]]()
    for word, (form, lemma, tag, _, _) in examples.items():
        lemma_counts[form, 2 * tag_keys[tag], lemma] += 1
        correct_counts[form, 2 * tag_keys[tag]] += lemma == predicted[word]
    entries: dict[tuple[str, int], int] = {}
    for (form, qualifier, lemma), count in lemma_counts.most_common():
        is_improvement = (
            count > correct_counts[form, qualifier] and (form, qualifier) not in entries
        )
        if is_improvement and (entry := encoder.encode_lemma(form, lemma)) != ABSENT:
            entries[form, qualifier] = entry
    # Of equal keys, a table keeps the first.
    keys = np.concatenate([compute_keys(entries), weights["lookup_keys"]])
    values = np.concatenate([np.array([*entries.values()], np.int32), weights["lookup_values"]])
    rules = msgspec.structs.replace(rules, lookup_lemmas="\n".join(encoder.literals))
    return rules, export_table("lookup", keys, values, np.uint64)
