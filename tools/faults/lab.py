"""The lab's nodes, and what can be done to them. Each has its own process ids, so nothing outside the lab is touched."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORK_DIR = "/srv/fault-work"
RECEIPTS = "/srv/fault-receipts"
MARKED = "$(grep -lsa CVS_JOB_ID= /proc/[0-9]*/environ | cut -d/ -f3)"
IDLE_SECONDS = 8
SSHD = "$(pgrep -x sshd)"


def folder() -> Path:
    return Path(os.environ["CVS_LAB"])


def control(*arguments: str) -> str:
    done = subprocess.run(
        [ROOT / "tools/lab/lab", *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise RuntimeError(f"lab {' '.join(arguments)}: {done.stderr}")
    return done.stdout


@dataclass(frozen=True)
class Node:
    name: str

    def run(self, script: str) -> str:
        return control("on", self.name, "bash", "-c", f"cd /; {script}")

    def address(self) -> str:
        return f"10.77.0.1{self.name.removeprefix('lab')}"

    def receipt(self, name: str) -> list[str]:
        """What the work itself wrote down, which does not pass through CVS."""
        path = folder() / self.name / "local" / Path(RECEIPTS).name / name
        return path.read_text().split() if path.exists() else []

    def prepare(self) -> None:
        self.run(
            f"rm -rf {RECEIPTS}; mkdir -pm 777 {RECEIPTS} {WORK_DIR};"
            f" mountpoint -q {WORK_DIR} || mount -t tmpfs -o size=4m,mode=1777 tmpfs {WORK_DIR}"
        )

    def signal(self, name: str, ids: str) -> None:
        self.run(f"kill -{name} {ids} 2>/dev/null; true")

    def cut(self) -> None:
        control("cut", self.name)

    def freeze_sshd(self) -> None:
        self.signal("STOP", SSHD)

    def kill_rank(self) -> None:
        self.signal("KILL", f"$(printf '%s\\n' {MARKED} | shuf -n 1) $(pgrep -x all_reduce_perf)")

    def empty_logs(self) -> None:
        self.run(f"find {WORK_DIR} -name log -exec truncate -cs 0 {{}} +; true")

    def restart_sshd(self) -> None:
        self.signal("KILL", SSHD)
        self.run("until /usr/sbin/sshd -f /mnt/sshd_config && sleep 0.2 && pgrep -x sshd; do sleep 0.1; done")

    def fill_disk(self) -> None:
        self.run(f"cat /dev/zero >{WORK_DIR}/filler 2>/dev/null; true")

    def reboot(self) -> None:
        """As near as a namespace comes: the user's processes, the connections and the work folders all go."""
        self.signal("KILL", f"{SSHD} $(pgrep -u tester) {MARKED}")
        self.run(f"rm -rf {WORK_DIR}/*; true")
        self.restart_sshd()

    def heal(self) -> None:
        control("restore", self.name)
        self.signal("CONT", SSHD)
        self.run(f"rm -f {WORK_DIR}/filler")

    def leftovers(self) -> list[str]:
        found = self.run(
            f"for id in {MARKED}; do tr '\\0' ' ' </proc/$id/cmdline | cut -c 1-80; done 2>/dev/null;"
            f" docker ps -aq --filter label=dev.cvs.run; find {WORK_DIR} -mindepth 2 -maxdepth 2"
        )
        return [f"{self.name}: {line}" for line in found.splitlines()]
