"""Frozen, driven and perturbed atoms with the built program.

Usage: driven_runs_test.py TESSERA [TEST...]
"""

import os
import re
import shutil
import subprocess
import sys
import unittest
import unittest.mock

import h5py
import numpy as np
from program_test import REFERENCE, TESSERA, TWO_RANKS, ProgramTest, overrides

DEVICE = ["--backend", "opencl"]
RECENT_GMX = os.environ.get("GMX", "gmx")
GROUPS = {
    "System": range(1, 205),
    "BEA": range(1, 13),
    "SOL": range(13, 205),
    "Ends": [1, 12],
    "Middle": [5, 6, 7],
    "Some": range(13, 43),
    "Others": range(100, 130),
}
FREEZING = [
    "freezegrps=Ends Middle Some Others",
    "freezedim=Y Y Y N N Y Y N Y Y Y Y",
    "comm-mode=none",
]
ACCELERATION = ["acc-grps=BEA Some", "accelerate=3 0 -2 0 5 1"]
ONE_BATH = ["tc-grps=System", "tau-t=0.5", "ref-t=300"]
BERENDSEN = ["tcoupl=berendsen", "nsttcouple=5"]
FRICTION_ALONE = ["integrator=sd", "ref-t=0 0"]
PISTON = ["tau-p=0.5", "nstpcouple=1", "compressibility=4.5e-5 2e-5", "ref-p=800 300"]
GROWTH = ["free-energy=yes", "init-lambda=0.2", "delta-lambda=0.002", "nstdhdl=1"]
DHDL_FILES = ("ours.xvg", "theirs.xvg")
PRESSURES = ("Pressure", "Pres-XX", "Pres-YX", "Pres-ZZ", "Temperature")


def year_of(gmx):
    if not shutil.which(gmx):
        return 0
    told = subprocess.run([gmx, "--version"], text=True, capture_output=True, check=True).stdout
    return int(re.findall(r"GROMACS version: +(\d+)", told)[0])


class DrivenTest(ProgramTest):
    def setUp(self):
        super().setUp()
        index = [f"[ {name} ]\n{' '.join(map(str, atoms))}\n" for name, atoms in GROUPS.items()]
        (self.deck / "index.ndx").write_text("".join(index))
        # The waters start exactly 0.6 nm apart.
        self.usual = (self.deck / "run.mdp").read_text().replace("= 0.6\n", "= 0.65\n")

    def write_mdp(self, *settings):
        lines = [*self.usual.strip().splitlines(), "constraints=all-bonds", *settings]
        values = dict(map(str.strip, line.split("=")) for line in lines)
        (self.deck / "run.mdp").write_text("".join(f"{k} = {v}\n" for k, v in values.items()))


