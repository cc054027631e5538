"""The faults. Those of a node and those of the runner can strike the same run."""

import json
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import lab

Runner = subprocess.Popen[bytes]


@dataclass(frozen=True)
class NodeFault:
    name: str
    strike: Callable[[lab.Node], None]
    # The node is healed while the run goes on.
    brief: bool = False
    # The run must end as an undisturbed one would.
    harmless: bool = False


@dataclass(frozen=True)
class RunnerFault:
    name: str
    # It gets the runner, the run folder and the fault's length in seconds.
    strike: Callable[[Runner, Path, float], None]
    # The command that then ends the run, if the runner is gone.
    then: str = ""
    harmless: bool = True
    restarts_job: bool = False


def kill(runner: Runner, _run: Path, seconds: float) -> None:
    runner.kill()
    runner.wait()
    time.sleep(seconds - 1)


def kill_and_damage(runner: Runner, run: Path, seconds: float) -> None:
    """A machine that loses power may leave zeros in the files that it was writing."""
    kill(runner, run, seconds)
    current = json.loads((run / ".state/run.json").read_text()).get("current")
    for log in (run / current["logs"]).glob("*.log") if current else ():
        log.write_bytes(bytes(log.stat().st_size))


def pause(runner: Runner, _run: Path, seconds: float) -> None:
    runner.send_signal(signal.SIGSTOP)
    time.sleep(lab.IDLE_SECONDS + seconds)
    runner.send_signal(signal.SIGCONT)


def interrupt(runner: Runner, _run: Path, _seconds: float) -> None:
    runner.terminate()


OF_NODES = (
    NodeFault("drop link", lab.Node.cut, brief=True, harmless=True),
    NodeFault("pause sshd", lab.Node.freeze_sshd, brief=True, harmless=True),
    NodeFault("restart sshd", lab.Node.restart_sshd, harmless=True),
    NodeFault("cut link", lab.Node.cut),
    NodeFault("freeze sshd", lab.Node.freeze_sshd),
    NodeFault("kill rank", lab.Node.kill_rank),
    NodeFault("fill disk", lab.Node.fill_disk),
    NodeFault("fill disk briefly", lab.Node.fill_disk, brief=True),
    NodeFault("empty the node's log", lab.Node.empty_logs),
    NodeFault("reboot", lab.Node.reboot),
)
OF_RUNNER = (
    RunnerFault("pause runner", pause),
    RunnerFault("kill runner, resume", kill, "resume"),
    RunnerFault("kill runner, zero its logs, resume", kill_and_damage, "resume"),
    RunnerFault("interrupt, resume", interrupt, "resume", restarts_job=True),
    RunnerFault("kill runner, stop", kill, "stop", harmless=False),
)
PAIR = "one of each kind"
# Pairs get a quarter of the seeds.
NAMES = (*(fault.name for fault in OF_NODES), *(fault.name for fault in OF_RUNNER), *(PAIR,) * 5)
