# shellcheck shell=bash disable=SC2154
# How commands get into the container $name of Docker or Podman, which the words in $client run.

# Without our markers, the helpers that Podman leaves running are not taken for the job's processes.
engine() {
  env -u CVS_JOB_ID -u CVS_PROCESS_ID "${client[@]}" "$@"
}

# inside NAME=VALUE...: gives standard input to the loader.
inside() {
  engine exec -i "${@/#/--env=}" "$name" bash -c "$loader"
}

# Ending the client would leave the work running inside. Every timeout, stop and cleanup begins with SIGTERM.
end_inside() {
  local LC_ALL=C script="${sweep}cvs_sweep CVS_PROCESS_ID=$CVS_PROCESS_ID 3"
  printf '%s\n%s' ${#script} "$script" | inside >/dev/null 2>&1
}

# clean_inside KEY_FOLDER: runs the cleanup on standard input. A container that has stopped has no processes left.
clean_inside() {
  [ "$(engine container inspect -f '{{.State.Running}}' "$name")" = true ] || return 0
  inside "JOB=$CVS_JOB_ID" "WORK=$CVS_WORK_DIR" "SHARING=$sharing" "KEYS=$1"
}
