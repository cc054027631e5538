# Runs a bash script on every node, and reads numbers from what it prints.
# 'cvs list command' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: command
jobs:
  - type: command
    timeout: 5m
    env: {LC_ALL: C}  # so that dd speaks English
    config:
      # It starts in a fresh folder, and a non-zero exit fails the node.
      run: dd if=/dev/zero of=probe bs=1M count=64 conv=fsync
      # The pattern's first group is the number.
      metrics:
        - {name: seconds, pattern: 'copied, (\S+) s', unit: s, better: lower}
      # To run on the first node alone:
      # run_on: head
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: seconds, max: 60}
      # With three nodes or more, this finds one that is worse than the others.
      # - {metric: seconds, outlier: 25%}
