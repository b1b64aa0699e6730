"""The pretrained encoder's config section. docs/configuration.md explains each key."""

from typing import Annotated

import msgspec
from msgspec import Meta

from parser.config.types import BaseConfig, Count, Fraction, Size


class TransformerConfig(BaseConfig, frozen=True):
    name: str
    layers: Annotated[int, Meta(ge=1, le=100)] = 10
    frozen_layers: Count = 2
    splitter_layers: Count = 4
    size: Size = 512
    window: Annotated[int, Meta(ge=32, le=8192)] = 256
    learning_rate: Annotated[float, Meta(gt=0, le=1)] = 1.5e-4
    layer_decay: Annotated[float, Meta(gt=0, le=1)] = 0.9
    dropout: Fraction = 0.1

    def __post_init__(self) -> None:
        if max(self.splitter_layers, self.frozen_layers) > self.layers:
            raise ValueError(
                f"splitter_layers ({self.splitter_layers}) and frozen_layers "
                f"({self.frozen_layers}) must be at most layers ({self.layers})"
            )


class EncoderSpec(msgspec.Struct, frozen=True):
    """A pretrained encoder's architecture, sizes and tokenizer, as stored in a model file."""

    architecture: str
    sizes: dict[str, int | float | str]
    tokenizer: str  # The JSON of the tokenizers library.
