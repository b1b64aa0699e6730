"""`train` and `distill`: validate the options, prepare the data, and run training."""

import dataclasses
import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from parser.api.parser import Parser
from parser.corpus.annotations import Annotations
from parser.corpus.batch import Batch
from parser.corpus.scan import LEMMA, UPOS
from parser.errors import InputError, check_choice, check_seed
from parser.formats.conllu import format_conllu
from parser.io.discovery import find_files
from parser.io.files import STANDARD_STREAM, FilePath, open_input, to_path_list
from parser.pipeline.batches import INPUT_FORMATS, InputFormat
from parser.pipeline.config import Config
from parser.pipeline.lookup import find_model
from parser.pipeline.model import check_model_output, compute_fingerprint, save_model
from parser.training.configs import STAGES, ConfigResolver
from parser.training.shards import PseudoLabeledCorpus, Shard
from parser.training.treebanks import read_treebanks
lazy from parser.nn.devices import choose_device
lazy from parser.training.checkpoint import Checkpoints, check_checkpoint_directory
lazy from parser.training.context import TrainingContext
lazy from parser.training.lemmatizer_evidence import read_lexicon
lazy from parser.training.pseudo_labeling import PseudoLabeler
lazy from parser.training.run import run_training

log = logging.getLogger("cubeparse")


def train(
    train: FilePath,
    output: FilePath,
    *,
    dev: FilePath | None = None,
    config: FilePath | None = None,
    overrides: Mapping[str, Any] | None = None,
    init_model: Parser | FilePath | None = None,
    stages: str | Sequence[str] | None = None,
    text: FilePath | Sequence[FilePath] = (),
    lexicon: FilePath | None = None,
    abbreviations: FilePath | None = None,
    seed: int = 1,
    resume: bool = False,
    device: str = "cpu",
) -> Parser:
    """Train a model on a treebank, and save it. Progress goes to the logger "cubeparse".

    Args:
        train: The training set, in CoNLL-U or CoNLL-X.
        output: The model file to write.
        dev: The dev set. Default: a tenth of `train`.
        config: A built-in config's name, or a YAML file. Default: `balanced`.
        overrides: Config values by dotted key, as in `{"training.epochs": 5}`.
        init_model: A model to start from: a `Parser`, a file or a language code.
        stages: The stages of `init_model` to train. `parser`, the default, fine-tunes the tagger
            and the parser; `lemmatizer` and `tokenizer` train a new one. The others are kept.
        text: Plain text files, from which the lemmatizer and the tokenizer take word counts.
        lexicon: A file of forms, lemmas and UPOS tags, for the lemmatizer.
        abbreviations: A file of abbreviations, for the tokenizer.
        seed: The random seed.
        resume: Continue an interrupted run from its last completed epoch.
        device: A PyTorch device, such as `cuda`.

    Returns:
        The trained model.

    Raises:
        InputError: A file or an option is invalid, or `output` has an interrupted run's
            checkpoint and `resume` is not set.
        OSError: A file cannot be read.
    """
    text_paths = find_files(to_path_list(text))
    options = _RunOptions(
        train, output, dev, config, overrides or {}, lexicon, abbreviations, seed, resume, device
    )
    run = _TrainingRun(options, init_model, stages, text_paths, is_distillation=False)
    return run.train_model(text_paths)


def distill(
    teacher: Parser | FilePath | None,
    text: FilePath | Sequence[FilePath],
    train: FilePath,
    output: FilePath,
    *,
    input_format: InputFormat | None = None,
    labelled: FilePath | None = None,
    dev: FilePath | None = None,
    config: FilePath | None = None,
    overrides: Mapping[str, Any] | None = None,
    init_model: Parser | FilePath | None = None,
    stages: str | Sequence[str] | None = None,
    lexicon: FilePath | None = None,
    abbreviations: FilePath | None = None,
    seed: int = 1,
    resume: bool = False,
    device: str = "cpu",
) -> Parser:
    """Like `train`, but the model also learns from text that a teacher labels.

    Args:
        teacher: A `Parser`, a model file or a language code. If None, `text` must be CoNLL-U
            that already has trees.
        text: Files or directories of text.
        train: The gold training set.
        output: The model file to write.
        input_format: The layout of `text`, as for `--input-format`.
        labelled: A directory in which to keep the labeled text, for other students.
        dev: As for `train`, like all the remaining arguments.

    Returns:
        The student.

    Raises:
        InputError: As for `train`, or the teacher does not have the treebank's relations.
        OSError: A file cannot be read.
    """
    check_choice("input_format", input_format or "text", INPUT_FORMATS)
    shard_directory = labelled or f"{output}.labelled"
    text_paths = find_files(to_path_list(text), shard_directory)
    options = _RunOptions(
        train, output, dev, config, overrides or {}, lexicon, abbreviations, seed, resume, device
    )
    check_model_output(output, [_find_model_file(teacher)])
    run = _TrainingRun(options, init_model, stages, text_paths, is_distillation=True)
    teacher_parser = None if teacher is None else _load_parser(teacher, device)
    labeler = PseudoLabeler(teacher_parser, run.train, shard_directory)
    sources = labeler.detect_sources(text_paths, input_format)
    plain_text_paths = [
        source.path
        for source in sources
        if source.input_format != "conllu" and not source.text_field and _is_file(source.path)
    ]
    student = run.train_model(plain_text_paths, labeler.write_shards(sources))
    if labelled is None:
        labeler.remove_shards()
    return student


@dataclasses.dataclass(frozen=True)
class _RunOptions:
    train: FilePath
    output: FilePath
    dev: FilePath | None
    config: FilePath | None
    overrides: Mapping[str, Any]
    lexicon: FilePath | None
    abbreviations: FilePath | None
    seed: int
    resume: bool
    device: str


