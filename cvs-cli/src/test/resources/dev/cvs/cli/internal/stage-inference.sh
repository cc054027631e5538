#!/usr/bin/env bash
# Prepares, in the current folder, what InferenceRealTest adds to the installed programs.
set -euo pipefail

# Ray asks the clouds' metadata services where it runs, even with its statistics off, unless the home has this file.
mkdir -p home
echo '{}' >home/ray_bootstrap_config.yaml

mkdir -p bin
printf '#!/bin/sh\necho "GPU: 0"\n' >bin/amd-smi
chmod +x bin/amd-smi

# Without a GPU, SGLang imports this kernel of vLLM's, and then uses its own in PyTorch.
mkdir -p for-sglang/vllm
: >for-sglang/vllm/__init__.py
echo 'rotary_embedding = None' >for-sglang/vllm/_custom_ops.py

# The older one also imports GPU kernels that it does not call here.
cp -rT for-sglang for-sglang-0.5
mkdir -p for-sglang-0.5/sgl_kernel
: >for-sglang-0.5/sgl_kernel/__init__.py
printf 'def __getattr__(name):\n    if name.startswith("__"): raise AttributeError(name)\n' >for-sglang-0.5/sgl_kernel/kvcacheio.py

mkdir -p no_kernels-1.dist-info
printf 'Name: no-kernels\nVersion: 1\n' >no_kernels-1.dist-info/METADATA
printf '[vllm.platform_plugins]\nno_kernels = vllm_without_kernels:register\n' >no_kernels-1.dist-info/entry_points.txt

mkdir -p tasks
cat >tasks/capitals.jsonl <<'END'
{"country": "France", "cities": ["Paris", "Rome"]}
{"country": "Japan", "cities": ["Tokyo", "Cairo"]}
END
# The first task's prompts begin with more words than the server's context holds.
cat >tasks/named.yaml <<END
task: capitals_named
dataset_path: json
dataset_kwargs: {data_files: {test: $PWD/tasks/capitals.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: "{{ 'Look at a map. ' * (110 if country == 'France' else 0) }}The capital of {{ country }} is"
doc_to_target: " {{ cities[0] }}"
generation_kwargs: {until: [".", ","], max_gen_toks: 1}
metric_list: [{metric: exact_match}]
END
cat >tasks/chosen.yaml <<END
task: capitals_chosen
dataset_path: json
dataset_kwargs: {data_files: {test: $PWD/tasks/capitals.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: "The capital of {{ country }} is"
doc_to_choice: cities
doc_to_target: 0
metric_list: [{metric: acc}]
END
chown -R tester .
