"""The tables and the plot of scripts/scaling."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import replay_report
from benchmarks.projection import ASSUMPTIONS, Projection
from benchmarks.report import colour, panels, stacked_bars, table
from benchmarks.tessera import PHASES, Json, microseconds, step_microseconds

MESH_MODES = {0: "mesh on all ranks", 1: "one PME rank"}


def series(results: Json, kind: str) -> list[Json]:
    """A count's run in the default mode follows its others."""
    runs = results[kind] + results.get(f"{kind}_default", [])
    return sorted(runs, key=lambda run: run.get("started_ranks", run["ranks"]))


def is_default(run: Json) -> bool:
    return "started_ranks" in run


def ranks_of(run: Json) -> str:
    """By default, ranks without a GPU of their own sleep."""
    working, started = run["ranks"], run.get("started_ranks", run["ranks"])
    return str(working) if working == started else f"{working} of {started}"


def mesh_of(run: Json) -> str:
    if not run["mesh_points"]:
        return "none"
    is_compact = run["choices"].get("PME ranks", "").startswith("each")
    return ("compact" if is_compact else "the deck's") + ", by default" * is_default(run)


def shares_of_step(run: Json) -> dict[str, float]:
    """Percentages of the wall time, for the average rank."""
    waiting, mesh = microseconds(run, "waiting"), microseconds(run, "mesh_transfer")
    mesh += 1e6 * run.get("mesh_copies_seconds_per_step", 0)  # older results lack it
    times = {
        "Computing": sum(microseconds(run, phase) for phase in PHASES if phase != "halos"),
        "Repartition": microseconds(run, "repartition"),
        "Halos": max(microseconds(run, "halos") - mesh - waiting, 0),
        "Mesh exchange": mesh,
        "Waiting": waiting,
    }
    times["Other"] = max(step_microseconds(run) - sum(times.values()), 0)
    return {name: 100 * time / sum(times.values()) for name, time in times.items()}


def speed_up(run: Json, first: Json) -> float:
    """In atoms moved per second, so that it serves strong and weak scaling alike."""
    return float(run["atoms"] * run["ns_per_day"] / (first["atoms"] * first["ns_per_day"]))


def measured(kind: str, runs: list[Json]) -> str:
    times, traffic = [], []
    figures = [
        f"{what}_{unit}_per_step" for what in ("halo", "mesh") for unit in ("bytes", "messages")
    ]
    for run in runs:
        which = [ranks_of(run), mesh_of(run), run["pme_ranks"], run["atoms"]]
        speed = [1e-3 * step_microseconds(run), speed_up(run, runs[0])]
        times.append([*which, *speed, *(f"{share:.1f}%" for share in shares_of_step(run).values())])
        if run["ranks"] > 1:
            counts = [f"{run[name]:,.0f}" for name in figures]
            traffic.append([*which, run["choices"]["Domains"].partition(",")[0], *counts])
    head = ["Ranks", "Mesh", "PME ranks", "Atoms"]
    sent = ["Domains", "Halo bytes", "Halo messages", "Mesh bytes", "Mesh messages"]
    title = f"{kind.capitalize()} scaling"
    text = table(
        f"{title} on {runs[0]['device']} ({runs[0]['backend']})",
        [*head, "ms per step", "Speed-up", *shares_of_step(runs[0])],
        times,
    )
    return text + table(f"{title}: sent per step by all ranks", [*head, *sent], traffic)


def projected(projection: Projection) -> str:
    one = projection.large
    alone = step_microseconds(one)
    rows = []
    for each in projection.estimates():
        rates = [f"{one['ns_per_day'] * alone / time:.0f}" for time in (each.slow, each.fast)]
        gains = [f"{alone / time:.2f}" for time in (each.slow, each.fast)]
        parts = [each.computing, each.halos, each.mesh_exchange]
        rows.append([each.gpus, each.pme_ranks, *parts, " to ".join(rates), " to ".join(gains)])
    columns = [
        "GPUs",
        "PME ranks",
        "Computing, µs",
        "Halos, µs",
        "Mesh exchange, µs",
        "ns/day",
        "Speed-up",
    ]
    return (
        table(f"Projection across nodes for {one['atoms']:,} atoms", columns, rows)
        + f"Measured: one {one['device']} ({one['backend']}) takes {alone:.0f} µs a step "
        + f"({one['ns_per_day']:.1f} ns/day), and its link to the host moves "
        + f"{projection.link_rate:.0f} GB/s.\n\n{ASSUMPTIONS}"
    )


