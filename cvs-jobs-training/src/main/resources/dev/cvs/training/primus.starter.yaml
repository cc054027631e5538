# Trains a model across all nodes with Primus.
# 'cvs list primus' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: primus
jobs:
  - type: primus
    timeout: 2h
    container:
      image: "rocm/primus:v26.3"
      gpus: amd
      rdma: true
      volumes: ["/shared:/shared"]  # a folder that all nodes share
    config:
      backend: megatron  # or torchtitan, maxtext
      # These three choose one of Primus's example experiments.
      model: llama3.1_8B
      gpu_arch: MI300X
      precision: bf16
      hf_token_file: ~/.hf_token  # a file on each node, for the tokenizer
      cache_dir: /shared/cache
      # The GPUs are counted. To hold every node to a number:
      # gpus_per_node: 8
      steps: 30
      # To fail a run that does not learn:
      # falling_loss: true
      # To measure the way to a loss:
      # target_loss: 7.5
      # To save a checkpoint, resume from it and compare the loss:
      # checkpoint: {dir: /shared/checkpoints, interval: 10}
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: tflops_per_gpu, min: 300}
      - {metric: step_time_p95, ratio_to: step_time_p50, max: 1.2}  # steady steps
