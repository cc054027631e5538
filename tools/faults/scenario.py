"""What one seeded run consists of, and what its result may not say."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import lab

LINES = 20
# After these, the run must end as an undisturbed one would.
HARMLESS = ("drop link", "pause sshd", "restart sshd", "kill runner, resume")
HARMFUL = ("cut link", "freeze sshd", "kill rank", "fill disk", "reboot", "kill runner, stop")
FAULTS = HARMLESS + HARMFUL

WORK = f"""\
echo started >>{lab.RECEIPTS}/work
for ((line = 1; line <= {LINES}; line++)); do printf '%-400s\\n' "line $line" && sleep 0.1 || exit; done
if [ "$CVS_NODE" = "$SLOW_NODE" ]; then echo rate 1; else echo rate 100; fi && echo finished >>{lab.RECEIPTS}/work
"""


@dataclass(frozen=True)
class Scenario:
    """Two jobs, work that prints and then a real MPI all-reduce. One of them may have a planted flaw."""

    seed: int
    nodes: tuple[lab.Node, ...]
    fault: str
    victim: lab.Node
    job: str
    delay: float
    length: float
    container: bool
    flaw: str

    @staticmethod
    def of(seed: int, nodes: tuple[lab.Node, ...]) -> "Scenario":
        draw = random.Random(seed)
        job = draw.choice(("work", "work", "rccl"))
        return Scenario(
            seed=seed,
            nodes=nodes,
            fault=FAULTS[seed % len(FAULTS)],
            victim=draw.choice(nodes),
            job=job,
            delay=draw.uniform(0, 2.5 if job == "work" else 1.5),
            length=draw.uniform(1, 5),
            container=draw.random() < 0.25,
            flaw=draw.choice(("", "", "work", "rccl")),
        )

    def write(self, folder: Path) -> None:
        cluster = {
            "user": "tester",
            "key": str(lab.folder() / "id"),
            "known_hosts": str(lab.folder() / "known_hosts"),
            "ssh_config": "/dev/null",
            "work_dir": lab.WORK_DIR,
            "connect_timeout": "3s",
            # A node that stays away is given up sooner, to keep the campaign short.
            "reconnect_timeout": "30s" if self.fault in HARMLESS else "5s",
            "nodes": [{"name": node.name, "address": node.address()} for node in self.nodes],
        }
        image = {"archive": "/mnt/images/lab.tar", "engine": "docker", "gpus": "none", "rdma": False}
        work = {
            "name": "work",
            "type": "command",
            "timeout": "60s",
            "container": {**image, "volumes": [lab.RECEIPTS]} if self.container else "none",
            "env": {"SLOW_NODE": self.nodes[-1].name if self.flaw == "work" else "none"},
            "config": {"run": WORK, "metrics": [{"name": "rate", "pattern": "rate (.+)"}]},
            "thresholds": [{"metric": "rate", "min": 50}],
        }
        sizes = {"min_size": "1KiB", "max_size": "64KiB", "iterations": 5, "ranks_per_node": 1}
        rccl = {
            "type": "rccl",
            "timeout": "60s" if self.fault in HARMLESS else "15s",
            "env": {"STAND_IN_CORRUPT": "1"} if self.flaw == "rccl" else {},
            "config": {"tests_dir": "/mnt/bin", "mca": {"mpi_yield_when_idle": "1"}, **sizes},
        }
        (folder / "cluster.json").write_text(json.dumps(cluster))
        (folder / "suite.json").write_text(json.dumps({"jobs": [work, rccl]}))

    def false_passes(self, run: Path, verdicts: dict[str, dict[str, str]]) -> list[str]:
        found = []
        whole_log = [f"line {number}" for number in range(1, LINES + 1)] + ["rate 100"]
        for node in self.nodes:
            if verdicts.get("work", {}).get(node.name) == "PASS":
                log = [line.strip() for line in (run / "work" / f"{node.name}.log").read_text().splitlines()]
                if node.receipt("work") != ["started", "finished"] or log != whole_log:
                    found.append(f"work passed on {node.name}, with {node.receipt('work')} and {len(log)} lines")
        if "PASS" in verdicts.get("rccl", {}).values():
            table = (run / "rccl" / f"{self.nodes[0].name}.all_reduce-float.log").read_text()
            ranks = all(f" {node.name} device" in table for node in self.nodes)
            if self.flaw == "rccl" or not ranks or table.count("Out of bounds values : 0 OK") != 1:
                found.append("rccl passed without a whole and correct run")
        return found

    def undisturbed(self) -> dict[str, dict[str, str]]:
        slow = self.nodes[-1] if self.flaw == "work" else None
        return {
            "work": {node.name: "FAIL" if node == slow else "PASS" for node in self.nodes},
            "rccl": {node.name: "ERROR" if self.flaw == "rccl" else "PASS" for node in self.nodes},
        }

    def wrongly_blamed(self, verdicts: dict[str, dict[str, str]]) -> list[str]:
        guilty = {self.victim.name} | ({self.nodes[-1].name} if self.flaw == "work" else set())
        failed = {node for job in verdicts.values() for node, verdict in job.items() if verdict == "FAIL"}
        return sorted(failed - guilty)
