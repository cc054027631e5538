# shellcheck shell=bash disable=SC2154,SC2034
# The life of an unpacked image, in a folder that also has a home folder for it.
# The engine's own script defines unpack FOLDER, bind SOURCE TARGET MODE, and compose FOLDER exec|run, which sets $entering.

# It is enough that the program is on the path.
usable() {
  :
}

ask_inside() {
  enter bash -c "$@"
}

regain_gpus() {
  :
}

discard() {
  chmod -R u+rwX "$1" 2>/dev/null
  rm -rf "$1"
}

make_folder() {
  need_paths
  [ -z "$source_file" ] || [ -r "$source_file" ] || fail "the image $source_file cannot be read"
  [ -z "$username" ] || need_password
  mkdir -m 700 "$1" "$1/home" || exit
}

# The real home folder would bring the user's keys in, and Python packages that shadow the image's.
add_mounts() {
  local index place
  binds=()
  for ((index = 0; index < ${#mounts[@]}; index += 3)); do
    if [[ ${mounts[index + 1]} == "$HOME"/* ]]; then
      place=$1/home${mounts[index + 1]#"$HOME"}
      if [ -d "${mounts[index]}" ]; then mkdir -p "$place"; else mkdir -p "${place%/*}" && : >>"$place"; fi || exit
    fi
    bind "${mounts[@]:index:3}"
  done
}

bring_up() {
  local folder=$root/$name new=$CVS_WORK_DIR/unpacking.$$ its_run its_settings
  if [ ! -e "$folder" ]; then
    make_folder "$new"
    trap 'discard "$CVS_WORK_DIR/unpacking.$$"' EXIT
    unpack "$new" || exit
    echo "$run $settings" >"$new/label" || exit
    # Another run may have been quicker with a persistent one.
    mv -T "$new" "$folder" 2>/dev/null
  fi
  read -r its_run its_settings 2>/dev/null <"$folder/label" || fail "$folder is in the way of the container $name"
  [ "$lifetime" != per-run ] || [ "$its_run" = "$run" ] ||
    fail "a container named $name exists and is not this run's; remove $folder or choose another name"
  [ "$its_settings" = "$settings" ] || fail "the container $name was made with other settings; remove $folder or choose another name"
  # MPI ranks find Slurm's sockets in /tmp.
  mounts=(/tmp /tmp rw "$root" "$root" rw "${mounts[@]}")
  add_mounts "$folder"
  compose "$folder" exec
  printf '%s\0' "${entering[@]}" >"$folder/enter.$$" && mv "$folder/enter.$$" "$folder/enter" || exit
  must 'running bash in the container' ask_inside :
  sharing=shared
}

remove() {
  local its_run
  read -r its_run _ 2>/dev/null <"$root/$name/label"
  [ "$its_run" != "$run" ] || discard "$root/$name"
}

# See Container.runOnceScript for the arguments.
run_once() {
  local code code_file=$1
  local -a parts
  for ((code = 2; code <= $#; code++)); do
    [ "${!code}" = -v ] || { options+=("${!code}") && continue; }
    ((++code))
    IFS=: read -ra parts <<<"${!code}"
    mounts+=("${parts[0]}" "${parts[1]:-${parts[0]}}" "${parts[2]:-rw}")
  done
  once=${TMPDIR:-/tmp}/cvs-once-$UID-$$-$RANDOM$RANDOM
  make_folder "$once"
  trap 'trap "" TERM INT HUP; kill $(jobs -p) 2>/dev/null; wait; discard "$once"' EXIT
  trap 'exit 143' TERM INT HUP
  unpack "$once" || exit
  add_mounts "$once"
  # The engine's own exit code would not tell a program that failed from one that never started.
  compose "$once" exec
  must 'entering the container' "${entering[@]}" true
  compose "$once" run
  "${entering[@]}" "${command[@]}" </dev/null &
  wait $!
  code=$?
  echo "$code" >"$code_file" || exit
  exit "$code"
}
