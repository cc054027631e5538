#!/usr/bin/env python3
"""Strikes real runs in the lab with seeded faults, and checks what CVS made of it. See docs/reliability.md."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import faults
import lab
from scenario import Scenario, Verdicts, failures, leaks

HANG_SECONDS = 150


@dataclass
class Record:
    seed: int
    fault: str
    verdict: str = "none"
    seconds: float = 0
    violations: dict[str, list[str]] = field(default_factory=dict)


class Trial:
    def __init__(self, scenario: Scenario, jar: Path) -> None:
        self.scenario = scenario
        self.jar = jar
        self.folder = Path(tempfile.mkdtemp(prefix=f"cvs-fault-{scenario.seed}-"))
        self.run = self.folder / "run"
        self.record = Record(scenario.seed, scenario.fault)
        self.harmless = scenario.harmless()
        self.seen: set[tuple[str, str]] = set()

    def perform(self) -> Record:
        for node in self.scenario.nodes:
            node.prepare()
        self.scenario.write(self.folder)
        began = time.monotonic()
        runner = self.cvs("run", "suite.json", "--cluster", "cluster.json", "--out", "run")
        try:
            self.await_moment(runner)
            self.strike(runner)
        finally:
            runner.kill()
            self.scenario.victim.heal()
        self.record.seconds = round(time.monotonic() - began, 1)
        # What is on a node that stayed away can only be removed once it is back.
        if self.scenario.of_node and self.scenario.of_node.name in ("cut link", "freeze sshd", "fill disk"):
            self.finish(self.cvs("stop", "run"))
        self.judge()
        if self.record.violations:
            print(f"kept {self.folder}: {self.scenario}", file=sys.stderr)
        else:
            shutil.rmtree(self.folder)
        return self.record

    def cvs(self, *arguments: str) -> faults.Runner:
        with (self.folder / "cvs.log").open("a") as log:
            java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", str(self.jar)]
            return subprocess.Popen([*java, *arguments], cwd=self.folder, stdout=log, stderr=log)

    def await_moment(self, runner: faults.Runner) -> None:
        """A node that has never answered is not waited for, so the clock starts when all have."""
        while runner.poll() is None:
            begun = all(node.receipt("work") for node in self.scenario.nodes) and (self.run / "work").exists()
            if begun and f"{self.scenario.job}: started" in (self.folder / "cvs.log").read_text():
                break
            time.sleep(0.05)
        time.sleep(self.scenario.delay)

    def strike(self, runner: faults.Runner) -> None:
        """Returns when the run is over."""
        scenario = self.scenario
        healing = threading.Timer(scenario.length * 2, scenario.victim.heal)
        if scenario.of_node:
            scenario.of_node.strike(scenario.victim)
            # MPI has the same link and the same sshd as the runner, and does not wait for them to come back.
            self.harmless &= "rccl: started" not in (self.folder / "cvs.log").read_text()
            if scenario.of_node.brief:
                healing.start()
        if scenario.of_runner:
            scenario.of_runner.strike(runner, self.run, scenario.length)
        self.finish(runner)
        if scenario.of_runner and scenario.of_runner.then:
            self.seen = failures(self.verdicts())
            runner = self.cvs(scenario.of_runner.then, "run")
            self.finish(runner)
        if runner.returncode == 0 and "stop" not in str(runner.args) and self.result()["verdict"] != "PASS":
            self.violate("false pass", ["the exit code is 0"])
        if healing.is_alive():
            healing.join()

    def result(self) -> Any:
        return json.loads((self.run / "result.json").read_text())

    def verdicts(self) -> Verdicts:
        return {job["name"]: job["nodes"] for job in self.result()["jobs"]}

    def finish(self, process: faults.Runner) -> None:
        try:
            process.wait(HANG_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            self.violate("hang", [str(process.args)])

    def judge(self) -> None:
        result, verdicts = self.result(), self.verdicts()
        self.record.verdict = result["verdict"]
        self.violate("false pass", self.scenario.false_passes(self.run, verdicts))
        if result["verdict"] == "PASS" and (self.scenario.flaw or not result["complete"]):
            self.violate("false pass", ["the run passed"])
        self.violate("wrong blame", self.scenario.wrongly_blamed(verdicts))
        self.violate("fault forgotten", [str(fault) for fault in self.seen - failures(verdicts)])
        self.violate("secret", leaks(self.run))
        starts = 2 if self.scenario.of_runner and self.scenario.of_runner.restarts_job else 1
        again = [node.name for node in self.scenario.nodes if node.receipt("work").count("started") > starts]
        self.violate("started twice", again)
        # If the node had already been cleaned up when the runner's copy was zeroed, no copy is left to judge.
        no_copy = "zero its logs" in self.scenario.fault and "it is gone from its node" in json.dumps(result)
        if self.harmless and not no_copy:
            self.violate("verdict changed", self.scenario.changed(verdicts))
        self.violate("left behind", [line for node in self.scenario.nodes for line in node.leftovers()])

    def violate(self, kind: str, details: list[str]) -> None:
        if details:
            self.record.violations.setdefault(kind, []).extend(details)


def summarize(records: list[Record]) -> None:
    print("| Fault | Runs | PASS | FAIL | ERROR | Longest | Violations |\n|" + " --- |" * 7)
    for fault in dict.fromkeys(faults.NAMES):
        runs = [record for record in records if record.fault == fault]
        verdicts = Counter(record.verdict for record in runs)
        broken = Counter(kind for record in runs for kind in record.violations)
        longest = max((record.seconds for record in runs), default=0)
        print(
            f"| {fault} | {len(runs)} | {verdicts['PASS']} | {verdicts['FAIL']} | {verdicts['ERROR']}"
            f" | {longest:.0f} s | {dict(broken) or 'none'} |"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", help="one run for each; its remainder by 20 chooses the fault")
    parser.add_argument("--nodes", default="lab1,lab2,lab3,lab4", help="campaigns on different nodes can run at once")
    parser.add_argument("--jar", type=Path, default=lab.ROOT / "cvs-cli/target/cvs.jar")
    parser.add_argument("--log", type=Path, help="add the runs to this file, and sum up all that it holds")
    options = parser.parse_args()
    nodes = tuple(lab.Node(name) for name in options.nodes.split(","))
    records = []
    for seed in options.seeds:
        records.append(Trial(Scenario.of(seed, nodes), options.jar.resolve()).perform())
        print(records[-1], file=sys.stderr)
        if options.log:
            with options.log.open("a") as log:
                print(json.dumps(asdict(records[-1])), file=log)
    if options.log:
        records = [Record(**json.loads(line)) for line in options.log.read_text().splitlines()]
    summarize(records)
    return 1 if not records or any(record.violations for record in records) else 0


if __name__ == "__main__":
    sys.exit(main())