def can_project(results: Json) -> bool:
    return "gpu" in results and any(run["ranks"] > 1 for run in results["strong"])


def tables(results: Json) -> str:
    kinds = [kind for kind in ("strong", "weak") if results[kind]]
    text = "".join(measured(kind, series(results, kind)) for kind in kinds)
    text += replay_report.tables(results.get("replays", []))
    if can_project(results):
        return text + projected(Projection(results))
    if kinds:
        text += "A projection across nodes needs a GPU, and a measured run on several ranks.\n"
    return text


def _draw_speed_ups(axes: Any, results: Json) -> None:  # noqa: ANN401
    counts = sorted({run["ranks"] for run in results["strong"]})
    axes.plot(counts, counts, ":", color="grey", label="ideal")
    for kind, style in (("strong", "o-"), ("weak", "s--")):
        for mode, name in MESH_MODES.items():
            runs = [run for run in results[kind] if run["pme_ranks"] == mode]
            if runs:
                gains = [speed_up(run, results[kind][0]) for run in runs]
                ranks = [run["ranks"] for run in runs]
                axes.plot(ranks, gains, style, color=colour(mode), label=f"{kind}, {name}")
    if runs := results.get("strong_default", []):
        gains = [speed_up(run, results["strong"][0]) for run in runs]
        ranks = [run["started_ranks"] for run in runs]
        axes.plot(ranks, gains, "o-", color=colour(len(MESH_MODES)), label="strong, default")
    axes.set(title="Measured", xlabel="ranks", ylabel="speed-up", xticks=counts)


def _label(run: Json) -> str:
    if is_default(run):
        return f"{run['started_ranks']}*"
    return f"{run['ranks'] - 1}+1" if run["pme_ranks"] else str(run["ranks"])


def _draw_overheads(axes: Any, runs: list[Json]) -> None:  # noqa: ANN401
    labels = [_label(run) for run in runs]
    shares = [shares_of_step(run) for run in runs]
    names = [name for name in shares[0] if name != "Computing"]
    stacked_bars(axes, labels, {name: [share[name] for share in shares] for name in names})
    legend = "ranks" + " (* in the default mode)" * any(map(is_default, runs))
    axes.set(title="Measured, strong", xlabel=legend, ylabel="% of the step not computing")
    axes.set_ylim(0, 1.6 * axes.get_ylim()[1])  # room for the legend


def _draw_projection(axes: Any, projection: Projection) -> None:  # noqa: ANN401
    alone = step_microseconds(projection.large)
    for mode, name in MESH_MODES.items():
        estimates = [each for each in projection.estimates() if each.pme_ranks == mode]
        gpus = [each.gpus for each in estimates]
        slow, fast = [alone / e.slow for e in estimates], [alone / e.fast for e in estimates]
        if estimates:
            axes.fill_between(gpus, slow, fast, alpha=0.6, color=colour(mode), label=name)
            axes.set_xscale("log", base=2)
            axes.set_xticks(gpus, map(str, gpus))
    axes.set(title="Across nodes: a model", xlabel="GPUs", ylabel="speed-up", ylim=(0, None))


def plot(results: Json, path: Path) -> None:
    drawings: list[Callable[[Any], None]] = []
    if results["strong"]:
        drawings.append(partial(_draw_speed_ups, results=results))
        drawings.append(partial(_draw_overheads, runs=series(results, "strong")))
    if results.get("replays"):
        drawings.append(partial(replay_report.draw, replays=results["replays"]))
    if can_project(results):
        drawings.append(partial(_draw_projection, projection=Projection(results)))
    figure, all_axes = panels(len(drawings), per_row=2 if len(drawings) == 4 else 3)
    for draw, axes in zip(drawings, all_axes, strict=True):
        draw(axes)
        axes.legend(fontsize="small")
    figure.savefig(path)
