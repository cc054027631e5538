"""Times our SSH fan-out against parallel-ssh, pdsh and clush, interleaved. See docs/performance.md."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from loopback_hosts import PORT, Hosts, serve

HERE = Path(__file__).resolve().parent
CVS = HERE.parents[1] / "cvs"
JAR = HERE.parents[1] / "cvs-cli/target/launcher/cvs.jar"
SHORT = "uname -r"
MEGABYTE = 1_000_000

Ask = Callable[..., str]
Contenders = dict[str, Callable[[], object]]


@contextmanager
def driver(command: list[str]) -> Iterator[Ask]:
    """A process with lasting connections, which answers each request with one line."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(*request: object) -> str:
            assert process.stdin and process.stdout
            print(*request, sep="\t", file=process.stdin, flush=True)
            answer: str = process.stdout.readline().strip()
            assert answer, f"{command[0]} failed"
            return answer

        ask("exec", "true")
        yield ask


@contextmanager
def drivers(hosts: Hosts, count: int) -> Iterator[tuple[Ask, Ask]]:
    java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:NewRatio=5", "-cp", str(JAR), str(HERE / "FanOutDriver.java")]
    python = [sys.executable, str(HERE / "pssh_driver.py"), str(hosts.folder / "key"), str(PORT)]
    with driver([*java, str(hosts.cluster_file(count))]) as ours, driver(python + hosts.addresses[:count]) as pssh:
        yield ours, pssh


def tool(name: str, hosts: Hosts, count: int, command: str, shared: bool = False) -> None:
    """One whole run of pdsh or clush, with or without ControlMaster."""
    options = f"-F {hosts.folder}/{'shared_config' if shared else 'ssh_config'}"
    words = ["pdsh", "-S", "-Rssh"] if name == "pdsh" else ["clush", "-S", "-n", f"--options={options}"]
    subprocess.run(
        [*words, "-f", "64", "-w", ",".join(hosts.addresses[:count]), command],
        env={**os.environ, "PDSH_SSH_ARGS": f"{options} %h"},
        stdout=subprocess.DEVNULL,
        check=True,
    )


@contextmanager
def control_masters(hosts: Hosts, count: int) -> Iterator[None]:
    try:
        tool("pdsh", hosts, count, "true", shared=True)
        yield
    finally:
        for control in hosts.folder.glob("cm-*"):
            subprocess.run(["ssh", "-qF/dev/null", "-Oexit", "-S", control, "any"], check=False)


def cpu_of_ended_clients() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def race(title: str, contenders: Contenders, repeats: int, warm_ups: int = 0) -> None:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    cpu = dict.fromkeys(contenders, 0.0)
    for _ in range(warm_ups + repeats):
        for name, work in contenders.items():
            start, spent = time.perf_counter(), cpu_of_ended_clients()
            work()
            cpu[name] += (cpu_of_ended_clients() - spent) / (warm_ups + repeats)
            times[name].append(time.perf_counter() - start)
    medians = (f"{name} {statistics.median(taken[warm_ups:]):.3f}" for name, taken in times.items())
    print(f"{title} (median of {repeats}, seconds): " + ", ".join(medians), flush=True)
    if all(cpu.values()):
        print("  the client's own CPU: " + ", ".join(f"{name} {spent:.2f}" for name, spent in cpu.items()), flush=True)


def rounds(hosts: Hosts, count: int, repeats: int) -> None:
    with drivers(hosts, count) as (ours, pssh), ExitStack() as masters:
        lasting: Contenders = {
            "cvs probe": partial(ours, "probe", SHORT),
            "cvs command": partial(ours, "exec", SHORT),
            "parallel-ssh": partial(pssh, "exec", SHORT),
        }
        race(f"warm, {count} hosts", lasting, 2 * repeats + 1, warm_ups=max(1, 1024 // count))
        print(f"footprint, {count} hosts: {ours('footprint')}", flush=True)
        masters.enter_context(control_masters(hosts, count))
        shared: Contenders = {name: partial(tool, name, hosts, count, SHORT, True) for name in ("pdsh", "clush")}
        race(f"warm with ControlMaster, {count} hosts", {"cvs probe": lasting["cvs probe"], **shared}, repeats)


def whole_process(hosts: Hosts, count: int, repeats: int) -> None:
    command = [str(CVS), "exec", "--cluster", str(hosts.cluster_file(count)), "--", SHORT]
    contenders: Contenders = {"cvs": partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True)}
    contenders |= {name: partial(tool, name, hosts, count, SHORT) for name in ("pdsh", "clush")}
    race(f"whole process, {count} hosts", contenders, repeats)


def bulk(hosts: Hosts, repeats: int) -> None:
    text, blob = hosts.folder / "text", hosts.folder / "blob"
    text.write_text(("x" * 99 + "\n") * (MEGABYTE // 100))
    blob.write_bytes(os.urandom(256 * MEGABYTE))

    def gather(ask: Ask) -> None:
        assert int(ask("exec", f"cat {text}")) == 16 * MEGABYTE

    def upload(ask: Ask) -> None:
        copy = hosts.folder / "copy"
        ask("upload", blob, copy)
        assert copy.stat().st_size == blob.stat().st_size
        copy.unlink()

    with drivers(hosts, 16) as (ours, pssh), control_masters(hosts, 16):
        contenders: Contenders = {"cvs": partial(gather, ours), "parallel-ssh": partial(gather, pssh)}
        contenders["pdsh with ControlMaster"] = partial(tool, "pdsh", hosts, 16, f"cat {text}", True)
        race("gather 1 MB from 16 hosts", contenders, repeats, warm_ups=2)
    with drivers(hosts, 1) as (ours, pssh):
        race("upload 256 MB", {"cvs": partial(upload, ours), "parallel-ssh": partial(upload, pssh)}, repeats, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, nargs="+", default=[64, 256, 1024])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--parts", nargs="+", choices=["warm", "whole", "bulk"], default=["warm", "whole", "bulk"])
    options = parser.parse_args()
    subprocess.run([CVS, "list"], stdout=subprocess.DEVNULL, check=True)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder, serve(Path(folder), max(16, *options.hosts)) as hosts:
        for count in options.hosts:
            if "warm" in options.parts:
                rounds(hosts, count, options.repeats)
            if "whole" in options.parts:
                whole_process(hosts, count, options.repeats)
        if "bulk" in options.parts:
            bulk(hosts, options.repeats)


if __name__ == "__main__":
    main()
