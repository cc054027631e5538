"""Multiplies two matrices on every GPU, checks every value of the product, and times it. Arguments: gpu|cpu SIZE."""

import importlib
import os
import sys
import time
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


def run(device: Any, left: Any, right: Any) -> tuple[int, float]:
    settle = (lambda: torch.cuda.synchronize(device)) if device.type == "cuda" else lambda: None
    a, b = left.to(device).bfloat16(), right.to(device).bfloat16()
    first = a @ b
    settle()
    # The best batch counts, since an idle GPU takes a while to raise its clocks.
    batches: list[float] = []
    while sum(batches) < MIN_SECONDS:
        start = time.perf_counter()
        for _ in range(REPEATS):
            last = a @ b
        settle()
        batches.append(time.perf_counter() - start)
    seconds = min(batches) / REPEATS
    wrong = count_wrong(first, left, right) + int(torch.count_nonzero(first != last))
    return wrong, 2 * len(left) ** 3 / seconds / 1e12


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
    for index in range(count):
        try:
            wrong, rate = run(torch.device("cuda", index) if on_gpus else torch.device("cpu"), left, right)
            print(f"wrong{index}={wrong}\ntflops{index}={rate:.6g}", flush=True)
        except RuntimeError as error:
            print(f"failed{index}={' '.join(str(error).split())[:300] or type(error).__name__}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
