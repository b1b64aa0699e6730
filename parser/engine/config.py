"""The config sections of embeddings and networks. docs/configuration.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta

from parser.config.types import BaseConfig, Count, Fraction, NonNegativeFloat, PositiveInt, Size

Activation = Literal["cube", "tanh", "sigmoid", "relu", "identity"]
WordFeature = Literal[
    "form", "lower", "suffix1", "suffix2", "suffix3", "suffix4", "prefix1", "prefix3", "shape"
]
TagColumn = Literal["upos", "xpos", "feats"]


class WordConfig(BaseConfig, frozen=True):
    size: Size = 50
    attributes: Annotated[tuple[WordFeature, ...], Meta(min_length=1)] = ("form",)
    min_count: PositiveInt = 1
    hide_rare: NonNegativeFloat = 1.0
    dropout: Fraction = 0.0
    cached: Count = 10_000
    vectors: str | None = None


class TagConfig(BaseConfig, frozen=True):
    size: Size = 50
    columns: Annotated[tuple[TagColumn, ...], Meta(min_length=1)] = ("xpos",)
    dropout: Fraction = 0.0


class NetworkConfig(BaseConfig, frozen=True):
    hidden: Size = 200
    activation: Activation = "cube"
    dropout: Fraction = 0.5
    output: Literal["flat", "two-step"] = "flat"
    member_units: Size | None = None
    initial_gain: NonNegativeFloat = 1.0

    def __post_init__(self) -> None:
        if self.member_units and (self.output == "flat" or self.member_units > self.hidden):
            raise ValueError(
                f"member_units must be at most hidden ({self.hidden}), and null for a flat output, "
                f"got {self.member_units}"
            )


class BiLSTMConfig(BaseConfig, frozen=True):
    units: Size = 96
    layers: Annotated[int, Meta(ge=1, le=8)] = 1
    dropout: Fraction = 0.3
