"""PLUMED with the built program. Usage: plumed_test.py TESSERA [TEST...]"""

import os
import shutil
import signal
import subprocess
import sys
import time
import unittest
from unittest import mock

from program_test import BAROSTAT, REFERENCE, TESSERA, TWO_RANKS, overrides
from runs_test import DEVICE, PullTest

ON_DEVICE = [*DEVICE, "--deterministic"]
DISTANCE = """
a: COM ATOMS=1-3
b: COM ATOMS=6-8
d: DISTANCE ATOMS=a,b
"""
RESTRAINT = DISTANCE + "RESTRAINT ARG=d AT=0.5 KAPPA=900\n"
METADYNAMICS = (
    DISTANCE
    + """
bias: METAD ARG=d PACE=5 HEIGHT=2 SIGMA=0.01 BIASFACTOR=8
PRINT ARG=d,bias.bias FILE=COLVAR
"""
)


class PlumedTest(PullTest):
    def setUp(self) -> None:
        super().setUp()
        self.mdp.write_text(self.usual)

    def command(self, prefix: str, text: str, *options: str) -> list[str]:
        (self.folder / "plumed.dat").write_text(text)
        return self.run_command(prefix, "--plumed", "plumed.dat", *options)

    def column(self, name: str, index: int) -> list[float]:
        return [row[index] for row in self.table(name)[1]]

    def term(self, prefix: str, name: str) -> list[float]:
        self.call("gmx", "energy", "-f", f"{prefix}.edr", "-o", "term.xvg", answers=name + "\n\n")
        return self.column("term.xvg", 1)

    def assert_each_step_once(self, last: int, time_step: float = 0.002) -> None:
        for name, steps in (("COLVAR", range(last + 1)), ("HILLS", range(5, last + 1, 5))):
            self.assertEqual([round(x / time_step) for x in self.column(name, 0)], list(steps))


class Missing(PlumedTest):
    def test_says_how_to_get_it(self) -> None:
        for kernel in ("", "nothing.so", "libm.so.6"):
            with mock.patch.dict(os.environ, PLUMED_KERNEL=kernel):
                told = self.call(*self.command("md", RESTRAINT), status=2)
            self.assertIn("conda-forge", told)
        self.assertIn("no such input", self.run_deck("md", "--plumed", "other.dat", status=2))
        self.assertEqual(list(self.folder.glob("md*")), [])


