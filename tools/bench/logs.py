#!/usr/bin/env python3
"""Times `cvs verify` in a 256 MB heap on generated training logs, against Python.

It fails unless both get the same figures, the time is linear in the size, and cvs is at
least three times as fast.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
CVS = HERE.parents[1] / "cvs"
LEAST_SPEED_UP = 3
MOST_GROWTH_PER_BYTE = 1.25
PLAIN_PREFIX = "[default7]: [2026-01-02 03:04:05.123456]"
COLOURED_PREFIX = "[\x1b[32m20260102 03:04:05\x1b[0m][\x1b[36mrank-7/8\x1b[0m][\x1b[1mINFO \x1b[0m]"
STEP = (
    "{prefix} iteration {step:8d}/{steps:8d} | consumed samples: {samples:12d} |"
    " elapsed time per iteration (ms): {ms:.1f} |"
    " throughput per GPU (TFLOP/s/GPU): {tflops:.1f} | learning rate: 1.000000E-04 |"
    " global batch size:   128 | lm loss: {loss:.6E} | loss scale: 1.0 |"
    " grad norm: {norm:.3f} | number of skipped iterations:   0 |"
    " number of nan iterations:   0 |\n"
    "gpu01:4242:4300 [7] NCCL INFO AllReduce: opCount {step:6x} sendbuff 0x7f2a4c000000"
    " count 4194304 datatype 9 op 0 root 0 comm 0x55d0c8a1b2c0 [nranks=8]\n"
)


def step_text(prefix: str, step: int, steps: int, chance: random.Random) -> str:
    ms = chance.gauss(5000, 100)
    return STEP.format(
        prefix=prefix,
        step=step,
        steps=steps,
        samples=128 * step,
        ms=ms,
        tflops=2.5e6 / ms,
        loss=2 + 9 / math.sqrt(step) + chance.random() / 10,
        norm=chance.random(),
    )


def generate(log: Path, size: int, prefix: str) -> None:
    chance = random.Random(1)
    steps = math.ceil(size / len(step_text(prefix, 1, 1, chance)))
    with log.open("w") as out:
        out.writelines(step_text(prefix, n, steps, chance) for n in range(1, steps + 1))
        out.write("[after training is done]\n")


def timed(*command: str | Path) -> tuple[float, str]:
    env = os.environ | {"CVS_JAVA_OPTS": "-Xmx256m"}
    began = time.perf_counter()
    done = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - began, done.stdout.decode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="the largest log")
    parser.add_argument("--colour", action="store_true", help="colour lines as Primus")
    options = parser.parse_args()
    prefix = COLOURED_PREFIX if options.colour else PLAIN_PREFIX
    job_type = "primus" if options.colour else "megatron"
    # The first call may build the command.
    timed(CVS, "--help")
    per_megabyte = []
    with tempfile.TemporaryDirectory(prefix="cvs-bench") as folder:
        log = Path(folder, "train.log")
        for megabytes in (options.megabytes / share for share in (4, 2, 1)):
            generate(log, int(megabytes * 1e6), prefix)
            seconds, result = timed(CVS, "verify", job_type, log, "--json")
            per_megabyte.append(seconds / megabytes)
            print(f"cvs    {megabytes:6.0f} MB {seconds:6.1f} s", end=" ")
            print(f"(result: {len(result) // 1000} kB)", flush=True)
        baseline, figures = timed(sys.executable, HERE / "logs_baseline.py", log)
    print(f"python {megabytes:6.0f} MB {baseline:6.1f} s")
    print(f"cvs is {baseline / seconds:.1f} times as fast")

    measured = json.loads(result)["jobs"][0]["measurements"]
    ours = {each["metric"]: each["value"] for each in measured}
    for name, value in json.loads(figures).items():
        if not math.isclose(ours[name], value, rel_tol=1e-9):
            sys.exit(f"{name} is {ours[name]}, but Python gets {value}")
    if per_megabyte[-1] > MOST_GROWTH_PER_BYTE * per_megabyte[0]:
        sys.exit("the time grows faster than the size")
    if baseline < LEAST_SPEED_UP * seconds:
        sys.exit(f"cvs is less than {LEAST_SPEED_UP} times as fast")


if __name__ == "__main__":
    main()
