"""Runs with tables, restraints and walls. Usage: steps_test.py TESSERA [TEST...]"""

import math
import os
import re
import shutil
import sys
import unittest
import unittest.mock

from program_test import REFERENCE, TESSERA, TWO_RANKS, ProgramTest, overrides
from small_deck import BOX

DEVICE = ["--backend", "opencl"]
needs_gromacs = unittest.skipUnless(shutil.which("gmx_d"), "needs gmx_d")


class StepsTest(ProgramTest):
    periodic_axes: tuple[int, ...] = (2, 1, 0)

    def set_options(self, *settings: str) -> None:
        path = self.deck / "run.mdp"
        changed = {setting.split("=")[0] for setting in settings}
        kept = [x for x in path.read_text().splitlines() if x.split("=")[0].strip() not in changed]
        path.write_text("\n".join([*kept, *settings]) + "\n")

    def run_gromacs(self, *flags: str) -> None:
        self.set_options("nsteps=20", "tcoupl=no", "nstcalcenergy=1", "nstenergy=1")
        self.set_options("verlet-buffer-tolerance=-1", "rlist=0.85")
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro", "-r": "conf.gro"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call("gmx_d", "grompp", *named, "-maxwarn", "99")
        self.call("gmx_d", "mdrun", "-nt", "1", "-s", "topol.tpr", "-deffnm", "theirs", *flags)

    def energies(self, prefix: str, terms: list[str]) -> list[list[float]]:
        answers = "\n".join(terms) + "\n\n"
        self.call("gmx_d", "energy", "-f", f"{prefix}.edr", "-o", f"{prefix}.xvg", answers=answers)
        lines = (self.folder / f"{prefix}.xvg").read_text().splitlines()
        return [list(map(float, line.split()[1:])) for line in lines if line[0] not in "#@"]

    def last_positions(self, prefix: str) -> list[list[float]]:
        dump = self.call("gmx_d", "dump", "-f", f"{prefix}.trr").rsplit("frame", 1)[1]
        rows = re.findall(r" x\[ *\d+\]=\{(.*)\}", dump)
        return [list(map(float, row.split(","))) for row in rows]

    def assert_as_gromacs(self, terms: list[str], limit: float, *command: str) -> None:
        """The command writes the prefix `ours`."""
        self.call(*command)
        terms = [*terms, "Potential", "Pressure", "Vir-XX", "Vir-ZX", "Vir-ZZ"]
        ours, theirs = (self.energies(prefix, terms) for prefix in ("ours", "theirs"))
        self.assertEqual((len(theirs), len(theirs[0])), (21, len(terms)))
        for step, (got, want) in enumerate(zip(ours, theirs, strict=True)):
            for x, y in zip(got, want, strict=True):
                self.assertLess(abs(x - y), 10 * limit * (30 + abs(y)), (step, got, want))
        ends = [self.last_positions(prefix) for prefix in ("ours", "theirs")]
        self.assertEqual(len(ends[0]), 204)
        for got, want in zip(*ends, strict=True):
            gap = [x - y for x, y in zip(got, want, strict=True)]
            for axis in self.periodic_axes:
                images = round(gap[axis] / BOX[axis][axis])
                gap = [x - images * y for x, y in zip(gap, BOX[axis], strict=True)]
            self.assertLess(math.hypot(*gap), limit + 2e-5, (got, want))

    def assert_resumes(self, *options: str) -> None:
        options = (*options, "--deterministic", "--resume")
        self.run_deck("whole", *options)
        for steps in ("23", "40"):
            self.run_deck("parts", *options, "--steps", steps)
        self.assert_same_files("whole", "parts")


# The chain crosses a face of the box between its beads 7 and 8.
TERMS = """
[ bonds ]
6 8 8 0 30
3 9 9 0 -8
[ angles ]
2 7 11 8 4 20
[ dihedrals ]
5 6 7 8 8 0 3
"""
# GROMACS 2022.5 has the wrong virial for an angle restraint across a face.
BETWEEN_MOLECULES = """
[ intermolecular_interactions ]
[ distance_restraints ]
1 8 1 0 1 0 0.6 0.7 0.2
2 9 1 0 1 0 0.6 0.7 0.2
5 12 1 0 1 0 0.6 0.7 0.2
4 6 1 1 1 0.35 0.4 0.5 1
13 61 1 2 1 0 0.3 0.9 0.5
148 196 1 2 1 0 0.3 0.9 0.5
[ angle_restraints ]
13 16 76 88 1 60 20 1
[ angle_restraints_z ]
76 124 1 30 25 2
"""


