# Serves a model with vLLM and measures it under load.
# 'cvs list vllm' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: vllm
jobs:
  - type: vllm
    timeout: 3h
    container:
      image: "rocm/vllm:latest"
      gpus: amd  # or nvidia, with an image to match
      rdma: true
      volumes: ["/shared/models:/models:ro"]  # where the nodes keep the models
    config:
      model: /models/Llama-3.1-70B-Instruct  # a path in the container, or a Hugging Face name
      tensor_parallel: 0  # all of a node's GPUs; the nodes then serve side by side
      # The highest load that meets these is reported.
      latency_limits: {p99_ttft_ms: 2000}
      sweep:
        - input_len: 1024
          output_len: 1024
          concurrency: [4, 16, 64]
          # To count the requests that were fast enough:
          # goodput: {ttft_ms: 500, tpot_ms: 50}
        # To send requests at a rate, whether or not earlier ones have ended:
        # - request_rate: [1, 4]
      # To check the answers, with lm-eval:
      # accuracy: {task: gsm8k, limit: 250}
      # To sample the GPUs' memory and activity:
      # sample_gpus: true
      # To see what share of the GPUs' peak is used:
      # model_parameters: 70e9
      # peak_tflops: 1300
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: output_throughput, where: {concurrency: 64}, min: 2000}  # tokens a second
      # With three nodes or more, this finds one that is worse than the others.
      # - {metric: output_throughput, outlier: 10%}
