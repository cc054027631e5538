# The gate before a large job: quick checks, and then a bandwidth test on the nodes that passed them.
#   cvs vet examples/suites/vet.yaml
name: vet
jobs:
  - name: health
    type: health
    timeout: 5m
    config:
      optional: [kernel-log]   # many sites keep it from ordinary users
      gpu: {count: 8, max_temperature: 70}
      gpu_compute: {}
      rdma: {active_ports: 8, rate: 400}
    thresholds:
      - {metric: gpu_matmul, outlier: 20%}

  # A job of type rccl serves as well, and with `locate` it finds the slow node.
  - name: bandwidth
    type: torch-collective
    needs: health
    timeout: 5m
    watch: [nic-counters, gpu-errors]
    config: {size: 2GiB}
    thresholds:
      - {metric: bus_bw, min: 150}
