"""Trains a small transformer on synthetic data, as one rank under torchrun.

Each rank reports how long it computed and how long it waited. Before and after the training it also computes the same
seeded steps as every other rank, on its own, and reports a checksum. The runner compares these among twins.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import statistics
import threading
import time
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

# cuBLAS repeats its results only with a fixed workspace, and reads this when it is loaded.
os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")

import torch  # type: ignore[import-not-found]
import torch.distributed as dist  # type: ignore[import-not-found]
from torch import nn
from torch.nn import functional  # type: ignore[import-not-found]

GIB = 1 << 30
HEAD_SIZE = 64
VOCABULARY = 256
SEEDED_STEPS = 3


@dataclass(frozen=True)
class Sizes:
    hidden_size: int
    layers: int
    sequence_length: int
    micro_batch_size: int


ON_CPU = Sizes(128, 2, 128, 8)
# By the least GiB that they need. Weights, gradients and Adam's state take 16 bytes for each of 12 x layers x width^2.
ON_GPU = {
    60: Sizes(4096, 6, 2048, 4),
    20: Sizes(2048, 6, 2048, 4),
    7: Sizes(1024, 6, 1024, 4),
    0: Sizes(512, 4, 512, 4),
}


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, plain_attention: bool) -> None:
        super().__init__()
        self.plain_attention = plain_attention
        self.before_attention, self.before_mlp = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        batch, length, width = x.shape
        heads = self.qkv(self.before_attention(x)).view(batch, length, 3, width // HEAD_SIZE, HEAD_SIZE)
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        if self.plain_attention:
            # The fused kernels add up in an order that differs from run to run.
            future = torch.ones(length, length, dtype=torch.bool, device=x.device).triu(1)
            scores = (query @ key.transpose(2, 3) / HEAD_SIZE**0.5).masked_fill(future, -torch.inf)
            mixed = scores.softmax(-1) @ value
        else:
            mixed = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).reshape(batch, length, width))
        return x + self.down(functional.gelu(self.up(self.before_mlp(x))))


class Learner:
    """A model with its optimizer and its data. The gradients lie in one buffer, so that one all-reduce takes them."""

    def __init__(self, sizes: Sizes, device: torch.device, bf16: bool, data_seed: int, plain_attention: bool) -> None:
        torch.manual_seed(0)
        width = sizes.hidden_size
        with device:
            blocks = [Block(width, plain_attention) for _ in range(sizes.layers)]
            self.model = nn.Sequential(
                nn.Embedding(VOCABULARY, width), *blocks, nn.LayerNorm(width), nn.Linear(width, VOCABULARY)
            )
        self.weights = list(self.model.parameters())
        counts = [weight.numel() for weight in self.weights]
        self.gradients = torch.zeros(sum(counts), device=device)
        for weight, part in zip(self.weights, self.gradients.split(counts)):
            weight.grad = part.view_as(weight)
        # With no warm-up, a wide model needs a small rate to learn from its first step.
        self.optimizer = torch.optim.AdamW(self.weights, lr=0.1 / width)
        self.data = torch.Generator().manual_seed(data_seed)
        self.sizes, self.device, self.bf16 = sizes, device, bf16

    def backward(self, micro_batches: int) -> torch.Tensor:
        """Most targets follow from their tokens, so there is something to learn. The rest keep the loss above 0."""
        self.gradients.zero_()
        total = torch.zeros((), device=self.device)
        for _ in range(micro_batches):
            shape = (self.sizes.micro_batch_size, self.sizes.sequence_length)
            tokens, noise, dice = torch.randint(VOCABULARY, (3, *shape), generator=self.data).to(self.device)
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
                logits = self.model(tokens)
            targets = torch.where(dice < VOCABULARY // 10, noise, (tokens * 5 + 1) % VOCABULARY)
            loss = functional.cross_entropy(logits.float().flatten(0, 1), targets.flatten()) / micro_batches
            loss.backward()
            total += loss.detach()
        return total

    def update(self) -> torch.Tensor:
        norm = torch.linalg.vector_norm(self.gradients)
        self.gradients.div_(norm.clamp(min=1))
        self.optimizer.step()
        return norm


def say(line: str) -> None:
    """One write, so that the ranks of a node cannot cut each other's lines."""
    os.write(1, f"{line};\n".encode())


def clock(device: torch.device) -> float:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def model_of(device: torch.device) -> str:
    """All that may change the bits or the speed of a good device."""
    if device.type == "cuda":
        gpu = torch.cuda.get_device_properties(device)
        kind = f"gpu {gpu.name} x{gpu.multi_processor_count} {torch.version.hip or torch.version.cuda}"
    else:
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        names = {line.partition(":")[2].strip() for line in lines if line.startswith(("model", "CPU part"))}
        kind = f"cpu {' '.join(sorted(names))}"
    return f"{kind} torch {torch.__version__}".replace(";", " ")


def seeded_checksum(sizes: Sizes, device: torch.device, bf16: bool) -> str:
    """Sums of the bits are exact in any order, and spare the copy of the weights to the host."""
    short = replace(sizes, layers=2, sequence_length=min(sizes.sequence_length, 512))
    torch.use_deterministic_algorithms(True, warn_only=True)
    learner = Learner(short, device, bf16, data_seed=0, plain_attention=True)
    sums = []
    for _ in range(SEEDED_STEPS):
        loss = learner.backward(1)
        learner.update()
        for tensor in (loss, learner.gradients, *learner.weights):
            sums.append(int(tensor.detach().view(torch.int32).sum(dtype=torch.int64)))
    torch.use_deterministic_algorithms(False)
    return hashlib.sha256(repr(sums).encode()).hexdigest()[:16]


