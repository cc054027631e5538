# Measures the links between the AMD GPUs of each node with TransferBench.
# 'cvs list transferbench' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: transferbench
jobs:
  - type: transferbench
    timeout: 30m
    watch: [kernel-log, gpu-errors]  # looked at before and after
    config:
      presets: [a2a, p2p]
      # If it is neither on the path nor under /opt/rocm:
      # program: /usr/local/bin/TransferBench
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: p2p_link}  # with no bound, it must merely be measured
      # For eight MI300X, in GB/s into each GPU:
      # - {metric: a2a_receive, min: 300}
      # With three GPUs or more, this finds one that is worse than the others.
      # - {metric: a2a_receive, outlier: 15%}
