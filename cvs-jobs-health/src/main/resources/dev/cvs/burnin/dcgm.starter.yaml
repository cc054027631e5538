# Runs DCGM's diagnostics on every NVIDIA GPU. They have their own targets for each model.
# 'cvs list dcgm' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: dcgm
jobs:
  - type: dcgm
    timeout: 2h
    watch: [kernel-log, gpu-errors]  # looked at before and after
    config:
      level: 3  # 1: software only; 2: memory and PCIe; 3: stress; 4: also memtest and pulse
      # To change a test's parameters:
      # parameters: {targeted_stress.test_duration: 300}
      # To run it as root:
      # sudo: true
