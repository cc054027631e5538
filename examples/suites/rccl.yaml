# Collectives across all nodes that have a working GPU driver. Change the limits to fit your cluster.
# If all_reduce_perf is neither on the path nor in a usual place, set tests_dir.
#   ./cvs run examples/suites/rccl.yaml --cluster examples/clusters/ssh.yaml
name: collectives
jobs:
  - name: driver
    type: command
    timeout: 30s
    config:
      run: test -c /dev/kfd || test -c /dev/nvidiactl

  # Pairs with changing partners. A node that is slower than the others is named, and the rest go on.
  - name: pairs
    type: rccl
    needs: driver
    timeout: 5m
    config: {min_size: 1GiB, max_size: 1GiB}
    locate: {metric: peak_bus_bw}

  - name: collectives
    type: rccl
    needs: pairs
    timeout: 30m
    idle_timeout: 5m
    config:
      collectives: [all_reduce, all_gather, alltoall]
      types: [float, bfloat16]
      min_size: 1MiB
      max_size: 4GiB
    thresholds:
      - {metric: peak_bus_bw, where: {collective: all_reduce}, min: 300}
      - {metric: bus_bw, where: {collective: alltoall, size: 4GiB}, min: 40}
