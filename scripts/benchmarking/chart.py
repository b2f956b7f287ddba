"""A bar chart of how many times faster we are than each peer. Its scale is logarithmic, and a bar starts at 1."""

from html import escape
from math import log2

from benchmarking.measure import Engine, Row
from benchmarking.process import Run

LABEL_WIDTH, DOUBLING_WIDTH, ROW_HEIGHT, TOP = 190, 60, 18, 50
# The powers of two at the ends of the scale.
LEAST, MOST = -2, 7
COLORS = ["#2a6fb0", "#d9822b"]


def position(ratio: float) -> float:
    return LABEL_WIDTH + (min(max(log2(ratio), LEAST), MOST) - LEAST) * DOUBLING_WIDTH


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bars(y: int, row: Row, ours: Engine, peers: list[Engine]) -> list[str]:
    shapes, height = [], (ROW_HEIGHT - 4) / max(len(peers), 1)
    for index, peer in enumerate(peers):
        own, other = row[ours], row.get(peer)
        if isinstance(own, Run) and isinstance(other, Run):
            left, right = sorted([position(1), position(other.seconds / own.seconds)])
            place = f'x="{left:.1f}" y="{y + index * height:.1f}" width="{right - left:.1f}" height="{height:.1f}"'
            shapes.append(f'<rect {place} fill="{COLORS[index]}"/>')
    return shapes


def draw(tables: dict[str, dict[str, Row]], ours: Engine, peers: list[Engine]) -> str:
    shapes, y = [], TOP
    for set_name, rows in tables.items():
        shapes.append(text(8, y + 12, set_name, 'font-weight="bold"'))
        for name, row in rows.items():
            y += ROW_HEIGHT
            shapes += [text(LABEL_WIDTH - 8, y + 11, name, 'text-anchor="end"'), *bars(y, row, ours, peers)]
        y += ROW_HEIGHT
    grid = []
    for ratio in (2.0**power for power in range(LEAST, MOST + 1)):
        grid.append(f'<path d="M{position(ratio):.0f} {TOP}V{y}" stroke="{"#333" if ratio == 1 else "#ddd"}"/>')
        grid.append(text(position(ratio), TOP - 6, f"{ratio:g}x", 'text-anchor="middle"'))
    for index, peer in enumerate(peers):
        grid.append(text(LABEL_WIDTH + index * 220, 18, f"times as fast as {peer.title}", f'fill="{COLORS[index]}"'))
    size = f'width="{position(2.0**MOST) + 30:.0f}" height="{y + 8}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *grid, *shapes, "</svg>", ""])