class _TrainingRun:
    """Construction reports every error that can be found before the long work."""

    def __init__(
        self,
        options: _RunOptions,
        init_model: Parser | FilePath | None,
        stages: str | Sequence[str] | None,
        text_paths: Sequence[str],
        is_distillation: bool,
    ) -> None:
        check_seed(options.seed)
        self._options, self._stages = options, _parse_stages(stages, init_model is not None)
        self._initial_model = None if init_model is None else _load_parser(init_model, "cpu").model
        initial_config = self._initial_model.metadata.config if self._initial_model else None
        self._resolver = ConfigResolver(
            options.config, options.overrides, initial_config, self._stages, is_distillation
        )
        inputs = [options.train, options.dev, options.lexicon, options.abbreviations, *text_paths]
        inputs += [_find_model_file(init_model), self._resolver.config.words.vectors]
        inputs += [options.config] if options.config and _is_file(options.config) else []
        check_model_output(options.output, inputs)
        check_checkpoint_directory(options.output, options.resume)
        self._device = choose_device(options.device)
        self.train, self._dev = read_treebanks(options.train, options.dev)
        self._check_resources(() if is_distillation else text_paths)

    def train_model(self, text_paths: Sequence[str], shards: Sequence[Shard] = ()) -> Parser:
        options = self._options
        word_count = sum(shard.word_count for shard in shards)
        config = self._resolver.adapt_to_data(self.train.word_count, word_count)
        fingerprint = self._compute_fingerprint(config, text_paths, shards)
        checkpoints = Checkpoints(options.output, fingerprint, options.resume)
        if options.resume and not checkpoints.directory.exists():
            log.info("%s does not exist, so training starts at epoch 1", checkpoints.directory)
        context = TrainingContext(
            config,
            self.train,
            self._dev,
            options.seed,
            self._device,
            checkpoints,
            PseudoLabeledCorpus(shards, config.training.roughened, options.seed),
            text_paths,
            options.lexicon,
            options.abbreviations,
        )
        model = run_training(context, self._initial_model, self._stages)
        save_model(model, options.output)
        checkpoints.remove()
        log.info("saved %s", options.output)
        return Parser(model, options.device)

    def _check_resources(self, text_paths: Sequence[str]) -> None:
        """Reject an option that no trained stage would read."""
        options, config = self._options, self._resolver.config
        has_lemmas = not self.train.get_column(LEMMA).get_blank_mask().all()
        trains_lemmatizer = "lemmatizer" in self._stages and config.lemmatizer and has_lemmas
        trains_tokenizer = "tokenizer" in self._stages and config.text
        sets_lemmatizer = any(key.startswith("lemmatizer.") for key in options.overrides)
        requests_lemmatizer = self._initial_model and "lemmatizer" in self._stages
        if not has_lemmas and config.lemmatizer and (sets_lemmatizer or requests_lemmatizer):
            raise InputError("there are no lemmas to train a lemmatizer on", options.train)
        for name, value, is_used, stage in (
            ("--lexicon", options.lexicon, trains_lemmatizer, "lemmatizer"),
            ("--abbreviations", options.abbreviations, trains_tokenizer, "tokenizer"),
            (
                "--text",
                text_paths,
                trains_lemmatizer or trains_tokenizer,
                "lemmatizer or tokenizer",
            ),
        ):
            if value and not is_used:
                raise InputError(f"{name} has no effect, as this run trains no {stage}")
        for path in filter(None, (options.lexicon, options.abbreviations, *text_paths)):
            if not _is_file(path):
                raise InputError("expected a regular file, as training reads it twice", path)
            with open_input(path):  # Rejects a binary file.
                pass
        if options.lexicon:
            read_lexicon(options.lexicon, self.train.get_column(UPOS).to_list())

    def _compute_fingerprint(
        self, config: Config, text_paths: Sequence[str], shards: Sequence[Shard]
    ) -> str:
        options, initial_model = self._options, self._initial_model
        paths = options.lexicon, options.abbreviations, config.words.vectors, *text_paths
        identity = [
            config,
            options.seed,
            self._stages,
            initial_model and compute_fingerprint(initial_model),
            [_hash_batch(batch) for batch in (self.train, self._dev)],
            [shard.path.name for shard in shards],
            [_hash_file(path) if path and _is_file(path) else None for path in paths],
        ]
        return hashlib.sha256(msgspec.json.encode(identity)).hexdigest()


def _parse_stages(stages: str | Sequence[str] | None, has_initial_model: bool) -> list[str]:
    if stages is None:
        return ["parser"] if has_initial_model else list(STAGES)
    if not has_initial_model:
        raise InputError("--stages needs --init-model, which supplies the other stages")
    names = [name.strip() for name in (stages.split(",") if isinstance(stages, str) else stages)]
    for name in names or [""]:
        check_choice("each of --stages", name, STAGES)
    return [name for name in STAGES if name in names]


def _load_parser(model: Parser | FilePath, device: str) -> Parser:
    """Only a model that uses PyTorch runs on `device`."""
    if isinstance(model, Parser):
        return model
    nlp = Parser.load(model)
    return Parser(nlp.model, device) if device != "cpu" and nlp.pipeline.uses_pytorch else nlp


def _find_model_file(model: Parser | FilePath | None) -> FilePath | None:
    return None if model is None or isinstance(model, Parser) else find_model(model)


def _is_file(path: FilePath) -> bool:
    return path != STANDARD_STREAM and os.path.isfile(path)


def _hash_batch(batch: Batch) -> str:
    return hashlib.sha256(format_conllu(Annotations(batch))).hexdigest()


def _hash_file(path: FilePath) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
