# shellcheck shell=bash
# Reads the Primus experiment file $entry. Primus's examples state these numbers themselves, each on a line.

# setting NAME: prints its number, or nothing. ${VARIABLE:NUMBER} is Primus's way to take it from the environment.
# shellcheck disable=SC2154
setting() {
  local text variable='^\$\{([A-Za-z_][A-Za-z0-9_]*):([0-9]+)\}$'
  text=$(sed -nE "s/^ +$1: *([^ #]+).*/\1/p" "$entry" | tr -d '\r' | tail -n 1)
  if [[ $text =~ $variable ]]; then text=${!BASH_REMATCH[1]:-${BASH_REMATCH[2]}}; fi
  if [[ $text =~ ^[1-9][0-9]{0,8}$ ]]; then echo "$text"; fi
}

# fitting_global_batch GPUS MICRO_BATCH TENSOR PIPELINE: prints an override if the file's global batch cannot be divided
# among the GPUs, with the next size that can. An empty argument is taken from the file.
fitting_global_batch() {
  local global micro=${2:-$(setting micro_batch_size)} context unit
  local tensor=${3:-$(setting tensor_model_parallel_size)} pipeline=${4:-$(setting pipeline_model_parallel_size)}
  global=$(setting global_batch_size) context=$(setting context_parallel_size)
  unit=$((${micro:-0} * ($1 / (${tensor:-1} * ${pipeline:-1} * ${context:-1}))))
  if ((unit > 0 && ${global:-0} % unit != 0)); then
    # An interleaved pipeline needs as many micro batches for each stage.
    unit=$((unit * ${pipeline:-1}))
    echo "--global_batch_size $(((global + unit - 1) / unit * unit))"
  fi
}

# fitting_positions LENGTH: prints an override if the file allows fewer positions than a sequence has.
fitting_positions() {
  local positions
  positions=$(setting max_position_embeddings)
  if ((${positions:-$1} < $1)); then echo "--max_position_embeddings $1"; fi
}
