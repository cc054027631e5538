# shellcheck shell=bash
# Arguments: survey or run, the program, a level or nothing, a folder of configurations or nothing, and their names.
tool=
mode=$1 level=$3 confs=$4
find_tool "$2"
shift 4
check_sudo
listing=$(privileged "$tool" -g 2>&1 </dev/null)
[[ $listing == *'GPU['* ]] || refuse "rvs -g lists no GPU: ${listing##*$'\n'}"

if [[ $listing$("$tool" --version 2>&1 </dev/null) =~ (version |$'\n'|\))(0\.[0-9]+|1\.[0-2])\.[0-9]+ ]]; then
  [ $# -gt 0 ] || refuse "levels need RVS 1.3, and this is ${BASH_REMATCH[2]}; name modules"
  level=
fi

# Targets differ from one GPU model to the next, so the model's own file comes first.
files=()
if [ -z "$level" ]; then
  [ -n "$confs" ] || confs=$(dirname "$(readlink -f "$tool")")/../share/rocm-validation-suite/conf
  model=.
  [[ $listing =~ MI[0-9]+[A-Z]* ]] && model=${BASH_REMATCH[0]}
  for name; do
    if [[ $name == /* ]]; then
      file=$name
    elif [ -e "$confs/$model/$name" ]; then
      file=$confs/$model/$name
    else
      file=$confs/$name
    fi
    [ -r "$file" ] || refuse "the RVS configuration $file cannot be read"
    files+=("$file")
  done
fi

run_rvs() {
  echo "$listing"
  # RvsCoverage.java then asks for a result per GPU of each module, and not of each action.
  if [ "$1" = -c ] && grep -Eq '^[ -]*device(_index)? *:[^#]*[0-9]' "$2"; then echo 'cvs: this file chooses its GPUs'; fi
  privileged "$tool" "$@"
}

if [ "$mode" = survey ]; then
  exit 0
elif [ -n "$level" ]; then
  section "level-$level" run_rvs -r "$level"
else
  for file in "${files[@]}"; do section "${file##*/}" run_rvs -c "$file"; done
fi
