# Measures every RDMA rail between pairs of nodes with perftest. It takes two nodes or more.
# 'cvs list perftest' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: perftest
jobs:
  - type: perftest
    timeout: 30m
    watch: [kernel-log, nic-counters]  # looked at before and after
    config:
      tests: [ib_write_bw, ib_send_lat]
      # To test only some devices, rather than all that are active:
      # devices: [mlx5_0, mlx5_1]
      # On RoCE, the entry of the GID table:
      # gid_index: 3
      # To send from the memory of the GPUs, with rocm or cuda:
      # gpu_memory: rocm
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: bandwidth, min: 360}  # Gb/s, about 90% of the rails' rate
      - {metric: latency, max: 15}  # microseconds
      # With three nodes or more, this finds one that is worse than the others.
      # - {metric: bandwidth, outlier: 10%}
