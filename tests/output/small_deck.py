"""A deck that runs in milliseconds: a chain across a face of a triclinic box, in thin water."""

import itertools
import math
from pathlib import Path

BEADS = 12
BOX = ((2.4, 0.0, 0.0), (0.5, 2.3, 0.0), (-0.4, 0.6, 2.2))

SETTINGS = """
dt = 0.002
nsteps = 40
coulombtype = reaction-field
rcoulomb = 0.6
rvdw = 0.6
tcoupl = v-rescale
tc-grps = BEA SOL
tau-t = 0.5 0.5
ref-t = 300 300
nsttcouple = 5
ld-seed = 7
gen-vel = yes
gen-seed = 11
nstcalcenergy = 2
nstenergy = 10
nstlog = 20
nstxout = 10
nstvout = 10
nstfout = 10
nstxout-compressed = 10
"""

FORCE_FIELD = """
[ defaults ]
1 2
[ atomtypes ]
C 14.0 0 A 0.30 0.4
O 16.0 0 A 0.3166 0.65
H 1.008 0 A 0 0
[ moleculetype ]
SOL 2
[ atoms ]
1 O 1 SOL OW 1 -0.82
2 H 1 SOL HW1 1 0.41
3 H 1 SOL HW2 1 0.41
[ settles ]
1 1 0.1 0.1633
[ exclusions ]
1 2 3
2 1 3
3 1 2
"""


def topology(waters: int) -> str:
    lines = [FORCE_FIELD, "[ moleculetype ]", "chain 3", "[ atoms ]"]
    lines += [f"{bead} C {(bead + 5) // 6} BEA C{bead} {bead} 0" for bead in range(1, BEADS + 1)]
    lines += ["[ bonds ]"] + [f"{bead} {bead + 1} 1 0.15 20000" for bead in range(1, BEADS)]
    lines += ["[ system ]", "A chain in water", "[ molecules ]", "chain 1", f"SOL {waters}"]
    return "\n".join(lines) + "\n"


def write(folder: Path) -> Path:
    """The chain is longer than half the box, and is written broken."""
    atoms = [
        (1 + bead // 6, "BEA", f"C{bead + 1}", ((1.5 + 0.14 * bead) % 2.4, 0.05 * (bead % 2), 0.0))
        for bead in range(BEADS)
    ]
    cells = list(itertools.product(range(4), repeat=3))
    for water, cell in enumerate(cells):
        x, y, z = (sum((cell[i] + 0.5) / 4 * BOX[i][k] for i in range(3)) for k in range(3))
        atoms.append((water + 3, "SOL", "OW", (x, y, z)))
        for name, angle in (("HW1", water), ("HW2", water + math.radians(109.47))):
            place = (x + 0.1 * math.cos(angle), y + 0.1 * math.sin(angle), z)
            atoms.append((water + 3, "SOL", name, place))

    lines = ["A chain in water", str(len(atoms))]
    for number, (residue, residue_name, name, place) in enumerate(atoms, 1):
        numbers = "".join(f"{value:8.3f}" for value in place)
        lines.append(f"{residue:5}{residue_name:<5}{name:>5}{number:5}{numbers}")
    a, b, c = BOX
    lines.append(f"{a[0]} {b[1]} {c[2]} 0 0 {b[0]} 0 {c[0]} {c[1]}")

    folder.mkdir()
    (folder / "conf.gro").write_text("\n".join(lines) + "\n")
    (folder / "topol.top").write_text(topology(len(cells)))
    (folder / "run.mdp").write_text(SETTINGS)
    return folder
