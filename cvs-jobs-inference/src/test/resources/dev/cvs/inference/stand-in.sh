#!/usr/bin/env bash
# Stands in for vllm, ray, SGLang's python3 and lm_eval. It refuses arguments that the real program would, checks that the
# ranks of a server agree with each other through the folder $MEETING, and serves or calls real HTTP.
set -u
declare -A given=()

refuse() {
  echo "stand-in: error: $1" >&2
  exit 2
}

# parse "FLAGS THAT TAKE VALUES" "BARE FLAGS" ARGUMENT...
parse() {
  local valued=" $1 " bare=" $2 " flag='' word
  shift 2
  for word; do
    if [[ $word != --* ]]; then
      [[ $valued == *" $flag "* ]] || refuse "unrecognized arguments: $word"
      given[$flag]=${given[$flag]:+${given[$flag]} }$word
    else
      flag=${word#--}
      flag=${flag%%=*}
      [[ $valued$bare == *" $flag "* ]] || refuse "unrecognized arguments: $word"
      given[$flag]=${given[$flag]:-}
      [[ $word != *=* ]] || given[$flag]=${word#*=}
    fi
  done
}

# meet PLACE SIZE: returns once so many different ranks have come to the same place.
meet() {
  mkdir -p "$MEETING/$1" && : >"$MEETING/$1/${given[node-rank]:-0}"
  until [ "$(find "$MEETING/$1" -type f | wc -l)" -ge "$2" ]; do sleep 0.05; done
}

# The last argument only shows which test the process belongs to.
serve() {
  exec "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -cp "$CLASSES" dev.cvs.inference.StandInServer \
    "${given[host]}" "${given[port]}" "$MEETING"
}

# fetch URL: fails unless it is answered with 200.
fetch() {
  local place=${1#http://} status
  local address=${place%%/*}
  exec 3<>"/dev/tcp/${address%:*}/${address##*:}" || exit
  printf 'GET /%s HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n' "${place#*/}" >&3
  read -r status <&3
  [[ $status == *" 200 "* ]] || refuse "$1 gave $status"
}

# result LATENCY_KEY
result() {
  local count=${given[num-prompts]}
  fetch "${given[base-url]}/v1/completions"
  echo "{\"completed\": $count, \"duration\": 2.0, \"request_rate\": Infinity, \"output_throughput\": 1600.0," \
    "\"total_input_tokens\": $((count * ${given[random-input-len]})), \"$1\": 90.0," \
    "\"total_output_tokens\": $((count * ${given[random-output-len]}))}"
}

client="base-url model backend dataset-name num-prompts random-input-len random-output-len random-range-ratio"
client+=" max-concurrency request-rate seed"

case "${0##*/} $1 ${2:-}" in
"vllm bench serve")
  parse "$client random-prefix-len burstiness percentile-metrics metric-percentiles goodput result-dir result-filename" \
    "ignore-eos save-result save-detailed disable-tqdm" "${@:3}"
  result mean_e2el_ms >"${given[result-dir]}/${given[result-filename]}"
  ;;
"vllm serve "*)
  parse "host port tensor-parallel-size pipeline-parallel-size max-model-len distributed-executor-backend nnodes node-rank master-addr master-port" \
    "no-enable-prefix-caching headless" "${@:3}"
  echo "INFO vLLM API server version 0.0.1"
  if [ "${given[distributed-executor-backend]:-}" = ray ]; then
    [ "$(find "$MEETING/ray-${RAY_ADDRESS##*:}" -type f | wc -l)" = "${given[pipeline-parallel-size]}" ] ||
      refuse "the Ray cluster is not whole"
  elif [ -n "${given[nnodes]:-}" ]; then
    [ "${given[headless]+yes}" = "$([ "${given[node-rank]}" = 0 ] || echo yes)" ] || refuse "only further ranks are headless"
    meet "${given[master-addr]}-${given[master-port]}" "${given[nnodes]}"
    [ "${given[node-rank]}" = 0 ] || exec sleep 600
  fi
  serve
  ;;
"ray start "*)
  parse "port address node-ip-address include-dashboard" "block head disable-usage-stats" "${@:2}"
  place=${given[port]:-${given[address]:-}}
  place=$MEETING/ray-${place##*:}
  [ -z "${given[head]+yes}" ] || mkdir "$place"
  [ -n "${MARK:-}" ] || refuse "a Ray daemon lacks the job's variables"
  [ -n "${RAY_AUTH_TOKEN:-}" ] || refuse "Token authentication is enabled but no authentication token was found."
  [ -e "$place.token" ] || echo "$RAY_AUTH_TOKEN" >"$place.token"
  [ "$(<"$place.token")" = "$RAY_AUTH_TOKEN" ] || refuse "that is not the head's token"
  : >"$place/$CVS_NODE" || refuse "there is no head"
  echo "Ray runtime started."
  [ -z "${given[block]+yes}" ] || exec sleep 600
  ;;
"python3 -c "*) [[ $3 == sglang || $3 == sglang_router ]] ;;
"python3 -m sglang.launch_server")
  parse "model-path host port tp-size pp-size nnodes node-rank dist-init-addr disaggregation-mode disaggregation-bootstrap-port" \
    "disable-radix-cache enable-metrics" "${@:3}"
  [ -z "${given[nnodes]:-}" ] || meet "${given[dist-init-addr]}" "${given[nnodes]}"
  [ "${given[node-rank]:-0}" = 0 ] || exec sleep 600
  echo "${given[disaggregation-bootstrap-port]:-}" >"$MEETING/${given[disaggregation-mode]:-plain}-${given[port]}"
  serve
  ;;
"python3 -m sglang_router.launch_router")
  parse "prefill decode host port prometheus-host prometheus-port" "pd-disaggregation" "${@:3}"
  read -r prefill bootstrap <<<"${given[prefill]}"
  [ "$(cat "$MEETING/prefill-${prefill##*:}")" = "$bootstrap" ] || refuse "that is not the prefill server's bootstrap port"
  [ -e "$MEETING/decode-${given[decode]##*:}" ] || refuse "that is no decode server"
  (fetch "$prefill/health" && fetch "${given[decode]}/health") || exit
  serve
  ;;
"python3 -m sglang.bench_serving")
  parse "$client output-file" "disable-tqdm tokenize-prompt output-details" "${@:3}"
  result mean_e2e_latency_ms >>"${given[output-file]}"
  ;;
"lm_eval "*)
  parse "model model_args tasks num_fewshot limit output_path" "apply_chat_template" "$@"
  url=${given[model_args]#base_url=}
  fetch "${url%%,*}"
  mkdir -p "${given[output_path]}/model"
  printf '{\n"results": {"%s": {"alias": "x", "exact_match,strict-match": 0.75, "exact_match_stderr,strict-match": NaN}}\n}' \
    "${given[tasks]}" >"${given[output_path]}/model/results_1.json"
  ;;
*) refuse "invalid choice: $*" ;;
esac
