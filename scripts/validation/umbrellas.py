"""The free energy of an ion pair, from each program's umbrella windows through gmx wham."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from validation.ensembles import TEMPERATURE, WATER, water_deck
from validation.estimates import Estimate
from validation.programs import Lab, Options, Section

WINDOWS = np.arange(0.26, 0.71, 0.04)  # nm
ZERO = 0.5
DISTANCES = [0.28, 0.36, 0.44, 0.6, 0.68]
BLOCKS = 6  # of a run; the first equilibrates

ION_TYPES = """NA 22.99 1 A 0.33284 0.0115897
CL 35.45 -1 A 0.440104 0.4184
"""
IONS = "".join(f"[ moleculetype ]\n{x} 1\n[ atoms ]\n1 {x} 1 {x} {x} 1\n" for x in ("NA", "CL"))
PULLING: Options = {
    "tau-t": 0.5,
    "nstcalcenergy": 100,
    "nstenergy": 1000,
    "pull": "yes",
    "pull-ngroups": 2,
    "pull-group1-name": "NA",
    "pull-group2-name": "CL",
    "pull-coord1-groups": "1 2",
    "pull-coord1-k": 5000,
    "pull-nstxout": 0,
    "pull-nstfout": 10,
}


def window(lab: Lab, name: str, distance: float) -> Path:
    """The ions replace two waters that are about so far apart."""
    deck = water_deck(lab, name, 60_000, PULLING | {"pull-coord1-init": f"{distance:.2f}"})
    title, _, *atoms, box = (WATER / "conf.gro").read_text(encoding="utf-8").splitlines()
    oxygens = np.array([line[20:44].split() for line in atoms[::3]], dtype=float)
    first = int(np.argmin(np.linalg.norm(oxygens - oxygens.mean(axis=0), axis=1)))
    apart = np.linalg.norm(oxygens - oxygens[first], axis=1)
    second = int(np.argmin(np.where(apart > 0, abs(apart - max(distance, 0.3)), np.inf)))
    lines = [line for index, line in enumerate(atoms) if index // 3 not in (first, second)]
    for number, (ion, water) in enumerate({"NA": first, "CL": second}.items(), len(oxygens) + 1):
        lines.append(f"{number:5}{ion:<5}{ion:>5}{atoms[3 * water][15:]}")
    text = "\n".join([title, str(len(lines)), *lines, box, ""])
    for structure in ("conf.gro", "restraint.gro"):
        (deck / structure).write_text(text, encoding="utf-8")
    topology = (WATER / "topol.top").read_text(encoding="utf-8")
    topology = topology.replace("[ moleculetype ]", f"{ION_TYPES}{IONS}[ moleculetype ]")
    topology = topology.replace(f"SOL {len(oxygens)}", f"SOL {len(oxygens) - 2}\nNA 1\nCL 1")
    (deck / "topol.top").write_text(topology, encoding="utf-8")
    groups = {"System": range(1, len(lines) + 1), "NA": [len(lines) - 1], "CL": [len(lines)]}
    index = [f"[ {key} ]\n" + "".join(f"{x}\n" for x in value) for key, value in groups.items()]
    (deck / "index.ndx").write_text("".join(index), encoding="utf-8")
    return deck


def profile(lab: Lab, runs: list[Path], run_inputs: list[Path]) -> list[Estimate]:
    """Each block of a window is a histogram of its own, which the bootstrap draws from."""
    folder = runs[0]
    inputs, forces = [], []
    for run, run_input in zip(runs, run_inputs, strict=True):
        rows = np.loadtxt(run / "md_pullf.xvg", comments=["#", "@"])
        for number, block in enumerate(np.array_split(rows, BLOCKS)[1:]):
            forces.append(run / f"block{number}.xvg")
            inputs.append(run_input)
            np.savetxt(forces[-1], block, fmt="%g")
    for name, paths in (("inputs.dat", inputs), ("forces.dat", forces)):
        (folder / name).write_text("".join(f"{path}\n" for path in paths), encoding="utf-8")
    lab.gromacs_tool(
        folder,
        f"wham -it inputs.dat -if forces.dat -b 0 -temp {TEMPERATURE} -min 0.255 -max 0.705 "
        f"-bins 45 -zprof0 {ZERO} -nBootstrap 100 -bs-seed 1 -bsres errors.xvg",
    )
    best, errors = (
        np.loadtxt(folder / x, comments=["#", "@"]) for x in ("profile.xvg", "errors.xvg")
    )
    nearest = [int(np.argmin(abs(best[:, 0] - distance))) for distance in DISTANCES]
    return [Estimate(best[row, 1], errors[row, 2]) for row in nearest]


def ion_pair(lab: Lab) -> Section:
    section = Section(
        "Umbrella sampling",
        f"The free energy of Na+ and Cl- in water against their distance, in kJ/mol from that at "
        f"{ZERO} nm. The two profiles must agree within three bootstrap errors.",
        ["Distance (nm)", "Tessera", "GROMACS"],
    )
    ours, theirs = (
        [window(lab, f"umbrella-{program}-{at:.2f}", at) for at in WINDOWS]
        for program in ("tessera", "gromacs")
    )
    runs = [lab.gpu.submit(lab.ensemble, ours, [])]
    runs += [lab.cores.submit(lab.gromacs, deck) for deck in theirs]
    for run in runs:
        run.result()
    run_inputs = [deck / "md.tpr" for deck in theirs]
    profiles = [profile(lab, decks, run_inputs) for decks in (ours, theirs)]
    for distance, got, want in zip(DISTANCES, *profiles, strict=True):
        gap = Estimate(got.value - want.value, float(np.hypot(got.error, want.error)))
        section.add(gap.agrees_with(0), f"{distance:.2f}", got.text(2), want.text(2))
    return section
