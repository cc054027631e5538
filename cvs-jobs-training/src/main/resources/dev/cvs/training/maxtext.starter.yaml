# Trains a model across all nodes with MaxText.
# 'cvs list maxtext' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: maxtext
jobs:
  - type: maxtext
    timeout: 2h
    container:
      image: "rocm/jax-training:maxtext-v26.4"
      gpus: amd  # or nvidia, with an image to match
      rdma: true
      volumes: ["/shared:/shared"]  # a folder that all nodes share
    config:
      model: llama3.1-8b
      precision: bf16
      micro_batch_size: 2
      sequence_length: 8192
      options: {ici_fsdp_parallelism: -1, dcn_data_parallelism: -1}  # further keys of MaxText's configuration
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
