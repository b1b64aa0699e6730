"""Trains DIORA to predict each word from the rest of its sentence, without gold trees."""

import hashlib
import logging
from collections import Counter
from collections.abc import Iterable

import msgspec
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parser.constituency.annotation import UNKNOWN, get_word_classes
from parser.diora.branching import estimate_branching_direction, resolve_branching_bias
from parser.diora.config import DioraConfig
from parser.diora.inside_outside import DioraNetwork
from parser.diora.model import Diora, DioraMetadata, get_word_id
from parser.engine.weights import merge_with_prefixes
from parser.errors import InputError
from parser.io.files import FilePath
from parser.kernels.arrays import IntArray, WeightArray
from parser.nn.devices import choose_device
from parser.nn.tensors import to_array
from parser.training.checkpoint import Checkpoints
from parser.training.trainer import Step, Trainer, TrainingTask
from parser.training.vector_files import read_vectors
from parser.training.vectors import compute_cooccurrence_vectors

log = logging.getLogger("cubeparse")

_MIN_WORDS, _MIN_COUNT, _MAX_VOCABULARY = 3, 5, 30_000
_MIN_CLASS_COUNT = 50
_DEV_SENTENCE_COUNT = 500
_EARLY_BIAS_EPOCHS = 3
_COMPATIBILITY_LR_FACTOR = 0.1
_MAX_TEXT_WORDS = 50_000_000


def _build_vocabulary(counts: Counter[str]) -> list[str]:
    lowercase_counts, classes = Counter[str](), Counter[str]()
    for word, count in counts.items():
        lowercase_counts[word.lower()] += count
    frequent_words = {
        word: None
        for word, count in lowercase_counts.most_common(_MAX_VOCABULARY)
        if count >= _MIN_COUNT
    }
    for word in counts:
        if word.lower() not in frequent_words:
            classes.update(get_word_classes(word, False)[1:-1])
    frequent_classes = [name for name, count in classes.items() if count >= _MIN_CLASS_COUNT]
    return list(dict.fromkeys([UNKNOWN, *frequent_words, *frequent_classes]))


