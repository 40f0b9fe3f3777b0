"""A capped alanine peptide with the atom types and charges of AMBER ff99SB."""

from dataclasses import dataclass, field

from geometry import Vector, add, place, scaled

PHI, PSI = -75, 145  # polyproline II, alanine's usual shape in water
TETRAHEDRAL = 109.5


@dataclass
class Atom:
    name: str
    kind: str
    charge: float
    residue: str
    residue_number: int
    position: Vector


@dataclass
class Peptide:
    atoms: list[Atom] = field(default_factory=list)
    bonds: list[tuple[int, int]] = field(default_factory=list)
    impropers: list[tuple[int, ...]] = field(default_factory=list)
    residues: list[str] = field(default_factory=list)

    def put(self, name: str, kind: str, charge: float, position: Vector) -> int:
        self.atoms.append(Atom(name, kind, charge, self.residues[-1], len(self.residues), position))
        return len(self.atoms) - 1

    def grow(self, name: str, kind: str, charge: float, chain: list[int], geometry: Vector) -> int:
        """Bind an atom to the first of a chain of three, at a length, an angle and a dihedral."""
        index = self.put(
            name, kind, charge, place([self.atoms[at].position for at in chain], *geometry)
        )
        self.bonds.append((chain[0], index))
        return index

    def grow_methyl(self, stem: str, kind: str, charge: float, chain: list[int]) -> None:
        for number, dihedral in enumerate((60, 180, -60), start=1):
            self.grow(f"{stem}{number}", kind, charge, chain, (0.109, TETRAHEDRAL, dihedral))

    def grow_amide(self, residue: str, carbonyl: list[int], name: str, charge: float) -> list[int]:
        """Start a residue after a carbonyl's O, C and C-alpha. Return the chain C-alpha, N, C."""
        oxygen, carbon, alpha = carbonyl
        self.residues.append(residue)
        nitrogen = self.grow("N", "N", -0.4157, [carbon, alpha, oxygen], (0.1335, 116.6, 180))
        hydrogen = self.grow("H", "H", 0.2719, [nitrogen, carbon, alpha], (0.101, 120, 0))
        next_alpha = self.grow(name, "CT", charge, [nitrogen, carbon, alpha], (0.1449, 121.9, 180))
        self.impropers += [
            (alpha, nitrogen, carbon, oxygen),
            (carbon, next_alpha, nitrogen, hydrogen),
        ]
        return [next_alpha, nitrogen, carbon]

    def paths(self, length: int) -> list[tuple[int, ...]]:
        """Every chain of so many bonded atoms, once."""
        links = self.bonds + [(b, a) for a, b in self.bonds]
        chains: list[tuple[int, ...]] = list(links)
        for _ in range(length - 2):
            chains = [
                (*chain, b)
                for chain in chains
                for a, b in links
                if a == chain[-1] and b not in chain
            ]
        return sorted(chain for chain in chains if chain[0] < chain[-1])


def capped_alanines(count: int, centre: Vector) -> Peptide:
    peptide = Peptide(residues=["ACE"])
    alpha = peptide.put("CH3", "CT", -0.3662, (0, 0, 0))
    carbon = peptide.put("C", "C", 0.5972, (0.1522, 0, 0))
    oxygen = peptide.put("O", "O", -0.5679, (0.2144, 0.106, 0))
    peptide.bonds += [(alpha, carbon), (carbon, oxygen)]
    peptide.grow_methyl("HH3", "HC", 0.1123, [alpha, carbon, oxygen])
    for _ in range(count):
        chain = peptide.grow_amide("ALA", [oxygen, carbon, alpha], "CA", 0.0337)
        alpha, nitrogen, _ = chain
        peptide.grow("HA", "H1", 0.0823, chain, (0.109, TETRAHEDRAL, PHI + 120))
        beta = peptide.grow("CB", "CT", -0.1825, chain, (0.1526, TETRAHEDRAL, PHI - 120))
        peptide.grow_methyl("HB", "HC", 0.0603, [beta, alpha, nitrogen])
        carbon = peptide.grow("C", "C", 0.5973, chain, (0.1522, 110.1, PHI))
        oxygen = peptide.grow(
            "O", "O", -0.5679, [carbon, alpha, nitrogen], (0.1229, 120.4, PSI + 180)
        )
    peptide.grow_methyl(
        "HH3", "H1", 0.0976, peptide.grow_amide("NME", [oxygen, carbon, alpha], "CH3", -0.149)
    )

    shift = centre
    for atom in peptide.atoms:
        shift = add(shift, scaled(atom.position, -1 / len(peptide.atoms)))
    for atom in peptide.atoms:
        atom.position = add(atom.position, shift)
    return peptide
