"""A data-parallel job that meets a fault. Arguments: FAULT RANK STEP FOLDER. See diagnose-campaign."""

import importlib
import os
import signal
import sys
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

torch: Any = importlib.import_module("torch")
dist: Any = importlib.import_module("torch.distributed")

fault, victim, moment, folder = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), Path(sys.argv[4])
rank = int(os.environ["SLURM_PROCID"])
dist.init_process_group("gloo", rank=rank, world_size=4)
# The short timeout must not count the time that the ranks take to start.
dist.barrier()
group = dist.new_group(timeout=timedelta(seconds=8))
model = torch.nn.Linear(64, 64)
for step in range(100_000):
    if step == moment and fault == "exception":
        raise ValueError("a batch has no labels")
    if step == moment and rank == victim:
        (folder / "now").touch()
        if fault in ("kill", "freeze"):
            os.kill(os.getpid(), signal.SIGKILL if fault == "kill" else signal.SIGSTOP)
        elif fault == "memory":
            torch.ones(1 << 45)
    model(torch.randn(8, 64)).square().mean().backward()
    dist.all_reduce(model.weight.grad, group=group)
    print(f"step {step}", flush=True)
    time.sleep(0.3)
