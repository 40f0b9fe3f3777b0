"""Nodes on one machine: each has its own host name, network and processes, and all share files."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

# The first process of a PID namespace takes all others with it, so nothing is left behind.
OWN_PROCESSES = ["--pid", "--fork", "--kill-child", "--mount-proc"]
ISOLATED = ["unshare", "--map-root-user", "--net", "--uts", *OWN_PROCESSES]

PACKAGES = {
    "unshare": "util-linux",
    "nsenter": "util-linux",
    "hostname": "hostname",
    "ip": "iproute2",
    "mpirun": "openmpi-bin",
}

# Open MPI calls this in place of ssh, with an address and a command line.
AGENT = """#!/bin/sh
spaces="$(dirname "$0")/$1"
shift
exec nsenter --net="$spaces/net" --uts="$spaces/uts" --ipc="$spaces/ipc" --mount="$spaces/mnt" \\
    --pid="$spaces/pid_for_children" sh -c "$*"
"""


def check_requirements() -> None:
    for program, package in PACKAGES.items():
        if shutil.which(program) is None:
            raise RuntimeError(f"{program} is not on the PATH; Debian has it in {package}")
    links = "ip link add switch type bridge && ip link add near type veth peer name far"
    trials = {
        "true": "user, network, UTS, mount and PID namespaces. See the sysctls "
        "user.max_*_namespaces, kernel.unprivileged_userns_clone and "
        "kernel.apparmor_restrict_unprivileged_userns, or a container's seccomp profile",
        links: "the kernel's modules bridge and veth",
    }
    for command, need in trials.items():
        done = subprocess.run([*ISOLATED, "sh", "-c", command], capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{done.stderr.strip()}\nThis check needs {need}.")


def _ip(*commands: str, inside: tuple[str, ...] = ()) -> None:
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)


class Cluster:
    """Nodes around a bridge. Make it only in a process started by ISOLATED, with which it ends."""

    def __init__(self, names: list[str], folder: Path) -> None:
        self._addresses = {name: f"10.0.0.{n}" for n, name in enumerate(names, 1)}
        self._agent = folder / "agent"
        self._agent.write_text(AGENT, encoding="utf-8")
        self._agent.chmod(0o755)
        subprocess.run(["hostname", "login"], check=True)
        _ip("link set lo up", "link add switch type bridge")
        _ip("address add 10.0.0.254/24 dev switch", "link set switch up")
        for name, address in self._addresses.items():
            self._add_node(name, address)

    def _add_node(self, name: str, address: str) -> None:
        idle = ["sh", "-c", f"hostname {name} && echo ready && exec sleep infinity"]
        command = ["unshare", "--net", "--uts", "--ipc", *OWN_PROCESSES, *idle]
        node = subprocess.Popen(command, stdout=subprocess.PIPE)
        if not (node.stdout and node.stdout.readline()):
            raise RuntimeError(f"{name} did not start")
        self._agent.with_name(address).symlink_to(f"/proc/{node.pid}/ns")
        _ip(f"link add {name} type veth peer name eth0 netns {node.pid}")
        _ip(f"link set {name} master switch up")
        inside = (str(self._agent), address)
        _ip("link set lo up", f"address add {address}/24 dev eth0", inside=inside)
        _ip("link set eth0 up", inside=inside)

    def mpirun(self, ranks_per_node: int, transports: str) -> list[str]:
        """The transports are names of Open MPI's BTLs."""
        settings = {
            "plm_rsh_agent": str(self._agent),
            "plm_rsh_no_tree_spawn": "1",  # one node cannot enter another
            "pml": "ob1",
            "btl": f"self,{transports}",
            "mpi_yield_when_idle": "1",  # each node believes that it has all the cores
        }
        hosts = ",".join(f"{address}:{ranks_per_node}" for address in self._addresses.values())
        options = [word for setting in settings.items() for word in ("--mca", *setting)]
        return ["mpirun", "--allow-run-as-root", "--bind-to", "none", "--host", hosts, *options]

    def bytes_sent(self) -> Counter[str]:
        """By all nodes so far: through eth0 to each other, and through lo to themselves."""
        sent: Counter[str] = Counter()
        for address in self._addresses.values():
            listing = subprocess.check_output([self._agent, address, "ip -json -stats link"])
            for link in json.loads(listing):
                sent[link["ifname"]] += link["stats64"]["tx"]["bytes"]
        return sent
