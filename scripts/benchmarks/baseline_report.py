"""The tables and plots of scripts/baseline."""

from __future__ import annotations

from pathlib import Path

from benchmarks import roofline
from benchmarks.report import add_legend, colour, panels, stacked_bars, table
from benchmarks.tessera import PHASES, Json, microseconds, step_microseconds


def tessera_runs(results: Json) -> list[Json]:
    return [run for run in results["runs"] if run["program"] in results["limits"]]


def speeds(results: Json) -> str:
    peer = {r["deck"]: r["ns_per_day"] for r in results["runs"] if r["program"] == "gromacs"}
    rows = []
    for run in results["runs"]:
        ratio = run["ns_per_day"] / peer[run["deck"]] if run["deck"] in peer else ""
        rows.append([run["deck"], run["program"], run["steps"], run["ns_per_day"], ratio])
    title = f"Speed, the median of {results['repeats']}"
    if results["peer_repeats"] != results["repeats"]:
        title += f", and of {results['peer_repeats']} for the peers"
    return table(title, ["Deck", "Program", "Steps", "ns/day", "Times GROMACS"], rows)


def phases(results: Json) -> str:
    rows = []
    for run in tessera_runs(results):
        times = [microseconds(run, phase) for phase in PHASES]
        rows.append([run["deck"], run["program"], *times, sum(times), step_microseconds(run)])
    title = "Device time of each phase alone, µs per step"
    return table(title, ["Deck", "Target", *PHASES, "Sum", "Wall"], rows)


def ceilings(results: Json) -> str:
    keys = ["device", "copy_gb_per_second", "gflop_per_second", "launch_microseconds"]
    rows = [[name, *(limits[key] for key in keys)] for name, limits in results["limits"].items()]
    return table("Ceilings", ["Target", "Device", "Copy, GB/s", "GFLOP/s", "Launch, µs"], rows)


def rooflines(results: Json) -> str:
    rows = []
    for run in tessera_runs(results):
        for point in roofline.points_of(run):
            floors = point.floors(results["limits"][run["program"]])
            roof = max(floors, key=floors.__getitem__)
            rates = [1e-3 * work / point.microseconds for work in (point.operations, point.bytes)]
            share = f"{floors[roof] / point.microseconds:.0%}"
            rows.append([run["deck"], run["program"], point.phase, *rates, roof, share])
    return table("Roofline", ["Deck", "Target", "Phase", "GFLOP/s", "GB/s", "Roof", "Of it"], rows)


def tables(results: Json) -> str:
    return "".join(part(results) for part in (speeds, phases, ceilings, rooflines))


def comparison(before: Json, after: Json) -> str:
    earlier = {(run["deck"], run["program"]): run for run in before["runs"]}
    rows = []
    for new in after["runs"]:
        old = earlier.get((new["deck"], new["program"]))
        if old is None:
            continue
        figures = {"ns/day": (old["ns_per_day"], new["ns_per_day"])}
        if new["program"] in after["limits"]:
            figures |= {f"{p}, µs": (microseconds(old, p), microseconds(new, p)) for p in PHASES}
        for name, (first, second) in figures.items():
            if first or second:
                change = f"{second / first - 1:+.1%}" if first else "new"
                rows.append([new["deck"], new["program"], name, first, second, change])
    if not rows:
        raise RuntimeError("the two results have no deck and program in common")
    return table("Comparison", ["Deck", "Program", "Figure", "Before", "After", "Change"], rows)


def plot_phases(results: Json, path: Path) -> None:
    """A CPU gets panels of its own, since it would dwarf a GPU."""
    groups: dict[tuple[bool, str], list[Json]] = {}
    for run in sorted(tessera_runs(results), key=lambda run: run["program"].endswith("cpu")):
        groups.setdefault((run["program"].endswith("cpu"), run["deck"]), []).append(run)
    figure, all_axes = panels(len(groups), 2 if len(groups) == 4 else 3)
    for axes, ((_, deck), runs) in zip(all_axes, groups.items(), strict=True):
        targets = [run["program"] for run in runs]
        walls = [step_microseconds(run) for run in runs]
        stacked_bars(axes, targets, {p: [microseconds(run, p) for run in runs] for p in PHASES})
        axes.plot(targets, walls, "kD", label="wall time")
        axes.set(
            title=deck, ylabel="µs per step", ylim=(0, max(axes.get_ylim()[1], 1.05 * max(walls)))
        )
    add_legend(all_axes)
    figure.savefig(path)


def plot_roofline(results: Json, path: Path) -> None:
    runs = tessera_runs(results)
    decks = list(dict.fromkeys(run["deck"] for run in runs))
    markers = {deck: "os^Dv<>p"[index % 8] for index, deck in enumerate(decks)}
    figure, all_axes = panels(len(results["limits"]))
    for axes, (target, limits) in zip(all_axes, results["limits"].items(), strict=True):
        peak, bandwidth = limits["gflop_per_second"], limits["copy_gb_per_second"]
        axes.loglog([0.1, peak / bandwidth, 300], [0.1 * bandwidth, peak, peak], "k")
        axes.set(title=target, xlabel="operations per byte", ylabel="GFLOP/s")
        for run in (run for run in runs if run["program"] == target):
            for point in roofline.points_of(run):
                place = point.operations / point.bytes, 1e-3 * point.operations / point.microseconds
                axes.plot(*place, markers[run["deck"]], color=colour(PHASES.index(point.phase)))
    for phase in roofline.work_per_step(runs[0]):
        all_axes[0].plot([], [], linewidth=6, color=colour(PHASES.index(phase)), label=phase)
    for deck, marker in markers.items():
        all_axes[0].plot([], [], marker, color="grey", label=deck)
    add_legend(all_axes)
    figure.savefig(path)
