"""Trains a small model on the CPU over gloo and logs in Megatron's format.

FAULT (nan, kill, raise or hang) strikes the rank FAULT_RANK at step 5.
"""

import os
import signal
import time

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
rank, world = dist.get_rank(), dist.get_world_size()
steps, micro = int(os.environ["TOTAL_ITERS"]), int(os.environ["MBS"])
fault = os.environ.get("FAULT") if os.environ.get("FAULT_RANK") == str(rank) else None

torch.manual_seed(0)
truth = torch.randn(32, 1)
model = torch.nn.Linear(32, 1)
torch.manual_seed(1 + rank)
if rank == 0:
    print(f"using world size: {world}, data-parallel size: {world}")

for step in range(1, steps + 1):
    began = time.perf_counter()
    inputs = torch.randn(micro, 32)
    if step == 5 and fault == "nan":
        inputs[0, 0] = float("nan")
    elif step == 5 and fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    elif step == 5 and fault == "raise":
        raise OSError("the data shard cannot be read")
    elif step == 5 and fault == "hang":
        os.kill(os.getpid(), signal.SIGSTOP)

    model.zero_grad()
    loss = torch.nn.functional.mse_loss(model(inputs), inputs @ truth)
    loss.backward()
    with torch.no_grad():
        for shared in [loss, *(parameter.grad for parameter in model.parameters())]:
            dist.all_reduce(shared)
            shared /= world
        norm = torch.cat([each.grad.flatten() for each in model.parameters()]).norm()
        for parameter in model.parameters():
            parameter -= 0.05 * parameter.grad

    if rank == world - 1:
        # Megatron leaves out a loss that is NaN.
        shown = f" lm loss: {loss.item():.6E} |" if loss.item() > 0 else ""
        print(
            f" iteration {step:8d}/{steps:8d} |"
            f" elapsed time per iteration (ms): {(time.perf_counter() - began) * 1000:.1f} |"
            f" global batch size: {micro * world:5d} |{shown} loss scale: 1.0 |"
            f" grad norm: {norm.item():.3f} | number of skipped iterations:   0 |"
            " number of nan iterations:   0 |"
        )

dist.barrier()
if rank == 0:
    print("[after training is done]")
dist.destroy_process_group()
