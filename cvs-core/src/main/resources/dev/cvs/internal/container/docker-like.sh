# shellcheck shell=bash disable=SC2154,SC2034,SC2016
# The life of a container of Docker or Podman. It follows docker-like-image.sh.

ask_inside() {
  engine exec "$name" bash -c "$@"
}

create() {
  prepare
  # As process 1, bash reaps the orphans of the jobs that run here. The z lets SELinux share the work folders.
  must "starting $image" engine run -d --name "$name" --label "dev.cvs.run=$run" --label "dev.cvs.lifetime=$lifetime" \
    --label "dev.cvs.settings=$settings" --label "dev.cvs.node=$CVS_NODE" \
    -v "$root:$root:z" "${options[@]}" --entrypoint bash "$image" \
    -c 'trap exit TERM; while :; do sleep 86400 & wait $!; done'
  # Docker gives a bare number no account, without which ssh and many Python packages refuse to run.
  [[ $user != [0-9]* ]] || engine exec --user 0 "$name" bash -c \
    'grep -qs "^[^:]*:[^:]*:$1:" /etc/passwd || echo "cvs:*:$1:$2::/tmp:$BASH" >>/etc/passwd' - "${user%:*}" "${user#*:}" &>/dev/null
}

bring_up() {
  local running its_run its_settings
  [ "$lifetime" = attach ] || { need_paths && find_granted_gpus; }
  settings+=${granted:+ $granted}
  IFS='|' read -r running its_run its_settings <<<"$(engine container inspect -f \
    '{{.State.Running}}|{{index .Config.Labels "dev.cvs.run"}}|{{index .Config.Labels "dev.cvs.settings"}}' "$name" 2>/dev/null)"
  its_settings=${its_settings/<no value>/}

  if [ "$lifetime" = attach ]; then
    [ "$running" = true ] || fail "the container $name is not running"
  elif [ -z "$running" ]; then
    create
  elif [ "$lifetime" = per-run ] && [ "$its_run" != "$run" ]; then
    fail "a container named $name exists and is not this run's; remove it or choose another name"
  elif [ -n "$its_settings" ] && [ "$its_settings" != "$settings" ]; then
    fail "the container $name was made with other settings; remove it or choose another name"
  elif [ "$running" != true ]; then
    [ -n "$its_settings" ] || fail "the container $name is stopped, and was not made by CVS"
    must "starting $name again" engine start "$name"
  fi

  must "running bash in the container" ask_inside 'if [ -w "$1" ]; then echo shared; else echo apart; fi' - "$CVS_WORK_DIR"
  sharing=${said##*$'\n'}
  if [ "$sharing" = apart ] && [ "$lifetime" != attach ] && { [ -z "$running" ] || [ -n "$its_settings" ]; }; then
    fail "the image's user cannot write to the work folder; set the container's user to root or to $UID"
  fi
  [ "$lifetime" != attach ] && [ "$its_settings$running" != true ] || made_by_others=yes
}

# When systemd reloads, it can take the GPUs from a container that is running.
regain_gpus() {
  [ -n "$made_by_others" ] || engine restart "$name" &>/dev/null
}

# Removes the containers that the run $run made for itself, and no others.
remove() {
  local listed id
  listed=$(engine ps -aq --filter "label=dev.cvs.run=$run" --filter label=dev.cvs.lifetime=per-run \
    --filter "label=dev.cvs.node=$CVS_NODE") || return
  for id in $listed; do
    engine rm -f -v "$id" >/dev/null || return
  done
}

# See Container.runOnceScript for the arguments.
run_once() {
  local status code error code_file=$1
  name=cvs-once-$UID-$$-$RANDOM$RANDOM
  options+=("${@:2}")
  need_paths
  find_granted_gpus
  prepare
  # Docker's containers are children of its daemon, so nothing but this would end one with the script.
  trap 'trap "" TERM INT HUP; engine kill "$name" &>/dev/null; engine rm -f -v "$name" &>/dev/null' EXIT
  trap 'exit 143' TERM INT HUP
  must "creating a container of $image" engine create --name "$name" --label "dev.cvs.run=$name" "${options[@]}" "$image" "${command[@]}"
  engine start -a "$name" </dev/null &
  wait $!

  # The client's own exit code would not tell a program that failed from one that never started.
  must "asking how it ended" engine container inspect -f '{{.State.Status}}|{{.State.ExitCode}}|{{.State.Error}}' "$name"
  IFS='|' read -r status code error <<<"${said##*$'\n'}"
  [[ $status =~ ^(exited|stopped)$ && $code =~ ^[0-9]+$ ]] || fail "the container did not run to its end: ${error:-it is $status}"
  echo "$code" >"$code_file" || exit
  exit "$code"
}