class BesideGromacs(DrivenTest):
    gmx = "gmx_d"

    def run_gromacs(self, *settings):
        exact = ["tcoupl=no", "lincs-order=8", "lincs-iter=3", "verlet-buffer-tolerance=-1"]
        often = ["nsteps=20", "nstcalcenergy=1", "nstenergy=1", "nstcomm=5", "rlist=0.8"]
        self.write_mdp(*exact, *often, *settings)
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro", "-n": "index.ndx"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call(self.gmx, "grompp", *named, "-maxwarn", "99")
        self.call(self.gmx, "mdrun", "-nt", "1", "-s", "topol.tpr", "-deffnm", "theirs")

    def make_rectangular(self):
        """The chain becomes whole too, as GROMACS spoils the flow where it has to do that."""
        gro = self.deck / "conf.gro"
        lines = gro.read_text().replace("0 0 0.5 0 -0.4 0.6", "").splitlines(keepends=True)
        for at in range(9, 14):
            lines[at] = f"{lines[at][:20]}{float(lines[at][20:28]) + 2.4:8.3f}{lines[at][28:]}"
        gro.write_text("".join(lines))

    def perturb_chain(self, mass_in_state_b):
        """Its first bond is a star, and its others but the second are left for LINCS."""
        top = self.deck / "topol.top"
        text = re.sub(r"( BEA C[147] \d+ 0)", rf"\1 14 C 0 {mass_in_state_b}", top.read_text())
        text = re.sub(r"(?m)^([156] \d 1 0.15 20000)$", r"\1 0.17 20000", text)
        text = text.replace("[ system ]", "[ exclusions ]\n1 3 4\n2 3 4 5\n[ system ]")
        top.write_text(text.replace("2 3 1 0.15 20000", "2 3 6 0.15 20000"))

    def compare_dhdl(self, limit):
        ours, theirs = (np.loadtxt(self.folder / x, comments=("#", "@")) for x in DHDL_FILES)
        self.assertGreater(abs(theirs[:, 1:]).max(), 100 * limit)
        np.testing.assert_allclose(ours[2:], theirs[2:], rtol=0, atol=limit)

    def last_frame(self, prefix):
        dump = self.call(self.gmx, "dump", "-f", f"{prefix}.trr").rsplit("frame", 1)[1]
        rows = (re.findall(rf" {kind}\[ *\d+\]=\{{(.*)\}}", dump) for kind in ("box", "x"))
        return [np.array([row.split(",") for row in each], float) for each in rows]

    def energies(self, prefix):
        dump = self.call(self.gmx, "dump", "-e", f"{prefix}.edr")
        terms = {}
        for name, value in re.findall(r"^ *(\S.*?) +(-?[\d.]+e[-+]\d+)\b.*$", dump, re.M):
            terms.setdefault(name, []).append(float(value))
        return {name: np.array(values) for name, values in terms.items() if len(values) == 21}

    def compare(self, nm=2e-5, limit=0.1, terms=PRESSURES, since=0):
        """GROMACS prints six digits. The limit is in bar or K."""
        self.call(TESSERA, "run", *REFERENCE, "-s", "topol.tpr", "-o", "ours")
        (box, ours), (wanted, theirs) = map(self.last_frame, ("ours", "theirs"))
        gaps = (ours - theirs) @ np.linalg.inv(box)
        got, want = self.energies("ours"), self.energies("theirs")
        np.testing.assert_allclose(box, wanted, rtol=0, atol=nm)
        np.testing.assert_allclose((gaps - gaps.round()) @ box, 0, rtol=0, atol=nm)
        self.assertEqual(list(got)[: len(want)], list(want))
        for name in terms:
            np.testing.assert_allclose(
                got[name][since:], want[name][since:], rtol=0, atol=limit, err_msg=name
            )
        return got, want


@unittest.skipUnless(shutil.which("gmx_d"), "needs gmx_d")
class AsGromacs(BesideGromacs):
    def test_freezing(self):
        # GROMACS 2022.5 moves a frozen water that the barostat has strained across a face.
        pressed = ["pcoupl=berendsen", "pcoupltype=semiisotropic", *PISTON]
        for more in ([], FRICTION_ALONE, [*pressed, "freezedim=Y Y Y N N Y Y N Y N N N"]):
            self.run_gromacs(*FREEZING, *more)
            self.compare(limit=0.3)
        # GROMACS 2022.5 miscounts the degrees of freedom of wholly frozen atoms in comm-grps.
        self.run_gromacs("freezegrps=Middle Some", "freezedim=N N Y Y N Y")
        self.compare()

    def test_acceleration(self):
        self.run_gromacs(*ACCELERATION)
        self.compare()
        self.run_gromacs(*ACCELERATION, "comm-mode=none", "integrator=md-vv")
        self.compare(terms=["Temperature"])

    def test_cosine_acceleration(self):
        # GROMACS takes the amplitude of a step earlier out of the kinetic energy.
        self.run_gromacs("cos-acceleration=2")
        got, want = self.compare(limit=0.2, since=2)
        for name in ("2CosZ*Vel-X", "1/Viscosity"):
            np.testing.assert_allclose(got[name], want[name], rtol=2e-4)
        self.run_gromacs("cos-acceleration=20", *BERENDSEN)
        self.compare(terms=[], nm=5e-5)

    def test_surface_tension(self):
        without_noise = ["tcoupl=berendsen", "tau-t=1e9 1e9", "ref-t=0 0"]
        for barostat in (["pcoupl=berendsen"], ["pcoupl=c-rescale", *without_noise]):
            self.run_gromacs(*barostat, "pcoupltype=surface-tension", *PISTON)
            self.compare()

    def test_slow_growth_of_masses_and_constraints(self):
        self.perturb_chain(40)
        self.run_gromacs(*GROWTH)
        self.compare()
        self.compare_dhdl(0.01)

    def test_deformation_before_2024(self):
        self.make_rectangular()
        self.run_gromacs("deform=0.3 -0.2 0.1 0 0 0")
        self.compare()


