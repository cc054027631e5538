"""Multiplies two matrices on every GPU, checks every value of the product, and times it.

Arguments: gpu|cpu SIZE [copies]. With copies, it also checks and times copies from the host and within the GPU.
"""

import importlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

UNAVAILABLE = 127
REPEATS = 20
MIN_SECONDS = 0.25

try:
    torch: Any = importlib.import_module("torch")
except ImportError as missing:
    print(f"{sys.executable} cannot import PyTorch: {missing}", file=sys.stderr)
    sys.exit(UNAVAILABLE)


def operands(size: int) -> tuple[Any, Any]:
    """Of -1, 0 and 1, and so sparse that every sum is a small whole number, which bfloat16 holds exactly."""
    torch.manual_seed(0)
    left = torch.randint(-1, 2, (size, size), dtype=torch.int8)
    left *= torch.rand(size, size) < 256 / size
    return left, torch.randint(-1, 2, (size, size), dtype=torch.int8)


def count_wrong(product: Any, left: Any, right: Any) -> int:
    """Freivalds' check, exact and on the CPU: a row with any wrong value has a wrong weighted sum."""
    weights = torch.randint(1, 1000, (len(right),)).double()
    return int(torch.count_nonzero(product.cpu().double() @ weights != left.double() @ (right.double() @ weights)))


def timed(device: Any, work: Callable[[], Any]) -> tuple[Any, float]:
    """The last result, and the seconds of one call in the best batch: an idle GPU takes a while to raise its clocks."""
    settle = (lambda: torch.cuda.synchronize(device)) if device.type == "cuda" else lambda: None
    work()
    settle()
    batches: list[float] = []
    while sum(batches) < MIN_SECONDS:
        start = time.perf_counter()
        for _ in range(REPEATS):
            last = work()
        settle()
        batches.append(time.perf_counter() - start)
    return last, min(batches) / REPEATS


def run(device: Any, left: Any, right: Any) -> tuple[int, float]:
    a, b = left.to(device).bfloat16(), right.to(device).bfloat16()
    first = a @ b
    last, seconds = timed(device, lambda: a @ b)
    wrong = count_wrong(first, left, right) + int(torch.count_nonzero(first != last))
    return wrong, 2 * len(left) ** 3 / seconds / 1e12


def copy(device: Any, host: Any) -> dict[str, float]:
    """A copy within the device both reads and writes its bytes, and both count, as in STREAM."""
    first, second = (torch.zeros(host.shape, dtype=host.dtype, device=device) for _ in range(2))
    size = host.numel() * host.element_size() / 1e9
    _, upload = timed(device, lambda: first.copy_(host, non_blocking=True))
    # A kernel, since a plain copy may go to a slower engine.
    _, within = timed(device, lambda: torch.neg(first, out=second))
    damaged = not torch.equal(second.neg_().cpu(), host)
    return {"upload": size / upload, "memory": 2 * size / within, "damaged": damaged}


def main() -> int:
    on_gpus = sys.argv[1] == "gpu"
    count = torch.cuda.device_count() if on_gpus else 1
    if count == 0:
        print(f"PyTorch {torch.__version__} sees no GPU", file=sys.stderr)
        return UNAVAILABLE
    left, right = operands(int(sys.argv[2]))
    lists = [os.environ.get(f"{vendor}_VISIBLE_DEVICES") for vendor in ("CUDA", "HIP", "ROCR")]
    allowed = [len(names.split(",")) for names in lists if names]
    if allowed:
        print(f"allowed={min(allowed)}")
    print(f"torch={torch.__version__}\ndevices={count}", flush=True)
    if on_gpus:
        print("model=" + ", ".join(sorted({torch.cuda.get_device_name(index) for index in range(count)})))
    host = None
    if "copies" in sys.argv:
        # On a GPU, it is several times the largest cache.
        host = torch.randint(1 << 30, (1 << (28 if on_gpus else 23),), dtype=torch.int32)
        host = host.pin_memory() if on_gpus else host
    for index in range(count):
        try:
            device = torch.device("cuda", index) if on_gpus else torch.device("cpu")
            wrong, rate = run(device, left, right)
            if host is not None:
                print("\n".join(f"{name}{index}={value:.6g}" for name, value in copy(device, host).items()))
            print(f"wrong{index}={wrong}\ntflops{index}={rate:.6g}", flush=True)
        except RuntimeError as error:
            print(f"failed{index}={' '.join(str(error).split())[:300] or type(error).__name__}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
