"""Checks of replica exchange, on liquid argon and on methane in the water of inputs/."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

import numpy as np

from validation.estimates import Estimate, jackknife, log_ratio_slope
from validation.programs import NO_TRAJECTORY, ROOT, Lab, Options, Section, Series, copy_deck

BOLTZMANN = 0.00831446261815324
BAR_PER_ENERGY_DENSITY = 16.6053906717385
INTERVAL = 100
TEMPERATURES = (95, 100, 105, 110)
PRESSURES = (100, 150, 200, 250)
LAMBDAS = (0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.9, 1)

ARGON = """[ defaults ]
1 2
[ atomtypes ]
Ar 39.948 0 A 0.3405 0.996
[ moleculetype ]
Ar 1
[ atoms ]
1 Ar 1 Ar Ar 1
[ system ]
Argon
[ molecules ]
Ar 343
"""

METHANE = """CH4 16.043 0 A 0.373 1.23
[ moleculetype ]
methane 1
[ atoms ]
1 CH4 1 MET C 1
[ moleculetype ]"""


def difference(first: Estimate, second: Estimate) -> Estimate:
    return Estimate(first.value - second.value, float(np.hypot(first.error, second.error)))


def settled(series: Series) -> Series:
    return series[len(series) // 10 :]


def acceptance(folder: Path, lower: int) -> Estimate:
    """Between a replica and the next, from either program's log."""
    log = (folder / "md.log").read_text(encoding="latin-1")
    outcomes = [
        f" {lower} x {lower + 1:2}" in swaps
        for swaps, chances in re.findall(r"(?m)^Repl ex(.*)\nRepl pr (.*)", log)
        if chances[5 * lower :][:5].strip()
    ]
    return jackknife(np.mean, settled(np.array(outcomes, dtype=np.float64)))


def argon_ladder(lab: Lab, name: str, has_barostat: bool) -> list[Path]:
    source = lab.work / f"{name}-source"
    source.mkdir(parents=True)
    atoms = [
        f"{n:5}Ar      Ar{n:5}" + "".join(f"{0.364 * place:8.3f}" for place in cell)
        for n, cell in enumerate(itertools.product(range(7), repeat=3), 1)
    ]
    lines = ["Argon", str(len(atoms)), *atoms, "2.548 2.548 2.548", ""]
    (source / "conf.gro").write_text("\n".join(lines), encoding="ascii")
    (source / "topol.top").write_text(ARGON, encoding="ascii")
    (source / "run.mdp").write_text("dt = 0.01\nrvdw = 0.9\nrcoulomb = 0.9\n", encoding="ascii")
    folders = []
    for temperature, pressure in zip(TEMPERATURES, PRESSURES, strict=True):
        seed = sum(name.encode()) * 1000 + temperature
        options: Options = {"nsteps": lab.steps(300_000), "DispCorr": "EnerPres"}
        options |= {"nstcalcenergy": 50, "nstenergy": 50, "verlet-buffer-tolerance": 1e-4}
        options |= {"tcoupl": "v-rescale", "tc-grps": "System", "tau-t": 0.2, "nsttcouple": 5}
        options |= {"ref-t": temperature, "ld-seed": seed, "gen-seed": seed}
        options |= {"gen-vel": "yes", "gen-temp": temperature}
        if has_barostat:
            options |= {"pcoupl": "C-rescale", "ref-p": pressure, "tau-p": 2, "nstpcouple": 5}
            options["compressibility"] = 2e-4
        folders.append(
            copy_deck(source, lab.work / name / str(temperature), NO_TRAJECTORY | options)
        )
    return folders


def add_agreement(section: Section, what: str, decimals: int, *pair: Estimate) -> None:
    passed = difference(*pair).agrees_with(0, standard_errors=4)
    section.add(passed, what, *(estimate.text(decimals) for estimate in pair))


def check_ladder(lab: Lab, section: Section, ensemble: str) -> None:
    has_barostat = ensemble == "NPT"
    plain, swapped, peer = (
        argon_ladder(lab, f"{ensemble}-{kind}", has_barostat)
        for kind in ("plain", "swapped", "peer")
    )
    runs = [
        lab.cores.submit(lab.gromacs_ensemble, peer, INTERVAL),
        lab.gpu.submit(lab.ensemble, plain, []),
        lab.gpu.submit(lab.ensemble, swapped, ["--replex", str(INTERVAL)]),
    ]
    for run in runs:
        run.result()
    names = ["Potential", "Volume"] if has_barostat else ["Potential"]
    with_exchange, without = ([lab.energies(each, names) for each in at] for at in (swapped, plain))
    for temperature, *pair in zip(TEMPERATURES, with_exchange, without, strict=True):
        for label, statistic in (("mean", np.mean), ("width", np.std)):
            estimates = (jackknife(statistic, settled(each["Potential"])) for each in pair)
            add_agreement(section, f"{ensemble}, {temperature} K: {label} (kJ/mol)", 2, *estimates)

    betas = 1 / (BOLTZMANN * np.array(TEMPERATURES))
    weights = betas * np.array(PRESSURES) / BAR_PER_ENERGY_DENSITY
    for lower in range(len(TEMPERATURES) - 1):
        # The logarithm of the ratio of two densities is this exponent, plus a constant.
        exponents = [
            (betas[lower] - betas[lower + 1]) * each["Potential"]
            + (weights[lower] - weights[lower + 1]) * each.get("Volume", 0)
            for each in with_exchange[lower : lower + 2]
        ]
        slope = jackknife(log_ratio_slope, *map(settled, exponents))
        between = f"{ensemble}, {TEMPERATURES[lower]} and {TEMPERATURES[lower + 1]} K"
        section.add(slope.agrees_with(1), f"{between}: slope", slope.text(3), "1")
        ratios = (acceptance(folders[0], lower) for folders in (swapped, peer))
        add_agreement(section, f"{between}: acceptance", 3, *ratios)


