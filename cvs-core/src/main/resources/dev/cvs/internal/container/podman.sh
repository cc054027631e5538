# shellcheck shell=bash disable=SC2154,SC2034
# What Podman does in its own way.

# A docker that is Podman says so in every log, so its own name is used if that works too.
usable() {
  [[ ${client[-1]} == podman || $("${client[-1]}" --help 2>&1) == *'Manage pods'* ]] || return
  if [ "${client[-1]}" != podman ] && "${client[@]/%docker/podman}" ps -q &>/dev/null; then client[-1]=podman; fi
  said=$(engine ps -q 2>&1)
}

keep_login_in() {
  after=(--authfile "$1/auth.json")
}

# Without an alias or a registry to search, Podman refuses a short name, which for Docker means Docker Hub.
pull_by_name() {
  engine pull "${after[@]}" -q "$image" ||
    { [[ ! $image =~ ^(localhost|[^/]*[.:][^/]*)/ ]] && engine pull "${after[@]}" -q "docker.io/$image"; }
}

adapt() {
  local device rootless=
  [ "$UID" = 0 ] || [ "${client[0]}" = sudo ] || rootless=yes
  # Eight ranks on a node with many cores have more than the 2048 threads that it allows. The user's own options come later.
  options=(--pids-limit=-1 "${options[@]}")
  if [ -n "$rootless" ] && [ "${user%:*}" = "$UID" ] && [[ ${options[*]} != *--userns* ]]; then options+=(--userns=keep-id); fi
  if [ "$gpus" = nvidia ]; then
    device=${granted:-all}
    for device in ${device//,/ }; do options+=(--device "nvidia.com/gpu=$device"); done
  elif [ "$gpus" = amd ] && [[ $rootless || ${options[*]} == *keep-groups* ]]; then
    # Added groups would be subordinate ones. The user's own are kept instead, and that option must stand alone.
    drop_option --group-add video
    [[ ${options[*]} == *--group-add* ]] || options+=(--group-add keep-groups)
  elif [ "$gpus" = amd ]; then
    add_gpu_group
  fi
}
