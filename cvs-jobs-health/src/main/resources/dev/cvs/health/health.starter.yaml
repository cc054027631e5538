# Checks the GPUs, the kernel log, the RDMA ports, the BMC and the host of every node.
# 'cvs list health' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: health
jobs:
  - type: health
    timeout: 5m
    config:
      # The usual checks always run, unless you list some under 'checks'. A value that you leave out is compared between the nodes.
      # To read the BMC and ACS, which takes root:
      # sudo: true
      optional: [kernel-log, rdma]  # a node that lacks them, or may not read them, gets a warning
      gpu: {count: 8, max_temperature: 70}
      # To multiply matrices on every GPU, with PyTorch:
      # gpu_compute: {size: 4096}
      # To check ports that the nodes must reach:
      # tcp: [{host: storage01, port: 2049}]
      # To run a check of your own:
      # script: [{name: scratch, run: test -w /scratch}]
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: memory_total, min: 512}  # GiB
