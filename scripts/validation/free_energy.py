"""Free energies of methanol in water, and of harmonic restraints."""

from __future__ import annotations

import argparse
import itertools
import math
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from validation.estimates import Estimate, jackknife
from validation.programs import ROOT, Options, Section, Series, copy_deck, execute

TEMPERATURE = 298.15
THERMAL = 0.008314462618 * TEMPERATURE  # kJ/mol
LARGEST_ERROR = 0.3  # kJ/mol, of a hydration free energy
METHANOL = ROOT / "inputs/methanol"

# The charges vanish in even steps, and then the Lennard-Jones interactions. GROMACS runs some of
# the states, most densely where the water is slow to enter the molecule's place.
UNCHARGED, LAST = 6, 20
COULOMB = np.minimum(np.arange(LAST + 1) / UNCHARGED, 1)
VAN_DER_WAALS = np.maximum(np.arange(LAST + 1) - UNCHARGED, 0) / (LAST - UNCHARGED)
SHARED_STATES = (0, 2, 4, 6, 9, 12, 14, 15, 16, 17, 18, 20)

TIME_STEP = 0.004
SETTLING = 10.0  # ps
SWITCHES = 32  # in each direction
SWITCH_STEPS = 5000
TESSERA_SECONDS, GROMACS_SECONDS = 25, 150


def listed(values: Iterable[float]) -> str:
    return " ".join(f"{value:.6f}" for value in values)


class Bench:
    """The two programs. Runs start from topol.tpr, and write dhdl.xvg."""

    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.work = work
        self.length: float = arguments.length
        self._tessera = [str(arguments.tessera.resolve()), "mdrun", "--backend", arguments.backend]
        self._gmx = os.path.abspath(shutil.which(arguments.gmx) or arguments.gmx)
        self.cores = ThreadPoolExecutor(arguments.cores)

    def steps(self, usual: int) -> int:
        return max(1, round(usual * self.length))

    def time_limit(self, seconds: float) -> list[str]:
        return ["-nsteps", "-1", "-maxh", str(seconds * self.length / 3600)]

    def gromacs(self, folder: Path, *arguments: str) -> None:
        environment = {"OMP_NUM_THREADS": "1", "GMX_DISABLE_GPU_DETECTION": "1"}
        execute([self._gmx, *arguments], folder, environment=environment)

    def prepare(self, deck: Path, name: str, changes: Options, *flags: str) -> Path:
        folder = copy_deck(deck, self.work / name, changes)
        self.gromacs(folder, "grompp", "-f", "run.mdp", "-r", "conf.gro", "-maxwarn", "9", *flags)
        return folder

    def tessera(self, folders: list[Path], *flags: str) -> None:
        """As one ensemble, since separate processes would take turns on the GPU."""
        start = time.monotonic()
        execute([*self._tessera, "-multidir", *map(str, folders), *flags], self.work)
        print(f"({len(folders)} runs took {time.monotonic() - start:.0f} s)\n", flush=True)


def read_rows(folder: Path, after: float = 0) -> Series:
    rows = np.loadtxt(folder / "dhdl.xvg", comments=["#", "@"], ndmin=2)
    return np.asarray(rows[rows[:, 0] >= after], dtype=np.float64)


def acceptance_ratio(forward: Series, reverse: Series) -> float:
    """Bennett's free energy from the work in both directions, by bisection."""
    bias = THERMAL * math.log(len(forward) / len(reverse))
    low, high = min(forward.min(), -reverse.max()), max(forward.max(), -reverse.min())
    while high - low > 1e-5:
        middle = (low + high) / 2
        there = 1 - np.tanh((forward - middle + bias) / (2 * THERMAL))
        back = 1 - np.tanh((reverse + middle - bias) / (2 * THERMAL))
        low, high = (middle, high) if there.sum() < back.sum() else (low, middle)
    return float(low + high) / 2


def by_bar(windows: dict[int, Series], first_difference: int) -> Estimate:
    """Along the states that have rows; their differences to state 0 are in the given column."""

    def total(*rows: Series) -> float:
        return sum(
            acceptance_ratio(here[:, first_difference + b], there[:, first_difference + a])
            for (a, here), (b, there) in itertools.pairwise(zip(windows, rows, strict=True))
        )

    return jackknife(total, *windows.values())


def simpson(slopes: list[float]) -> float:
    """The integral from 0 to 1 of an odd number of evenly spaced values."""
    inner = 4 * sum(slopes[1:-1:2]) + 2 * sum(slopes[2:-1:2])
    return (slopes[0] + inner + slopes[-1]) / (3 * (len(slopes) - 1))


def difference(first: Estimate, second: Estimate) -> Estimate:
    return Estimate(first.value - second.value, math.hypot(first.error, second.error))


