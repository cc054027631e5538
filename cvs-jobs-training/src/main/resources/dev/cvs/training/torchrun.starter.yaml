# Trains a small transformer across all nodes, with nothing but PyTorch. It names a device that is slow or computes wrongly.
# 'cvs list torchrun' shows the keys of config, and the metrics. Check this file with 'cvs run --dry-run FILE'.
name: torchrun
jobs:
  - type: torchrun
    timeout: 30m
    config:
      device: gpu  # or cpu
      steps: 30
      falling_loss: true
      # If PyTorch is not in the python on the nodes' path:
      # python: /opt/venv/bin/python
      # The GPUs are counted. To hold every node to a number:
      # gpus_per_node: 8
    # Devices are compared with others of the same model. To hold them to a speed as well, take it from 'cvs baseline' of a good run:
    # thresholds:
    #   - {metric: tflops_per_gpu, min: 300}