@unittest.skipUnless(
    os.environ.get("PLUMED_KERNEL") and shutil.which("gmx"), "needs PLUMED_KERNEL and gmx"
)
class WithKernel(PlumedTest):
    def test_a_restraint_equals_an_umbrella(self) -> None:
        coupled = overrides("pcoupl=c-rescale", *BAROSTAT)
        self.call(*self.command("host", RESTRAINT, *coupled))
        self.call(*self.command("device", RESTRAINT, *coupled, *ON_DEVICE))
        self.call(*TWO_RANKS, *self.command("ranks", RESTRAINT, *coupled, *ON_DEVICE))
        self.pull(["groups=1,2 init=0.5 k=900"], "pull = yes")
        self.run_deck("pulled", *coupled)
        for name in ("COM-Pull-En.", "Kinetic-En.", "Vir-XX", "Vir-XZ", "Volume"):
            wanted = self.term("pulled", name)
            for prefix, limit in (("host", 1e-6), ("device", 3e-3), ("ranks", 3e-3)):
                got = self.term(prefix, name.replace("COM-Pull-En.", "PLUMED-Bias"))
                self.assert_near(got, wanted, limit, f"{prefix} {name}")

    def test_gets_box_masses_charges_and_energy(self) -> None:
        text = "v: VOLUME\ne: ENERGY\nPRINT ARG=v,e STRIDE=10 FILE=COLVAR\n"
        text += "DUMPMASSCHARGE ATOMS=1,13 FILE=atoms\n"
        coupled = overrides("pcoupl=c-rescale", *BAROSTAT)
        for backend in (REFERENCE, ON_DEVICE):
            self.call(*self.command("md", text, *coupled, *backend))
            self.assert_near(self.column("COLVAR", 1), self.term("md", "Volume"), 1e-5, "box")
            self.assert_near(self.column("COLVAR", 2), self.term("md", "Potential"), 1e-4, "energy")
            self.assertEqual(self.table("atoms")[1], [[0, 14, 0], [12, 16, -0.82]])

    def test_writes_what_it_saves_for_the_end(self) -> None:
        text = DISTANCE + "h: HISTOGRAM ARG=d GRID_MIN=0 GRID_MAX=2 GRID_BIN=200 BANDWIDTH=0.05\n"
        self.call(*self.command("md", text + "DUMPGRID GRID=h FILE=histogram\n"))
        self.assertAlmostEqual(0.01 * sum(self.column("histogram", 1)), 1, delta=0.01)

    def test_a_bias_on_the_energy_scales_forces_and_virial(self) -> None:
        text = "e: ENERGY\nRESTRAINT ARG=e AT=0 SLOPE=-1\n" + RESTRAINT
        for backend in (REFERENCE, ON_DEVICE):
            self.call(*self.command("cancelled", text, *backend, "--set", "tcoupl=no"))
            topology = (self.deck / "topol.top").read_text()
            free = topology.replace("0.82", "0").replace("0.41", "0").replace("20000", "0")
            (self.folder / "free.top").write_text(
                free.replace(" 0.4\n", " 0\n").replace("0.65", "0")
            )
            self.call(*self.command("free", RESTRAINT, "-p", "free.top", "--set", "tcoupl=no"))
            for name in ("Kinetic-En.", "Vir-XX", "Vir-XY"):
                self.assert_near(self.term("cancelled", name), self.term("free", name), 1e-2, name)

    def test_metadynamics_resumes(self) -> None:
        hills = []
        for launcher, backend in (([], REFERENCE), ([], ON_DEVICE), (TWO_RANKS, ON_DEVICE)):
            for steps in ("15", "23", "40") if hills else ("40",):
                options = [*backend, "--resume", "--steps", steps, "--checkpoint-every", "0"]
                self.call(*launcher, *self.command(f"md{len(hills)}", METADYNAMICS, *options))
            self.assert_each_step_once(40)
            hills.append(self.column("HILLS", 1) + self.column("HILLS", 3))
            self.assert_near(hills[-1], hills[0], 1e-3, "hills")

    def test_a_killed_run_has_each_hill_once(self) -> None:
        text = METADYNAMICS + "FLUSH STRIDE=1\n"
        self.call(*self.command("md", text, "--steps", "20"))
        command = self.command("md", text, "--resume", "--steps", "-1")
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as run:
            while run.poll() is None and (self.folder / "HILLS").read_text().count("\n") < 20:
                time.sleep(0.01)
            run.send_signal(signal.SIGKILL)
        self.call(*self.command("md", text, "--resume", "--steps", "60"))
        self.assert_each_step_once(60)
        self.assertTrue((self.folder / "HILLS.after-checkpoint").read_text())

        (self.folder / "HILLS").write_text("")
        told = self.call(*self.command("md", text, "--resume", "--steps", "70"), status=2)
        self.assertIn("HILLS has 0 bytes", told)

    def test_a_committor_stops_the_run(self) -> None:
        text = DISTANCE + "COMMITTOR ARG=d STRIDE=7 BASIN_LL1=0 BASIN_UL1=9\n"
        self.assertIn("PLUMED", self.call(*self.command("md", text, "--steps", "5000", *ON_DEVICE)))
        self.assertLessEqual(self.summary("md")["steps"], 200)

    def test_minimises_and_reruns(self) -> None:
        text = RESTRAINT + "PRINT ARG=d FILE=COLVAR\n"
        for backend in (REFERENCE, ON_DEVICE):
            self.call(*self.command("md", text, *backend))
            values = self.column("COLVAR", 1)[::10]
            rerun = [TESSERA, "rerun", str(self.deck), "--trajectory", "md.trr", "-o", "again"]
            self.call(*rerun, "--plumed", "plumed.dat", *backend)
            self.assert_near(self.column("COLVAR", 1), values, 1e-5, "frames")
            stiff = text.replace("900", "90000")
            self.call(*self.command("em", stiff, *backend, "--set", "integrator=steep"))
            self.assertLess(abs(self.column("COLVAR", 1)[-1] - 0.5), 0.5 * (values[0] - 0.5))

    def test_mdrun_takes_it_and_names_a_bad_line(self) -> None:
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro", "-n": "index.ndx"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call("gmx", "grompp", *named, "-maxwarn", "99")
        mdrun = [TESSERA, "mdrun", *REFERENCE, "-cpi", "-plumed"]
        (self.folder / "bad.dat").write_text("d: DISTANZ ATOMS=1,2\n")
        self.assertIn("DISTANZ", self.call(*mdrun, "bad", status=2))
        (self.folder / "plumed.dat").write_text(METADYNAMICS)
        for steps in ("10", "20"):
            self.call(*mdrun, "-nsteps", steps)
        self.assert_each_step_once(30)

        # As after a kill at step 36, into new files, with a change of the pull code.
        self.call(*mdrun, "-nsteps", "6", "-noappend", "-cpo", "lost")
        self.pull(["groups=1,2 start=yes k=1"], "pull = yes")
        self.call("gmx", "grompp", *named, "-maxwarn", "99")
        self.call(*mdrun, "-nsteps", "10", "-noappend")
        self.assert_each_step_once(40)
        self.call(*mdrun[:-1], "-nsteps", "2", "-noappend")

    def test_a_bias_that_is_no_number_is_named(self) -> None:
        text = DISTANCE + "bad: CUSTOM ARG=d FUNC=sqrt(-x) PERIODIC=NO\nBIASVALUE ARG=bad\n"
        told = self.call(*self.command("md", text), status=1)
        self.assertIn("the bias of plumed.dat is not finite", told)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
