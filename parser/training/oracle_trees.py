"""Encodes trees for the oracle under a fixed label inventory, and extends an inventory."""

import msgspec
import numpy as np

from parser.corpus.batch import Batch
from parser.corpus.scan import DEPREL
from parser.corpus.trees import read_heads
from parser.kernels.arrays import BoolArray, Int32Array, RecordArray
from parser.kernels.hash_table import HashIndex
from parser.transition.constraints import learn_constraints
from parser.transition.gold import build_oracle_trees, find_nonprojective_sentences
from parser.transition.labels import Label, LabelInventory
from parser.transition.pseudo_projective import lift_arcs


def encode_trees(batch: Batch, inventory: LabelInventory) -> tuple[RecordArray, BoolArray]:
    """Return the oracle's records, and a mask of the sentences that `inventory` can represent."""
    heads = read_heads(batch)
    target_heads = _get_target_heads(batch, heads, inventory)
    label_ids = _find_label_ids(batch, heads, target_heads, inventory)
    is_usable = batch.count_by_sentence(label_ids == 0) == 0
    if inventory.crossing == "skip":
        is_usable &= ~find_nonprojective_sentences(heads, batch.offsets)
    return build_oracle_trees(target_heads, label_ids, batch.offsets), is_usable


def extend_inventory(inventory: LabelInventory, batch: Batch) -> LabelInventory:
    """Add the relations and the arc directions of `batch`. Existing labels keep their ids."""
    heads = read_heads(batch)
    labels = map(Label, batch.get_column(DEPREL).to_list(), (heads == 0).tolist(), strict=True)
    new_labels = sorted(set(labels).difference(inventory.labels))
    inventory = msgspec.structs.replace(inventory, labels=inventory.labels + new_labels)
    target_heads = _get_target_heads(batch, heads, inventory)
    label_ids = _find_label_ids(batch, heads, target_heads, inventory)
    positions = np.arange(1, batch.word_count + 1) - batch.offsets[:-1].repeat(batch.lengths)
    is_left_arc = target_heads > positions
    return msgspec.structs.replace(
        inventory,
        right_only_labels=np.setdiff1d(
            inventory.right_only_labels, label_ids[is_left_arc]
        ).tolist(),
        # The initial treebank's constraints may not hold in the new annotation scheme.
        constraints=inventory.constraints and learn_constraints(batch),
        left_only_labels=np.setdiff1d(inventory.left_only_labels, label_ids[~is_left_arc]).tolist(),
    )


def _get_target_heads(batch: Batch, heads: Int32Array, inventory: LabelInventory) -> Int32Array:
    return heads if inventory.crossing in ("skip", "swap") else lift_arcs(heads, batch.offsets)


def _find_label_ids(
    batch: Batch, heads: Int32Array, target_heads: Int32Array, inventory: LabelInventory
) -> Int32Array:
    """Return each word's label id, or 0. A lifted arc has its decorated label if there is one."""
    ids = {label: label_id for label_id, label in enumerate(inventory.labels, 1)}
    column = batch.get_column(DEPREL)
    types = HashIndex(column.compute_hashes())
    relations = column.take(types.first_indices).to_list()
    table = [[ids.get(Label(name, on_root), 0) for name in relations] for on_root in (False, True)]
    label_ids: Int32Array = np.array(table, np.int32)[(heads == 0).astype(int), types.ids]
    head_indices = batch.offsets[:-1].repeat(batch.lengths) + heads - 1
    for word in np.flatnonzero(target_heads != heads):
        relation, head_relation = (relations[types.ids[i]] for i in (word, head_indices[word]))
        label_ids[word] = ids.get(Label(relation, False, head_relation), label_ids[word])
    return label_ids
