# shellcheck shell=bash
# What the checks before every launch share.

# refuse MESSAGE: the node lacks something, and is not tested.
refuse() {
  echo "$*" >&2
  exit 1
}

need_program() {
  command -v "$1" >/dev/null || refuse "$1 is not on the path"
}

# set_up SCRIPT: the job's key setup. It has a shell of its own, so that neither its exit nor its output can pass for an answer.
set_up() {
  local said
  said=$(bash -e -c "$1" 2>&1) || refuse "setup failed: ${said##*$'\n'}"
}
