"""What one seeded run consists of, and what its result may not say."""

import json
import random
from dataclasses import dataclass
from pathlib import Path

import faults
import lab

Verdicts = dict[str, dict[str, str]]
LINES = 20
SECRETS = {"API_TOKEN": "s3cr3t-of-the-job", "DB_PASSWORD": "pw4242", "STORE": "https://me:hunter2pw@store.invalid"}
SECRET_PARTS = (b"s3cr3t-of", b"pw4242", b"hunter2pw")
# How a bad node ends its work, and the verdict that it has earned.
FLAWS = {
    "slow": ("echo rate 1", "FAIL"),
    "reopens its output": ("echo rate 1; echo note >/dev/stderr; echo rate 100", "FAIL"),
    "prints late": ("echo rate 100; exec > >(sleep 1.5; cat); echo rate 1", "FAIL"),
    "fails in a pipe": ("false | cat; echo rate 100", "FAIL"),
    "measures nothing": (":", "ERROR"),
    "stalls": (f"sleep {lab.IDLE_SECONDS + 3}; echo rate 100", ""),
}


@dataclass(frozen=True)
class Scenario:
    """Two jobs, work that prints and then a real MPI all-reduce. One of them may have a planted flaw."""

    seed: int
    nodes: tuple[lab.Node, ...]
    fault: str
    of_node: faults.NodeFault | None
    of_runner: faults.RunnerFault | None
    victim: lab.Node
    job: str
    delay: float
    length: float
    container: bool
    flaw: str
    bad: tuple[str, ...]

    @staticmethod
    def of(seed: int, nodes: tuple[lab.Node, ...]) -> "Scenario":
        draw = random.Random(seed)
        job = draw.choice(("work", "work", "rccl"))
        fault = faults.NAMES[seed % len(faults.NAMES)]
        of_node = [each for each in faults.OF_NODES if fault in (each.name, faults.PAIR)]
        of_runner = [each for each in faults.OF_RUNNER if fault in (each.name, faults.PAIR)]
        flaw = draw.choice(("", "", "", "", "rccl", "rccl", *FLAWS))
        # A job stalls only when all of its nodes are silent.
        bad = len(nodes) if flaw == "stalls" else draw.choice((1, len(nodes) - 1, len(nodes))) if flaw in FLAWS else 0
        return Scenario(
            seed=seed,
            nodes=nodes,
            fault=fault,
            of_node=draw.choice(of_node) if of_node else None,
            of_runner=draw.choice(of_runner) if of_runner else None,
            victim=draw.choice(nodes),
            job=job,
            delay=draw.uniform(0, 2.5 if job == "work" else 1.5),
            length=draw.uniform(1, 5),
            container=draw.random() < 0.25,
            flaw=flaw,
            bad=tuple(node.name for node in draw.sample(nodes, bad)),
        )

    def harmless(self) -> bool:
        return all(fault.harmless for fault in (self.of_node, self.of_runner) if fault)

    def script(self) -> str:
        return f"""\
echo started >>{lab.RECEIPTS}/work
echo "secrets $API_TOKEN $DB_PASSWORD $STORE"
for ((line = 1; line <= {LINES}; line++)); do printf '%-400s\\n' "line $line"; sleep 0.1; done
if [[ " {" ".join(self.bad)} " == *" $CVS_NODE "* ]]; then {FLAWS.get(self.flaw, ":")[0]}; else echo rate 100; fi
echo finished >>{lab.RECEIPTS}/work
"""

    def write(self, folder: Path) -> None:
        cluster = {
            "user": "tester",
            "key": str(lab.folder() / "id"),
            "known_hosts": str(lab.folder() / "known_hosts"),
            "ssh_config": "/dev/null",
            "work_dir": lab.WORK_DIR,
            "connect_timeout": "3s",
            # A node that stays away is given up sooner, to keep the campaign short.
            "reconnect_timeout": "30s" if self.harmless() else "5s",
            "nodes": [{"name": node.name, "address": node.address()} for node in self.nodes],
        }
        image = {"archive": "/mnt/images/lab.tar", "engine": "docker", "gpus": "none", "rdma": False}
        work = {
            "name": "work",
            "type": "command",
            "timeout": "60s",
            "container": {**image, "volumes": [lab.RECEIPTS]} if self.container else "none",
            "idle_timeout": f"{lab.IDLE_SECONDS}s",
            "env": SECRETS,
            "config": {"run": self.script(), "metrics": [{"name": "rate", "pattern": "rate (.+)"}]},
            "thresholds": [{"metric": "rate", "min": 50}],
        }
        sizes = {"min_size": "1KiB", "max_size": "64KiB", "iterations": 5, "ranks_per_node": 1}
        rccl = {
            "type": "rccl",
            "timeout": "60s" if self.harmless() else "15s",
            "env": {"STAND_IN_CORRUPT": "1"} if self.flaw == "rccl" else {},
            "config": {"tests_dir": "/mnt/bin", "mca": {"mpi_yield_when_idle": "1"}, **sizes},
        }
        (folder / "cluster.json").write_text(json.dumps(cluster))
        (folder / "suite.json").write_text(json.dumps({"jobs": [work, rccl]}))

    def false_passes(self, run: Path, verdicts: Verdicts) -> list[str]:
        found = []
        whole_log = [f"line {number}" for number in range(1, LINES + 1)] + ["rate 100"]
        # A stall is the silence of all nodes, which a lost one cannot confirm.
        bad = () if self.flaw == "stalls" and not self.harmless() else self.bad
        for node in self.nodes:
            if verdicts.get("work", {}).get(node.name) == "PASS":
                log = [line.strip() for line in last_log(run, "work", node.name).splitlines()[1:]]
                if node.name in bad or node.receipt("work")[-2:] != ["started", "finished"] or log != whole_log:
                    found.append(f"work passed on {node.name}, with {node.receipt('work')} and {len(log)} lines")
        if "PASS" in verdicts.get("rccl", {}).values():
            table = last_log(run, "rccl", f"{self.nodes[0].name}.all_reduce-float")
            ranks = all(f" {node.name} device" in table for node in self.nodes)
            if self.flaw == "rccl" or not ranks or table.count("Out of bounds values : 0 OK") != 1:
                found.append("rccl passed without a whole and correct run")
        return found

    def changed(self, verdicts: Verdicts) -> list[str]:
        """The verdicts that an undisturbed run would not have. A stall is the job's fault, and not one node's."""
        undisturbed = {
            "work": {node.name: FLAWS[self.flaw][1] if node.name in self.bad else "PASS" for node in self.nodes},
            "rccl": {node.name: "ERROR" if self.flaw == "rccl" else "PASS" for node in self.nodes},
        }
        return [
            f"{job} on {node}: {verdicts[job][node]}"
            for job, nodes in undisturbed.items()
            for node, verdict in nodes.items()
            if verdict not in ("", verdicts[job][node])
        ]

    def wrongly_blamed(self, verdicts: Verdicts) -> list[str]:
        # A rank that is killed has failed, and so has a program that finds the disk full.
        struck = self.of_node is not None and self.of_node.name in (
            "kill rank",
            "fill disk",
            "fill disk briefly",
            "reboot",
        )
        return sorted({node for _, node in failures(verdicts)} - {*self.bad, self.victim.name if struck else ""})


def failures(verdicts: Verdicts) -> set[tuple[str, str]]:
    return {(job, node) for job, nodes in verdicts.items() for node, verdict in nodes.items() if verdict == "FAIL"}


def leaks(run: Path) -> list[str]:
    files = [file for file in run.rglob("*") if file.is_file()]
    found = [str(file) for file in files if any(part in file.read_bytes() for part in SECRET_PARTS)]
    return found + (["others may enter the run folder"] if run.stat().st_mode & 0o077 else [])


def last_log(run: Path, job: str, name: str) -> str:
    """A job that is started again gets a new folder."""
    return (max(run.glob(f"{job}*/")) / f"{name}.log").read_text()
