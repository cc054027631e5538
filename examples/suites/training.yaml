# Trains Llama 3.1 8B with Primus on all nodes, at two batch sizes and two precisions, and then tests a checkpoint.
# The limits are examples: take yours from a run on nodes that you trust.
name: training
jobs:
  - name: llama
    type: primus
    container: &primus
      image: rocm/primus:v26.3
      gpus: amd
      rdma: true
      volumes: ["/shared:/shared"]
    config:
      backend: megatron
      model: llama3.1_8B
      gpu_arch: MI300X
      steps: 50
      hf_token_file: ~/.hf_token
      falling_loss: true
    matrix:
      micro_batch_size: [1, 2]
      precision: [bf16, fp8]
    thresholds:
      - {metric: tflops_per_gpu, min: 400, where: {precision: bf16}}
      - {metric: tflops_per_gpu, min: 550, where: {precision: fp8}}
      - {metric: step_time_p95, ratio_to: step_time_p50, max: 1.1}

  - name: checkpoint
    type: primus
    needs: llama
    container: *primus
    config:
      backend: megatron
      model: llama3.1_8B
      gpu_arch: MI300X
      steps: 20
      hf_token_file: ~/.hf_token
      checkpoint: {dir: /shared/checkpoints, interval: 10}
    thresholds:
      - {metric: checkpoint_save_time, max: 300}
