# Accepts a cluster of MI300X nodes with eight GPUs and eight 400 Gb/s RoCE rails each.
#   ./cvs run examples/suites/acceptance-amd.yaml --cluster examples/clusters/ssh.yaml
#
# Edit the lines marked CHANGE. The limits are examples, not measurements: take yours from the vendor's contract, or
# from a good run with 'cvs baseline'. 'outlier' needs no number, but three nodes or more.
# Each job runs on the nodes that passed the one it needs, so a bad node is named once and the rest go on.
name: acceptance-amd

_watch: &watch [kernel-log, gpu-errors]

jobs:
  - name: health
    type: health
    timeout: 10m
    config:
      sudo: true # CHANGE: false without sudo -n; the kernel log must then be readable
      gpu: {count: 8} # CHANGE
      rdma:
        devices: &rails [rdma0, rdma1, rdma2, rdma3, rdma4, rdma5, rdma6, rdma7] # CHANGE: the GPUs' NICs
        rate: 400 # CHANGE: Gb/s
        gid_index: &gid 3 # CHANGE: the RoCE v2 entry

  # Every GPU under load. RVS brings its own targets for each model.
  - name: burn-in
    type: rvs
    needs: health
    timeout: 4h
    watch: *watch
    config:
      modules: [gst, iet, mem, babel, pebb] # CHANGE: with RVS 1.3, 'level: 4' may stand instead
      sudo: true
    thresholds:
      - {metric: gflops, outlier: 10%}
      - {metric: memory_bandwidth, outlier: 10%}

  # The links between the GPUs of each node.
  - name: xgmi
    type: transferbench
    needs: burn-in
    timeout: 30m
    watch: *watch
    config:
      program: /opt/rocm/bin/TransferBench # CHANGE
      presets: [a2a, p2p]
    thresholds:
      - {metric: a2a_receive, min: 300} # CHANGE: GB/s into each GPU
      - {metric: p2p_link, where: {path: gpu-gpu}, outlier: 15%}

  # Every rail, from GPU memory. A slow one is named as node and device.
  - name: rails
    type: perftest
    needs: xgmi
    timeout: 30m
    watch: [kernel-log, nic-counters]
    config:
      tests: [ib_write_bw, ib_send_lat]
      devices: *rails
      gid_index: *gid
      gpu_memory: rocm # CHANGE: none if perftest was built without ROCm
    thresholds:
      - {metric: bandwidth, min: 360} # CHANGE: Gb/s, about 90% of the rails' rate
      - {metric: bandwidth, outlier: 10%}
      - {metric: latency, max: 15} # CHANGE: microseconds

  # Pairs with changing partners: a node that slows a collective is named.
  - name: pairs
    type: rccl
    needs: rails
    timeout: 10m
    env: &network {NCCL_IB_GID_INDEX: *gid}
    config:
      tests_dir: &tests /usr/local/rccl-tests/build # CHANGE
      min_size: 8GiB
      max_size: 8GiB
    locate: {metric: peak_bus_bw}

  - name: collectives
    type: rccl
    needs: pairs
    timeout: 30m
    env: *network
    config:
      tests_dir: *tests
      collectives: [all_reduce, all_gather, reduce_scatter, alltoall]
      min_size: 1MiB
      max_size: 8GiB
    thresholds:
      - {metric: peak_bus_bw, where: {collective: all_reduce}, min: 300} # CHANGE: GB/s

  - name: training
    type: primus
    needs: collectives
    timeout: 2h
    watch: *watch
    env: *network
    container:
      image: "rocm/primus:v26.3"
      gpus: amd
      rdma: true
      volumes: ["/shared:/shared"] # CHANGE: a folder that all nodes share
    config:
      backend: megatron
      model: llama3.1_8B
      gpu_arch: MI300X # CHANGE
      steps: 50
      hf_token_file: ~/.hf_token # CHANGE: a file on each node
      falling_loss: true
    thresholds:
      - {metric: tflops_per_gpu, min: 400} # CHANGE
      - {metric: step_time_p95, ratio_to: step_time_p50, max: 1.1}

  # One server on each node, side by side.
  - name: inference
    type: vllm
    needs: pairs
    timeout: 2h
    container:
      image: "rocm/vllm:latest" # CHANGE: the tag that you will serve with
      gpus: amd
      rdma: true
      volumes: ["/shared:/shared"] # CHANGE: a folder that all nodes share
    config:
      model: /shared/models/Llama-3.1-70B-Instruct # CHANGE
      tensor_parallel: 8
      sweep: {input_len: 1024, output_len: 1024, concurrency: 64}
    thresholds:
      - {metric: output_throughput, min: 2000} # CHANGE: tokens a second
      - {metric: output_throughput, outlier: 10%}
