"""Running one deck in Tessera or in GROMACS, and reporting the results."""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]

Series = NDArray[np.float64]
Options = dict[str, object]

NO_TRAJECTORY: Options = {
    "nstxout": 0,
    "nstvout": 0,
    "nstfout": 0,
    "nstxtcout": None,
    "nstxout-compressed": 0,
    "nstlog": 0,
}


class RunFailed(RuntimeError):
    def __init__(self, command: list[str], status: int, printed: str) -> None:
        super().__init__(f"{' '.join(command[:2])} ended with {status}: {printed[-600:]}")
        self.status = status
        self.printed = printed


def execute(
    command: list[str], folder: Path, typed: str = "", environment: dict[str, str] | None = None
) -> str:
    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "GMX_MAXBACKUP": "-1", **(environment or {})},
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="latin-1",
        check=False,
    )
    if done.returncode != 0:
        raise RunFailed(command, done.returncode, done.stdout)
    return done.stdout


def folded(name: str) -> str:
    """An mdp name or keyword as GROMACS compares it."""
    return re.sub(r"[-_]", "", name.strip().lower())


def read_mdp(folder: Path) -> dict[str, str]:
    options = {}
    for line in (folder / "run.mdp").read_text(encoding="latin-1").splitlines():
        name, _, value = line.partition(";")[0].partition("=")
        if value.strip():
            options[folded(name)] = value.strip()
    return options


def copy_deck(deck: Path, folder: Path, changes: Options) -> Path:
    """A writable copy with a changed mdp; None removes an option."""
    shutil.copytree(deck, folder, copy_function=shutil.copyfile)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)
    options = read_mdp(deck) | {folded(name): value for name, value in changes.items()}
    lines = [f"{name} = {value}\n" for name, value in options.items() if value is not None]
    (folder / "run.mdp").write_text("".join(lines), encoding="latin-1")
    if not (folder / "restraint.gro").exists():
        shutil.copyfile(deck / "conf.gro", folder / "restraint.gro")
    return folder


class Lab:
    """The two programs, and queues for the GPU and the cores. Every run writes md.edr."""

    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.work = work
        self.output: Path = arguments.output
        self.decks: Path = arguments.decks
        self.only: list[str] = arguments.only
        self.devices: set[str] = set()
        self._length: float = arguments.length
        self._tessera = [str(arguments.tessera.resolve()), "run", "--backend", arguments.backend]
        self._gmx = os.path.abspath(shutil.which(arguments.gmx) or arguments.gmx)
        self._gmx_mpi = os.path.abspath(shutil.which(arguments.gmx_mpi) or arguments.gmx_mpi)
        self._time_limit = ["timeout", "--signal=KILL", str(arguments.patience)]
        # Processes take turns on a GPU, so a few are enough to hide their start-up.
        on_gpu = max(1, min(3, arguments.cores // 4))
        self.gpu = ThreadPoolExecutor(on_gpu)
        self.cores = ThreadPoolExecutor(max(1, arguments.cores - on_gpu))

    def steps(self, usual: int) -> int:
        return max(1, round(usual * self._length))

    def tessera(self, folder: Path) -> None:
        self.ensemble([folder], [])

    def ensemble(self, folders: list[Path], options: list[str]) -> None:
        command = [*self._tessera, *map(str, folders), "-o", "md", "--maxwarn", "100", *options]
        execute(command, folders[0])
        summary = json.loads((folders[0] / "md.json").read_text(encoding="utf-8"))
        self.devices.add(f"{summary['device']} ({summary['backend']})")

    def gromacs_ensemble(self, folders: list[Path], exchange_interval: int) -> None:
        environment = {"OMP_NUM_THREADS": "1", "GMX_DISABLE_GPU_DETECTION": "1"}
        for folder in folders:
            execute(
                [self._gmx_mpi, "grompp", "-f", "run.mdp", "-o", "md", "-maxwarn", "100"], folder
            )
        mpirun = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(len(folders))]
        mdrun = [self._gmx_mpi, "mdrun", "-deffnm", "md", "-replex", str(exchange_interval)]
        command = [*self._time_limit, *mpirun, *mdrun, "-multidir", *map(str, folders)]
        execute(command, folders[0], environment=environment)

    def gromacs(self, folder: Path, may_use_gpu: bool = False) -> None:
        # With its default single domain, mdrun starts from stale virtual sites.
        environment = {"OMP_NUM_THREADS": "1", "GMX_DD_SINGLE_RANK": "0"}
        if not may_use_gpu:
            environment["GMX_DISABLE_GPU_DETECTION"] = "1"
        grompp = ["grompp", "-f", "run.mdp", "-r", "restraint.gro", "-o", "md", "-maxwarn", "100"]
        if (folder / "index.ndx").exists():
            grompp += ["-n", "index.ndx"]
        mdrun = [
            "mdrun",
            "-deffnm",
            "md",
            "-ntmpi",
            "1",
            "-ntomp",
            "1",
            "-pin",
            "off",
            "-notunepme",
            "-pf",
            "md_pullf.xvg",
        ]
        execute([self._gmx, *grompp], folder, environment=environment)
        execute([*self._time_limit, self._gmx, *mdrun], folder, environment=environment)

    def energies(self, folder: Path, names: list[str]) -> dict[str, Series]:
        """Reads either program's energies with the same tool."""
        command = [self._gmx, "energy", "-f", "md.edr", "-o", "md.xvg", "-dp"]
        typed = list(names)
        for place, name in enumerate(names):
            if name[0].isdigit():  # GROMACS 2022 would take it for a number
                menu = execute(command, folder, "1\n\n")
                typed[place] = re.findall(rf"(\d+) +{re.escape(name)}", menu)[0]
        execute(command, folder, "\n".join(typed) + "\n\n")
        text = (folder / "md.xvg").read_text(encoding="latin-1")
        legends = re.findall(r'^@ s\d+ legend "(.*)"', text, re.MULTILINE)
        table = np.loadtxt(text.splitlines(), comments=["#", "@"], ndmin=2)
        columns = {legend.replace(" ", "-"): table[:, i + 1] for i, legend in enumerate(legends)}
        if set(columns) != set(names):
            raise RuntimeError(f"{folder.name} has {legends} and not {names}")
        return columns

    def gromacs_tool(self, folder: Path, arguments: str) -> None:
        execute([self._gmx, *arguments.split()], folder, environment={"OMP_NUM_THREADS": "1"})

    def gromacs_version(self) -> str:
        found = re.search(r"GROMACS version:\s+([\d.]+)", execute([self._gmx, "--version"], ROOT))
        return f"GROMACS {found.group(1) if found else ''}"


@dataclass
class Section:
    """A table of checks, with an optional plot."""

    title: str
    explanation: str
    columns: list[str]
    plot: str = ""
    rows: list[list[str]] = field(default_factory=list)
    passed: bool = True

    def add(self, passed: bool, *cells: str) -> None:
        padding = [""] * (len(self.columns) - len(cells))
        self.rows.append([*cells, *padding, "pass" if passed else "**FAIL**"])
        self.passed = self.passed and passed

    def markdown(self) -> str:
        head = [*self.columns, "Result"]
        table = [f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *self.rows)]
        picture = ["", f"![{self.title}]({self.plot})"] if self.plot else []
        return "\n".join([f"## {self.title}", "", self.explanation, "", *table, *picture, ""])
