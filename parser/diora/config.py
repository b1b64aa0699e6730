"""DIORA's config. docs/induction.md explains each key."""

from typing import Annotated, Literal

from msgspec import Meta

from parser.config.types import BaseConfig, PositiveInt, Size
from parser.pipeline.config import TrainingConfig


class DioraNetworkConfig(BaseConfig, frozen=True):
    size: Size = 400
    composition: Literal["mlp", "treelstm"] = "mlp"


BranchingBias = Annotated[float, Meta(ge=-100, le=100)] | Literal["auto"]


class DioraConfig(BaseConfig, frozen=True):
    network: DioraNetworkConfig = DioraNetworkConfig()
    vectors: str | None = None
    word_size: Size = 100
    loss: Literal["softmax", "margin"] = "softmax"
    negatives: Annotated[int, Meta(ge=1, le=100_000)] = 100
    early_lean: BranchingBias = 0.0
    lean: BranchingBias = 0.0
    max_words: Annotated[int, Meta(ge=3, le=50)] = 20
    epoch_words: PositiveInt = 200_000
    training: TrainingConfig = TrainingConfig()
