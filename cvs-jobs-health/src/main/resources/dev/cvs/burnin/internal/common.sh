# shellcheck shell=bash
# What the scripts of all tools start with. ProcessOutput.java reads the lines that start with "cvs:".
shopt -s nullglob
for folder in /opt/rocm/bin /opt/rocm/{extras,core}-*/bin; do PATH+=:$folder; done

# Sets tool to the whole path of a program, since sudo has a PATH of its own. A second argument is the key that holds it.
find_tool() {
  tool=$(command -v -- "$1")
  [[ -f $tool && -x $tool ]] || refuse "$1 is not installed, or not executable${2:+; the key $2 takes its path}"
}

section() {
  echo "cvs: begin $1"
  "${@:2}" </dev/null 2>&1
  printf '\ncvs: end %s %s\n' "$1" $?
}

# An ordinary user cannot signal root's processes, so the tool is ended from root's side when this script is gone.
# sudo passes a signal on to the guard, which must not die of it before the tool.
guard() {
  local signalled=
  trap signalled=1 HUP INT TERM
  # In a group of its own, the tool's children can be ended with it.
  set -m
  "${@:2}" &
  local child=$!
  set +m
  while kill -0 "$child" 2>/dev/null; do
    if [ -n "$signalled" ] || ! kill -0 "$1" 2>/dev/null; then
      kill -- "-$child"
      sleep 2
      kill -KILL -- "-$child" 2>/dev/null
    fi
    sleep 0.2
  done
  wait "$child"
}

privileged() {
  local owner=$BASHPID
  if [ -z "${CVS_SUDO:-}" ]; then
    "$@"
  else
    sudo -n -E env "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}" bash -c "$(declare -f guard); guard \"\$@\"" guard "$owner" "$@"
  fi
}

check_sudo() {
  [ -z "${CVS_SUDO:-}" ] || sudo -n -E true 2>/dev/null || refuse "sudo -n -E is not allowed, which the key sudo needs"
}
