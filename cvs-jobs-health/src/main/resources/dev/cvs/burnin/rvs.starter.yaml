# Puts every AMD GPU under load with the ROCm Validation Suite, which has its own targets.
# 'cvs list rvs' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: rvs
jobs:
  - type: rvs
    timeout: 4h
    watch: [kernel-log, gpu-errors]  # looked at before and after
    config:
      modules: [gst, iet, mem, babel, pebb]  # from ROCm 7.1.1, 'level: 3' may stand instead
      # To run it as root:
      # sudo: true
    # The limits are examples. 'cvs baseline' makes yours from a good run.
    thresholds:
      - {metric: gflops}  # with no bound, it must merely be measured
      # With three nodes or more, this finds one that is worse than the others.
      # - {metric: gflops, outlier: 10%}
