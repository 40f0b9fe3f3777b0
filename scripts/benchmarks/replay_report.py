"""The table and the panel of one rank replayed alone, from the results of `tessera replay`."""

from __future__ import annotations

from typing import Any

from benchmarks.report import colour, table
from benchmarks.tessera import Json

EXPLANATION = """The rank's time is measured. The rank with the most pairs repeats its part of a \
recorded run alone, with its searches and repartitioning, and the whole system runs on the same \
device. NVLink's time and the skew between cards are not included, so **a speed-up on N cards is \
a projection**. The force error is the RMS difference from the recorded forces, relative to them.

"""
ON_A_CPU = "On a CPU the rank and the whole system each have one core, and stand for no GPU.\n\n"

COLUMNS = ["Ranks", "Transport", "Mesh", "MB into the rank", "Whole, µs", "Rank, µs"]
COLUMNS += ["Projected speed-up", "Force error", "Check"]


def completed(replays: list[Json]) -> list[Json]:
    return [replay for replay in replays if "error" not in replay]


def speed_up(replay: Json, alone: Json) -> float:
    return float(replay["whole_microseconds"] / alone["microseconds"])


def _row(replay: Json, alone: Json) -> list[object]:
    error = alone["force_error"]  # JSON has null for NaN
    return [
        replay["ranks"],
        alone["transport"],
        "compact" if replay["compact_mesh"] else "the deck's",
        f"{replay['bytes_per_step'] / 1e6:.3f}",
        replay["whole_microseconds"],
        alone["microseconds"],
        f"{speed_up(replay, alone):.2f}",
        "not a number" if error is None else f"{error:.1e}",
        "pass" if alone["correct"] else "**WRONG**",
    ]


def tables(replays: list[Json]) -> str:
    rows: dict[str, list[list[object]]] = {}
    for replay in completed(replays):
        title = f"A step of one rank, of {replay['atoms']:,} atoms in all, on {replay['device']}"
        rows.setdefault(f"{title} ({replay['backend']})", []).extend(
            _row(replay, alone) for alone in replay["replays"]
        )
    text = "".join(table(title, COLUMNS, each) for title, each in rows.items())
    if rows:
        text += EXPLANATION + ON_A_CPU * any(each["target"] == "opencl-cpu" for each in replays)
    for replay in replays:
        if "error" in replay:
            text += f"No replay of {replay['ranks']} ranks on {replay['target']}:\n\n"
            text += f"```\n{replay['error']}\n```\n\n"
    return text


def draw(axes: Any, replays: list[Json]) -> None:  # noqa: ANN401
    counts = sorted({1, *(replay["ranks"] for replay in replays)})
    axes.plot(counts, counts, ":", color="grey", label="ideal")
    lines: dict[str, list[tuple[int, float]]] = {}
    for replay in completed(replays):
        for alone in replay["replays"]:
            if alone["correct"]:
                line = lines.setdefault(f"{replay['target']}, {alone['transport']}", [])
                line.append((replay["ranks"], speed_up(replay, alone)))
    for index, (name, points) in enumerate(lines.items()):
        axes.plot(*zip(*points, strict=True), "o-", color=colour(index), label=name)
    axes.set(title="Projected from one measured rank", xlabel="ranks", ylabel="speed-up")
    axes.set(xticks=counts, ylim=(0, None))
