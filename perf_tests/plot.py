#!/usr/bin/env python3
"""Draws the manual's charts, as SVG, from the JSON that `perf_tests --benchmark_out=FILE` writes.

From a survey, a bar is a family's geometric mean, and a mark its worst case. From the fixed rows, a bar is a peer's
time over weft's, and shows the worst of the rows that match it.
"""

import argparse
import json
import math
import re
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

# For each back end: a bar's title, its peer, and the start of its rows' names as a regular expression.
CHARTS = {
    "Cuda": [
        ("cross, SoA records", "plain CUDA", r"cross/[^/]*/SoA"),
        ("cross, AoS records", "plain CUDA", r"cross/[^/]*/AoS/"),
        ("fill", "Kokkos", r"fill/"),
        ("fill_random, uniform doubles", "cuRAND", r"fill_random/[^/]*/vector"),
        ("broadcast", "Kokkos MDRange", r"broadcast/"),
        ("copy between View layouts", "Kokkos", r"copy/"),
        ("copy_if", "Thrust", r"copy_if"),
        ("mismatch, no hit", "Thrust", r"mismatch/[^/]*equal"),
        ("mismatch, no hit", "Kokkos", r"mismatch/[^/]*equal"),
        ("tpmv, 16,384", "cuBLAS", r"tpmv/16384"),
        ("spmv, 16,384", "cuBLAS", r"spmv/16384"),
        ("symv, 16,384", "cuBLAS atomics", r"symv/16384"),
        ("spr, 16,384", "cuBLAS", r"spr/16384"),
        ("tpsv, 16,384", "cuBLAS", r"tpsv/16384"),
        ("trsv, 16,384", "cuBLAS", r"trsv/16384"),
        ("symm, 4,096", "cuBLAS", r"symm/4096 x 4096"),
        ("symm, 16,384 x 4", "cuBLAS", r"symm/(16384 x 4|4 x 16384)/"),
        ("syr2k, 4,096", "cuBLAS", r"syr2k/"),
        ("syrk, 4,096", "cuBLAS", r"syrk/"),
        ("herk, 4,096", "cuBLAS", r"herk complex/"),
    ],
    "OpenMP": [
        ("cross, SoA records", "plain Kokkos", r"cross/[^/]*/SoA"),
        ("fill", "Kokkos", r"fill/"),
        ("fill_random, uniform", "Kokkos", r"fill_random/"),
        ("broadcast", "Eigen Tensor", r"broadcast/"),
        ("copy between View layouts", "Kokkos", r"copy/"),
        ("mismatch, no hit", "Kokkos", r"mismatch/[^/]*equal"),
        ("tpmv", "OpenBLAS", r"tpmv/\d{4}"),
        ("spmv", "OpenBLAS", r"spmv/\d{4}"),
        ("symv", "OpenBLAS", r"symv/\d{4}"),
        ("spr", "OpenBLAS", r"spr/\d{4}"),
        ("tpsv", "OpenBLAS", r"tpsv/\d{4}"),
        ("gbmv", "OpenBLAS", r"gbmv/\d{5}"),
        ("symm", "OpenBLAS", r"symm/\d{4} x \d{4}"),
        ("syr2k", "OpenBLAS", r"syr2k/"),
        ("syrk", "OpenBLAS", r"syrk/"),
    ],
}

SURVEY_MEASURES = {"share": "the memory's rate", "ratio": "the best peer"}

WIDTH, TOP, LINE, LEFT, RIGHT = 720, 56, 22, 300, 50
WIN, LOSS, INK, GRID = "#1f6fb2", "#c8551b", "#222222", "#d8d8d8"


class Bar(NamedTuple):
    title: str
    peer: str
    ratio: float
    worst: float | None = None


def bars_of(rows: list[Row], backend: str) -> list[Bar]:
    bars = [
        Bar(r["name"].split("/")[1], SURVEY_MEASURES[r["label"]], r["mean"], r["worst"])
        for r in rows
        if r["name"].startswith("survey/") and f"/{backend}/" in r["name"] and "mean" in r
    ]
    for title, peer, pattern in CHARTS[backend]:
        matches = [r for r in rows if f"/{backend}/" in r["name"] and re.match(pattern, r["name"])]
        ratios = [r[f"{peer} (us)"] / r["real_time"] for r in matches if f"{peer} (us)" in r]
        if ratios:
            bars.append(Bar(title, peer, min(ratios)))
    return bars


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def chart(heading: str, bars: list[Bar]) -> str:
    """Bars grow from 1, on a logarithmic axis."""
    low = math.floor(min(-1, *(math.log2(bar.worst or bar.ratio) for bar in bars)))
    high = math.ceil(max(1, *(math.log2(bar.ratio) for bar in bars)))
    bottom = TOP + LINE * len(bars)

    def x_of(ratio: float) -> float:
        return LEFT + (math.log2(ratio) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    of_survey = "Speed on random cases: the geometric mean, and a mark at the worst"
    of_rows = "The peer's time over weft's, in the variant where weft does worst"
    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 22, heading, 'font-size="15" font-weight="bold"'),
        text(12, 41, of_survey if bars[0].worst else of_rows),
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x_of(tick):.0f} {TOP}V{bottom}" stroke="{INK if tick == 1 else GRID}"/>')
        parts.append(text(x_of(tick), bottom + 16, f"{tick:g}x", 'text-anchor="middle"'))
    for number, bar in enumerate(bars):
        y = TOP + LINE * number
        start, end = sorted((x_of(1), x_of(bar.ratio)))
        colour = WIN if bar.ratio >= 1 else LOSS
        parts += [
            text(12, y + 15, bar.title),
            text(LEFT - 10, y + 15, bar.peer, 'text-anchor="end" fill="#666666"'),
            f'<rect x="{start:.1f}" y="{y + 4}" width="{end - start:.1f}" height="{LINE - 8}" fill="{colour}"/>',
            text(end + 5, y + 15, f"{bar.ratio:.{2 if bar.ratio < 10 else 0}f}"),
        ]
        if bar.worst:
            parts.append(f'<circle cx="{x_of(bar.worst):.1f}" cy="{y + LINE / 2}" r="3.5" stroke="white"/>')
    size = f'width="{WIDTH}" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="{INK}">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file")
    parser.add_argument("--into", type=Path, default=Path(), help="the folder for cuda.svg and openmp.svg")
    arguments = parser.parse_args()
    try:
        results = json.loads(arguments.results.read_text())
        rows = results["benchmarks"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{arguments.results} is not the output of perf_tests: {error}")
    charts = {backend: bars for backend in CHARTS if (bars := bars_of(rows, backend))}
    if not charts:
        parser.error(f"{arguments.results} has none of the rows that the charts show")
    arguments.into.mkdir(parents=True, exist_ok=True)
    for backend, bars in charts.items():
        path = arguments.into / f"{backend.lower()}.svg"
        path.write_text(chart(f"weft on {backend.replace('Cuda', 'CUDA')}: {results['context'][backend]}", bars))
        print(path)


if __name__ == "__main__":
    main()