class Hydration:
    """Columns: time, dH/dl of Coulomb and of Lennard-Jones, and the difference to each state."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.settling = SETTLING * bench.length
        self.frame_steps = bench.steps(1000)
        self.common: Options = {
            "define": "-DHEAVY_HYDROGENS",
            "dt": TIME_STEP,
            # Both programs get the same cheap model, since GROMACS's time limits the precision.
            "rcoulomb": 0.8,
            "rvdw": 0.8,
            "ewald-rtol": 1e-4,
            "fourierspacing": 0.15,
            "nstlog": 0,
            "nstenergy": 0,
        }
        self.ours = list(bench.cores.map(self.prepare_window, range(LAST + 1)))
        folders = bench.cores.map(self.prepare_window, SHARED_STATES, itertools.repeat("gromacs"))
        self.theirs = dict(zip(SHARED_STATES, folders, strict=True))

    def prepare_window(self, state: int, program: str = "tessera") -> Path:
        interval = self.bench.steps(50)
        changes = self.common | {
            "init-lambda-state": state,
            "coul-lambdas": listed(COULOMB),
            "vdw-lambdas": listed(VAN_DER_WAALS),
            "nstcalcenergy": interval,
            "nstdhdl": interval,
            "gen-vel": "yes",
            "gen-temp": TEMPERATURE,
        }
        if program == "tessera":
            changes |= {"nstxout": self.frame_steps, "nstvout": self.frame_steps}
        return self.bench.prepare(METHANOL, f"{program}{state}", changes)

    def run_gromacs(self, state: int) -> None:
        flags = ["-ntmpi", "1", "-ntomp", "1", "-pin", "off", "-notunepme"]
        limit = self.bench.time_limit(GROMACS_SECONDS)
        self.bench.gromacs(self.theirs[state], "mdrun", *flags, *limit)

    def our_rows(self, states: Iterable[int]) -> dict[int, Series]:
        return {state: read_rows(self.ours[state], self.settling) for state in states}

    def ti_against_bar(self) -> Section:
        self.bench.tessera(self.ours, *self.bench.time_limit(TESSERA_SECONDS))
        windows = self.our_rows(range(LAST + 1))

        def integral(*rows: Series) -> float:
            charges = simpson([window[:, 1].mean() for window in rows[: UNCHARGED + 1]])
            return charges + simpson([window[:, 2].mean() for window in rows[UNCHARGED:]])

        ti, bar = jackknife(integral, *windows.values()), by_bar(windows, 3)
        section = Section(
            "Integration against the acceptance ratio",
            f"Taking methanol out of water, in {LAST + 1} states of {windows[0][-1, 0]:.0f} ps. "
            "Simpson's rule on dH/dl and Bennett's ratio must agree within 3 standard errors.",
            ["TI (kJ/mol)", "BAR (kJ/mol)"],
        )
        section.add(difference(ti, bar).agrees_with(0), ti.text(2), bar.text(2))
        return section

    def against_gromacs(self) -> Section:
        section = Section(
            "Hydration against GROMACS",
            f"The same {len(SHARED_STATES)} states in both programs, by Bennett's ratio. They must "
            f"agree within 3 standard errors, each under {LARGEST_ERROR} kJ/mol.",
            ["Tessera (kJ/mol)", "GROMACS (kJ/mol)", "Each state (ps)"],
        )
        rows = [
            self.our_rows(SHARED_STATES),
            {state: read_rows(folder, self.settling) for state, folder in self.theirs.items()},
        ]
        ours, theirs = (by_bar(windows, 3) for windows in rows)
        lengths = (min(window[-1, 0] for window in windows.values()) for windows in rows)
        is_precise = max(ours.error, theirs.error) < LARGEST_ERROR
        section.add(
            is_precise and difference(ours, theirs).agrees_with(0),
            ours.text(2),
            theirs.text(2),
            ", ".join(f"{length:.0f}" for length in lengths),
        )
        return section

    def prepare_switch(self, start: int, number: int) -> Path:
        """From a frame of the state with all charges, 0, or of that without, 1."""
        source = self.ours[start * UNCHARGED]
        last_frame = read_rows(source)[-1, 0] - self.frame_steps * TIME_STEP
        moment = np.linspace(self.settling, last_frame, SWITCHES)[number]
        steps = self.bench.steps(SWITCH_STEPS)
        changes = self.common | {
            "nsteps": steps,
            "continuation": "yes",
            "couple-lambda1": "vdw",
            "init-lambda-state": None,
            "coul-lambdas": None,
            "vdw-lambdas": None,
            "sc-alpha": 0,
            "init-lambda": start,
            "delta-lambda": (1 - 2 * start) / steps,
            "nstcalcenergy": 1,
            "nstdhdl": 1,
        }
        flags = ["-t", str(source / "traj.trr"), "-time", str(moment)]
        return self.bench.prepare(METHANOL, f"switch{start}-{number}", changes, *flags)

    def switching(self) -> Section:
        starts = itertools.product((0, 1), range(SWITCHES))
        folders = list(self.bench.cores.map(lambda start: self.prepare_switch(*start), starts))
        self.bench.tessera(folders)
        slopes = [read_rows(folder)[:, 1] for folder in folders]
        work = np.array([(slope[1:] + slope[:-1]).mean() / 2 for slope in slopes])
        forward, reverse = work[:SWITCHES], -work[SWITCHES:]
        crooks = jackknife(acceptance_ratio, forward, reverse)
        equilibrium = by_bar(self.our_rows(range(UNCHARGED + 1)), 3)
        section = Section(
            "Switching against equilibrium",
            f"Methanol loses or regains its charges in {(len(slopes[0]) - 1) * TIME_STEP:g} ps, "
            f"{SWITCHES} times each. By Crooks's relation the work must give the free energy of "
            "the equilibrium states, within 3 standard errors.",
            ["Mean work (kJ/mol)", "Crooks (kJ/mol)", "Equilibrium (kJ/mol)"],
        )
        section.add(
            difference(crooks, equilibrium).agrees_with(0),
            f"{forward.mean():.2f}, {reverse.mean():.2f}",
            crooks.text(2),
            equilibrium.text(2),
        )
        return section


def write_restrained_gas(deck: Path, side: int, weak: float, strong: float) -> None:
    """Atoms on a lattice that do not interact. State B restrains them to other places."""
    deck.mkdir(parents=True)
    (deck / "topol.top").write_text(
        "[ defaults ]\n1 1\n[ atomtypes ]\nA 12 0 A 0 0\n[ moleculetype ]\nA 1\n"
        "[ atoms ]\n1 A 1 A A 1\n"
        f"[ position_restraints ]\n1 1 {weak} {weak} {weak} {strong} {strong} {strong}\n"
        f"[ system ]\nRestrained gas\n[ molecules ]\nA {side**3}\n"
    )
    for name, shift in (("conf.gro", 0.5), ("moved.gro", 0.53)):
        lines = [
            f"{number:5}A        A{number:5}{x + shift:8.3f}{y + 0.5:8.3f}{z + 0.5:8.3f}"
            for number, (x, y, z) in enumerate(itertools.product(range(side), repeat=3), 1)
        ]
        box = f"{side} {side} {side}"
        (deck / name).write_text("\n".join(["Restrained gas", str(len(lines)), *lines, box, ""]))
    (deck / "run.mdp").write_text(
        f"integrator = sd\ndt = {TIME_STEP}\ntc-grps = System\ntau-t = 0.1\nref-t = {TEMPERATURE}\n"
        "comm-mode = none\nverlet-buffer-tolerance = -1\nrlist = 1.4\nnstlist = 50\nnstlog = 0\n"
        "nstenergy = 0\nfree-energy = yes\ncalc-lambda-neighbors = -1\n"
    )


def restraints(bench: Bench) -> Section:
    side, weak, strong, states = 4, 1000, 2000, 9
    deck = bench.work / "gas"
    write_restrained_gas(deck, side, weak, strong)
    common: Options = {
        "nsteps": bench.steps(50_000),
        "nstcalcenergy": bench.steps(25),
        "nstdhdl": bench.steps(25),
        "restraint-lambdas": listed(np.linspace(0, 1, states)),
    }

    def prepare(state: int) -> Path:
        changes = common | {"init-lambda-state": state}
        return bench.prepare(deck, f"gas{state}", changes, "-rb", "moved.gro")

    folders = list(bench.cores.map(prepare, range(states)))
    bench.tessera(folders)
    windows = [read_rows(folder, 4 * bench.length) for folder in folders]
    exact = 1.5 * side**3 * THERMAL * math.log(strong / weak)
    section = Section(
        "Harmonic restraints",
        f"The restraints of {side**3} free atoms move and go from {weak} to {strong} kJ/mol/nm². "
        "That costs (3/2) kT ln 2 for each, within 3 standard errors.",
        ["Estimator", "Tessera (kJ/mol)", "Exact (kJ/mol)"],
    )
    ti = jackknife(lambda *rows: simpson([window[:, 1].mean() for window in rows]), *windows)
    for name, estimate in (("TI", ti), ("BAR", by_bar(dict(enumerate(windows)), 2))):
        section.add(estimate.agrees_with(exact), name, estimate.text(2), f"{exact:.2f}")
    return section


def attempt(name: str, check: Callable[[], Section]) -> Section:
    try:
        return check()
    except (OSError, RuntimeError, ValueError, IndexError, ZeroDivisionError) as error:
        section = Section(name, "This part did not finish.", ["Error"])
        section.add(False, " ".join(str(error).split()))
        return section


def check_all(bench: Bench) -> Iterator[Section]:
    """GROMACS runs on the host's cores, while Tessera takes the other checks in turn."""
    hydration = Hydration(bench)
    runs = [bench.cores.submit(hydration.run_gromacs, state) for state in SHARED_STATES]
    yield attempt("Integration", hydration.ti_against_bar)
    yield attempt("Switching", hydration.switching)
    yield attempt("Harmonic restraints", lambda: restraints(bench))

    def against_gromacs() -> Section:
        for run in runs:
            run.result()
        return hydration.against_gromacs()

    yield attempt("Hydration", against_gromacs)
