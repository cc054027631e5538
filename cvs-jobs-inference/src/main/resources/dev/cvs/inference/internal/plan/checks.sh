# shellcheck shell=bash
# What a node must have before a server is started on it.

# found NAME VALUE: tells the runner.
found() {
  [ -z "$2" ] || printf '\ncvs-found %s %s\n' "$1" "$2"
}

# folder_of PYTHON MODULE: finds it without importing it, which would take long and open the GPUs.
folder_of() {
  "$1" -c 'import importlib.util as u, sys; print(*u.find_spec(sys.argv[1]).submodule_search_locations or [])' "$2" 2>/dev/null
}

# need_module PYTHON MODULE
need_module() {
  command -v "$1" >/dev/null || refuse "$1 is not on the path; check python"
  folder_of "$1" "$2" >/dev/null || refuse "$1 has no module $2; check python"
}

# find_sglang PYTHON
find_sglang() {
  local folder name
  folder=$(folder_of "$1" sglang | tail -n 1)
  for name in serving server_traffic; do
    [ ! -f "$folder/benchmark/$name.py" ] || found client "sglang.benchmark.$name"
  done
  found sglang "$("$1" -c 'import importlib.metadata as m; print(m.version("sglang"))' 2>/dev/null)"
}

need_ray() {
  need_program ray
  found ray_token "$(</proc/sys/kernel/random/uuid)"
}

# vLLM's own executor spans nodes from 0.11.1 on. Builds from source often have no true version, so this asks the code.
need_vllm_across_nodes() {
  local file
  file=$(folder_of python3 vllm | tail -n 1)/engine/arg_utils.py
  [ ! -f "$file" ] || grep -q -e --nnodes "$file" || refuse "this vLLM spans nodes only with Ray; set executor to ray"
}

# find_route PYTHON PEER: the interface and the address by which this node reaches the other. Nothing is sent.
find_route() {
  local name
  name=$(interface_towards "$2") || refuse "no route leads to $2; check peer_address and master_address"
  found interface "$name"
  found address "$("$1" -c 'import socket as s, sys
family, kind, _, _, peer = s.getaddrinfo(sys.argv[1], 9, type=s.SOCK_DGRAM)[0]
with s.socket(family, kind) as probe: probe.connect(peer); print(probe.getsockname()[0])' "$2" 2>/dev/null)"
}

hub_cache() {
  echo "${HF_HUB_CACHE:-${HUGGINGFACE_HUB_CACHE:-${HF_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/huggingface}/hub}}"
}

need_sharegpt() {
  compgen -G "$(hub_cache)/datasets--*--ShareGPT*/snapshots/*/*.json" >/dev/null ||
    refuse "dataset needs ShareGPT, which is not in $(hub_cache); use random-ids, or set allow_download"
}

# flaw_of FOLDER WEIGHTS: prints what the model in the folder lacks. An interrupted download leaves shards missing.
flaw_of() {
  local file
  if [ ! -s "$1/config.json" ] && [ ! -s "$1/params.json" ]; then
    echo "it has no config.json"
  elif [ "$2" = false ]; then
    return
  elif [ -s "$1/model.safetensors.index.json" ]; then
    grep -oE '"[^"]+\.safetensors"' "$1/model.safetensors.index.json" | tr -d '"' | sort -u | while read -r file; do
      [ -s "$1/$file" ] || [ -s "$1/consolidated.safetensors" ] || { echo "$file is missing" && break; }
    done
  else
    for file in "$1"/*.{safetensors,bin,pt,gguf}; do
      [ ! -s "$file" ] || return
    done
    echo "it has no weights"
  fi
}

# need_model_at PATH WEIGHTS
need_model_at() {
  local flaw
  [ -e "$1" ] || refuse "the model $1 is missing"
  [ -d "$1" ] || return 0
  flaw=$(flaw_of "$1" "$2")
  [ -z "$flaw" ] || refuse "the model $1 is incomplete: $flaw"
}

# need_cached_model NAME WEIGHTS [CACHE]
need_cached_model() {
  local cache=${3:-$(hub_cache)} folder flaw=''
  for folder in "$cache/models--${1//\//--}"/snapshots/*/; do
    [ -d "$folder" ] || continue
    flaw=$(flaw_of "$folder" "$2")
    [ -n "$flaw" ] || return 0
  done
  [ -z "$flaw" ] || refuse "the model $1 in $cache is incomplete: $flaw"
  refuse "the model $1 is not in $cache; fetch it, or set allow_download"
}
