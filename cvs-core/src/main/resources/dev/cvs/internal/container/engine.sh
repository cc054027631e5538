# shellcheck shell=bash
# Defines engine, which runs the words in $client: docker or podman, perhaps under sudo.

# Without our markers, the helpers that Podman leaves running are not taken for the job's processes.
engine() {
  # shellcheck disable=SC2154
  env -u CVS_JOB_ID -u CVS_PROCESS_ID "${client[@]}" "$@"
}
