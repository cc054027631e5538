# shellcheck shell=bash disable=SC2154,SC2034
# What all engines share. It follows the settings as variables, and a function load_ENGINE for each engine.

fail() {
  printf '%s\n' "${*//$'\n'/ }" >&2
  exit 1
}

# Runs a step and keeps what it said in $said. If it fails, its last words are the cause.
must() {
  said=$("${@:2}" 2>&1) || fail "$1: $(grep -v -e '^$' -e "^Run '" -e "^See '" <<<"$said" | tail -n 2)"
}

# use_client 'ENGINE WORD...'
use_client() {
  read -ra client <<<"${1#* }"
  "load_${1%% *}"
}

find_client() {
  local why='' tried=''
  for words in "${clients[@]}"; do
    [[ $tried == *" ${words##* }"* ]] || tried+=" ${words##* }"
    command -v "${words##* }" >/dev/null || continue
    use_client "$words"
    said=
    usable && return
    [ -z "$said" ] || why=${why:-"; '${client[*]}' says: ${said##*$'\n'}"}
  done
  fail "no usable container engine (tried$tried)${why:-; none is installed}"
}

# An engine may make a missing folder, empty and owned by root.
need_paths() {
  local path
  for path in "${required_paths[@]}"; do
    [ -e "$path" ] || fail "$path, which the container is to get, does not exist on this node"
  done
}

need_password() {
  [ -r "$password_file" ] || fail "the password file $password_file cannot be read"
}

is_gzipped() {
  [ "$(head -c 2 "$1" | od -An -tx1)" = ' 1f 8b' ]
}
