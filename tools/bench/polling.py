"""Measures what a silent job costs a node, and how much the run's private state grows. See docs/performance.md."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from loopback_hosts import serve

CVS = Path(__file__).resolve().parents[2] / "cvs"
HOSTS = 32
SETTLING = 20
WINDOW = 40
TICKS = os.sysconf("SC_CLK_TCK")


def machine_seconds() -> float:
    user, nice, system, _, _, irq, soft_irq = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + irq + soft_irq) / TICKS


def process_seconds(pid: int) -> float:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / TICKS


def size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def main() -> None:
    subprocess.run([CVS, "list"], stdout=subprocess.DEVNULL, check=True)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as name, serve(Path(name), HOSTS) as hosts:
        suite, runs = hosts.folder / "suite.yaml", hosts.folder / "runs"
        suite.write_text(f"jobs: [{{name: silent, type: command, config: {{run: sleep {SETTLING + WINDOW + 2}}}}}]\n")
        command: list[str | Path] = [CVS, "run", suite, "--cluster", hosts.cluster_file(HOSTS), "--out", runs]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as runner:
            time.sleep(SETTLING)
            before, stored = machine_seconds() - process_seconds(runner.pid), size(runs)
            time.sleep(WINDOW)
            spent, grown = machine_seconds() - process_seconds(runner.pid) - before, size(runs) - stored
        assert runner.returncode == 0
        print(f"{spent / WINDOW / HOSTS:.2%} of a core for each node; the run folder grew by {grown} bytes")


if __name__ == "__main__":
    main()
