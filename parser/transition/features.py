"""Feature templates: the ids that the network reads from a configuration.

A position is s1, s2, … down the stack or b1, b2, … along the buffer, followed by any steps to
children: `s1.l1` is the leftmost child of s1, `s2.r2` the second rightmost of s2.
"""

from typing import NamedTuple

import numpy as np

from parser.kernels.arrays import Int32Array, UInt32Array
from parser.kernels.jit import inlined
from parser.transition.configuration import (
    BUFFER,
    LEFT1,
    LEFT2,
    NEXT,
    POSITION,
    RIGHT1,
    RIGHT2,
    STACK,
    get_field,
)

POSITION_PATTERN = r"[sb][1-9](\.[lr][12]){0,3}"
_CHILDREN = {"l1": LEFT1, "l2": LEFT2, "r1": RIGHT1, "r2": RIGHT2}
DISTANCE_BUCKET_COUNT = 9  # None, 1, 2, 3, 4, 5 to 6, 7 to 10, 11 to 20, more.


class FeatureTemplates(NamedTuple):
    """Position 0 is the configuration itself; each later one is a field of an earlier one."""

    paths: UInt32Array  # [positions, 2]: the earlier position, and its field.
    fields: UInt32Array  # [features, 2]: a position, and the field that holds the feature's id.
    distances: UInt32Array  # [features, 2]: two positions.


def compile_templates(fields: list[tuple[str, int]], distances: list[str]) -> FeatureTemplates:
    """`fields` pairs a position with a node's field; a distance is written "s2-s1"."""
    indices, paths = {"": 0}, [(0, 0)]

    def get_position_index(name: str) -> int:
        if name not in indices:
            parent, _, child = name.rpartition(".")
            if parent:
                path = get_position_index(parent), _CHILDREN[child]
            elif name[1] == "1":
                path = 0, STACK if name[0] == "s" else BUFFER
            else:
                path = get_position_index(f"{name[0]}{int(name[1]) - 1}"), NEXT
            indices[name] = len(paths)
            paths.append(path)
        return indices[name]

    field_indices = [(get_position_index(position), field) for position, field in fields]
    distance_indices = [tuple(map(get_position_index, pair.split("-"))) for pair in distances]
    return FeatureTemplates(
        *(
            np.array(rows, np.uint32).reshape(-1, 2)
            for rows in (paths, field_indices, distance_indices)
        )
    )


@inlined
def extract_features(
    templates: FeatureTemplates,
    pool: Int32Array,
    configuration: int,
    nodes: Int32Array,
    ids: Int32Array,
) -> None:
    """Write each feature's id to `ids`. `nodes` is scratch space with one item per position."""
    nodes[0] = configuration
    for position in range(1, len(templates.paths)):
        nodes[position] = get_field(
            pool, nodes[templates.paths[position, 0]], templates.paths[position, 1]
        )
    for feature in range(len(templates.fields)):
        ids[feature] = get_field(
            pool, nodes[templates.fields[feature, 0]], templates.fields[feature, 1]
        )
    for feature in range(len(templates.distances)):
        left = get_field(pool, nodes[templates.distances[feature, 0]], POSITION)
        right = get_field(pool, nodes[templates.distances[feature, 1]], POSITION)
        distance = abs(right - left)
        bucket = min(distance, 5) + (distance > 6) + (distance > 10) + (distance > 20)
        ids[len(templates.fields) + feature] = bucket if left and right else 0
