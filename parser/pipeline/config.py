"""The schema of a training config. docs/configuration.md explains each key."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta

from parser.config.loader import load_yaml_config
from parser.config.types import BaseConfig, Count, Fraction, NonNegativeFloat, PositiveInt
from parser.encoders.config import TransformerConfig
from parser.engine.config import BiLSTMConfig, TagConfig, WordConfig
from parser.graph.config import GraphConfig
from parser.io.files import FilePath
from parser.segmentation.config import SplitterConfig, TokenizerConfig
from parser.tagging.config import LemmatizerConfig, TaggerConfig
from parser.transition.config import ParserConfig

DEFAULT_CONFIG = "balanced"


class TrainingConfig(BaseConfig, frozen=True):
    optimizer: Literal["adagrad", "adamw"] = "adagrad"
    learning_rate: Annotated[float, Meta(gt=0, le=100)] = 0.01
    schedule: Literal["constant", "one-cycle"] = "constant"
    l2: NonNegativeFloat = 0.0
    decay_per_epoch: Annotated[float, Meta(ge=0, le=10)] = 0.0
    clip: NonNegativeFloat | None = None
    averaging: Fraction = 0.0
    initial_weight: Fraction = 0.0
    initial_range: NonNegativeFloat = 0.01
    epochs: PositiveInt = 20
    max_words: Annotated[int, Meta(ge=1)] | None = None
    batch_words: PositiveInt = 500
    min_batches: PositiveInt = 50
    taught_passes: NonNegativeFloat = 8.0
    gold_epochs: Count = 0
    roughened: Fraction = 0.06
    max_embeddings: PositiveInt | None = None

    def __post_init__(self) -> None:
        if self.decay_per_epoch if self.optimizer == "adagrad" else self.l2:
            raise ValueError("adagrad takes l2 and adamw takes decay_per_epoch; set the other to 0")

    def get_pseudo_labeled_fraction(self, epoch: int) -> float:
        """Return the fraction of the pseudo-labeled text that `epoch` includes."""
        distillation_epochs = self.epochs - self.gold_epochs
        if epoch >= distillation_epochs:
            return 0.0
        return min(1.0, self.taught_passes / distillation_epochs)


class SegmentationConfig(BaseConfig, frozen=True):
    tokenizer: TokenizerConfig = TokenizerConfig()
    splitter: SplitterConfig = SplitterConfig()
    training: TrainingConfig = TrainingConfig()


class Config(BaseConfig, frozen=True):
    words: WordConfig = WordConfig()
    tags: TagConfig = TagConfig()
    context: BiLSTMConfig | None = None
    transformer: TransformerConfig | None = None
    parser: ParserConfig = ParserConfig()
    graph: GraphConfig | None = None
    tagger: TaggerConfig | None = None
    lemmatizer: LemmatizerConfig | None = None
    text: SegmentationConfig | None = None
    training: TrainingConfig = TrainingConfig()
    credit: str = ""

    def __post_init__(self) -> None:
        if self.context and self.transformer:
            raise ValueError("the transformer section replaces context; set context to null")
        if self.transformer and not self.graph:
            raise ValueError("the transformer section needs the graph section")
        if self.graph and self.parser != ParserConfig():
            raise ValueError("the graph section replaces parser; set parser to {}")
        if not (self.context or self.transformer) and (
            self.parser.slots.context or (self.tagger and self.tagger.context)
        ):
            raise ValueError("context slots need the context section")
        if (self.lemmatizer or self.text) and not self.tagger:
            raise ValueError("the lemmatizer and text sections need the tagger section")
        if self.is_linear and (
            self.tagger or self.context or self.transformer or self.words.vectors
        ):
            raise ValueError("a linear parser cannot have a tagger, context or word vectors")
        if self.is_linear and (self.training.optimizer != "adagrad" or self.training.l2):
            raise ValueError("a linear parser is trained by adagrad, without l2")

    @property
    def is_linear(self) -> bool:
        return self.graph.scorer == "features" if self.graph else self.parser.linear is not None

    def get_embedding_sizes(self) -> tuple[int, int]:
        """Return the sizes for words and for tags. A linear parser uses only their ids."""
        return (0, 0) if self.is_linear else (self.words.size, self.tags.size)

    def get_vector_sizes(self, with_tags: bool = True) -> dict[str, int]:
        """Return the size of each per-word feature group, in order."""
        sizes = {"words": self.words.size}
        if self.context:
            sizes["context"] = 2 * self.context.units
        if self.transformer:
            sizes["context"] = self.transformer.size
        return sizes | {"tags": self.tags.size} if with_tags else sizes


def load_config(
    config: FilePath, overrides: Mapping[str, Any] | None = None, for_distillation: bool = False
) -> Config:
    """Read a config by name or path. `overrides` has dotted keys, as in "training.epochs".

    With `for_distillation`, each file's `when_taught` section overrides the rest of that file.
    """
    return load_yaml_config(Config, config, overrides, for_distillation)
