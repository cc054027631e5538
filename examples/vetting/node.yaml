# What one node can tell about itself in a second or two. It suits a prolog, and needs no change:
# the GPUs are counted against Slurm's, and they need not be idle while another job runs.
name: node
jobs:
  - type: health
    timeout: 40s
    config:
      optional: [kernel-log, rdma]
      check_timeout: 20s
