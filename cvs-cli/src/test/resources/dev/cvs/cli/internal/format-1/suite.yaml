name: format-1
jobs:
  - name: disk
    type: command
    nodes: "gpu[01-02]"
    timeout: 5m
    idle_timeout: 90s
    env: {BLOCK: 1M}
    labels: {tier: scratch}
    watch: [kernel-log]
    container: none
    config:
      run: ./probe
      run_on: all
      metrics:
        - {name: seconds, pattern: 'took (\S+)', unit: s, better: lower, take: last}
        - {name: bytes, pattern: 'wrote (\S+)'}
    thresholds:
      - {metric: seconds, outlier: 25%}
      - {metric: seconds, ratio_to: bytes, min: 0, max: 1}
      - baseline.yaml
  - name: fabric
    type: rccl
    needs: disk
    container: {archive: /images/rccl.tar, lifetime: per-run, shm_size: 8GiB}
    locate: {metric: peak_bus_bw, group_size: 2, rounds: 3, tolerance: 10%, at_scale: true}
    matrix:
      ranks_per_node: [4, 8]
      channels:
        - {NCCL_MIN_NCHANNELS: 8, NCCL_MAX_NCHANNELS: 8}
    thresholds: baseline.yaml
