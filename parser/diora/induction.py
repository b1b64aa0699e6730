"""`induce`: trains a DIORA model from text files."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from parser.config.loader import list_builtin_configs, load_yaml_config
from parser.diora.config import DioraConfig
from parser.diora.model import Diora
from parser.diora.tokenization import TOKENIZED_FORMATS, UNICODE_TOKENIZER, read_sentences
from parser.errors import check_seed
from parser.io.discovery import find_files
from parser.io.files import FilePath, to_path_list
from parser.pipeline.batches import InputFormat
from parser.pipeline.config import DEFAULT_CONFIG
from parser.pipeline.model import check_model_output
lazy from parser.diora.training import run_induction


def induce(
    text: FilePath | Sequence[FilePath],
    output: FilePath,
    *,
    input_format: InputFormat = "text",
    tokenizer: FilePath | None = None,
    config: FilePath | None = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int = 1,
    resume: bool = False,
    device: str = "cpu",
) -> Diora:
    """Train DIORA, an unsupervised constituency parser, on plain text.

    Args:
        text: Files or directories.
        output: The model file to write.
        input_format: The format of `text`, as for `Parser.parse_files`.
        tokenizer: The language code or file of a model that splits raw text into sentences and
            words. Default: `"unicode"`, which uses Unicode's language-independent word boundaries.
        config: A YAML file. Default: the built-in config.
        overrides: Config values by dotted key, as in `{"training.epochs": 5}`.
        seed: The random seed.
        resume: Whether to resume an interrupted run from its checkpoint.
        device: A PyTorch device, such as `"cuda"`.

    Returns:
        The model, as saved.

    Raises:
        InputError: If an argument, the config or the text is invalid.
        OSError: If a file cannot be read or written.
    """
    default_config = list_builtin_configs()[DEFAULT_CONFIG].parent / "induction" / "diora.yaml"
    diora_config = load_yaml_config(DioraConfig, config or default_config, overrides)
    check_seed(seed)
    if tokenizer is None and input_format not in TOKENIZED_FORMATS:
        tokenizer = UNICODE_TOKENIZER
    tokenizer_file = tokenizer if tokenizer and os.path.isfile(tokenizer) else None
    paths = find_files(to_path_list(text))
    check_model_output(output, [*paths, tokenizer_file, diora_config.vectors])
    sentences = (words for _, words in read_sentences(paths, input_format, tokenizer))
    tokenizer_name = None if tokenizer_file else os.fspath(tokenizer or UNICODE_TOKENIZER)
    return run_induction(sentences, output, diora_config, seed, resume, device, tokenizer_name)
