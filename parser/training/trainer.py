"""The training loop: batching, optimization, weight averaging, evaluation and checkpoints."""

import logging
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import LambdaLR
from torch.optim.swa_utils import AveragedModel
from tqdm import tqdm

from parser.engine.weights import merge_with_prefixes, select_prefix
from parser.errors import InputError
from parser.kernels.arrays import IntArray, WeightArray
from parser.nn.devices import autocast_bfloat16
from parser.nn.tensors import to_array
from parser.pipeline.config import TrainingConfig
from parser.training.checkpoint import Checkpoints

log = logging.getLogger("cubeparse")

_WARM_UP_FRACTION = 0.05
_MIN_DECAY_STEPS = 50
_AVERAGING_INTERVAL = 4  # In steps.
_BATCHES_PER_BUCKETING_POOL = 32
_LOG_INTERVAL_SECONDS = 10


class Step(NamedTuple):
    epoch: int  # From 0.
    number: int  # Within the block, from 0.
    rng: np.random.Generator


class TrainingTask(nn.Module, ABC):
    """Networks with their training and dev data."""

    name: str
    example_lengths: IntArray  # In words. An example of length 0 is skipped.
    gold_example_count: int  # The remaining examples are pseudo-labeled.
    streamed_word_count = 0  # The words per epoch that `load_blocks` adds to these examples.
    buckets_by_length = False

    def begin_epoch(self, rng: np.random.Generator) -> None:
        """Optionally resample the examples and set `example_lengths`."""

    def load_blocks(self, epoch: int, rng: np.random.Generator) -> Iterator[float]:
        """Make each block of the epoch's examples current in turn, and yield its fraction."""
        self.begin_epoch(rng)
        yield 1.0

    def get_learning_rates(self) -> dict[nn.Parameter, float]:
        """Return the peak rates of the parameters that do not use `training.learning_rate`."""
        return {}

    def get_new_rows(self) -> dict[nn.Parameter, IntArray]:
        """Return the rows that the initial model lacks, which `initial_weight` does not affect."""
        return {}

    @abstractmethod
    def compute_loss(self, examples: IntArray, step: Step, /) -> Tensor:
        """Return the loss, summed over `examples`."""

    @abstractmethod
    def export_weights(self) -> dict[str, WeightArray]:
        """Return the weights as the model file stores them."""

    @abstractmethod
    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        """Return the score that selects the best epoch, and the dev scores to report."""


class BestCheckpoint(NamedTuple):
    weights: dict[str, WeightArray]
    scores: dict[str, float]
    selection_score: float
    epoch: int  # From 1.


