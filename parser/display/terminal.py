"""Renders a dependency tree with box-drawing characters, one word per line."""

from collections.abc import Sequence

from parser.display.arcs import DiagramNode, escape_unprintable, stack_arcs

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_BOX_CHARACTERS = " ╵╷│╴╯╮┤╶╰╭├─┴┬┼"  # Indexed by a bit mask of the directions.


def draw_tree(nodes: Sequence[DiagramNode]) -> str:
    arcs = stack_arcs(nodes)
    width = 2 * max((arc.level for arc in arcs), default=0) + 2
    cells = [[0] * width for _ in nodes]
    arrowheads = [" "] * len(nodes)

    def connect_word(row: int, column: int) -> None:
        cells[row][column] |= _RIGHT
        for index in range(column + 1, width):
            cells[row][index] |= _LEFT | _RIGHT

    for head, dependent, level, _ in arcs:
        top, bottom = sorted((head, dependent))
        column = width - 2 * level
        for row in range(top, bottom + 1):
            cells[row][column] |= _UP * (row > top) | _DOWN * (row < bottom)
        connect_word(head, column)
        connect_word(dependent, column)
        arrowheads[dependent] = "▶"
    for row, node in enumerate(nodes):
        if node.head == 0:
            connect_word(row, 0)
            arrowheads[row] = "▶"
    # The form comes last, so that wide and right-to-left scripts cannot shift any column.
    relation_width = max(len(node.relation) for node in nodes)
    tag_width = max(len(node.tag) for node in nodes)
    return "".join(
        "".join(_BOX_CHARACTERS[cell] for cell in row)
        + escape_unprintable(
            f"{tip} {node.relation:<{relation_width}}  {node.tag:<{tag_width}}  {node.form}"
        )
        + "\n"
        for row, tip, node in zip(cells, arrowheads, nodes, strict=True)
    )
