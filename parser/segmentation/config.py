"""The config sections of the tokenizer and the splitter. See docs/configuration.md."""

from parser.config.types import BaseConfig, Count, Fraction, PositiveInt, Size, WindowOffsets
from parser.engine.config import NetworkConfig, WordConfig


class TokenizerConfig(BaseConfig, frozen=True):
    size: Size = 16
    min_count: PositiveInt = 2
    max_features: PositiveInt = 150_000
    dropout: Fraction = 0.15
    pseudo_labeled_words: Count = 0
    network: NetworkConfig = NetworkConfig()


class SplitterConfig(BaseConfig, frozen=True):
    words: WordConfig = WordConfig()
    window: WindowOffsets = (-4, -3, -2, -1, 0, 1, 2, 3)
    pseudo_labeled_words: Count = 4_000_000
    network: NetworkConfig = NetworkConfig()

    def __post_init__(self) -> None:
        if self.words.vectors:
            raise ValueError("splitter.words.vectors must be null")
