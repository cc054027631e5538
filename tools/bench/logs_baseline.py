"""The Python side of logs.py: a loop over the lines of a Megatron log, with `re`.

It looks for the keywords of cvs's own signatures, which it takes from the source, and
prints the same figures as JSON. It does less than cvs: it does not confirm a keyword
with a pattern, and keeps no series and no evidence.
"""

import itertools
import json
import math
import re
import statistics
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "cvs-jobs-common/src/main/java/dev/cvs/jobs"
SIGNATURES = SOURCES / "internal/failure/FailureSignatures.java"
WARMUP_STEPS = 2


def any_of(keywords: set[str]) -> re.Pattern[str]:
    """Grouped by first letter, which `re` searches far faster than a flat list."""
    groups = (
        re.escape(first) + "(?:" + "|".join(re.escape(word[1:]) for word in words) + ")"
        for first, words in itertools.groupby(sorted(keywords), key=lambda w: w[0])
    )
    return re.compile("|".join(groups))


def main(log: Path) -> None:
    signature = any_of(set(re.findall(r'rule\(\s*[A-Z_]+,\s+"([^"]+)"', SIGNATURES.read_text())))
    colour = re.compile(r"\x1b\[[0-9;]*m")
    step_line = re.compile(r"iteration +(\d+)/ *(\d+) \|")
    field = re.compile(r"\| ([^|:]+): +([-+\d.E]+|nan|inf)")
    times: list[float] = []
    tflops: list[float] = []
    last_step, loss, faults = 0, math.nan, 0
    with log.open(errors="replace") as lines:
        for raw in lines:
            line = colour.sub("", raw) if "\x1b" in raw else raw
            if signature.search(line):
                faults += 1
            if found := step_line.search(line):
                values = {name: float(text) for name, text in field.findall(line)}
                faults += not all(map(math.isfinite, values.values()))
                last_step, loss = int(found[1]), values["lm loss"]
                if last_step > WARMUP_STEPS:
                    times.append(values["elapsed time per iteration (ms)"] / 1000)
                    tflops.append(values["throughput per GPU (TFLOP/s/GPU)"])
    percentiles = statistics.quantiles(times, n=100, method="inclusive")
    figures = {
        "last_step": last_step,
        "final_loss": loss,
        "tflops_per_gpu": statistics.fmean(tflops, weights=times),
        "step_time": statistics.fmean(times),
        "step_time_p50": percentiles[49],
        "step_time_p95": percentiles[94],
    }
    print(json.dumps(figures))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