def in_temperature(lab: Lab) -> Section:
    section = Section(
        "Exchange in temperature",
        "Liquid argon, at constant volume and on a ladder of pressures too. The potential energy's "
        "mean and width must be those of plain runs, and the acceptance GROMACS's, within 4 "
        "standard errors. The slope of the logarithm of two neighbours' ratio, over that of "
        "theory, must be within 3 of one.",
        ["Quantity", "With exchange", "Expected"],
    )
    for ensemble in ("NVT", "NPT"):
        check_ladder(lab, section, ensemble)
    return section


def methane_windows(lab: Lab, name: str) -> list[Path]:
    """The first water's oxygen becomes the methane."""
    folders = []
    for state in range(len(LAMBDAS)):
        options: Options = {"nsteps": lab.steps(60_000), "integrator": "sd", "tcoupl": "no"}
        options |= {"tau-t": 1, "ld-seed": sum(name.encode()) * 100 + state, "nstdhdl": 50}
        options |= {"free-energy": "yes", "init-lambda-state": state, "couple-moltype": "methane"}
        options |= {"couple-lambda0": "vdw", "couple-lambda1": "none", "sc-alpha": 0.5}
        options |= {"vdw-lambdas": " ".join(map(str, LAMBDAS)), "sc-power": 1}
        folder = lab.work / name / str(state)
        folders.append(copy_deck(ROOT / "inputs/water", folder, NO_TRAJECTORY | options))
        topology = (folder / "topol.top").read_text(encoding="ascii")
        topology = topology.replace("[ moleculetype ]", METHANE)
        topology = re.sub(r"SOL (\d+)\n$", lambda m: f"methane 1\nSOL {int(m[1]) - 1}\n", topology)
        (folder / "topol.top").write_text(topology, encoding="ascii")
        title, count, first, _, _, *rest = (folder / "conf.gro").read_text("ascii").splitlines()
        lines = [title, str(int(count) - 2), "    1MET      C" + first[15:], *rest, ""]
        (folder / "conf.gro").write_text("\n".join(lines), encoding="ascii")
    return folders


def hydration_free_energy(folders: list[Path]) -> Estimate:
    """By the trapezoidal rule, whose error is the same with exchange and without."""

    def slopes(folder: Path) -> Series:
        text = (folder / "md.xvg").read_text(encoding="latin-1")
        legends = re.findall(r'(?m)^@ s\d+ legend "(.*)"', text)
        column = next(n for n, name in enumerate(legends, 1) if re.match("dH.* vdw-lambda", name))
        return settled(np.loadtxt(text.splitlines(), comments=["#", "@"])[:, column])

    def integral(*windows: Series) -> float:
        means = np.array([window.mean() for window in windows])
        return float(-np.sum(np.diff(LAMBDAS) * (means[1:] + means[:-1]) / 2))

    return jackknife(integral, *map(slopes, folders))


def in_lambda(lab: Lab) -> Section:
    section = Section(
        "Exchange in lambda",
        "Methane in water, in eight windows. Its hydration free energy must be the same without "
        "exchange, and the acceptance the same when each Hamiltonian is evaluated on the other's "
        "coordinates, within 4 standard errors.",
        ["Quantity", "With exchange in lambda", "Expected"],
    )
    replex = ["--replex", str(INTERVAL)]
    kinds = {"apart": [], "lambda": replex, "hamiltonian": [*replex, "--hrex"]}
    windows = {name: methane_windows(lab, name) for name in kinds}
    for run in [lab.gpu.submit(lab.ensemble, windows[name], kinds[name]) for name in kinds]:
        run.result()
    energies = (hydration_free_energy(windows[name]) for name in ("lambda", "apart"))
    add_agreement(section, "Free energy (kJ/mol)", 2, *energies)
    for lower in range(len(LAMBDAS) - 1):
        ratios = (acceptance(windows[name][0], lower) for name in ("lambda", "hamiltonian"))
        add_agreement(section, f"States {lower} and {lower + 1}: acceptance", 3, *ratios)
    return section
