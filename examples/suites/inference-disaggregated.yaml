# SGLang on each four nodes: two prefill servers and two decode servers, behind the router.
# The limits are examples: take yours from a run on nodes that you trust.
name: disaggregated
jobs:
  - type: sglang
    timeout: 2h
    container:
      image: rocm/sgl-dev:v0.5.12.post1-rocm720-mi30x-20260603
      gpus: amd
      rdma: true
      volumes: ["/shared/models:/models:ro"]
    config:
      model: /models/Llama-3.1-70B-Instruct
      tensor_parallel: 0 # as many GPUs as a node has
      # SGLang finds the RDMA devices itself. To choose among them:
      # server_args: ["--disaggregation-ib-device rdma0,rdma1,rdma2,rdma3"]
      prefill: {servers: 2}
      decode: {servers: 2}
      sweep: {input_len: 4096, output_len: 512, concurrency: [16, 64, 256]}
    thresholds:
      - {metric: p99_ttft_ms, max: 5000, where: {concurrency: 64}}
      - {metric: output_throughput_per_gpu, min: 100, where: {concurrency: 256}}