def wave(start: float, end: float, frequency: float, intervals: int = 180) -> str:
    places = [start + (end - start) * point / intervals for point in range(intervals + 1)]
    phases = [(x, frequency * x + 1) for x in places]
    return "".join(f"{x} {math.sin(t)} {-frequency * math.cos(t)}\n" for x, t in phases)


class Bonded(StepsTest):
    def setUp(self) -> None:
        super().setUp()
        # The waters start exactly 0.6 nm apart.
        self.set_options("rcoulomb=0.65", "rvdw=0.65", "disre=simple", "nstdisreout=0")
        path = self.deck / "topol.top"
        text = path.read_text().replace("[ system ]", TERMS + "[ system ]")
        path.write_text(text + BETWEEN_MOLECULES)
        (self.deck / "table_b0.xvg").write_text(wave(0, 1.8, 9))
        (self.deck / "table_a4.xvg").write_text(wave(0, 180, 0.04))
        (self.deck / "table_d0.xvg").write_text(wave(-180, 180, math.pi / 90))

    @needs_gromacs
    def test_steps_are_those_of_gromacs(self) -> None:
        tables = [str(path) for path in self.deck.glob("table_*")]
        self.run_gromacs("-tableb", *tables)
        terms = ["Tab.-Bonds-NC", "Tab.-Angles", "Tab.-Dih.", "Dis.-Rest.", "Angle-Rest.-Z"]
        mdrun = [TESSERA, "mdrun", "-s", "topol.tpr", "-deffnm", "ours", "-tableb", *tables]
        self.assert_as_gromacs(terms, 1e-6, *mdrun, *REFERENCE)
        self.assert_as_gromacs(terms, 1e-4, *TWO_RANKS, *mdrun, *DEVICE, "-reprod")

    def test_a_run_resumes_only_with_its_tables(self) -> None:
        self.assert_resumes(*DEVICE)
        (self.folder / "other_a4.xvg").write_text(wave(0, 180, 0.05))
        options = ["--resume", "--steps", "50", "--bonded-table", "other_a4.xvg"]
        self.assertIn("the bonded tables changed", self.run_deck("parts", *options, status=2))

    def test_a_run_stops_where_a_bond_leaves_its_table(self) -> None:
        (self.deck / "table_b0.xvg").write_text(
            "".join(f"{x / 200} {-x} 200\n" for x in range(171))
        )
        path = self.deck / "topol.top"
        path.write_text(path.read_text().replace("3 9 9 0 -8", "3 9 9 0 30"))
        told = [self.run_deck("md", *x, "--deterministic", status=1) for x in (REFERENCE, DEVICE)]
        pattern = r"at step [1-9]\d* a tabulated bond of atom 3 is longer than its table"
        self.assertRegex(told[0], pattern)
        self.assertEqual(re.findall(pattern, told[0]), re.findall(pattern, told[1]))

    def test_faulty_tables_are_named(self) -> None:
        sound = wave(0, 180, 0.04)
        for text, complaint in (
            (sound + "181 1\n", "table_a4.xvg:182: error: a table has 3 columns"),
            (sound + "185 1 1\n", "table_a4.xvg:182: error: the first column must rise in equal"),
            (sound + "181 nan 1\n", "table_a4.xvg:182: error: 'nan'"),
            (wave(0, 3.14, 1), "must go from 0 to 180 degrees, not from 0 to 3.14"),
            ("# empty\n", "a table needs at least 4 rows"),
        ):
            (self.deck / "table_a4.xvg").write_text(text)
            self.assertIn(complaint, self.run_deck("md", status=2))
        (self.deck / "table_a4.xvg").unlink()
        self.assertIn("table 4 for angles is missing", self.run_deck("md", status=2))
        told = self.run_deck("md", "--bonded-table", "angles.xvg", status=2)
        self.assertIn("'angles.xvg' must tell its use", told)

    def test_averaged_restraints_are_refused(self) -> None:
        for setting in ("disre=ensemble", "disre-tau=10"):
            told = self.run_deck("md", *overrides(setting), status=2)
            self.assertIn(setting.replace("=", " = ") + ": Tessera does not support", told)


