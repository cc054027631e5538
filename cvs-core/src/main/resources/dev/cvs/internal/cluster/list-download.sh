# shellcheck shell=bash
# Prints the parent of a path, then what is to be downloaded relative to it. Folders end with a slash.
path=$1

[[ $path == /* ]] || path=$PWD/$path
if [ -d "$path" ]; then
  cd "$path" || exit
  path=$PWD
elif [ ! -f "$path" ]; then
  echo "no such file or folder" >&2
  exit 1
fi
cd "${path%/*}/" && printf '%s\0' "$PWD" &&
  find -L "./${path##*/}" -type d -exec printf '%s/\0' {} + &&
  find -L "./${path##*/}" -type f -print0
