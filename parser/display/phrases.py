"""Renders constituency trees as indented text and as SVG."""

from parser.constituency.trees import OPEN, WORD, Tree, iterate_events
from parser.display.arcs import escape_unprintable, estimate_text_width
from parser.display.svg import (
    ARC_COLOR,
    MUTED_COLOR,
    TEXT_COLOR,
    Drawing,
    create_text_element,
    is_right_to_left,
)

_WORD_SIZE, _LABEL_SIZE, _LEVEL_HEIGHT, _MARGIN, _GAP = 16, 13, 36, 12, 14


def format_outline(tree: Tree) -> str:
    """Return one line per node; a preterminal shares its line with its word."""
    lines, stack = [], [(tree, "", "")]
    while stack:
        node, branch, indent = stack.pop()
        if isinstance(node, str):
            lines.append(f"{branch}{node}")
        elif all(isinstance(child, str) for child in node):
            lines.append(f"{branch}{node.label()}  {' '.join(node)}")
        else:
            lines.append(f"{branch}{node.label()}")
            stack.append((node[-1], f"{indent}╰─ ", f"{indent}   "))
            stack += [(child, f"{indent}├─ ", f"{indent}│  ") for child in node[-2::-1]]
    return "".join(f"{escape_unprintable(line)}\n" for line in lines)


def draw_phrases(tree: Tree, caption: str = "") -> Drawing:
    """Lay out the words on one baseline, and each node one level above its highest child."""
    nodes, edges = list[tuple[float, int, str]](), list[tuple[int, int]]()
    ancestors: list[tuple[str, list[int]]] = [("", [])]
    next_x, words = float(_MARGIN), []
    for event_type, text in iterate_events(tree):
        if event_type == OPEN:
            ancestors.append((text, []))
            continue
        label, children = (text, []) if event_type == WORD else ancestors.pop()
        if children:
            x = (nodes[children[0]][0] + nodes[children[-1]][0]) / 2
            level = 1 + max(nodes[child][1] for child in children)
        else:
            width = max(
                estimate_text_width(label, _WORD_SIZE),
                estimate_text_width(ancestors[-1][0], _LABEL_SIZE),
            )
            x, level, next_x = next_x + width / 2, int(event_type != WORD), next_x + width + _GAP
            words.append(text)
        edges += [(len(nodes), child) for child in children]
        ancestors[-1][1].append(len(nodes))
        nodes.append((x, level, label))
    width, root_level, is_mirrored = next_x + _MARGIN, nodes[-1][1], is_right_to_left(words)
    positions = [
        (
            width - x if is_mirrored else x,
            _MARGIN + _LABEL_SIZE + (root_level - level) * _LEVEL_HEIGHT,
        )
        for x, level, _ in nodes
    ]
    lines = ""
    for parent, child in edges:  # Slant for one level, and then drop, so that no lines cross.
        (x, y), (child_x, child_y) = positions[parent], positions[child]
        lines += f"M{x:.0f} {y + 5}L{child_x:.0f} {y + _LEVEL_HEIGHT - 15}V{child_y - 15}"
    body = f'<path d="{lines}" fill="none" stroke="{MUTED_COLOR}"/>' + "".join(
        create_text_element(
            x, y, label, *((_LABEL_SIZE, ARC_COLOR) if level else (_WORD_SIZE, TEXT_COLOR))
        )
        for (x, y), (_, level, label) in zip(positions, nodes, strict=True)
    )
    height = 2 * _MARGIN + _WORD_SIZE + root_level * _LEVEL_HEIGHT
    if caption:
        width = max(width, estimate_text_width(caption, _LABEL_SIZE) + 2 * _MARGIN)
        body += create_text_element(
            width / 2, height + _MARGIN / 2, caption, _LABEL_SIZE, MUTED_COLOR
        )
        height += 2 * _MARGIN
    return Drawing(body, width, height, is_mirrored)
