"""Base types of the config sections."""

from typing import Annotated

import msgspec
from msgspec import Meta

Count = Annotated[int, Meta(ge=0, le=1 << 30)]
PositiveInt = Annotated[int, Meta(ge=1, le=1 << 30)]
Size = Annotated[int, Meta(ge=1, le=4096)]
Fraction = Annotated[float, Meta(ge=0, lt=1)]
NonNegativeFloat = Annotated[float, Meta(ge=0, le=1000)]


class BaseConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


WindowOffsets = Annotated[tuple[Annotated[int, Meta(ge=-20, le=20)], ...], Meta(max_length=41)]
