# shellcheck shell=bash

# await_free SECONDS PORT...: fails if something still listens at one of the ports after that long.
await_free() {
  local until=$((SECONDS + $1)) port hex
  shift
  for port; do
    printf -v hex %04X "$port"
    while grep -qsE "^ *[0-9]+: [0-9A-F]+:$hex [0-9A-F]+:0000 0A " /proc/net/tcp /proc/net/tcp6; do
      if [ "$SECONDS" -ge "$until" ]; then
        echo "port $port is in use" >&2
        return 1
      fi
      sleep 0.1
    done
  done
}
