"""Checks of the integrators, thermostats and barostats on the water in inputs/."""

from __future__ import annotations

import itertools
import math
import re
import shutil
import threading
from concurrent.futures import Future
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure  # type: ignore[import-untyped, unused-ignore]

from validation.estimates import Estimate, fluctuation, jackknife, log_ratio_slope
from validation.programs import NO_TRAJECTORY, ROOT, Lab, Options, Section, Series, copy_deck

WATER = ROOT / "inputs/water"
TEMPERATURE = 300
THERMAL_ENERGY = 0.00831446261815324 * TEMPERATURE  # kJ/mol
BAR_PER_ENERGY_DENSITY = 16.6053906717385

BAROSTATS: dict[str, Options] = {
    "C-rescale": {"pcoupl": "C-rescale", "tau-p": 1},
    "Parrinello-Rahman": {"pcoupl": "Parrinello-Rahman", "tau-p": 2},
}

PLOTTING = threading.Lock()  # Matplotlib's text layout is not safe in threads


def water_deck(lab: Lab, name: str, steps: int, options: Options) -> Path:
    common: Options = {
        "nsteps": lab.steps(steps),
        "nstcalcenergy": 20,
        "nstenergy": 20,
        "nsttcouple": 10,
        "nstpcouple": 10,
        "ld-seed": sum(name.encode()),
        "ref-t": TEMPERATURE,
        "ref-p": 1,
        "compressibility": 4.5e-5,
    }
    return copy_deck(WATER, lab.work / name, NO_TRAJECTORY | common | options)


