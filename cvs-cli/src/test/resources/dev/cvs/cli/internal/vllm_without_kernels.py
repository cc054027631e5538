"""A platform plug-in with which vLLM's CUDA wheel serves without a GPU. Its workers meet through Gloo, and recite a sentence in
place of running the model. The API server, the scheduler, the executors and the counters are vLLM's own."""

from vllm.platforms.interface import Platform, PlatformEnum


def register():
    return f"{__name__}.NoKernels"


class NoKernels(Platform):
    _enum = PlatformEnum.OOT
    device_name = device_type = "cpu"
    dist_backend = "gloo"
    ray_device_key = "GPU"
    device_control_env_var = "CUDA_VISIBLE_DEVICES"

    @classmethod
    def check_and_update_config(cls, config):
        config.parallel_config.worker_cls = "vllm_reciter.Reciter"

    @classmethod
    def import_kernels(cls):
        pass

    @classmethod
    def device_count(cls):
        return 1

    @classmethod
    def set_device(cls, device):
        pass
