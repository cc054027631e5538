# One short run of each framework without Primus.
name: frameworks
jobs:
  - type: megatron
    container: {image: rocm/megatron-lm, gpus: amd, rdma: true, volumes: ["/shared:/shared"]}
    config:
      model: llama3
      model_size: 8
      tokenizer: meta-llama/Llama-3.1-8B
      hf_token_file: ~/.hf_token
      cache_dir: /shared/cache
      precision: fp8
      micro_batch_size: 2

  - type: torchtitan
    container: {image: "rocm/primus:v26.3", gpus: amd, rdma: true}
    config:
      model: llama3
      flavor: 8B
      tokenizer: meta-llama/Llama-3.1-8B
      hf_token_file: ~/.hf_token
      options: {training.dataset: c4_test, compile.enable: true}

  - type: maxtext
    container: {image: "rocm/jax-training:maxtext-v26.4", gpus: amd, rdma: true}
    config:
      model: llama3.1-8b
      precision: bf16
      steps: 30
      micro_batch_size: 2
      sequence_length: 8192
      options: {ici_fsdp_parallelism: -1, dcn_data_parallelism: -1, attention: cudnn_flash_te}
