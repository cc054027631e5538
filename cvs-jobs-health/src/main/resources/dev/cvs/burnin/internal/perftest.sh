# shellcheck shell=bash
# Runs one perftest program for each rail, side by side, and prints their output one after the other.
export CUDA_DEVICE_ORDER=PCI_BUS_ID
names=() ports=() pids=() files=()

# rail NAME PORT CPUS SECONDS COMMAND...
rail() {
  local -a wrappers=(timeout --foreground -k 5 "$4")
  local file
  if taskset -c "$3" true 2>/dev/null; then wrappers+=(taskset -c "$3"); fi
  if command -v stdbuf >/dev/null; then wrappers+=(stdbuf -oL); fi
  file=rail.$BASHPID.${#pids[@]}
  "${wrappers[@]}" "${@:5}" >"$file" 2>&1 </dev/null &
  names+=("$1") ports+=("$2") pids+=($!) files+=("$file")
}

output_of() {
  wait "${pids[$1]}"
  local status=$?
  cat "${files[$1]}"
  rm -f "${files[$1]}"
  return $status
}

report() {
  section "${names[$1]}" output_of "$1"
  unset "pids[$1]"
}

# Connecting would use up the server's one accept, so the kernel is asked. With rdma_cm there is no TCP socket.
listens() {
  if [ "$2" = rdma_cm ]; then
    grep -q 'Waiting for client' "${files[$1]}"
  else
    grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "${ports[$1]}") [0-9A-F:]+ 0A " /proc/net/tcp /proc/net/tcp6
  fi
}

# announce tcp|rdma_cm SECONDS
announce() {
  local index give_up=$((SECONDS + $2))
  for index in "${!pids[@]}"; do
    until listens "$index" "$1"; do
      if ! kill -0 "${pids[index]}" 2>/dev/null; then
        report "$index"
        break
      fi
      [ "$SECONDS" -lt "$give_up" ] || break
      sleep 0.05
    done
  done
  echo 'cvs: listening'
}

report_all() {
  local index
  for index in "${!pids[@]}"; do report "$index"; done
}

# misrouted NAME INTERFACE ADDRESS: reports a rail whose traffic would leave by another device, and be measured under this name.
misrouted() {
  local way
  way=$(interface_towards "$3")
  [ "$way" != "$2" ] || return 1
  section "$1" echo "rdma_cm would reach $3 through ${way:-no interface} instead of $2; turn it off, or take perftest 23.07 or later"
}
