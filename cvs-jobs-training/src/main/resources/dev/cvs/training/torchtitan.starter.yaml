# Trains a model across all nodes with TorchTitan.
# 'cvs list torchtitan' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: torchtitan
jobs:
  - type: torchtitan
    timeout: 2h
    container:
      image: "rocm/primus:v26.3"
      gpus: amd  # or nvidia, with an image and a root to match
      rdma: true
      volumes: ["/shared:/shared"]  # a folder that all nodes share
    config:
      model: llama3
      flavor: 8B
      tokenizer: meta-llama/Llama-3.1-8B
      hf_token_file: ~/.hf_token  # a file on each node, for the tokenizer
      options: {training.dataset: c4_test}  # further settings, by TorchTitan's names
      # The GPUs are counted. To hold every node to a number:
      # gpus_per_node: 8
      steps: 30
      # To fail a run that does not learn:
      # falling_loss: true
      # To measure the way to a loss:
      # target_loss: 7.5
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: tflops_per_gpu, min: 300}
      - {metric: step_time_p95, ratio_to: step_time_p50, max: 1.2}  # steady steps
