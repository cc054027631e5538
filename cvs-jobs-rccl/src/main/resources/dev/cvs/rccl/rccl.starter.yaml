# Measures collectives across all nodes with rccl-tests or nccl-tests.
# 'cvs list rccl' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: rccl
jobs:
  - type: rccl
    timeout: 30m
    # To run pairs of nodes with changing partners, and name the slow one:
    # locate: {metric: peak_bus_bw}
    config:
      collectives: [all_reduce, all_gather]
      min_size: 1MiB
      max_size: 4GiB  # the benchmark needs three times this on each GPU
      # Where all_reduce_perf is on the nodes, if not on the path or in a usual place:
      # tests_dir: /opt/tests/build
      # To repeat the sweep and get deviations:
      # cycles: 3
      # To see what share of the network's rate is reached:
      # nics_per_node: 8
      # nic_gbps: 400
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: peak_bus_bw, where: {collective: all_reduce}, min: 300}  # GB/s
