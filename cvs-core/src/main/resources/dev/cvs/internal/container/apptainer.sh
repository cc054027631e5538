# shellcheck shell=bash disable=SC2154,SC2034
# What Apptainer does in its own way. Its image is read-only.

unpack() {
  local from=${source_file:-$source_uri}
  if [ -d "$from" ]; then
    ln -s "$(readlink -f "$from")" "$1/image" || exit
    return
  elif [ -n "$source_file" ] && is_gzipped "$from"; then
    gzip -dc "$from" >"$1/archive.tar" || fail "$from cannot be unpacked"
    from=docker-archive:$1/archive.tar
  elif [[ $source_file == *.tar ]]; then
    from=docker-archive:$from
  fi
  (
    export APPTAINER_TMPDIR=$1
    [ -z "$source_file" ] || export APPTAINER_DISABLE_CACHE=true
    if [ -n "$username" ]; then
      APPTAINER_DOCKER_PASSWORD=$(<"$password_file")
      export APPTAINER_DOCKER_USERNAME=$username APPTAINER_DOCKER_PASSWORD
    fi
    must "unpacking ${source_file:-$source_uri}" "${client[@]}" --silent build --sandbox --fix-perms "$1/image" "$from"
  ) || exit
  rm -f "$1/archive.tar"
}

bind() {
  [[ $1$2 != *,* ]] || fail "Apptainer cannot mount $1, because of the comma"
  binds+=(--bind "$1:$2:$3")
}

# --rocm would put the host's libraries over the image's. The devices are all that a ROCm image needs.
compose() {
  entering=("$(command -v "${client[0]}")" --silent "$2" --cleanenv --no-eval --no-mount cwd --pwd / --home "$1/home:$HOME" "${binds[@]}")
  [ "$gpus" != nvidia ] || entering+=(--nv)
  [ "$UID" != 0 ] || entering+=(--no-privs)
  if [ "$2" = run ] && [ -n "${CUDA_VISIBLE_DEVICES+set}${ROCR_VISIBLE_DEVICES+set}" ]; then
    entering=(env ${CUDA_VISIBLE_DEVICES+"APPTAINERENV_CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES"} \
      ${ROCR_VISIBLE_DEVICES+"APPTAINERENV_ROCR_VISIBLE_DEVICES=$ROCR_VISIBLE_DEVICES"} "${entering[@]}")
  fi
  entering+=("${options[@]}" "$1/image")
}