class Slabs(StepsTest):
    """The chain lies on the lower wall, so that some of its beads pass it."""

    periodic_axes = (1, 0)
    TERMS = ("LJ-(SR)", "LJ-SR:rest-wall0", "LJ-SR:rest-wall1", "Temperature")
    PME = ("coulombtype=PME", "ewald-geometry=3dc", "wall-ewald-zfac=2.5", "fourierspacing=0.2")

    def setUp(self) -> None:
        super().setUp()
        self.set_options("rcoulomb=0.65", "rvdw=0.65", "nstcomm=5", "pbc=xy", "nwall=2")
        self.set_options("wall-atomtype=W O", "wall-density=20 45", "wall-r-linpot=0.3")
        self.change_topology("H 1.008 0 A 0 0", "H 1.008 0 A 0 0\nW 1 0 A 0.28 0.9")

    def change_topology(self, old: str, new: str) -> None:
        path = self.deck / "topol.top"
        path.write_text(path.read_text().replace(old, new))

    def compare(self, limit: float, *options: str, launcher: tuple[str, ...] = ()) -> None:
        run = [*launcher, TESSERA, "run", "-s", "topol.tpr", "-o", "ours", *options]
        self.assert_as_gromacs(list(self.TERMS), limit, *run)

    @needs_gromacs
    def test_each_type_of_wall_as_gromacs(self) -> None:
        for wall in ("9-3", "10-4", "12-6"):
            with self.subTest(wall):
                self.set_options(f"wall-type={wall}")
                self.run_gromacs()
                self.compare(1e-6, *REFERENCE)
                self.compare(1e-4, *DEVICE, "--deterministic")

    @needs_gromacs
    def test_pme_with_a_dipole_as_gromacs(self) -> None:
        self.change_topology("C1 1 0", "C1 1 1")
        self.change_topology("C12 12 0", "C12 12 -1")
        self.set_options(*self.PME)
        self.run_gromacs()
        self.compare(1e-5, *REFERENCE)
        self.compare(1e-4, *DEVICE, "--deterministic", launcher=tuple(TWO_RANKS))

    @needs_gromacs
    def test_a_water_across_a_face_counts_whole_in_the_dipole(self) -> None:
        gro = self.deck / "conf.gro"
        lines = gro.read_text().splitlines(keepends=True)
        water = [(0.6, 0.8, 0.03), (0.6, 0.88, -0.03), (0.6, 0.71667, -0.02528)]
        for at, place in enumerate(water, 14):
            lines[at] = lines[at][:20] + "".join(f"{x:8.3f}" for x in place) + "\n"
        gro.write_text("".join(lines))
        self.periodic_axes = (2, 1, 0)
        self.set_options(*self.PME, "pbc=xyz", "nwall=0", "wall-atomtype=", "wall-density=")
        self.enterContext(unittest.mock.patch.dict(os.environ, GMX_DD_SINGLE_RANK="1"))
        self.run_gromacs()
        run = [TESSERA, "run", "-s", "topol.tpr", "-o", "ours", "--deterministic"]
        self.assert_as_gromacs(["Coul.-recip."], 1e-5, *run, *REFERENCE)
        self.assert_as_gromacs(["Coul.-recip."], 1e-4, *TWO_RANKS, *run, *DEVICE)

    def test_a_run_resumes_only_with_its_walls(self) -> None:
        self.set_options("pcoupl=C-rescale", "pcoupltype=semiisotropic", "tau-p=5")
        self.set_options("ref-p=1 1", "compressibility=0 4.5e-5", "nstpcouple=5")
        self.assert_resumes(*DEVICE)
        changed = overrides("wall-atomtype=O W", "wall-r-linpot=0.2")
        told = self.run_deck("parts", "--resume", "--steps", "50", *changed, status=2)
        self.assertIn("wall-atomtype changed", told)
        self.assertIn("wall-r-linpot was '0.3'", told)

    def test_what_cannot_work_is_named(self) -> None:
        for setting, complaint in (
            ("wall-r-linpot=-1", "atom 1 is at or beyond a wall"),
            ("nwall=1", "pbc = xy: it needs nwall = 2"),
            ("wall-type=table", "wall-type = table: Tessera does not support"),
            ("wall-atomtype=W Z", "the topology has no atom type 'Z'"),
            ("wall-density=20", "one for each of the two walls"),
            ("comm-mode=angular", "does not remove rotation between walls"),
        ):
            self.assertIn(complaint, self.run_deck("md", *overrides(setting), status=2))
        self.set_options(*self.PME, "free-energy=yes", "init-lambda=0.5", "couple-moltype=SOL")
        told = self.run_deck("md", *overrides("couple-lambda1=none"), status=2)
        self.assertIn("does not support walls with perturbed atom types", told)
        self.assertIn("does not support PME for a slab with perturbed atoms", told)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
