"""Reruns with the built program. Usage: rerun_test.py TESSERA [TEST...]"""

import importlib
import importlib.util
import re
import shutil
import sys
import unittest

from program_test import BAROSTAT, REFERENCE, TESSERA, TWO_RANKS, ProgramTest, overrides

DEVICE = ["--backend", "opencl"]
GROUPS_AND_BOX = ["energygrps=BEA SOL", "pcoupl=c-rescale", "DispCorr=EnerPres", *BAROSTAT]


class RerunTest(ProgramTest):
    def rerun_command(self, trajectory: str, *options: str) -> list[str]:
        return [TESSERA, "rerun", "--trajectory", trajectory, "-o", "again", *options]

    def rerun(self, trajectory: str, *options: str, status: int = 0) -> str:
        command = self.rerun_command(trajectory, str(self.deck), *REFERENCE, *options)
        return self.call(*command, status=status)


@unittest.skipUnless(shutil.which("gmx_d"), "needs gmx_d")
class AsGromacs(RerunTest):
    def prepare(self, *settings: str) -> None:
        """A run of GROMACS's, whose chain has a charged virtual site."""
        topology = self.deck / "topol.top"
        text = topology.read_text().replace("12 C 2 BEA C12 12 0", "12 C 2 BEA C12 12 0.5 0")
        text = text.replace("1 C 1 BEA C1 1 0", "1 C 1 BEA C1 1 -0.5")
        site = "[ virtual_sites2 ]\n12 10 11 1 2.0\n[ exclusions ]\n12 9 10 11\n"
        topology.write_text(text.replace("11 12 1 0.15 20000\n", site))
        mdp = self.deck / "run.mdp"
        lines = mdp.read_text().replace("reaction-field", "PME").replace("out = 10", "out = 20")
        lines = lines.replace("= 0.6\n", "= 0.65\n")  # the waters start exactly 0.6 nm apart
        mdp.write_text(lines + "\n".join(["fourierspacing = 0.1", *settings]) + "\n")
        files = ["-f", str(mdp), "-p", str(topology), "-c", str(self.deck / "conf.gro")]
        self.call("gmx_d", "grompp", *files, "-maxwarn", "9")
        self.call("gmx_d", "mdrun", "-nt", "1", "-s", "topol.tpr", "-deffnm", "md")

    def gromacs_rerun(self, trajectory: str, *options: str) -> None:
        files = ["-s", "topol.tpr", "-rerun", trajectory, "-deffnm", "theirs"]
        without_domains = ["env", "GMX_DD_SINGLE_RANK=0"]  # as -rerunvsite needs
        self.call(*without_domains, "gmx_d", "-nobackup", "mdrun", "-nt", "1", *files, *options)

    def energies(self, name: str) -> list[tuple[str, float]]:
        """Every label and number of the frames, steps and times included."""
        dump = self.call("gmx_d", "dump", "-e", name)
        pairs = re.findall(r"^ *(\S.*?) +(-?\d\.\d+e[-+]\d+)(?: +[a-z ]+: +(\d+))?$", dump, re.M)
        return [(label + step, float(value)) for label, value, step in pairs]

    def forces(self, name: str) -> list[float]:
        rows = re.findall(r" f\[ *\d+\]=\{(.*)\}", self.call("gmx_d", "dump", "-f", name))
        return [float(value) for row in rows for value in row.split(",")]

    def assert_same_energies(self, limit: float) -> None:
        ours, theirs = self.energies("again.edr"), self.energies("theirs.edr")
        self.assertGreater(len(theirs), 20)
        self.assertEqual([label for label, _ in ours], [label for label, _ in theirs])
        for (label, value), (_, expected) in zip(ours, theirs, strict=True):
            self.assertAlmostEqual(value, expected, delta=limit + 2e-5 * abs(expected), msg=label)

    def assert_same_forces(self, limit: float) -> None:
        ours, theirs = self.forces("again.trr"), self.forces("theirs.trr")
        self.assertEqual(len(theirs), 3 * 204 * 3)
        self.assertLess(max(abs(a - b) for a, b in zip(ours, theirs, strict=True)), limit)

    def write_thin_and_dense_frames(self, name: str) -> None:
        """The waters keep their shape, on lattices of these spacings."""
        lines = (self.deck / "conf.gro").read_text().splitlines()
        frames = []
        for spacing in (0.7, 0.21, 0.43):
            frames += lines[:14]
            for atom, line in enumerate(lines[14:-1]):
                oxygen = lines[14 + atom // 3 * 3]
                cell = (atom // 48, atom // 12 % 4, atom // 3 % 4)
                arm = [float(line[at : at + 8]) - float(oxygen[at : at + 8]) for at in (20, 28, 36)]
                place = (0.5 + spacing * cell[axis] + arm[axis] for axis in range(3))
                frames.append(line[:20] + "".join(f"{value:8.3f}" for value in place))
            frames.append("2.4 4 4")
        (self.folder / name).write_text("\n".join(frames) + "\n")

    def test_every_format(self) -> None:
        self.prepare(*GROUPS_AND_BOX)
        for kind in ("gro", "pdb", "g96"):
            self.call("gmx_d", "trjconv", "-f", "md.xtc", "-o", f"frames.{kind}", answers="0\n")
        untimed = re.sub(" t=.*", "", (self.folder / "frames.gro").read_text())
        (self.folder / "untimed.gro").write_text(untimed)
        for name in ("md.xtc", "md.trr", "frames.gro", "frames.pdb", "frames.g96", "untimed.gro"):
            with self.subTest(name):
                self.gromacs_rerun(name)
                self.rerun(name)
                self.assert_same_energies(2e-3)

    def test_a_device_and_two_ranks(self) -> None:
        self.prepare(*GROUPS_AND_BOX)
        self.gromacs_rerun("md.xtc")
        for launcher in ([], TWO_RANKS) if shutil.which("mpirun") else ([],):
            with self.subTest(launcher):
                self.call(*launcher, *self.rerun_command("md.xtc", "-s", "topol.tpr", *DEVICE))
                self.assert_same_energies(0.05)
                self.assert_same_forces(0.1)

        # Lists that were sized for the first frame overflow in the second.
        self.write_thin_and_dense_frames("dense.gro")
        self.gromacs_rerun("dense.gro")
        self.call(*self.rerun_command("dense.gro", "-s", "topol.tpr", *DEVICE))
        self.assert_same_energies(0.05)

    def test_rebuilt_sites_and_a_field_at_the_frames_times(self) -> None:
        self.prepare("electric-field-x = 2 50 0 0")
        self.call("gmx_d", "trjconv", "-f", "md.xtc", "-o", "later.xtc", "-t0", "1", answers="0\n")
        self.gromacs_rerun("later.xtc", "-rerunvsite")
        self.rerun("later.xtc", "--rebuild-sites")
        self.assert_same_energies(2e-3)
        self.assert_same_forces(0.02)


class OwnFiles(RerunTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_deck("md", "--h5md", *overrides("nstcalcenergy=10", "nstvout=5"))

    def assert_potentials_of_the_run(self) -> None:
        ours, runs = (self.summary(name)["statistics"]["Potential"] for name in ("again", "md"))
        for key in ("count", "min", "max", "mean"):
            self.assertAlmostEqual(ours[key], runs[key], delta=0.01)

    def test_the_energies_are_those_of_the_run(self) -> None:
        self.assertIn("left out 4 frames without positions", self.rerun("md.trr"))
        self.assert_potentials_of_the_run()
        self.assertNotIn("warning: md", self.rerun("md.h5md"))
        self.assert_potentials_of_the_run()
        self.assertTrue((self.folder / "#again.edr.1#").exists())
        self.call(TESSERA, "plot", "again")
        self.assertIn("time (ps)", (self.folder / "again.html").read_text())

    @unittest.skipUnless(importlib.util.find_spec("h5py"), "needs h5py")
    def test_h5md_in_other_units_with_a_fixed_box_and_interval(self) -> None:
        h5py = importlib.import_module("h5py")
        with h5py.File(self.folder / "md.h5md") as ours, h5py.File(self.folder / "a.h5", "w") as a:
            system, atoms = ours["particles/system"], a.create_group("particles/all")
            atoms["position/value"] = 10 * system["position/value"][:].astype(float)
            atoms["box/edges"] = 10 * system["box/edges/value"][0].astype(float)
            atoms["position/step"], atoms["position/time"] = 10, 20.0
            atoms["position/step"].attrs["offset"] = 100
            atoms["position/time"].attrs["unit"] = "fs"
            for name in ("position/value", "box/edges"):
                atoms[name].attrs.create("unit", "Angstrom", dtype="S10")
        self.rerun("a.h5")
        self.assert_potentials_of_the_run()
        self.assertRegex((self.folder / "again.log").read_text(), r" 140 +0\.08000\n")

    def test_a_faulty_frame_is_named_and_those_before_it_are_kept(self) -> None:
        good = (self.folder / "md.gro").read_text()
        lines = good.splitlines(keepends=True)
        on_one_spot = [*lines[:17], lines[17][:20] + lines[14][20:], *lines[18:]]
        for faulty, message in (
            ("".join(lines[:-1]) + "2.4 1.1 2.2\n", "the box, .* is too small for a cut-off"),
            ("".join(on_one_spot), "the energy is not finite"),
        ):
            (self.folder / "two.gro").write_text(good + faulty)
            self.assertRegex(self.rerun("two.gro", status=2), "two.gro, frame 1: " + message)
            self.assertRegex((self.folder / "again.log").read_text(), r"over 1 sample[^$]*Error: ")

    def test_nothing_is_written_for_a_file_that_cannot_be_read(self) -> None:
        self.assertIn("cannot read absent.xtc", self.rerun("absent.xtc", status=2))
        self.assertEqual(list(self.folder.glob("again*")), [])


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
