"""Holds a peptide of all 20 residues to GROMACS's energies and forces, in each stock force field.

Usage: GMX=/path/to/gmx stock_force_fields_test.py TESSERA
It needs GROMACS 2026 or later, whose pdb2gmx builds the topologies.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

TESSERA = str(Path(sys.argv[1]).resolve())
GMX = shutil.which(os.environ.get("GMX", "gmx"))

# Side chains as paths of bonded heavy atoms, each from CB or an atom named before.
SIDE_CHAINS = {
    "ALA": "CB",
    "ARG": "CB-CG-CD-NE-CZ-NH1 CZ-NH2",
    "ASN": "CB-CG-OD1 CG-ND2",
    "ASP": "CB-CG-OD1 CG-OD2",
    "CYS": "CB-SG",
    "GLN": "CB-CG-CD-OE1 CD-NE2",
    "GLU": "CB-CG-CD-OE1 CD-OE2",
    "GLY": "",
    "HIS": "CB-CG-ND1-CE1-NE2-CD2-CG",
    "ILE": "CB-CG1-CD1 CB-CG2",
    "LEU": "CB-CG-CD1 CG-CD2",
    "LYS": "CB-CG-CD-CE-NZ",
    "MET": "CB-CG-SD-CE",
    "PHE": "CB-CG-CD1-CE1-CZ-CE2-CD2-CG",
    "PRO": "CB-CG-CD-N",
    "SER": "CB-OG",
    "THR": "CB-OG1 CB-CG2",
    "TRP": "CB-CG-CD1-NE1-CE2-CD2-CG CE2-CZ2-CH2-CZ3-CE3-CD2",
    "TYR": "CB-CG-CD1-CE1-CZ-CE2-CD2-CG CZ-OH",
    "VAL": "CB-CG1 CB-CG2",
}
# Each comes twice, since LEaP orders only those impropers whose type it has met before.
SEQUENCE = [*SIDE_CHAINS, *reversed(SIDE_CHAINS), "GLY"]
MDP = """nsteps = 0
continuation = yes
coulombtype = reaction-field
rcoulomb = 1.2
rvdw = 1.2
nstfout = 1
"""


def output_of(*command, folder=None, answers=""):
    done = subprocess.run(command, cwd=folder, input=answers, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def force_field_folder():
    """That of GMX, if it is new enough."""
    about = output_of(GMX, "--version") if GMX else ""
    year = re.search(r"GROMACS version:\s*(\d+)", about)
    if not year or int(year[1]) < 2026:
        return None
    return Path(re.search(r"Data prefix:\s*(.*)", about)[1]) / "share/gromacs/top"


def peptide_graph():
    """The atoms, as (residue's index, name), and which of them are bonded."""
    bonds = []
    for index, residue in enumerate(SEQUENCE):
        paths = "N-CA-C-O " + (f"CA-{SIDE_CHAINS[residue]}" if SIDE_CHAINS[residue] else "")
        for path in paths.split():
            chain = [(index, name) for name in path.split("-")]
            bonds += zip(chain, chain[1:], strict=False)
        following = (index + 1, "N") if index + 1 < len(SEQUENCE) else (index, "OXT")
        bonds.append(((index, "C"), following))
    atoms = sorted({atom for bond in bonds for atom in bond})
    bonded = np.zeros((len(atoms), len(atoms)), dtype=int)
    for first, second in bonds:
        bonded[atoms.index(first), atoms.index(second)] = 1
    return atoms, bonded + bonded.T


def peptide_pdb():
    """The heavy atoms, in the rough shape that springs give them."""
    atoms, bonded = peptide_graph()
    near = (bonded + bonded @ bonded) > 0
    wanted = np.where(bonded, 1.45, np.where(near, 2.4, 3.3))
    np.fill_diagonal(wanted, 0)
    positions = np.random.default_rng(1).normal(size=(len(atoms), 3))
    positions[:, 0] += [3 * index for index, _ in atoms]
    for _ in range(150):
        apart = positions[:, None] - positions
        distances = np.linalg.norm(apart, axis=2) + np.eye(len(atoms))
        strain = np.where(near | (distances < wanted), wanted / distances - 1, 0)
        positions += 0.15 * np.einsum("ij,ijk->ik", strain * (1 + bonded), apart)
    lines = ["CRYST1  160.000   40.000   40.000  90.00  90.00  90.00 P 1           1"]
    for number, ((index, name), (x, y, z)) in enumerate(zip(atoms, positions + 15, strict=True)):
        lines.append(
            f"ATOM  {number + 1:5}  {name:3} {SEQUENCE[index]} A{index + 1:4}    "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00"
        )
    return "\n".join(lines) + "\n"


def shake(gro):
    """pdb2gmx puts hydrogens in their planes, where impropers in any order give no force."""
    random = np.random.default_rng(2)
    lines = gro.read_text().splitlines()
    for at in range(2, len(lines) - 1):
        position = np.array(lines[at][20:].split(), dtype=float) + random.normal(0, 0.01, 3)
        lines[at] = lines[at][:20] + "".join(f"{value:8.3f}" for value in position)
    gro.write_text("\n".join(lines) + "\n")


def by_gromacs(folder, force_field):
    def gmx(arguments, answers=""):
        return output_of(GMX, *arguments.split(), folder=folder, answers=answers)

    gmx(f"pdb2gmx -f peptide.pdb -ff {force_field} -water none -ignh")
    shake(folder / "conf.gro")
    gmx("grompp -f run.mdp -maxwarn 1")  # of GROMOS's cut-off
    gmx("mdrun -nt 1")
    gmx("energy -dp", answers="\n".join(map(str, range(1, 16))) + "\n\n")
    table = (folder / "energy.xvg").read_text()
    names = re.findall(r's\d+ legend "(.*)"', table)
    energies = dict(zip(names, map(float, table.splitlines()[-1].split()[1:]), strict=True))
    forces = re.findall(r"f\[.*=\{(.*)\}", gmx("dump -f traj.trr"))
    terms = names[: names.index("Potential") + 1]
    return {name: energies[name] for name in terms}, np.loadtxt(forces, delimiter=",")


class StockForceFields(unittest.TestCase):
    def test_match_gromacs(self):
        library = force_field_folder()
        if not library:
            self.skipTest("needs GROMACS 2026 or later, as gmx or in GMX")
        force_fields = sorted(path.stem for path in library.glob("*.ff"))
        self.assertIn("amber19sb", force_fields)
        peptide = peptide_pdb()
        for force_field in force_fields:
            with self.subTest(force_field), tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "peptide.pdb").write_text(peptide)
                (folder / "run.mdp").write_text(MDP + f"include = -I{library}\n")
                self.compare(folder, force_field)

    def compare(self, folder, force_field):
        energies, forces = by_gromacs(folder, force_field)
        options = ["--backend", "reference", "--json", "--forces", "forces.txt"]
        ours = json.loads(output_of(TESSERA, "energy", ".", *options, folder=folder))["energies"]
        self.assertEqual(set(ours), set(energies))
        # GROMACS computes in single precision, so a small term has the rounding of its parts.
        energy_error = max(abs(ours[t] - energies[t]) / max(abs(energies[t]), 100) for t in ours)
        errors = np.linalg.norm(np.loadtxt(folder / "forces.txt") - forces, axis=1)
        sizes = np.linalg.norm(forces, axis=1)
        force_error = np.max(errors / np.maximum(sizes, np.median(sizes)))
        print(f"{force_field:15} worst term {energy_error:.1e}, worst force {force_error:.1e}")
        self.assertLess(energy_error, 1e-4)
        self.assertLess(force_error, 1e-3)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
