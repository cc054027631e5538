# shellcheck shell=bash disable=SC2154,SC2034
# What Docker does in its own way.

usable() {
  [[ $("${client[-1]}" --help 2>&1) != *'Manage pods'* ]] && said=$(engine ps -q 2>&1)
}

# An empty folder has no context, and rootless Docker is found by one.
keep_login_in() {
  local host
  host=$(engine context inspect -f '{{.Endpoints.docker.Host}}' 2>/dev/null)
  before=(--config "$1" ${host:+--host "$host"})
}

pull_by_name() {
  engine "${before[@]}" pull -q "$image"
}

adapt() {
  # Rootless, the login's own user is root inside, and its number there would be a stranger's.
  if [ "${user%:*}" = "$UID" ] && [[ $(engine info -f '{{.SecurityOptions}}') == *rootless* ]]; then
    drop_option --user "$user"
    options+=(--user 0:0)
  fi
  if [ "$gpus" = nvidia ]; then
    options+=(--gpus "${granted:+\"device=}${granted:-all}${granted:+\"}")
  elif [ "$gpus" = amd ]; then
    add_gpu_group
    # Docker's filter forbids the calls by which ROCm's tools place memory.
    [[ ${options[*]} == *seccomp[=:]* ]] || options+=(--security-opt seccomp=unconfined)
  fi
}
