# shellcheck shell=bash
# Inside the container: unpacks an upload from standard input and moves each file into place.
# It follows stage-upload.sh, which has set $staging, $target and $name.
# shellcheck disable=SC2154
trap 'rm -rf "$staging"' EXIT
set -e -o pipefail
cd "$staging"
tar -xof -
find "./$name" -type d -print0 | while IFS= read -r -d '' path; do
  mkdir -p "$target${path#"./$name"}"
done
find "./$name" -type f -print0 | while IFS= read -r -d '' path; do
  mv -fT "$path" "$target${path#"./$name"}"
done
