#!/usr/bin/env python3
"""Write the example decks into inputs/. It takes about half a minute."""

import argparse
import math
import random
from pathlib import Path

import water
from geometry import Vector
from peptide import Peptide, capped_alanines
from water import BOX_EDGE, Water

Residue = tuple[str, list[tuple[str, Vector]]]

MDP = """\
; {title}
integrator     = md
dt             = 0.002
nsteps         = 500

coulombtype    = PME
rcoulomb       = 0.9
rvdw           = 0.9
fourierspacing = 0.12
DispCorr       = EnerPres
constraints    = h-bonds

tcoupl         = v-rescale
tc-grps        = System
tau-t          = 0.1
ref-t          = 300
gen-vel        = yes
gen-temp       = 300
gen-seed       = 1

nstcalcenergy      = 50
nstenergy          = 50
nstlog             = 100
nstxout-compressed = 100
"""

WATER_TOPOLOGY = f"""\
[ defaults ]
1 2

[ atomtypes ]
; name mass charge particle sigma epsilon
OW 15.9994 {water.CHARGES[0]} A {water.SIGMA} {water.EPSILON}
HW 1.008 {water.CHARGES[1]} A 0 0

[ moleculetype ]
SOL 2

[ atoms ]
1 OW 1 SOL OW  1
2 HW 1 SOL HW1 1
3 HW 1 SOL HW2 1

[ settles ]
1 1 {water.OH_LENGTH} 0.15139

[ exclusions ]
1 2 3
2 3
"""

MINIMD = """\
A Lennard-Jones crystal that melts, in miniMD's input format

lj        units
none      data file
lj        force style
1.0 1.0   epsilon and sigma
20 20 20  unit cells, of four atoms each
100       steps
0.005     time step
1.44      temperature
0.8442    density
20        steps between pair searches
2.5 0.30  cut-off and skin
100       steps between lines of the table
"""


def gro_text(title: str, residues: list[Residue]) -> str:
    lines: list[str] = []
    for number, (residue, atoms) in enumerate(residues, start=1):
        for name, (x, y, z) in atoms:
            lines.append(
                f"{number:5}{residue:<5}{name:>5}{len(lines) + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}"
            )
    return "\n".join([title, str(len(lines)), *lines, f"{BOX_EDGE:10.5f}" * 3, ""])


def write_deck(
    folder: Path, title: str, definitions: str, counts: dict[str, int], residues: list[Residue]
) -> None:
    molecules = "".join(f"{name} {count}\n" for name, count in counts.items())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.mdp").write_text(MDP.format(title=title))
    (folder / "topol.top").write_text(
        f"{definitions}\n[ system ]\n{title}\n\n[ molecules ]\n{molecules}"
    )
    (folder / "conf.gro").write_text(gro_text(title, residues))


def water_residues(waters: list[Water]) -> list[Residue]:
    return [("SOL", list(zip(("OW", "HW1", "HW2"), atoms, strict=True))) for atoms in waters]


def peptide_topology(peptide: Peptide) -> str:
    def section(name: str, function: int, rows: list[tuple[int, ...]]) -> list[str]:
        return [
            "",
            f"[ {name} ]",
            *("".join(f"{atom + 1:4}" for atom in row) + f"{function:4}" for row in rows),
        ]

    lines = [
        '#include "amber99sb-ildn.ff/forcefield.itp"',
        "",
        "[ moleculetype ]",
        "Peptide 3",
        "",
        "[ atoms ]",
    ]
    for number, atom in enumerate(peptide.atoms, start=1):
        residue = f"{atom.residue_number:2} {atom.residue}"
        lines.append(
            f"{number:4} {atom.kind:2} {residue} {atom.name:4} {number:3} {atom.charge:8.4f}"
        )
    lines += section("bonds", 1, peptide.paths(2))
    lines += section("pairs", 1, [(chain[0], chain[-1]) for chain in peptide.paths(4)])
    lines += section("angles", 1, peptide.paths(3))
    lines += section("dihedrals", 9, peptide.paths(4))
    lines += section("dihedrals", 4, peptide.impropers)
    heavy = [
        number
        for number, atom in enumerate(peptide.atoms, start=1)
        if not atom.name.startswith("H")
    ]
    lines += [
        "",
        "#ifdef POSRES",
        "[ position_restraints ]",
        *(f"{at:4} 1 1000 1000 1000" for at in heavy),
        "#endif",
    ]
    return "\n".join(
        [
            *lines,
            "",
            '#include "amber99sb-ildn.ff/tip3p.itp"',
            '#include "amber99sb-ildn.ff/ions.itp"',
            "",
        ]
    )


def without_overlaps(waters: list[Water], solute: list[tuple[Vector, float]]) -> list[Water]:
    """Keep the waters whose oxygens are further from each solute atom than its radius."""
    return [
        atoms for atoms in waters if all(math.dist(atoms[0], at) > radius for at, radius in solute)
    ]


def write_peptide(folder: Path, waters: list[Water]) -> None:
    peptide = capped_alanines(3, (BOX_EDGE / 2,) * 3)
    sodium, chloride = (
        min((w[0] for w in waters), key=lambda at: math.dist(at, (x, x, x))) for x in (0.6, 2.4)
    )
    solute = [
        (atom.position, 0.21 if atom.name.startswith("H") else 0.28) for atom in peptide.atoms
    ]
    waters = without_overlaps(waters, [*solute, (sodium, 0.22), (chloride, 0.28)])
    residues: list[Residue] = [
        (
            residue,
            [(atom.name, atom.position) for atom in peptide.atoms if atom.residue_number == number],
        )
        for number, residue in enumerate(peptide.residues, start=1)
    ]
    residues += [*water_residues(waters), ("NA", [("NA", sodium)]), ("CL", [("CL", chloride)])]
    counts = {"Peptide": 1, "SOL": len(waters), "NA": 1, "CL": 1}
    write_deck(
        folder, "Capped trialanine in salt water", peptide_topology(peptide), counts, residues
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path(__file__).resolve().parents[2] / "inputs"
    )
    folder = parser.parse_args().folder
    waters = water.water_box(random.Random(1))
    write_deck(
        folder / "water",
        "TIP3P water",
        WATER_TOPOLOGY,
        {"SOL": len(waters)},
        water_residues(waters),
    )
    write_peptide(folder / "peptide", waters)
    (folder / "melt.miniMD").write_text(MINIMD)


if __name__ == "__main__":
    main()
