"""Every form of perturbed pair and term. Usage: free_energy_forms_test.py TESSERA [TEST...]"""

import os
import shutil
import sys
import unittest

from free_energy_test import EVERY_PART, SAME_MASSES, STATES, FreeEnergyTest
from program_test import TESSERA

OTHER_TERMS = """
[ bonds ]
5 7 3 0.27 9 8 0.29 14 6
6 8 6 0.26 0 0.3 500
4 7 10 0.2 0.3 0.35 400 0.25 0.28 0.38 900
5 8 10 0.5 0.6 0.7 400 0.45 0.6 0.8 900
[ angles ]
4 5 6 2 130 90 110 50
5 6 7 5 130 90 0.27 900 120 50 0.3 400
[ dihedrals ]
4 5 6 7 2 150 9 170 4
6 7 8 9 3 1 2 -1 3 -2 1 2 0 1 -1 2 0
7 8 9 10 4 20 1 2 50 3 2
8 9 10 11 5 1 2 -1 1 3 0 1 2
[ angle_restraints ]
3 4 8 10 1 40 0 2 40 9 2
[ position_restraints ]
6 1 100 200 0 0 900 500
[ pairs_nb ]
2 8 1 -0.3 0.1 0.3 0.4
#ifdef OTHER_SLOPES
[ bonds ]
4 6 2 0.28 900 0.3 2000
[ angles ]
6 7 8 9 0.4 900 0.6 300
#endif
"""

PME = ["coulombtype=PME", "fourierspacing=0.08"]
GAPSYS = ["sc-function=gapsys", "sc-alpha=0", "sc-gapsys-scale-linpoint-q=0.45"]
SWITCH = "rvdw-switch=0.5"


class FormsTest(FreeEnergyTest):
    def setUp(self) -> None:
        super().setUp()
        path = self.deck / "topol.top"
        path.write_text(path.read_text().replace("[ system ]", OTHER_TERMS + "[ system ]"))
        for name, shift in (("restraint", 0), ("restraint-b", 1)):
            text = (self.deck / "conf.gro").read_text()
            (self.deck / f"{name}.gro").write_text(text.replace("0.050", f"0.{shift}20"))
        self.usual += "nsteps = 8\ntcoupl = no\nlincs-iter = 4\ncalc-lambda-neighbors = -1\n"
        self.usual += "nstdhdl = 2\ndhdl-print-energy = total\nDispCorr = EnerPres\n"

    def assert_as(self, gmx: str, limit: float, *settings: str) -> None:
        self.choose(*settings)
        files = {"-f": "run.mdp", "-p": "topol.top", "-c": "conf.gro"}
        files |= {"-r": "restraint.gro", "-rb": "restraint-b.gro"}
        named = [word for flag, name in files.items() for word in (flag, str(self.deck / name))]
        self.call(gmx, "-nobackup", "grompp", *named, "-maxwarn", "99")
        self.mdrun(gmx, "theirs")
        self.mdrun(TESSERA, "ours")
        self.assert_near(self.rows("ours.xvg"), self.rows("theirs.xvg"), limit)


@unittest.skipUnless(shutil.which("gmx_d"), "needs gmx_d")
class AsGromacs2022(FormsTest):
    def test_every_form(self) -> None:
        for settings in (
            ["coulombtype=cut-off", "sc-power=2"],
            ["epsilon-rf=20", "sc-alpha=0", "DispCorr=AllEnerPres"],
            [*PME, "vdw-modifier=potential-switch", SWITCH],
            [*PME, "vdwtype=PME"],
            [*GAPSYS, "epsilon-rf=20"],
            [*GAPSYS, *PME],
        ):
            with self.subTest(settings):
                self.assert_as("gmx_d", 2e-4, *STATES, SAME_MASSES, *settings)

    def test_energies_of_terms_whose_slopes_gromacs_gets_wrong(self) -> None:
        self.assert_as(
            "gmx_d", 2e-4, *STATES, SAME_MASSES, "define=-DOTHER_SLOPES", "dhdl-derivatives=no"
        )


@unittest.skipUnless(os.environ.get("GMX"), "needs the gmx of GROMACS 2026 in GMX")
class AsGromacs2026(FormsTest):
    """Before 2024, perturbed pairs had no force switch, and foreign energies no masses."""

    def test_force_switch_and_masses(self) -> None:
        for settings in ([], PME, GAPSYS):
            with self.subTest(settings):
                switch = ["vdw-modifier=force-switch", SWITCH]
                self.assert_as(os.environ["GMX"], 5e-3, *EVERY_PART, *switch, *settings)


class OnRanks(FormsTest):
    def test_three_follow_the_reference(self) -> None:
        self.choose(*EVERY_PART, *PME, "nsteps=20", "verlet-buffer-tolerance=-1", "rlist=0.75")
        self.run_deck("wanted")
        for mesh_ranks in ("0", "1"):
            run = self.run_command(mesh_ranks, "--backend", "opencl", "--pme-ranks", mesh_ranks)
            self.call("mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "3", *run)
            self.assert_near(self.rows(f"{mesh_ranks}.xvg"), self.rows("wanted.xvg"), 5e-3)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
