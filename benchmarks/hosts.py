"""Several hosts on one machine: network namespaces, joined by a switch whose links `tc` limits.

This needs Linux, root, iproute2 and the `cluster` extra. The switch has a namespace of its own, so
the machine's network stays as it is.
"""

import json
import os
import shutil
import subprocess
import sysconfig
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

# MPICH would see that the ranks share a machine, and use its memory.
_OVER_TCP = {
    "MPIR_CVAR_NOLOCAL": "1",
    "MPIR_CVAR_CH4_NETMOD": "ofi",
    "FI_PROVIDER": "tcp",
    "FI_TCP_IFACE": "eth0",
}


def _run(command):
    return subprocess.check_output(command.split())


@dataclass(frozen=True)
class Hosts:
    names: list[str]

    def launch(self, command):
        """The mpiexec call that runs a command as one rank on each host."""
        call = [shutil.which("mpiexec", path=sysconfig.get_path("scripts"))]
        for name, value in _OVER_TCP.items():
            call += ["-genv", name, value]
        for name in self.names:
            call += ["-n", "1", "ip", "netns", "exec", name, *command, ":"]
        return call[:-1]

    def bytes_sent(self):
        """What each host has put on its link so far, headers included."""
        links = (json.loads(_run(f"ip -n {name} -s -j link show eth0")) for name in self.names)
        return [link["stats64"]["tx"]["bytes"] for (link,) in links]


@contextmanager
def hosts(count, gigabits):
    """So many hosts, each with a link that carries `gigabits` a second in either direction."""
    switch, *names = (f"w2v-{os.getpid()}-{each}" for each in ("switch", *range(count)))
    limit = f"root tbf rate {gigabits}gbit burst {round(256 * gigabits)}kb latency 20ms"
    with ExitStack() as stack:
        for name in (switch, *names):
            _run(f"ip netns add {name}")
            stack.callback(_run, f"ip netns delete {name}")
        _run(f"ip -n {switch} link add name hub up type bridge")
        for number, name in enumerate(names, 1):
            port = f"port{number}"
            _run(f"ip -n {switch} link add {port} type veth peer name eth0 netns {name}")
            _run(f"ip -n {switch} link set {port} master hub up")
            _run(f"ip -n {name} address add 10.0.0.{number}/24 dev eth0")
            _run(f"ip -n {name} link set eth0 up")
            _run(f"ip -n {name} link set lo up")
            _run(f"tc -n {switch} qdisc add dev {port} {limit}")
            _run(f"tc -n {name} qdisc add dev eth0 {limit}")
        yield Hosts(names)