def simulate(lab: Lab, deck: Path, quantity: str, in_gromacs: bool = False) -> Future[Series]:
    """The series of a quantity, without the tenth of the run that equilibrates."""

    def run() -> Series:
        if in_gromacs:
            lab.gromacs(deck, may_use_gpu=True)
        else:
            lab.tessera(deck)
        series = lab.energies(deck, [quantity])[quantity]
        return series[len(series) // 10 :]

    return lab.gpu.submit(run)


def save(lab: Lab, figure: Figure, section: Section, name: str) -> Section:
    section.plot = name
    with PLOTTING:
        figure.savefig(lab.output / name, dpi=110)
    return section


def integrators(lab: Lab) -> Section:
    section = Section(
        "Integrators",
        "Without a thermostat, halving the time step must divide the fluctuation of the total "
        "energy by 4, within 15%. It is the RMS, in kJ/mol, about the mean of each 0.2 ps: over "
        "longer times the rounding of float positions adds a random walk, "
        "which hides it at 0.5 fs.",
        ["Integrator", "2 fs", "1 fs", "0.5 fs", "Ratios"],
    )
    warm = water_deck(lab, "warm", 5000, {})
    simulate(lab, warm, "Potential").result()
    smooth: Options = {
        "tcoupl": "no",
        "gen-vel": "no",
        "vdw-modifier": "force-switch",
        "rvdw-switch": 0.7,
        "ewald-rtol": 1e-6,
        "fourierspacing": 0.08,
        "verlet-buffer-tolerance": 1e-6,
        "nstcalcenergy": 1,
        "nstenergy": 1,
    }
    time_steps = (2, 1, 0.5)
    runs: dict[str, list[Future[Series]]] = {"md": [], "md-vv": []}
    for integrator, step in itertools.product(runs, time_steps):
        options = smooth | {"integrator": integrator, "dt": step / 1000}
        deck = water_deck(lab, f"nve-{integrator}-{step}", round(4400 / step), options)
        shutil.copyfile(warm / "md.gro", deck / "conf.gro")
        runs[integrator].append(simulate(lab, deck, "Total-Energy"))

    figure = Figure(figsize=(4.5, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel="time step (fs)", ylabel="energy fluctuation (kJ/mol)")
    for integrator, series in runs.items():
        spreads = np.array([fluctuation(each.result()) for each in series])
        ratios = spreads[:-1] / spreads[1:]
        section.add(
            bool(np.all(np.abs(ratios / 4 - 1) < 0.15)),
            f"`{integrator}`",
            *(f"{spread:.3f}" for spread in spreads),
            ", ".join(f"{ratio:.2f}" for ratio in ratios),
        )
        axes.loglog(time_steps, spreads, "o", label=integrator)
        axes.loglog(time_steps, spreads[1] * np.array(time_steps) ** 2, ":", color="grey")
    axes.set_xticks(time_steps, [f"{step:g}" for step in time_steps])
    axes.set_xticks([], minor=True)
    axes.legend(title="lines: slope 2")
    return save(lab, figure, section, "integrators.png")


def thermostats(lab: Lab) -> Section:
    section = Section(
        "Thermostats",
        "The mean and the width of the kinetic energy's distribution each give a temperature. "
        f"Both must be within 3 standard errors of {TEMPERATURE} K.",
        ["Thermostat", "From the mean (K)", "From the width (K)"],
    )
    methods: dict[str, Options] = {
        "v-rescale": {"tcoupl": "v-rescale", "tau-t": 0.1},
        "Nose-Hoover": {"tcoupl": "Nose-Hoover", "tau-t": 0.5},
        "sd": {"integrator": "sd", "tcoupl": "no", "tau-t": 0.5},
    }
    runs = {
        name: simulate(lab, water_deck(lab, name, 100_000, options), "Kinetic-En.")
        for name, options in methods.items()
    }
    atoms = int((WATER / "conf.gro").read_text(encoding="ascii").splitlines()[1])
    shape = (2 * atoms - 3) / 2  # of the gamma distribution: half the degrees of freedom

    figure = Figure(figsize=(9, 3), layout="constrained")
    for place, (name, run) in enumerate(runs.items(), 1):
        temperatures = run.result() / (shape * THERMAL_ENERGY) * TEMPERATURE
        mean = jackknife(np.mean, temperatures)
        width = jackknife(lambda series: float(series.std() * np.sqrt(shape)), temperatures)
        passed = mean.agrees_with(TEMPERATURE) and width.agrees_with(TEMPERATURE)
        section.add(passed, name, mean.text(2), width.text(1))

        axes = figure.add_subplot(1, len(runs), place, title=name, xlabel="temperature (K)")
        axes.hist(temperatures, bins=40, density=True, alpha=0.6)
        relative = 1 + np.linspace(-4, 4, 200) / np.sqrt(shape)
        curve = np.exp((shape - 1) * np.log(relative) - shape * (relative - 1))
        axes.plot(relative * TEMPERATURE, curve * np.sqrt(shape / (2 * np.pi)) / TEMPERATURE, "k")
    return save(lab, figure, section, "thermostats.png")


def barostats(lab: Lab) -> Section:
    low, high = 1, 301
    expected = -(high - low) / (BAR_PER_ENERGY_DENSITY * THERMAL_ENERGY)
    section = Section(
        "Barostats",
        f"The logarithm of the ratio of the volume distributions at {high} and {low} bar is a line "
        f"of slope {expected:.2f} per nm³. The fit must be within 3 standard errors of it.",
        ["Barostat", "Slope (1/nm³)"],
    )
    runs = {
        name: [
            simulate(
                lab, water_deck(lab, f"{name}-{bar}", 250_000, options | {"ref-p": bar}), "Volume"
            )
            for bar in (low, high)
        ]
        for name, options in BAROSTATS.items()
    }
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for place, (name, pair) in enumerate(runs.items(), 1):
        volumes = [run.result() for run in pair]
        slope = jackknife(log_ratio_slope, *volumes)
        resolved = slope.error < abs(expected) / 5
        section.add(resolved and slope.agrees_with(expected), name, slope.text(2))

        edges = np.histogram_bin_edges(np.concatenate(volumes), 30)
        at_low, at_high = (np.histogram(each, edges)[0] for each in volumes)
        shown = (at_low > 20) & (at_high > 20)
        centres = ((edges[1:] + edges[:-1]) / 2)[shown]
        axes = figure.add_subplot(1, len(runs), place, title=name, xlabel="volume (nm³)")
        axes.plot(centres, np.log(at_high[shown] / at_low[shown]), "o", label="ln of the ratio")
        axes.plot(centres, expected * (centres - np.mean(volumes)), "k", label="predicted slope")
        axes.legend()
    return save(lab, figure, section, "barostats.png")


def tile(deck: Path) -> Path:
    """Eight copies of the box: a GPU steps them about as fast, and they average better."""
    title, _, *lines, box = (deck / "conf.gro").read_text(encoding="ascii").splitlines()
    edges = np.array(box.split(), dtype=float)
    atoms = []
    for shift in itertools.product((0, 1), repeat=3):
        for line in lines:
            position = np.array(line[20:44].split(), dtype=float) + edges * np.array(shift)
            atoms.append(line[:20] + "".join(f"{value:8.3f}" for value in position))
    text = "\n".join([title, str(len(atoms)), *atoms, " ".join(map(str, 2 * edges)), ""])
    for name in ("conf.gro", "restraint.gro"):
        (deck / name).write_text(text, encoding="ascii")
    topology = (deck / "topol.top").read_text(encoding="ascii")
    topology = re.sub(r"(?m)^SOL\s+\d+\s*$", f"SOL {len(atoms) // 3}\n", topology)
    (deck / "topol.top").write_text(topology, encoding="ascii")
    return deck


def density(lab: Lab) -> Section:
    section = Section(
        "Density",
        f"TIP3P water at {TEMPERATURE} K and 1 bar, in kg/m³. It must be within 0.2% of GROMACS's "
        "with C-rescale.",
        ["Barostat", "Tessera", "GROMACS", "Difference"],
    )

    def start(name: str, options: Options, in_gromacs: bool) -> Future[Series]:
        deck = tile(water_deck(lab, f"density-{name}", 75_000, options))
        return simulate(lab, deck, "Density", in_gromacs)

    peer = start("gromacs", BAROSTATS["C-rescale"], True)
    runs = {name: start(name, options, False) for name, options in BAROSTATS.items()}
    expected = jackknife(np.mean, peer.result())
    for name, run in runs.items():
        found = jackknife(np.mean, run.result())
        difference = found.value / expected.value - 1
        section.add(
            abs(difference) < 0.002, name, found.text(2), expected.text(2), f"{difference:+.3%}"
        )
    return section


def viscosity(lab: Lab) -> Section:
    section = Section(
        "Viscosity",
        f"TIP3P water at {TEMPERATURE} K under a cosine acceleration, in mPa s. It must be within "
        "3 standard errors of GROMACS's, and that error below 5%.",
        ["Tessera", "GROMACS", "Difference"],
    )
    options: Options = {"cos-acceleration": 0.025}
    decks = [
        tile(water_deck(lab, f"viscosity-{name}", 75_000, options)) for name in ("own", "peer")
    ]
    runs = [simulate(lab, deck, "1/Viscosity", deck == decks[1]) for deck in decks]
    found, expected = (jackknife(lambda each: 1000 / each.mean(), run.result()) for run in runs)
    difference = Estimate(found.value - expected.value, math.hypot(found.error, expected.error))
    passed = difference.agrees_with(0) and difference.error < 0.05 * expected.value
    section.add(passed, found.text(4), expected.text(4), difference.text(4))
    return section
