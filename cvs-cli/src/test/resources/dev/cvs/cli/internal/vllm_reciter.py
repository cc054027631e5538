"""The worker of vllm_without_kernels.py, and a scheduler that loses requests."""

import os
import time

import torch
from tokenizers import Tokenizer
from vllm.distributed import ensure_model_parallel_initialized, init_distributed_environment
from vllm.v1.core.sched.scheduler import Scheduler
from vllm.v1.outputs import ModelRunnerOutput
from vllm.v1.worker.worker_base import CompilationTimes, WorkerBase


class Reciter(WorkerBase):
    def init_device(self):
        sizes = self.parallel_config
        self.device = torch.device("cpu")
        init_distributed_environment(sizes.world_size, self.rank, self.distributed_init_method, self.local_rank, "gloo")
        ensure_model_parallel_initialized(sizes.tensor_parallel_size, sizes.pipeline_parallel_size)

    def load_model(self, **_):
        tokenizer = Tokenizer.from_file(os.path.join(self.model_config.model, "tokenizer.json"))
        self.sentence = tokenizer.encode(" Paris is a large city on the Seine.").ids
        self.prompts = {}

    def execute_model(self, step):
        computed = dict(zip(step.scheduled_cached_reqs.req_ids, step.scheduled_cached_reqs.num_computed_tokens))
        for request in step.scheduled_new_reqs:
            self.prompts[request.req_id] = len(request.prompt_token_ids)
            computed[request.req_id] = request.num_computed_tokens
        names = list(step.num_scheduled_tokens)
        places = [computed[name] + step.num_scheduled_tokens[name] - self.prompts[name] for name in names]
        time.sleep(0.005)
        self.output = ModelRunnerOutput(
            req_ids=names,
            sampled_token_ids=[[self.sentence[place % len(self.sentence)]] if place >= 0 else [] for place in places],
        )
        return self.output

    def sample_tokens(self, _):
        return self.output

    def get_supported_tasks(self):
        return ("generate",)

    def get_kv_cache_layer_configs(self):
        return {}

    def get_supported_kv_cache_layouts(self):
        return ["LBHNC"]

    def compile_or_warm_up_model(self):
        return CompilationTimes(0, 0)

    def nothing(self, *_):
        pass

    initialize_from_config = get_kv_connector_handshake_metadata = execute_dummy_batch = reset_encoder_cache = nothing


class Loser(Scheduler):
    """On the node $LOSER, it ends one request of the load with an error, just before its last token."""

    lost = False

    def update_from_output(self, *arguments):
        for request in self.running:
            ending = request.sampling_params.ignore_eos and request.num_output_tokens == request.max_tokens - 2
            if ending and not self.lost and os.environ["CVS_NODE"] == os.environ["LOSER"]:
                self.lost = True
                self.encoder_cache_mismatch_reqs.add(request.request_id)
        return super().update_from_output(*arguments)
