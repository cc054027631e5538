"""Times cvs vet's quick checks against one cvs exec of the same commands joined in a script. See docs/performance.md."""

import argparse
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from fan_out import CVS, HERE, JAR, race
from loopback_hosts import serve

CHECKS = ["gpu", "host", "kernel-log", "platform", "rdma", "bmc"]
SUITE = "jobs: [{type: health}]\n"
HELPERS = 'need() { command -v "$1" >/dev/null || exit 127; }; as_root() { "$@"; }\n'
FILLER_LINES = 190  # A real report has about 200 lines for each GPU.


def report_of_eight_gpus() -> str:
    filler = "".join(f"        {f'Setting {line}':<34}: Disabled\n" for line in range(FILLER_LINES))
    gpu = (
        "    Product Name : Stand-in\n    FB Memory Usage\n        Total : 81559 MiB\n        Used : 0 MiB\n"
        "    ECC Errors\n        Volatile\n            DRAM Correctable : 0\n            DRAM Uncorrectable : 0\n"
        f"    Temperature\n        GPU Current Temp : 30 C\n    Others\n{filler}    Processes : None\n\n"
    )
    return "Attached GPUs : 8\n" + "".join(f"GPU 00000000:1{index}:00.0\n{gpu}" for index in range(8))


def joined() -> str:
    """The checks' own commands, one after another."""
    subprocess.run([CVS, "--version"], stdout=subprocess.DEVNULL, check=True)  # Builds the jar if need be.
    scripts = subprocess.check_output(["java", "-cp", JAR, HERE / "QuickProbes.java", *CHECKS], text=True)
    return HELPERS + scripts + "true"


def vet(folder: Path, suite: Path, cluster: Path, count: int) -> None:
    run = subprocess.run([CVS, "vet", suite, "--cluster", cluster], cwd=folder, capture_output=True, check=False)
    assert run.stdout.count(b"Vetted: ") == count, run.stderr.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=256)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name, serve(Path(name), options.hosts) as hosts:
        folder = hosts.folder
        (folder / "report").write_text(report_of_eight_gpus())
        (folder / "nvidia-smi").write_text(f"#!/bin/sh\n[ $1 = nvlink ] || exec cat {folder}/report\n")
        (folder / "nvidia-smi").chmod(0o755)
        cluster, suite = hosts.cluster_file(options.hosts), folder / "suite.yaml"
        cluster.write_text(f"{cluster.read_text()}work_dir: {folder}\nenv: {{PATH: '{folder}:$PATH'}}\n")
        suite.write_text(SUITE)
        execute = [str(CVS), "exec", "--cluster", str(cluster), "--", joined()]
        race(
            f"quick checks, {options.hosts} hosts",
            {
                "cvs vet": partial(vet, folder, suite, cluster, options.hosts),
                "cvs exec": partial(subprocess.run, execute, stdout=subprocess.DEVNULL, check=True),
            },
            options.repeats,
        )


if __name__ == "__main__":
    main()
