# shellcheck shell=bash disable=SC2154
# Makes sure that the container runs on this node. It follows engine.sh and the settings as variables.
# The last line printed is: the container's name, whether it shares the work folders, and the words of the client.

fail() {
  printf '%s\n' "${*//$'\n'/ }" >&2
  exit 1
}

# Runs a step and keeps what it said in $said. If it fails, its last words are the cause.
must() {
  said=$("${@:2}" 2>&1) || fail "$1: $(grep -v -e '^$' -e "^Run '" -e "^See '" <<<"$said" | tail -n 2)"
}

find_client() {
  local program prefix why=
  for program in "${engines[@]}"; do
    command -v "$program" >/dev/null || continue
    for prefix in "${prefixes[@]}"; do
      read -ra client <<<"$prefix $program"
      said=$(engine ps -q 2>&1) && return
      why=${why:-"; '${client[*]} ps' says: ${said##*$'\n'}"}
    done
  done
  fail "no usable container engine (tried ${engines[*]})${why:-; none is installed}"
}

has_image() {
  [ -n "$image" ] && engine image inspect "$image" >/dev/null 2>&1
}

# Podman refuses many gzipped archives, so the engine always gets a plain one.
load() (
  set -o pipefail
  if [ "$(head -c 2 "$archive" | od -An -tx1)" = ' 1f 8b' ]; then
    gzip -dc "$archive" | engine load
  else
    engine load <"$archive"
  fi
)

load_image() {
  local -a loaded
  [ -r "$archive" ] || fail "the image archive $archive cannot be read"
  must "loading $archive" load
  read -ra loaded <<<"$(sed -nE 's/^Loaded image( ID|\(s\))?: //p' <<<"$said" | tr ',\n' '  ')"
  if [ -n "$image" ]; then
    has_image || fail "$archive holds ${loaded[*]}, not $image"
  elif [ ${#loaded[@]} -eq 1 ]; then
    image=${loaded[0]}
  else
    fail "$archive holds ${#loaded[@]} images (${loaded[*]}); say which with 'image'"
  fi
}

# The login is kept in a private folder for this one pull, so the user's own logins are left as they are.
pull_image() {
  local -a before=() after=()
  if [ -n "$username" ]; then
    [ -r "$password_file" ] || fail "the password file $password_file cannot be read"
    auth=$(mktemp -d "$CVS_WORK_DIR/auth.XXXXXX") || exit
    trap 'rm -rf "$auth"' EXIT
    if [ "${client[-1]}" = podman ]; then after=(--authfile "$auth/auth.json"); else before=(--config "$auth"); fi
    must "logging in to $server" engine "${before[@]}" login "${after[@]}" --username "$username" --password-stdin "$server" <"$password_file"
  fi
  must "pulling $image" engine "${before[@]}" pull "${after[@]}" -q "$image"
}

create() {
  local path
  # Docker would make a missing folder, empty and owned by root.
  for path in "${required_paths[@]}"; do
    [ -e "$path" ] || fail "$path, which the container is to get, does not exist on this node"
  done
  if [ -n "$archive" ]; then
    has_image || load_image
  elif [ "$pull" = always ] || ! has_image; then
    [ "$pull" != never ] || fail "the image $image is not on this node, and pull is 'never'"
    pull_image
  fi
  case $gpus:${client[-1]} in
    nvidia:docker) options+=(--gpus all) ;;
    nvidia:podman) options+=(--device nvidia.com/gpu=all) ;;
    # On many systems the device belongs to the group render, whose number the image cannot know.
    amd:*) options+=(--group-add "$(stat -c %g /dev/kfd)") ;;
  esac
  # As process 1, bash reaps the orphans of the jobs that run here.
  must "starting $image" engine run -d --name "$name" --label "dev.cvs.run=$run" --label "dev.cvs.lifetime=$lifetime" \
    --label "dev.cvs.settings=$settings" --label "dev.cvs.node=$CVS_NODE" \
    -v "$root:$root" "${options[@]}" --entrypoint bash "$image" \
    -c 'trap exit TERM; while :; do sleep 86400 & wait $!; done'
}

root=${CVS_WORK_DIR%/*/*/work}
find_client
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

# shellcheck disable=SC2016
must "running bash in the container" engine exec "$name" bash -c 'if [ -w "$1" ]; then echo shared; else echo apart; fi' - "$CVS_WORK_DIR"
sharing=${said##*$'\n'}
if [ "$sharing" = apart ] && [ "$lifetime" != attach ] && { [ -z "$running" ] || [ -n "$its_settings" ]; }; then
  fail "the image's user cannot write to the work folder; set the container's user to root or to $UID"
fi
printf '\n%s\n' "$name $sharing ${client[*]}"
