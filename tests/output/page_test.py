"""The log and the plot page. Usage: page_test.py TESSERA [TEST...]"""

import html
import re
import shutil
import sys
import unittest

from program_test import TESSERA, ProgramTest, overrides

MEMBRANE = [
    *("pcoupl=berendsen", "pcoupltype=semiisotropic", "tau-p=1", "nstpcouple=5"),
    *("ref-p=-50 200", "compressibility=4.5e-5 4.5e-5"),
]
ANNEALING = [
    *("annealing=single no", "annealing-npoints=2 0"),
    *("annealing-time=0 0.08", "annealing-temp=300 400"),
]
DHDL = r"""# a comment
@    title "dH/d\xl\f{} and \xD\f{}H"
@    xaxis  label "Time (ps)"
@    yaxis  label "<b>kJ mol\S-1\N"
@ s0 legend "dH/d\xl\f{} coul-lambda = 0.5"
@ s1 legend "<script>"
0.0 1 5 7
0.1 3 nan 7
0.2 oops 5 7
0.3 1000"""


class LogAndPage(ProgramTest):
    def page(self) -> str:
        self.call(TESSERA, "plot", "md")
        return (self.folder / "md.html").read_text()

    def figures(self) -> dict[str, str]:
        found = re.findall(r"<figure><figcaption>(.*?) <span>(.*?)</figure>", self.page())
        return {html.unescape(name): rest for name, rest in found}

    def test_the_log_has_macros_charge_and_groups(self) -> None:
        topology = self.deck / "topol.top"
        topology.write_text(topology.read_text().replace("C1 1 0", "C1 1 CHARGE"))
        self.run_deck("md", *overrides("define=-DCHARGE=-2", "comm-grps=SOL", *ANNEALING))
        log = re.sub(" +", " ", (self.folder / "md.log").read_text())
        for line in (
            "define -DCHARGE=-2",
            "total charge -2.0000 e",
            "rigid waters (SETTLE) 64",
            "tc-grps BEA: 12 atoms, 36.00 degrees of freedom, tau-t 0.5 ps, "
            "annealed once: 300 K at 0 ps, 400 K at 0.08 ps",
            "SOL: 192 atoms, 381.00 degrees of freedom, tau-t 0.5 ps, ref-t 300 K",
            "comm-grps SOL: 192 atoms, motion removed",
            "rest: 12 atoms, motion kept",
        ):
            self.assertIn(f"\n {line}\n", log)

    @unittest.skipUnless(shutil.which("gmx"), "needs gmx")
    def test_the_degrees_of_freedom_are_grompps(self) -> None:
        self.run_deck("md")
        ours = re.findall(r"(\w+): \d+ atoms, (\S+) degrees", (self.folder / "md.log").read_text())
        files = ["-f", "run.mdp", "-p", "topol.top", "-c", "conf.gro"]
        files = [word if word[0] == "-" else str(self.deck / word) for word in files]
        said = self.call("gmx", "grompp", *files, "-maxwarn", "9")
        self.assertEqual(len(ours), 2)
        self.assertEqual(ours, re.findall(r"T-Coupling group (\w+) is (\S+)", said))

    def test_the_page_leads_with_temperatures_and_the_area(self) -> None:
        self.run_deck("md", *overrides("nstenergy=2", *MEMBRANE, *ANNEALING))
        figures = self.figures()
        self.assertEqual(
            list(figures)[:5], ["Temperature", "T-BEA", "T-SOL", "Area in the xy plane", "Box-Z"]
        )
        self.assertNotIn("target", figures["Temperature"])
        self.assertIn("target 300", figures["T-SOL"])
        self.assertIn("target 200", figures["Pres-ZZ"])
        self.assertIn('class="mean"', figures["T-SOL"])
        (ramp,) = re.findall(r'class="target" points="(.*?) "', figures["T-BEA"])
        heights = [float(point.split(",")[1]) for point in ramp.split()]
        self.assertEqual(heights, sorted(heights, reverse=True))
        self.assertGreater(heights[0], heights[-1])
        (area,) = re.findall(r"mean ([\d.]+)", figures["Area in the xy plane"])
        self.assertAlmostEqual(float(area), 2.4 * 2.3, delta=0.02)

    def test_xvg_files_are_drawn_by_their_legends(self) -> None:
        self.run_deck("md", "--steps", "0")
        (self.folder / "md.xvg").write_text(DHDL)
        (self.folder / "md_pullx.xvg").write_text('@ s0 legend "distance"\n0 1e308\n1 -1e308\n')
        figures, page = self.figures(), self.page()
        self.assertIn("mean 2, std 1", figures["dH/dλ coul-lambda = 0.5"])
        self.assertLessEqual({"<script>", "Column 3", "distance"}, set(figures))
        self.assertNotIn("Area in the xy plane", figures)
        self.assertIn("kJ mol^-1, from md.xvg", page)
        self.assertIn("could not be read: 1", page)
        self.assertNotRegex(page, "<script|<b>")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]], verbosity=2)
