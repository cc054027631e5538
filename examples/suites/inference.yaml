# Serves Llama 3.1 70B with vLLM on every node, side by side, so that a slow node stands out; then across pairs of nodes.
# The limits are examples: take yours from a run on nodes that you trust.
name: inference
jobs:
  - name: each-node
    type: vllm
    timeout: 3h
    container: &vllm
      image: rocm/vllm:latest
      gpus: amd
      rdma: true
      volumes: ["/shared/models:/models:ro"]
    config:
      model: /models/Llama-3.1-70B-Instruct
      tensor_parallel: 0 # as many GPUs as a node has
      server_args: [--kv-cache-dtype fp8]
      sweep:
        - {input_len: 1024, output_len: 1024, concurrency: [4, 16, 64, 256]}
        - {input_len: 8192, output_len: 1024, concurrency: 32}
      latency_limits: {p99_ttft_ms: 2000, mean_tpot_ms: 50}
    thresholds:
      - {metric: output_throughput, outlier: 10%}
      - {metric: output_throughput, min: 2000, where: {concurrency: 64}}
      - {metric: max_concurrency_within_limits, min: 64, where: {input_len: 1024}}
      - {metric: startup_time, max: 900}

  - name: pairs
    type: vllm
    container: *vllm
    config:
      model: /models/Llama-3.1-70B-Instruct
      tensor_parallel: 0
      pipeline_parallel: 2
      sweep: {concurrency: 64}
      # lm_eval must be in the image, or be installed by 'setup'.
      accuracy: {task: gsm8k, num_fewshot: 5, limit: 250}
    thresholds:
      - {metric: mean_tpot_ms, max: 60}
      - {metric: accuracy, min: 0.9, where: {task: gsm8k, filter: flexible-extract}}
