"""Tables, plots and saved results."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks.tessera import Json

FORMAT_VERSION = 1


def save(path: Path, results: Json) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **results}, indent=1)
    path.write_text(text + "\n", encoding="utf-8")


def load(path: Path, kind: str) -> Json:
    results = json.loads(path.read_text(encoding="utf-8"))
    if not isinstance(results, dict) or results.get("kind") != kind:
        raise RuntimeError(f"{path} is not a result of scripts/{kind}")
    if results.get("format_version") != FORMAT_VERSION:
        raise RuntimeError(f"{path} has a format that this version cannot read")
    return results


def cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if abs(value) >= 100 or value == 0 else f"{value:.{1 + (value < 10)}f}"


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown; nothing if there are no rows."""
    body = [[cell(value) for value in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *body)]
    return "\n".join([f"## {title}", "", *lines, "", ""]) if body else ""


def panels(count: int, per_row: int = 3) -> tuple[Any, list[Any]]:
    """A figure and its axes. Tables need no Matplotlib, so it is loaded only here."""
    columns, rows = min(count, per_row), -(-count // per_row)
    size = (1 + 3.8 * columns, 3.4 * rows)
    figure = import_module("matplotlib.figure").Figure(figsize=size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, 1 + index) for index in range(count)]


def add_legend(all_axes: list[Any]) -> None:
    """The first panel's, to the right of the top row."""
    columns = all_axes[0].get_gridspec().ncols
    entries = all_axes[0].get_legend_handles_labels()
    all_axes[columns - 1].legend(
        *entries, loc="upper left", bbox_to_anchor=(1, 1), fontsize="x-small"
    )


def colour(index: int) -> Any:  # noqa: ANN401
    """The dark colours of a palette, and then its light ones."""
    return import_module("matplotlib").colormaps["tab20"](2 * index % 20 + index // 10)


def stacked_bars(axes: Any, labels: list[str], parts: dict[str, list[float]]) -> None:  # noqa: ANN401
    below = [0.0] * len(labels)
    for index, (name, heights) in enumerate(parts.items()):
        axes.bar(labels, heights, bottom=below, label=name, color=colour(index))
        below = [base + height for base, height in zip(below, heights, strict=True)]
    axes.set_ylim(0, 1.05 * max(below))