class Trainer:
    def __init__(
        self, task: TrainingTask, config: TrainingConfig, device: torch.device, seed: int
    ) -> None:
        self.task, self.config, self.device, self.seed = task.to(device), config, device, seed
        rates, parameters_by_rate = task.get_learning_rates(), dict[float, list[nn.Parameter]]()
        for parameter in task.parameters():
            if parameter.requires_grad and parameter.numel():
                rate = rates.get(parameter, config.learning_rate)
                parameters_by_rate.setdefault(rate, []).append(parameter)
        groups = [{"params": group, "lr": rate} for rate, group in parameters_by_rate.items()]
        self._parameters = [
            parameter for group in parameters_by_rate.values() for parameter in group
        ]
        self._parameter_list = nn.ParameterList(self._parameters)
        self._average = None
        if config.averaging:
            self._average = AveragedModel(self._parameter_list, multi_avg_fn=self._update_averages)

        self._initial_values = [
            p.detach().clone() for p in self._parameters if config.initial_weight
        ]

        lengths = self._sample_epoch_lengths(0)
        word_count = int(lengths.sum()) + task.streamed_word_count
        self._batch_words = max(1, min(config.batch_words, word_count // config.min_batches))
        self._optimizer: torch.optim.Optimizer
        if config.optimizer == "adagrad":
            self._optimizer = torch.optim.Adagrad(
                groups, weight_decay=config.l2, initial_accumulator_value=1e-6, eps=0
            )
        else:
            # Decay is specified per epoch, so that one value suits small and large treebanks.
            max_steps = int(np.count_nonzero(lengths)) + task.streamed_word_count
            step_count = max(min(word_count / self._batch_words, max_steps), _MIN_DECAY_STEPS)
            decay = config.decay_per_epoch / (config.learning_rate * step_count)
            self._optimizer = torch.optim.AdamW(
                groups, betas=(0.9, 0.99), weight_decay=decay, fused=True
            )

    def fit(self, checkpoints: Checkpoints) -> BestCheckpoint:
        """Train, or resume training, and return the weights of the best epoch."""
        name, epoch_count = self.task.name, self.config.epochs
        best, first_epoch = BestCheckpoint({}, {}, -math.inf, 0), 0
        if checkpoint := checkpoints.load(name):
            arrays, progress = checkpoint
            best = BestCheckpoint(select_prefix(arrays, "best"), *progress["best"])
            first_epoch = progress["epochs"]
            self._load_state(select_prefix(arrays, "state"))
            log.info("%s: resuming after epoch %d", name, first_epoch)
        start_time = last_log_time = time.perf_counter()
        for epoch in range(first_epoch, epoch_count):
            label = f"{name} epoch {epoch + 1}/{epoch_count}"
            loss, weights = self._train_epoch(epoch, label), self._export_weights()
            if not (math.isfinite(loss) and all(np.isfinite(a).all() for a in weights.values())):
                checkpoints.discard(name)  # Resuming would diverge again.
                raise InputError(
                    f"the {name}'s training diverged in epoch {epoch + 1}; "
                    f"lower its learning_rate, which is {self.config.learning_rate}"
                )
            selection_score, scores = self.task.evaluate_weights(weights, epoch)
            if is_best := selection_score >= best.selection_score:
                best = BestCheckpoint(weights, scores, selection_score, epoch + 1)
            arrays = merge_with_prefixes(best=best.weights, state=self._export_state())
            checkpoints.save(name, arrays, {"epochs": epoch + 1, "best": best[1:]})

            now, level = time.perf_counter(), logging.DEBUG
            if now - last_log_time >= _LOG_INTERVAL_SECONDS or epoch + 1 == epoch_count:
                last_log_time, level = now, logging.INFO
            summary = "  ".join(f"{key} {value:.2f}" for key, value in scores.items())
            message = f"{label}  loss {loss:.3f}  dev {summary}  {now - start_time:.0f}s"
            log.log(level, "%s%s", message, " *" * is_best)
        return best

    def _train_epoch(self, epoch: int, label: str) -> float:
        """Return the mean loss per word."""
        # Seeding each epoch makes a resumed run identical to an uninterrupted one.
        rng = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(int(rng.integers(1 << 62)))
        total_loss, word_count, position = torch.zeros((), device=self.device), 0, float(epoch)
        bar_format = "{l_bar}{bar}| {elapsed}<{remaining}"
        with tqdm(desc=label, total=100, leave=False, disable=None, bar_format=bar_format) as bar:
            for fraction in self.task.load_blocks(epoch, rng):
                lengths = self._sample_epoch_lengths(epoch)
                batches = self._sample_batches(lengths, rng)
                positions = np.linspace(position, position + fraction, len(batches) + 1)
                scheduler = self._create_scheduler(positions[1:] / self.config.epochs)
                for number, examples in enumerate(batches):
                    total_loss += self._train_batch(examples, Step(epoch, number, rng))
                    scheduler.step()
                    bar.update(int(100 * (positions[number + 1] - epoch)) - bar.n)
                word_count, position = word_count + int(lengths.sum()), position + fraction
        return total_loss.item() / word_count

    def _train_batch(self, examples: IntArray, step: Step) -> Tensor:
        self._optimizer.zero_grad()
        with autocast_bfloat16(self.device):
            loss = self.task.compute_loss(examples, step)
        (loss / self._batch_words).backward()
        if self.config.clip:
            nn.utils.clip_grad_norm_(self._parameters, self.config.clip)
        with torch.sparse.check_sparse_tensor_invariants(False):
            self._optimizer.step()
        if self._average and step.number % _AVERAGING_INTERVAL == 0:
            self._average.update_parameters(self._parameter_list)
        return loss.detach()

    def _sample_epoch_lengths(self, epoch: int) -> IntArray:
        """Return each example's word count, or 0 if `epoch` skips the example.

        An epoch includes every gold example and the next part of the pseudo-labeled examples.
        """
        lengths, gold_count = self.task.example_lengths, self.task.gold_example_count
        is_included = np.arange(len(lengths)) < gold_count
        if gold_count < len(lengths):
            order = np.random.default_rng(self.seed).permutation(len(lengths) - gold_count)
            count = math.ceil(len(order) * self.config.get_pseudo_labeled_fraction(epoch))
            selected = order.take(np.arange(count) + epoch * count, mode="wrap")
            is_included[gold_count + selected] = True
        return np.where(is_included, lengths, 0)

    def _sample_batches(self, lengths: IntArray, rng: np.random.Generator) -> list[IntArray]:
        order = rng.permutation(np.flatnonzero(lengths))
        if self.task.buckets_by_length:
            pools = np.cumsum(lengths[order]) // (self._batch_words * _BATCHES_PER_BUCKETING_POOL)
            order = order[np.lexsort((lengths[order], pools))]
        batch_ids = (np.cumsum(lengths[order]) - 1) // self._batch_words
        batches = np.split(order, np.flatnonzero(np.diff(batch_ids)) + 1) if len(order) else []
        return [batches[index] for index in rng.permutation(len(batches))]

    def _create_scheduler(self, progress: WeightArray) -> LambdaLR:
        """`progress` has the completed fraction of the run after each step of one block."""
        factors = np.ones_like(progress)
        if self.config.schedule == "one-cycle":
            factors = np.interp(progress, [0, _WARM_UP_FRACTION, 1], [0, 1, 0])
        return LambdaLR(self._optimizer, [*factors.tolist(), 0.0].__getitem__)

    def _update_averages(
        self, averages: Sequence[Tensor], parameters: Sequence[Tensor], update_count: Tensor | int
    ) -> None:
        """A moving average over about the last `averaging` fraction of the steps so far."""
        weight = (1 / (torch.as_tensor(update_count + 1) * self.config.averaging)).clamp(max=1)
        for average, parameter in zip(averages, parameters, strict=True):
            average.lerp_(parameter, weight)

    def _export_weights(self) -> dict[str, WeightArray]:
        """Export the averaged parameters, interpolated with their initial values."""
        current = [parameter.data for parameter in self._parameters]
        values = [p.data for p in self._average.module.parameters()] if self._average else current
        if weight := self.config.initial_weight:
            trained_values, new_rows = values, self.task.get_new_rows()
            values = [a.lerp(b, weight) for a, b in zip(values, self._initial_values, strict=True)]
            for parameter, value, trained in zip(
                self._parameters, values, trained_values, strict=True
            ):
                if (rows := new_rows.get(parameter)) is not None:
                    value[rows] = trained[rows]
        self._set_parameters(values)
        weights = self.task.export_weights()
        self._set_parameters(current)
        return weights

    def _set_parameters(self, values: Sequence[Tensor]) -> None:
        for parameter, value in zip(self._parameters, values, strict=True):
            parameter.data = value

    def _export_state(self) -> dict[str, WeightArray]:
        sections = {
            "parameters": self._parameter_list.state_dict(),
            "average": self._average.state_dict() if self._average else {},
            **{
                f"optimizer.{index}": state
                for index, state in self._optimizer.state_dict()["state"].items()
            },
        }
        return {
            f"{section}.{key}": to_array(tensor)
            for section, tensors in sections.items()
            for key, tensor in tensors.items()
        }

    def _load_state(self, arrays: dict[str, WeightArray]) -> None:
        def select_tensors(section: str) -> dict[str, Tensor]:
            return {key: torch.tensor(a) for key, a in select_prefix(arrays, section).items()}

        self._parameter_list.load_state_dict(select_tensors("parameters"))
        if self._average:
            self._average.load_state_dict(select_tensors("average"))
        states = (select_tensors(f"optimizer.{index}") for index in range(len(self._parameters)))
        optimizer_state = {index: state for index, state in enumerate(states) if state}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": optimizer_state})
