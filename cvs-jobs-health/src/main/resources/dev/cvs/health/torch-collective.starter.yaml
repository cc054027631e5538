# Times a collective through PyTorch on all nodes, and verifies its data.
# 'cvs list torch-collective' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: torch-collective
jobs:
  - type: torch-collective
    timeout: 10m
    config:
      python: python3  # one that has PyTorch
      operation: all-reduce
      topology: full  # intranode tests each node on its own
      size: 1GiB
      # To try it without GPUs:
      # device: cpu
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: bus_bw, min: 150}  # GB/s