@unittest.skipUnless(year_of(RECENT_GMX) >= 2024, "needs GROMACS 2024 or later, as gmx or in GMX")
class AsRecentGromacs(BesideGromacs):
    gmx = RECENT_GMX

    def test_perturbed_masses(self):
        self.perturb_chain(40)
        self.run_gromacs(*GROWTH)
        self.compare(terms=["Temperature"])  # GROMACS 2026.3's virial is not even symmetric here
        self.compare_dhdl(0.1)
        states = ["free-energy=yes", "init-lambda-state=1", "nstdhdl=1", "fep-lambdas=0 0.3 1"]
        for separate in ([], ["mass-lambdas=0 0.6 1", "bonded-lambdas=0.1 0.2 0.7"]):
            self.run_gromacs(*states, *separate)
            self.compare(terms=["Temperature"])
            self.compare_dhdl(0.1)

    def test_deformation(self):
        # Only with domains does GROMACS keep waters whole, and so right in a flow.
        self.enterContext(unittest.mock.patch.dict(os.environ, GMX_DD_SINGLE_RANK="1"))
        self.make_rectangular()
        flow = ["deform-init-flow=yes", "constraints=none", *ONE_BATH]
        self.run_gromacs(*flow, "deform=0.3 -0.2 0.1 0 0 0", "comm-mode=none")
        self.compare(limit=0.2)
        # The centre of mass depends on which images of the atoms are in the box.
        self.run_gromacs(*flow, "deform=0 0 0 0.5 0 0", *BERENDSEN)
        self.compare(terms=[], nm=2e-4)


class Running(DrivenTest):
    def check_resume(self, launcher, backend):
        options = [*backend, "--resume", "--deterministic"]
        self.call(*launcher, *self.run_command("whole", *options))
        for steps in ("23", "120"):
            self.call(*launcher, *self.run_command("parts", *options, "--steps", steps))
        self.assert_same_files("whole", "parts")

    def final_state(self, prefix):
        with h5py.File(self.folder / f"{prefix}.checkpoint.h5") as checkpoint:
            return [checkpoint["state"][name][()] for name in ("box", "positions", "velocities")]

    def test_a_flow_on_two_ranks_resumes_and_follows_the_reference(self):
        # The shear passes half a box, where the box vectors are chosen anew.
        flow = ["deform=0 0 0 7 0 0", "deform-init-flow=yes", "comm-mode=none"]
        self.write_mdp(*flow, "nsteps=120", "dt=0.001")
        self.check_resume(TWO_RANKS, DEVICE)
        self.run_deck("host")
        (box, ours, _), (wanted, theirs, _) = map(self.final_state, ("whole", "host"))
        gaps = (ours - theirs) @ np.linalg.inv(box)
        np.testing.assert_allclose([box[1, 0] % 2.4, wanted[1, 0] + 2.4], 1.34, rtol=0, atol=1e-6)
        np.testing.assert_allclose((gaps - gaps.round()) @ box, 0, rtol=0, atol=1e-3)

    def test_nose_hoover_leaves_a_group_at_zero_alone(self):
        self.write_mdp("tcoupl=no")
        self.run_deck("free")
        self.write_mdp("tcoupl=nose-hoover", "ref-t=0 0")
        self.assertIn("leaves a group at 0 K uncoupled", self.run_deck("zero"))
        np.testing.assert_allclose(self.final_state("zero")[2], self.final_state("free")[2])

    def test_a_resumed_run_must_keep_its_frozen_atoms(self):
        self.write_mdp(*FREEZING, *ACCELERATION, "nsteps=120")
        self.check_resume([], REFERENCE)
        changed = overrides("freezegrps=Ends", "freezedim=Y Y Y", "nsteps=130")
        told = self.run_deck("parts", "--deterministic", "--resume", *changed, status=2)
        self.assertIn("the frozen atoms changed", told)

    def test_the_last_structure_has_the_flow_of_its_own_images(self):
        flow = ["deform=2 0 0 0 0 0", "comm-mode=none", "nstcalcenergy=1", "nsteps=0"]
        self.write_mdp(*flow, "deform-init-flow=yes")
        self.run_deck("first")
        shutil.copy(self.folder / "first.gro", self.deck / "conf.gro")
        self.write_mdp(*flow, "gen-vel=no")
        self.run_deck("second")
        first, second = (self.summary(x)["statistics"]["Temperature"] for x in ("first", "second"))
        self.assertAlmostEqual(first["mean"], second["mean"], delta=1)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
