"""The parser's config section. docs/configuration.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta

from parser.config.types import BaseConfig, Count, NonNegativeFloat, Size
from parser.engine.config import NetworkConfig
from parser.transition.beam import MAX_BEAM_SIZE
from parser.transition.features import POSITION_PATTERN

Positions = Annotated[
    tuple[Annotated[str, Meta(pattern=rf"^{POSITION_PATTERN}\Z")], ...], Meta(max_length=100)
]
PositionPairs = tuple[
    Annotated[str, Meta(pattern=rf"^{POSITION_PATTERN}-{POSITION_PATTERN}\Z")], ...
]
System = Literal["arc-standard", "swap", "arc-hybrid", "arc-eager"]

_CHILDREN = tuple(
    f"{head}.{child}"
    for head in ("s1", "s2")
    for child in ("l1", "r1", "l2", "r2", "l1.l1", "r1.r1")
)
_POSITIONS = ("s1", "s2", "s3", "b1", "b2", "b3", *_CHILDREN)


class FeatureConfig(BaseConfig, frozen=True):
    words: Positions = _POSITIONS
    context: Positions = ()
    tags: Positions = _POSITIONS
    labels: Positions = _CHILDREN
    valency: Positions = ()
    distance: PositionPairs = ()

    def names(self) -> list[str]:
        """Return the name of every input feature in order, as in "tags:s1.l1"."""
        return [
            f"{group}:{position}"
            for group in self.__struct_fields__
            for position in getattr(self, group)
        ]


class LinearConfig(BaseConfig, frozen=True):
    features: Annotated[tuple[str, ...], Meta(min_length=1, max_length=1000)]
    weights: Annotated[int, Meta(ge=1024, le=1 << 28)] = 1 << 23


class ParserConfig(BaseConfig, frozen=True):
    system: System = "arc-standard"
    crossing: Literal["skip", "lift", "pseudo-projective", "swap", "auto"] = "skip"
    slots: FeatureConfig = FeatureConfig()
    label_size: Size = 50
    count_size: Size = 16
    network: NetworkConfig = NetworkConfig()
    linear: LinearConfig | None = None
    exploration: NonNegativeFloat | None = None
    beam: Annotated[int, Meta(ge=1, le=MAX_BEAM_SIZE)] = 1
    global_epochs: Count = 0

    def __post_init__(self) -> None:
        names = self.slots.names()
        if not names:
            raise ValueError("parser.slots must list at least one slot, got none")
        if self.exploration is not None and (self.system != "arc-hybrid" or self.linear):
            raise ValueError(
                "exploration needs arc-hybrid and a network; "
                f"set it to null, got {self.exploration}"
            )
        if self.global_epochs and (self.beam == 1 or self.linear):
            raise ValueError(
                f"global_epochs needs a network and a beam of 2 or more, got beam {self.beam}"
            )
        for feature in self.linear.features if self.linear else ():
            if not 1 <= len(feature.split()) <= 3 or not set(feature.split()) <= set(names):
                raise ValueError(f"the feature {feature!r} must join one to three of the slots")
