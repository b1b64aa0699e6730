"""The tagger's and the lemmatizer's config sections. docs/configuration.md explains each key."""

from parser.config.types import BaseConfig, Fraction, PositiveInt, WindowOffsets
from parser.engine.config import NetworkConfig


class TaggerConfig(BaseConfig, frozen=True):
    words: WindowOffsets = (-2, -1, 0, 1, 2)
    context: WindowOffsets = ()
    network: NetworkConfig = NetworkConfig()
    feeds_parser: Fraction = 0.25

    def __post_init__(self) -> None:
        if not self.words and not self.context:
            raise ValueError("tagger.words and tagger.context must not both be empty")


class LemmatizerConfig(BaseConfig, frozen=True):
    scripts: PositiveInt = 256
    epochs: PositiveInt = 8
    network: NetworkConfig = NetworkConfig()
