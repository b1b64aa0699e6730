"""The graph-based parsers' config section. docs/configuration.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta

from parser.config.types import BaseConfig, Fraction, Size
from parser.engine.config import BiLSTMConfig


class GraphConfig(BaseConfig, frozen=True):
    decoder: Literal["chu-liu-edmonds", "eisner"] = "chu-liu-edmonds"
    scorer: Literal["biaffine", "features"] = "biaffine"
    characters: Size | None = None
    lstm: BiLSTMConfig | None = None
    arc_size: Size = 256
    label_size: Annotated[int, Meta(ge=1, le=512)] = 64
    dropout: Fraction = 0.3
    weights: Annotated[int, Meta(ge=1024, le=1 << 28)] = 1 << 22