def choose_sizes(given: argparse.Namespace, device: torch.device) -> Sizes:
    """All ranks take the sizes that suit the smallest device."""
    sizes = ON_CPU
    if device.type == "cuda":
        memory = torch.tensor(torch.cuda.get_device_properties(device).total_memory / GIB, device=device)
        dist.all_reduce(memory, dist.ReduceOp.MIN)
        sizes = next(fitting for least, fitting in ON_GPU.items() if memory >= least)
    if given.global_batch_size:
        each = given.global_batch_size // dist.get_world_size()
        sizes = replace(sizes, micro_batch_size=max(n for n in range(1, sizes.micro_batch_size + 1) if each % n == 0))
    return replace(sizes, **{key: getattr(given, key) for key in vars(sizes) if getattr(given, key)})


def train(given: argparse.Namespace, sizes: Sizes, device: torch.device, bf16: bool) -> list[tuple[float, float]]:
    """Gives each step's seconds of computing and of waiting. The two do not overlap, so that they can be told apart."""
    ranks = dist.get_world_size()
    learner = Learner(sizes, device, bf16, data_seed=1 + dist.get_rank(), plain_attention=False)
    for weight in learner.weights:
        dist.broadcast(weight.detach(), 0)
    micro_batches = max(1, (given.global_batch_size or 0) // (ranks * sizes.micro_batch_size))
    tokens = micro_batches * sizes.micro_batch_size * sizes.sequence_length
    # Causal attention does half of the products.
    flops = tokens * 6 * (learner.gradients.numel() + sizes.layers * sizes.sequence_length * sizes.hidden_size)
    times = []
    for step in range(1, given.steps + 1):
        began = clock(device)
        loss = learner.backward(micro_batches)
        computed = clock(device)
        dist.all_reduce(learner.gradients)
        dist.all_reduce(loss)
        reduced = clock(device)
        learner.gradients.div_(ranks)
        norm = learner.update()
        seconds = clock(device) - began
        times.append((seconds - (reduced - computed), reduced - computed))
        if os.environ["LOCAL_RANK"] == "0":
            memory = torch.cuda.max_memory_reserved(device) / GIB if device.type == "cuda" else 0
            say(
                f"cvs-step {step} loss={loss / ranks:.6g} grad_norm={norm:.6g} seconds={seconds:.6f}"
                f" tokens={tokens / seconds:.6g} tflops={flops / seconds / 1e12:.6g} gib={memory:.2f}"
            )
    return times[given.warmup_steps :]


def usual(seconds: list[float]) -> float:
    """The mean without the slowest tenth: one hiccup does not count, and stalls that keep coming do."""
    return statistics.fmean(sorted(seconds)[: max(1, len(seconds) * 9 // 10)])


def answer_flight_requests() -> None:
    """Does for gloo what PyTorch does for NCCL: writes the flight record when something is written to a pipe."""
    pipe = Path(f"{os.environ['TORCH_NCCL_DEBUG_INFO_PIPE_FILE']}{dist.get_rank()}.pipe")
    dump = Path(f"{os.environ['TORCH_NCCL_DEBUG_INFO_TEMP_FILE']}{dist.get_rank()}")
    os.mkfifo(pipe)
    if os.read(os.open(pipe, os.O_RDWR), 1):
        dump.write_bytes(torch._C._distributed_c10d._dump_fr_trace())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--device", choices=("gpu", "cpu"))
    parser.add_argument("--bf16", action="store_true")
    for name in ("steps", "warmup_steps", "patience", "global_batch_size", *vars(ON_CPU)):
        parser.add_argument("--" + name.replace("_", "-"), type=int)
    given = parser.parse_args()

    index = int(os.environ["LOCAL_RANK"])
    device, bf16 = torch.device("cpu"), given.bf16
    if given.device == "gpu":
        if not torch.cuda.is_available():
            raise RuntimeError("No CUDA GPUs are available to this PyTorch; for a CPU, set device: cpu")
        device = torch.device("cuda", index)
        torch.cuda.set_device(device)
        bf16 = bf16 or torch.version.hip is not None or torch.cuda.get_device_capability(device)[0] >= 8
    else:
        # The number of threads changes the order of sums.
        torch.set_num_threads(1)
    # The runner's own timeouts come first, and say more.
    dist.init_process_group("gloo" if device.type == "cpu" else "nccl", timeout=timedelta(seconds=given.patience))
    if device.type == "cpu" and hasattr(torch._C._distributed_c10d, "_dump_fr_trace"):
        threading.Thread(target=answer_flight_requests, daemon=True).start()
    sizes = choose_sizes(given, device)
    who = f"node={os.environ['CVS_NODE']} device={index}"
    if index == 0:
        say(f"cvs-train ranks={dist.get_world_size()} steps={given.steps} {'bf16' if bf16 else 'fp32'} {sizes}")

    say(f"cvs-checksum {who} before={seeded_checksum(sizes, device, bf16)} model={model_of(device)}")
    computing, waiting = zip(*train(given, sizes, device, bf16))
    say(f"cvs-times {who} compute={usual(list(computing)):.6f} wait={usual(list(waiting)):.6f}")
    say(f"cvs-checksum {who} after={seeded_checksum(sizes, device, bf16)} model={model_of(device)}")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
