# shellcheck shell=bash disable=SC2154,SC2034,SC2016
# What Enroot does in its own way. Its image can be written to.

unpack() (
  local file=$source_file
  export ENROOT_DATA_PATH=$1 ENROOT_RUNTIME_PATH=$1/runtime ENROOT_TEMP_PATH=$1
  if [ -n "$username" ]; then
    CVS_PASSWORD=$(<"$password_file")
    export CVS_PASSWORD ENROOT_CONFIG_PATH=$1/login
    mkdir "$1/login" || exit
    # The last line is for the registry's token server, which has another name.
    [ "$server" != docker.io ] || server=registry-1.docker.io
    printf '%s login %s password $CVS_PASSWORD\n' "machine ${server%:*}" "$username" default "$username" >"$1/login/.credentials"
  fi
  if [ -z "$file" ]; then
    file=$1/image.sqsh
    must "importing $source_uri" "${client[@]}" import --output "$file" "$source_uri" </dev/null
  fi
  must "unpacking $file" "${client[@]}" create --name image "$file"
  rm -rf "$1/image.sqsh" "$1/login"
  echo 'exec "$@"' >"$1/rc"
)

# A mount is a line of fstab.
bind() {
  binds+=(--mount "${1// /\\040}:${2// /\\040}:none:x-create=auto,rbind,$3")
}

compose() {
  local variable
  entering=(env "ENROOT_DATA_PATH=$1" "ENROOT_RUNTIME_PATH=$1/runtime" ENROOT_LOGIN_SHELL=n "$(command -v "${client[0]}")" start --rw
    --env "HOME=$HOME" --mount "${1// /\\040}/home:${HOME// /\\040}:none:x-create=dir,bind,rw" "${binds[@]}")
  if [ "$gpus" = nvidia ]; then
    entering+=(--env NVIDIA_VISIBLE_DEVICES=all --env 'NVIDIA_DRIVER_CAPABILITIES=compute,utility')
  else
    entering+=(--env NVIDIA_VISIBLE_DEVICES=void)
  fi
  if [ "$2" = exec ]; then
    entering+=(--rc "$1/rc")
  else
    for variable in {CUDA,ROCR}_VISIBLE_DEVICES; do [ -z "${!variable+set}" ] || entering+=(--env "$variable"); done
  fi
  entering+=("${options[@]}" image)
}
