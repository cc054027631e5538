# shellcheck shell=bash disable=SC2154
# How commands get into an unpacked image. The file $name/enter has the words that enter it, each ending with a NUL.

# enter NAME=VALUE... PROGRAM ARGUMENT...: the process stays in the scheduler's hands, so it gets the GPUs that the job has.
enter() {
  local variable
  local -a entering granted=()
  mapfile -d '' entering <"${CVS_WORK_DIR%/*/*/work}/$name/enter" || return
  for variable in {CUDA,ROCR,HIP}_VISIBLE_DEVICES GPU_DEVICE_ORDINAL; do
    [ -z "${!variable+set}" ] || granted+=("$variable=${!variable}")
  done
  "${entering[@]}" env "${granted[@]}" "$@"
}

inside() {
  enter "$@" bash -c "$loader"
}

# The processes inside are the host's too, and are ended with the others.
end_inside() {
  :
}

clean_inside() {
  rm -rf "$1"
}
