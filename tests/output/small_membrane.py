"""A coarse-grained bilayer of 50 four-bead lipids, with 150 beads of solvent."""

import itertools
from pathlib import Path

SIDE, SPACING, LAYER = 5, 0.6, 0.47

TOPOLOGY = """
[ defaults ]
1 2
[ atomtypes ]
P 72 0 A 0.47 4.0
C 72 0 A 0.47 3.0
[ moleculetype ]
LIP 1
[ atoms ]
1 P 1 LIP N 1 0.2
2 P 1 LIP P 2 -0.2
3 C 1 LIP C1 3 0
4 C 1 LIP C2 4 0
[ bonds ]
1 2 1 0.47 1250
2 3 1 0.47 1250
3 4 1 0.47 1250
[ angles ]
2 3 4 2 180 25
#ifdef POSRES
[ position_restraints ]
2 1 0 0 POSRES_FC_LIPID
#endif
[ moleculetype ]
W 1
[ atoms ]
1 P 1 W W 1 0
[ system ]
A bilayer
[ molecules ]
LIP 50
W 150
"""


def write(folder: Path) -> None:
    columns = list(itertools.product(range(SIDE), repeat=2))
    leaflets = [("LIP", range(3, 7)), ("LIP", range(10, 6, -1))]
    solvent = [("W", range(layer, layer + 1)) for layer in (0, 1, 2, 11, 12, 13)]
    lines: list[str] = []
    molecules = itertools.product(leaflets + solvent, columns)
    for residue, ((kind, layers), (column, row)) in enumerate(molecules, 1):
        for name, layer in zip(
            ("N", "P", "C1", "C2") if kind == "LIP" else "W", layers, strict=True
        ):
            shift = 0.1 * (layer % 2)
            place = (column * SPACING + shift, row * SPACING + shift, (layer + 0.5) * LAYER)
            numbers = "".join(f"{value:8.3f}" for value in place)
            lines.append(f"{residue:5}{kind:<5}{name:>5}{len(lines) + 1:5}{numbers}")
    box = f"{SIDE * SPACING:.3f} {SIDE * SPACING:.3f} {14 * LAYER:.3f}"
    (folder / "step5_input.gro").write_text(
        "\n".join(["A bilayer", str(len(lines)), *lines, box, ""])
    )
    (folder / "topol.top").write_text(TOPOLOGY)
