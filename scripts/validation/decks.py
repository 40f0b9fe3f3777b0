"""Each deck's first steps in Tessera, beside the scatter of several GROMACS runs."""

from __future__ import annotations

import itertools
import random
import sys
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from validation.programs import (
    NO_TRAJECTORY,
    Lab,
    Options,
    RunFailed,
    Section,
    copy_deck,
    folded,
    read_mdp,
)

QUANTITIES = ["Temperature", "Potential", "Volume"]
DEVIATIONS = 4
LARGE_DECK = 9000  # atoms: GROMACS may use the GPU
HUGE_DECK = 30_000  # three GROMACS runs will do

Means = dict[str, float]


def atom_count(deck: Path) -> int:
    return int((deck / "conf.gro").read_text(encoding="latin-1").splitlines()[1])


def minimises(mdp: dict[str, str]) -> bool:
    return folded(mdp.get("integrator", "md")) in ("steep", "cg")


def jitter(path: Path, seed: int) -> None:
    """Moves each coordinate by 0.001 nm either way, or leaves it."""
    generator = random.Random(seed)
    lines = path.read_text(encoding="latin-1").splitlines()
    point = lines[2].index(".", 20)
    width = lines[2].index(".", point + 1) - point
    for row in range(2, 2 + int(lines[1])):
        line = lines[row]
        values = [float(line[20 + axis * width :][:width]) for axis in range(3)]
        moved = [value + generator.choice((-0.001, 0, 0.001)) for value in values]
        fields = "".join(f"{value:{width}.{width - 5}f}" for value in moved)
        lines[row] = line[:20] + fields + line[20 + 3 * width :]
    path.write_text("\n".join(lines) + "\n", encoding="latin-1")


def coupling_defaults(mdp: dict[str, str]) -> Options:
    """Tessera's tau-p and coupling intervals, for which GROMACS's versions have other defaults."""
    time_step = float(mdp.get("dt", 0.001))

    def interval(time: float, couplings: int) -> int:
        steps = time / time_step + 0.001
        return max(n for n in (1, 2, 4, 5, 10) if n == 1 or n * couplings <= steps)

    options: Options = {"tau-p": mdp.get("taup", 1)}
    if int(mdp.get("nstpcouple", -1)) < 0:
        time = float(mdp.get("taup", "1").split()[0])
        is_inert = folded(mdp.get("pcoupl", "")) == "parrinellorahman"
        options["nstpcouple"] = interval(time, 200 if is_inert else 25)
    if int(mdp.get("nsttcouple", -1)) < 0:
        time = min((float(t) for t in mdp.get("taut", "").split() if float(t) > 0), default=1)
        couplings = {"nosehoover": 20, "vrescale": 0}.get(folded(mdp.get("tcoupl", "")), 5)
        options["nsttcouple"] = interval(time, couplings)
    return options


def run_once(lab: Lab, deck: Path, seed: int) -> Means:
    """Seed 0 is Tessera's. A minimisation gives its last potential energy."""
    mdp = read_mdp(deck)
    interval = 1 if minimises(mdp) else 10
    changes: Options = {
        "nsteps": lab.steps(1000),
        "nstcalcenergy": interval,
        "nstenergy": interval,
        "ld-seed": seed + 1,
        "gen-seed": seed + 1,
    }
    options = NO_TRAJECTORY | coupling_defaults(mdp) | changes
    folder = copy_deck(deck, lab.work / f"{deck.name}-{seed}", options)
    jitter(folder / "conf.gro", seed)
    if seed == 0:
        lab.tessera(folder)
    else:
        lab.gromacs(folder, may_use_gpu=atom_count(deck) > LARGE_DECK)
    if minimises(mdp):
        return {"Potential": float(lab.energies(folder, ["Potential"])["Potential"][-1])}
    names = QUANTITIES if folded(mdp.get("pcoupl", "no")) != "no" else QUANTITIES[:2]
    return {name: float(series.mean()) for name, series in lab.energies(folder, names).items()}


def judge(section: Section, deck: Path, own: Future[Means], peers: list[Future[Means]]) -> None:
    finished = [peer.result() for peer in peers if peer.exception() is None]
    counts = f"{len(finished)} of {len(peers)}"
    failure = own.exception()
    if failure is not None:
        blew_up = (
            isinstance(failure, RunFailed) and failure.status == 1 and "blew up" in failure.printed
        )
        message = "blows up, and says so" if blew_up else " ".join(str(failure).split())
        section.add(blew_up and 2 * len(finished) < len(peers), deck.name, counts, message)
        return
    if len(finished) < 3:
        section.add(False, deck.name, counts, " ".join(str(peers[0].exception()).split()))
        return

    cells = []
    passed = True
    for name in QUANTITIES:
        if name not in own.result():
            cells.append("")
            continue
        value = own.result()[name]
        others = np.array([means[name] for means in finished])
        deviations = float((value - others.mean()) / others.std(ddof=1))
        is_better_minimum = minimises(read_mdp(deck)) and deviations < 0
        passed = passed and (abs(deviations) <= DEVIATIONS or is_better_minimum)
        cells.append(f"{value:.6g} ({deviations:+.1f})")
    section.add(passed, deck.name, counts, *cells)


def beside_gromacs(lab: Lab) -> Section:
    section = Section(
        "Decks",
        f"Means over {lab.steps(1000)} steps, and in brackets their distance from the mean of the "
        "GROMACS runs, in standard deviations of those runs. Every run has its own seeds, and "
        "coordinates jittered by 0.001 nm. "
        f"The limit is {DEVIATIONS}; a minimisation may end lower.",
        ["Deck", "GROMACS runs", "Temperature (K)", "Potential (kJ/mol)", "Volume (nm³)"],
    )
    decks = [lab.decks / name for name in lab.only]
    decks = decks or [path.parent for path in lab.decks.glob("*/run.mdp")]
    if not decks:
        raise RuntimeError(f"there are no decks in {lab.decks}")
    # Large and small decks alternate, so that the GPU and the cores are busy together.
    decks.sort(key=atom_count, reverse=True)
    large = [deck for deck in decks if atom_count(deck) > LARGE_DECK]
    runs = {}
    for pair in itertools.zip_longest(large, decks[len(large) :]):
        for deck in filter(None, pair):
            seeds = range(1 + (3 if atom_count(deck) > HUGE_DECK else 10))
            runs[deck] = [lab.cores.submit(run_once, lab, deck, seed) for seed in seeds]
    for deck, (own, *others) in runs.items():
        judge(section, deck, own, others)
        print(*section.rows[-1], sep=" | ", file=sys.stderr, flush=True)
    section.rows.sort()
    return section
