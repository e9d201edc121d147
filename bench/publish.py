#!/usr/bin/env python3
"""Turns the output of `cgpu-bench --tsv` into the manual's tables and chart.

usage: publish.py RESULTS.tsv PAGE.md CHART.svg PARTS.md
"""

import math
import sys
from dataclasses import dataclass
from html import escape
from pathlib import Path

TABLE_START = "<!-- bench/publish.py writes this table. -->\n"
TABLE_END = "<!-- End of the table. -->\n"

WIDTH, LINE, TOP, LEFT, RIGHT = 800, 22, 48, 320, 60
# Ratios near 1 need most of the room, so the axis is linear up to KNEE and logarithmic from there to LARGEST.
KNEE, KNEE_SHARE, LARGEST = 2.0, 0.6, 1e5
TICKS = (0, 0.5, 1, 1.5, 2, 10, 100, 10000)
MET, SHORT, INK, GRID = "#2f7fb8", "#d9822b", "#222", "#ddd"


@dataclass
class Row:
    name: str
    backend: str
    ratio: float
    floor: float
    ours: float
    peer: float
    bandwidth_share: float
    peer_name: str
    note: str

    @property
    def is_short(self) -> bool:
        return 0 < self.ratio < self.floor


def number(text: str) -> float:
    """A figure, or 0 where a row has none."""
    try:
        return float(text)
    except ValueError:
        return 0.0


def read_rows(path: Path) -> list[Row]:
    rows = []
    for line in path.read_text().splitlines():
        name, backend, ratio, floor, ours, peer, share, peer_name, _, note = line.split("\t")
        if ratio == "failed":
            sys.exit(f"{name} on {backend} failed: {note}")
        figures = (number(ratio), number(floor), number(ours), number(peer), number(share))
        rows.append(Row(name, backend, *figures, peer_name, note))
    return rows


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e3), ("µs", 1e6)):
        if seconds * scale >= 1:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds * 1e9:.0f} ns" if seconds else ""


def ratio_text(ratio: float) -> str:
    return f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.3f}" if ratio else ""


def table(rows: list[Row]) -> str:
    lines = [
        "| Row | Backend | Peer | cgpu | Peer's time | Ratio | Floor | Share of copy | Note |",
        "|---|---|---|--:|--:|--:|--:|--:|---|",
    ]
    for row in rows:
        cells = (
            f"`{row.name}`",
            row.backend,
            row.peer_name,
            duration(row.ours),
            duration(row.peer),
            f"**{ratio_text(row.ratio)}, short**" if row.is_short else ratio_text(row.ratio),
            f"{row.floor:,g}" if row.floor else "",
            f"{row.bandwidth_share:.0%}" if row.bandwidth_share else "",
            row.note,
        )
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def parts_tables(parts: list[Row]) -> str:
    """For each row of several parts, a table of their ratios with a column for each backend, the slowest first."""
    wholes: dict[str, dict[str, dict[str, float]]] = {}
    for part in parts:
        whole, name = part.name.split("/")
        wholes.setdefault(whole, {}).setdefault(name, {})[part.backend] = part.ratio
    sections = []
    for whole, ratios in wholes.items():
        backends = sorted({backend for each in ratios.values() for backend in each})
        lines = [f"## {whole}", "", f"| Part | {' | '.join(backends)} |", "|---|" + "--:|" * len(backends)]
        for name, each in sorted(ratios.items(), key=lambda item: min(item[1].values())):
            cells = (f"{each[backend]:.2f}" if each.get(backend) else "" for backend in backends)
            lines.append(f"| `{name}` | {' | '.join(cells)} |")
        sections.append("\n".join(lines) + "\n")
    return "\n".join(sections)


def place(ratio: float) -> float:
    beyond = math.log(min(max(ratio, KNEE), LARGEST) / KNEE) / math.log(LARGEST / KNEE)
    share = KNEE_SHARE * min(ratio, KNEE) / KNEE + (1 - KNEE_SHARE) * beyond
    return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)


def label(x: float, y: float, anchor: str, text: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'


def rule(x: float, top: float, length: float, colour: str) -> str:
    return f'<path d="M{x:g} {top:g}v{length:g}" stroke="{colour}"/>'


def chart(rows: list[Row]) -> str:
    bottom = TOP + LINE * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + LINE}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">',
        '<rect width="100%" height="100%" fill="white"/>',
        label(WIDTH / 2, 18, "middle", "The peer's time over cgpu's. A black mark is the floor. Logarithmic past 2."),
    ]
    for tick in TICKS:
        parts += [rule(place(tick), TOP, bottom - TOP, GRID), label(place(tick), TOP - 6, "middle", f"{tick:,g}")]
    for index, row in enumerate(rows):
        top = TOP + LINE * index
        parts += [
            label(LEFT - 8, top + 15, "end", f"{row.name} on {row.backend}, against {row.peer_name}"),
            f'<rect x="{LEFT}" y="{top + 4}" width="{place(row.ratio) - LEFT:.1f}" height="{LINE - 8}" '
            f'fill="{SHORT if row.is_short else MET}"/>',
            rule(place(row.floor), top + 1, LINE - 2, "black"),
            label(place(max(row.ratio, row.floor)) + 6, top + 15, "start", ratio_text(row.ratio)),
        ]
    return "\n".join([*parts, "</svg>\n"])


def fill(page: Path, tables: str) -> None:
    before, started, rest = page.read_text().partition(TABLE_START)
    _, ended, after = rest.partition(TABLE_END)
    if not started or not ended:
        sys.exit(f"{page} lacks the comments that mark the table")
    page.write_text(f"{before}{TABLE_START}\n{tables}\n{TABLE_END}{after}")


def main() -> None:
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    results, page, picture, parts_page = map(Path, sys.argv[1:])
    rows = read_rows(results)
    wholes = [row for row in rows if "/" not in row.name]
    fill(page, table(wholes))
    fill(parts_page, parts_tables([row for row in rows if "/" in row.name]))
    picture.write_text(chart([row for row in wholes if row.floor and row.ratio]))


if __name__ == "__main__":
    main()
