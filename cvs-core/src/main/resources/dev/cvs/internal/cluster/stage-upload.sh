# shellcheck shell=bash
# Works out an upload's target and makes a private staging folder on the same file system. Prints both.
target=$1 name=$2 kind=$3

[[ $target == /* ]] || target=$PWD/$target
if [[ $target == */ ]] || { [ "$kind" = file ] && [ -d "$target" ]; }; then target=${target%/}/$name; fi
beside=${target%/*}/
if [ "$kind" = folder ]; then beside=$target/; fi
mkdir -p "$beside" && staging=$(mktemp -d "$beside.cvs-upload.XXXXXXXX") && printf '%s\0' "$staging" "$target"
