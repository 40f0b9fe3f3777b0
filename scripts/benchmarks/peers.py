"""Timing GROMACS and OpenMM on a deck."""

from __future__ import annotations

import os
import re
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from validation.programs import copy_deck, execute, read_mdp


class Gromacs:
    """One deck, made ready for mdrun, which times the second half of its steps."""

    def __init__(self, program: str, deck: Path, folder: Path, flags: list[str]) -> None:
        self._program = program
        self._folder = copy_deck(deck, folder, {})
        self._flags = flags
        index = ["-n", "index.ndx"] if (deck / "index.ndx").exists() else []
        execute([program, "grompp", "-f", "run.mdp", "-r", "restraint.gro", *index], folder)

    def ns_per_day(self, steps: int) -> float:
        timing = ["-nsteps", str(steps), "-noconfout", "-resethway"]
        execute([self._program, "mdrun", *timing, *self._flags], self._folder)
        log = (self._folder / "md.log").read_text(encoding="latin-1")
        found = re.search(r"^Performance:\s+(\S+)", log, re.MULTILINE)
        if not found:
            raise RuntimeError(f"GROMACS reported no speed in {self._folder}")
        return float(found[1])


def openmm_platforms() -> list[str]:
    """Those on a GPU, or else the CPU's. None without OpenMM."""
    if find_spec("openmm") is None:
        return []
    platforms = import_module("openmm").Platform
    names = [platforms.getPlatform(k).getName() for k in range(platforms.getNumPlatforms())]
    return [name for name in names if name in ("CUDA", "HIP", "OpenCL")] or [names[-1]]


class OpenMM:
    """A deck's system, cut-off and time step, in single precision and without coupling."""

    def __init__(self, deck: Path, platform: str) -> None:
        openmm, app = import_module("openmm"), import_module("openmm.app")
        options = read_mdp(deck)
        coordinates = app.GromacsGroFile(str(deck / "conf.gro"))
        topology = app.GromacsTopFile(
            str(deck / "topol.top"),
            periodicBoxVectors=coordinates.getPeriodicBoxVectors(),
            includeDir=os.environ.get("GMXLIB"),
        )
        constraints = {"hbonds": app.HBonds, "allbonds": app.AllBonds, "none": None}
        uses_mesh = options.get("coulombtype", "").lower() == "pme"
        system = topology.createSystem(
            nonbondedMethod=app.PME if uses_mesh else app.CutoffPeriodic,
            nonbondedCutoff=float(options.get("rvdw", 1)),
            constraints=constraints[re.sub("[-_]", "", options.get("constraints", "none").lower())],
            removeCMMotion=False,
        )
        self._time_step = float(options.get("dt", 0.001))
        self._integrator = openmm.VerletIntegrator(self._time_step)
        self._context = openmm.Context(
            system, self._integrator, openmm.Platform.getPlatformByName(platform)
        )
        self._context.setPositions(coordinates.positions)
        self._context.applyConstraints(1e-5)
        self._context.setVelocitiesToTemperature(float(options.get("reft", "300").split()[0]), 1)

    def _advance(self, steps: int) -> None:
        self._integrator.step(steps)
        self._context.getState(getEnergy=True)  # waits for the device

    def ns_per_day(self, steps: int) -> float:
        half = steps // 2
        self._advance(half)
        start = time.perf_counter()
        self._advance(half)
        return half * self._time_step * 86.4 / (time.perf_counter() - start)
