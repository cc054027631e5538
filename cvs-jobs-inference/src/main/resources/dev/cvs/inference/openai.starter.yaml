# Starts an OpenAI-compatible server on every node and measures it under load.
# 'cvs list openai' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: openai
jobs:
  - type: openai
    timeout: 1h
    config:
      model: llama  # the server's name for it
      # For a server that is already running, replace this with 'url: http://HOST:PORT'.
      command: llama-server -m /shared/models/llama.gguf -c 262144 -np 64 --host 0.0.0.0 --port $CVS_PORT
      api: chat  # or completions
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
      # To get throughput per GPU:
      # gpus: 8
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: output_throughput, where: {concurrency: 64}, min: 2000}  # tokens a second
      # With three nodes or more, this finds one that is worse than the others.
      # - {metric: output_throughput, outlier: 10%}