class DioraTask(TrainingTask):
    name = "diora"
    buckets_by_length = True
    vectors: Tensor

    def __init__(self, config: DioraConfig, sentences: Iterable[list[str]]) -> None:
        super().__init__()
        types, parts = dict[str, int](), list[IntArray]()
        total = 0
        for words in sentences:
            parts.append(np.array([types.setdefault(word, len(types)) for word in words], np.int32))
            if (total := total + len(words)) > _MAX_TEXT_WORDS:
                raise InputError(f"the text has more than {_MAX_TEXT_WORDS:,} words, the maximum")
        lengths = np.array(list(map(len, parts)), np.int64)
        usable = np.flatnonzero((lengths >= _MIN_WORDS) & (lengths <= config.max_words))
        if len(usable) < 10:
            raise InputError(
                f"the text has {len(usable)} sentences of {_MIN_WORDS} to {config.max_words} words "
                "(max_words), but training requires 10"
            )
        tokens, self.offsets = np.concatenate(parts), np.append(0, np.cumsum(lengths))
        direction = estimate_branching_direction(list(types), tokens, self.offsets)
        self.config = resolve_branching_bias(config, direction)
        self.words = _build_vocabulary(
            Counter(dict(zip(types, np.bincount(tokens).tolist(), strict=True)))
        )
        ids = {word: index for index, word in enumerate(self.words)}
        self.ids = np.array([get_word_id(word, ids) for word in types])[tokens]
        self.dev_indices = usable[:: max(10, len(usable) // _DEV_SENTENCE_COUNT)]
        self.train_indices, self.lengths = np.setdiff1d(usable, self.dev_indices), lengths
        self.gold_example_count = len(lengths)
        self.begin_epoch(np.random.default_rng(0))
        log.info(
            "%s sentences are within the training length limits; early_lean %s, lean %s",
            f"{len(usable):,}",
            self.config.early_lean,
            self.config.lean,
        )

        sampling_weights = np.bincount(self.ids, minlength=len(self.words)) ** 0.75
        self.cumulative_probabilities = np.cumsum(sampling_weights) / sampling_weights.sum()
        if config.vectors:
            pretrained = read_vectors(config.vectors, config.word_size, set(self.words))
            if not pretrained:
                raise InputError("no word of the text has a vector in this file", config.vectors)
            rows = [pretrained.get(word, [0.0] * config.word_size) for word in self.words]
            vectors = torch.tensor(rows)
        else:
            vectors = compute_cooccurrence_vectors(
                self.ids, self.offsets, len(self.words), config.word_size
            )
        self.register_buffer("vectors", functional.normalize(vectors, dim=1))
        self.network = DioraNetwork(config.network, config.word_size)
        torch.nn.init.zeros_(self.network.compose.compatibility.weight)  # All splits start equal.

    def get_learning_rates(self) -> dict[torch.nn.Parameter, float]:
        """Slow the compatibility matrix, or splits collapse to chains early in training."""
        rate = _COMPATIBILITY_LR_FACTOR * self.config.training.learning_rate
        return dict.fromkeys(self.network.compose.compatibility.parameters(), rate)

    def begin_epoch(self, rng: np.random.Generator) -> None:
        """Sample `epoch_words` words, so that training time is independent of corpus size."""
        order = rng.permutation(self.train_indices)
        sampled = order[: 1 + np.cumsum(self.lengths[order]).searchsorted(self.config.epoch_words)]
        self.example_lengths = np.zeros_like(self.lengths)
        self.example_lengths[sampled] = self.lengths[sampled]

    def compute_loss(self, items: IntArray, step: Step) -> Tensor:
        negative_ids = self.cumulative_probabilities.searchsorted(
            step.rng.random(self.config.negatives)
        )
        lengths = self.lengths[items]
        branching_bias = float(self.config.early_lean) * max(0, 1 - step.epoch / _EARLY_BIAS_EPOCHS)
        # These matrices are too small for bfloat16 to offset the cost of conversion.
        with torch.autocast(self.vectors.device.type, enabled=False):
            losses = [
                self._compute_batch_loss(
                    self.ids[self.offsets[items[lengths == length]] + np.arange(length)[:, None]],
                    negative_ids,
                    branching_bias,
                )
                for length in np.unique(lengths)
            ]
        return torch.stack(losses).sum()

    def _compute_batch_loss(
        self, ids: IntArray, negative_ids: IntArray, branching_bias: float
    ) -> Tensor:
        network, words = self.network, self.vectors[ids]
        inside, _ = network.run_inside_pass(words, branching_bias)
        outside = network.run_outside_pass(inside, len(ids), branching_bias).vectors[: len(ids)]
        positive_scores = torch.linalg.vecdot(outside, network.targets(words))[..., None]
        negative_scores = outside @ network.targets(self.vectors[negative_ids]).T
        is_same = torch.as_tensor(ids[..., None] == negative_ids, device=negative_scores.device)
        margins = (negative_scores - positive_scores).masked_fill(is_same, -1e4)
        if self.config.loss == "margin":
            return torch.relu(1 + margins).mean(-1).sum()
        return functional.softplus(margins.logsumexp(-1)).sum()

    def export_weights(self) -> dict[str, WeightArray]:
        arrays = {name: to_array(value).copy() for name, value in self.network.named_parameters()}
        return merge_with_prefixes(network=arrays) | {
            "words": to_array(self.vectors).astype(np.float16)
        }

    @torch.no_grad()
    def evaluate_weights(
        self, weights: dict[str, WeightArray], epoch: int
    ) -> tuple[float, dict[str, float]]:
        total = self.compute_loss(self.dev_indices, Step(epoch, 0, np.random.default_rng(0))).item()
        loss = total / int(self.lengths[self.dev_indices].sum())
        return -loss, {"loss": loss}


def run_induction(
    sentences: Iterable[list[str]],
    output: FilePath,
    config: DioraConfig,
    seed: int,
    resume: bool,
    device_name: str,
    tokenizer_name: str | None,
) -> Diora:
    device = choose_device(device_name)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        task = DioraTask(config, sentences)
        digest = hashlib.sha256(msgspec.json.encode([task.config, seed, task.words]))
        digest.update(task.ids.tobytes() + task.offsets.tobytes())
        checkpoints = Checkpoints(output, digest.hexdigest(), resume)
        best = Trainer(task, config.training, device, seed).fit(checkpoints)
    saved_config = msgspec.structs.replace(task.config, vectors=None)  # Omit the local path.
    model = Diora(DioraMetadata(saved_config, task.words, tokenizer_name), best.weights)
    model.save(output)
    checkpoints.remove()
    log.info("saved %s, from epoch %d", output, best.epoch)
    return model
