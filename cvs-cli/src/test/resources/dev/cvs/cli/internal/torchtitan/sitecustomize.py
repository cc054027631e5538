"""Lets an unmodified TorchTitan take the CPU for its device. It changes PyTorch alone, and only in the ranks."""

import collections
import os
import types


def offer_the_cpu_as_a_gpu():
    torch._utils._get_available_device_type = lambda: "cpu"
    cpu = torch.cpu
    cpu.get_device_name = lambda *_: "cpu"
    cpu.get_device_properties = lambda *_: types.SimpleNamespace(total_memory=24 << 30, name="cpu")
    cpu.reset_peak_memory_stats = cpu.empty_cache = lambda *_: None
    cpu.memory_stats = lambda *_: collections.defaultdict(int)
    barrier = torch.distributed.barrier
    torch.distributed.barrier = lambda *arguments, device_ids=None, **named: barrier(*arguments, **named)


def reduce_by_plain_sums():
    """Gloo has no sum that also multiplies."""
    from torch.distributed.fsdp import FSDPModule

    set_factor = FSDPModule.set_gradient_divide_factor

    def set_factor_and_sum(module, *arguments, **named):
        set_factor(module, *arguments, **named)
        module.set_force_sum_reduction_for_comms(True)

    FSDPModule.set_gradient_divide_factor = set_factor_and_sum


def use_plain_causal_attention():
    """The two kinds that 0.3 and 0.4 use have no backward pass on the CPU."""
    from torch.nn.attention import flex_attention, varlen

    def causal(*tensors):
        return torch.nn.functional.scaled_dot_product_attention(*tensors, is_causal=True, enable_gqa=True)

    def packed(query, key, value, *_, **__):
        return causal(*(each.transpose(0, 1) for each in (query, key, value))).transpose(0, 1)

    flex_attention.flex_attention = lambda query, key, value, **_: (causal(query, key, value), None)
    varlen.varlen_attn = packed


def lose_the_gradient():
    backward = torch.Tensor.backward
    torch.Tensor.backward = lambda loss, *arguments, **named: backward(loss * 0, *arguments, **named)


if "LOCAL_RANK" in os.environ:
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    import torch
    import torch._utils

    offer_the_cpu_as_a_gpu()
    reduce_by_plain_sums()
    use_plain_causal_attention()
    if os.environ.get("FAULT") == "no-gradient":
        lose_the_gradient()
