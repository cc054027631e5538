# Accepts a cluster of H100 nodes with eight GPUs and eight 400 Gb/s InfiniBand rails each.
#   ./cvs run examples/suites/acceptance-nvidia.yaml --cluster examples/clusters/ssh.yaml
#
# Edit the lines marked CHANGE. The limits are examples, not measurements: take yours from the vendor's contract, or
# from a good run with 'cvs baseline'. 'outlier' needs no number, but three nodes or more.
# Each job runs on the nodes that passed the one it needs, so a bad node is named once and the rest go on.
name: acceptance-nvidia

_watch: &watch [kernel-log, gpu-errors]

jobs:
  - name: health
    type: health
    timeout: 10m
    config:
      sudo: true # CHANGE: false without sudo -n; the kernel log must then be readable
      gpu: {count: 8} # CHANGE
      rdma:
        devices: &rails [mlx5_0, mlx5_3, mlx5_4, mlx5_5, mlx5_6, mlx5_9, mlx5_10, mlx5_11] # CHANGE: the GPUs' NICs
        rate: 400 # CHANGE: Gb/s

  # Every GPU under load. DCGM brings its own targets for each model.
  - name: burn-in
    type: dcgm
    needs: health
    timeout: 2h
    watch: *watch
    config:
      level: 3 # CHANGE: 4 adds the long memory test and the power pulses

  # The links between the GPUs of each node.
  - name: nvlink
    type: torch-collective
    needs: burn-in
    timeout: 10m
    watch: *watch
    config:
      topology: intranode
      python: python3 # CHANGE: one that has PyTorch
    thresholds:
      - {metric: bus_bw, min: 400} # CHANGE: GB/s
      - {metric: bus_bw, outlier: 10%}

  # Every rail, from GPU memory. A slow one is named as node and device.
  - name: rails
    type: perftest
    needs: nvlink
    timeout: 30m
    watch: [kernel-log, nic-counters]
    config:
      tests: [ib_write_bw, ib_send_lat]
      devices: *rails
      # CHANGE: on RoCE, add gid_index here, and NCCL_IB_GID_INDEX to the env of the jobs below
      gpu_memory: cuda # CHANGE: none if perftest was built without CUDA
    thresholds:
      - {metric: bandwidth, min: 360} # CHANGE: Gb/s, about 90% of the rails' rate
      - {metric: bandwidth, outlier: 10%}
      - {metric: latency, max: 8} # CHANGE: microseconds

  # Pairs with changing partners: a node that slows a collective is named.
  - name: pairs
    type: rccl
    needs: rails
    timeout: 10m
    config:
      tests_dir: &tests /usr/local/nccl-tests/build # CHANGE
      min_size: 8GiB
      max_size: 8GiB
    locate: {metric: peak_bus_bw}

  - name: collectives
    type: rccl
    needs: pairs
    timeout: 30m
    config:
      tests_dir: *tests
      collectives: [all_reduce, all_gather, reduce_scatter, alltoall]
      min_size: 1MiB
      max_size: 8GiB
    thresholds:
      - {metric: peak_bus_bw, where: {collective: all_reduce}, min: 300} # CHANGE: GB/s

  - name: training
    type: torchtitan
    needs: collectives
    timeout: 2h
    watch: *watch
    container:
      image: "torchtitan:local" # CHANGE: your image with CUDA, PyTorch and TorchTitan
      gpus: nvidia
      rdma: true
      volumes: ["/shared:/shared"] # CHANGE: a folder that all nodes share
    config:
      root: /workspace/torchtitan # CHANGE: where the image has TorchTitan
      model: llama3
      flavor: 8B
      tokenizer: meta-llama/Llama-3.1-8B
      options: {training.dataset: c4_test}
      steps: 50
      hf_token_file: ~/.hf_token # CHANGE: a file on each node
      falling_loss: true
    thresholds:
      - {metric: tflops_per_gpu, min: 300} # CHANGE
      - {metric: step_time_p95, ratio_to: step_time_p50, max: 1.1}

  # One server on each node, side by side.
  - name: inference
    type: vllm
    needs: pairs
    timeout: 2h
    container:
      image: "vllm/vllm-openai:latest" # CHANGE: the tag that you will serve with
      gpus: nvidia
      rdma: true
      volumes: ["/shared:/shared"] # CHANGE: a folder that all nodes share
    config:
      model: /shared/models/Llama-3.1-70B-Instruct # CHANGE
      tensor_parallel: 8
      sweep: {input_len: 1024, output_len: 1024, concurrency: 64}
    thresholds:
      - {metric: output_throughput, min: 2000} # CHANGE: tokens a second
      - {metric: output_throughput, outlier: 10%}
