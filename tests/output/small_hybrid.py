"""Makes a hybrid of the small deck's chain: one bead vanishes, one appears, and others change."""

from pathlib import Path

import small_deck

CHAIN = """
[ moleculetype ]
chain 3
[ atoms ]
1  C 1 BEA C1  1  0.3 14  D  0   14
2  C 1 BEA C2  2 -0.3 14  N -0.1 17
3  C 1 BEA C3  3  0   14  C  0.1 12
4  C 1 BEA C4  4  0
5  C 1 BEA C5  5  0.2
6  C 1 BEA C6  6 -0.2
7  C 2 BEA C7  7  0
8  C 2 BEA C8  8  0
9  C 2 BEA C9  9  0.1
10 C 2 BEA C10 10 -0.1
11 N 2 BEA C11 11 0   14  C  0.2 14
12 D 2 BEA C12 12 0   14  C -0.2 14
[ bonds ]
1 2 1 0.15 20000 0.14 30000
3 4 1
4 5 1
5 6 1
6 7 1
7 8 1
8 9 1
9 10 1
10 11 1
11 12 1 0.15 20000 0.15 10000
[ constraints ]
2 3 1 0.148 0.152
[ pairs ]
1 4 1
9 12 1
[ angles ]
1 2 3 1 140 200 120 300
9 10 11 1 0 0 130 100
[ dihedrals ]
1 2 3 4 1 0 2 3 40 1 3
[ dihedral_restraints ]
5 6 7 8 1 100 0 0 100 10 5
"""

TYPES = """
N 14.0 0 A 0.33 0.7
D 14.0 0 A 0 0
[ bondtypes ]
C C 1 0.15 20000
C N 1 0.145 25000
"""


def write(deck: Path) -> None:
    """Changes the topology in the small deck's folder."""
    force_field = small_deck.FORCE_FIELD.replace("1 2\n[ atomtypes", "1 2 yes 0.5 0.8\n[ atomtypes")
    force_field = force_field.replace("[ moleculetype ]", TYPES + "[ moleculetype ]")
    topology = deck / "topol.top"
    system = topology.read_text().partition("[ system ]")[2]
    topology.write_text(f"{force_field}{CHAIN}[ system ]{system}")
