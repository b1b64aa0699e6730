"""The inputs that every stage's training shares."""

import dataclasses
from collections.abc import Sequence

import torch

from parser.corpus.batch import Batch
from parser.io.files import FilePath
from parser.pipeline.config import Config, TrainingConfig
from parser.training.checkpoint import Checkpoints
from parser.training.shards import PseudoLabeledCorpus
from parser.training.trainer import BestCheckpoint, Trainer, TrainingTask


@dataclasses.dataclass(frozen=True)
class TrainingContext:
    config: Config
    train: Batch  # The gold training set.
    dev: Batch
    seed: int
    device: torch.device
    checkpoints: Checkpoints
    pseudo_labeled: PseudoLabeledCorpus = dataclasses.field(default_factory=PseudoLabeledCorpus)
    text_paths: Sequence[FilePath] = ()  # Plain text files.
    lexicon_path: FilePath | None = None
    abbreviations_path: FilePath | None = None

    @property
    def pseudo_labeled_paths(self) -> Sequence[FilePath]:
        return [shard.path for shard in self.pseudo_labeled.shards]

    def fit_task(self, task: TrainingTask, config: TrainingConfig) -> BestCheckpoint:
        return Trainer(task, config, self.device, self.seed).fit(self.checkpoints)
