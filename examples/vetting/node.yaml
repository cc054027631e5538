# What one node can tell about itself in a second or two. It suits a prolog.
name: node
jobs:
  - type: health
    timeout: 1m
    config:
      optional: [kernel-log, rdma]
      check_timeout: 20s
      gpu: {count: 8, max_temperature: 70}   # on nodes that jobs share, add idle: false
      kernel_log: {since: 1d}
