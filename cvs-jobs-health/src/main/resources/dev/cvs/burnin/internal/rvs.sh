# shellcheck shell=bash
# Arguments: survey or run, the program, a level or nothing, a folder of configurations or nothing, and their names.
# It follows rvs-model.sh. RvsReader.java and RvsCoverage.java read the lines that start with "cvs:".
tool='' model='' partition='' folders=() known_to_rvs=''
mode=$1 level=$3 conf_dir=$4
find_tool "$2" program
shift 4
check_sudo
listing=$(privileged "$tool" -g 2>&1 </dev/null)
[[ $listing == *'GPU['* ]] || refuse "rvs -g lists no GPU: ${listing##*$'\n'}"
find_model "$listing"

own=$(dirname "$(readlink -f "$tool")")/../share/rocm-validation-suite/conf
confs=${conf_dir:-$own}
[[ -z $conf_dir || -d $conf_dir ]] || refuse "conf_dir: $conf_dir is not a folder"

# Sets file to the first of these that exists.
first_of() {
  for file; do [ ! -e "$file" ] || return 0; done
  return 1
}

# Sets file to the level's, if there is one to be seen, or else says in obstacle why the level cannot run.
find_level() {
  local name=$model/levels/rvs_level_$level.conf
  file='' obstacle=''
  if [[ $listing$("$tool" --version 2>&1 </dev/null) =~ (version |$'\n'|\))(0\.[0-9]+|1\.[0-2])\.[0-9]+ ]]; then
    obstacle="levels need RVS 1.3, and this is ${BASH_REMATCH[2]}"
  elif [ -n "$partition" ]; then
    obstacle="levels have the targets of whole GPUs, and these are in $partition mode"
  elif ! first_of "$confs/$name" "$own/$name"; then
    file=
    [ ! -d "$own" ] || obstacle="this RVS has no level $level for ${model:-this GPU}"
  fi
}

# Sets file to a module's. Targets differ from one GPU model to the next, so the model's own file comes first.
find_file() {
  local names=("$1") folder has_targets=''
  case $1 in
    /*) file=$1; return ;;
    iet_stress.conf) names+=(iet_single.conf) ;;
    babel.conf) names+=(babel_single.conf) ;;
  esac
  [[ $1 != gst_* && $1 != iet_* ]] || has_targets=1
  [[ -z $has_targets || $model != mixed ]] || refuse "modules: $1 cannot suit GPUs of different models; name a file by its whole path"
  if [[ -n $has_targets && -n $partition ]]; then
    # Any larger partition meets the targets of the smallest.
    first_of "$confs/$model/$partition/$1" "$confs/$model"/*/"${partition#*/}/$1" "$confs/$model"/*/CPX/"$1" && return
    # Power is drawn by the whole package, and RVS has no target for a part of one.
    if [[ $1 == iet_* ]]; then return 1; fi
    refuse "modules: there is no $1 for $model in $partition mode; name a file by its whole path"
  fi
  for folder in "${folders[@]}"; do first_of "${names[@]/#/"$confs/$folder/"}" && return; done
  [[ -z $has_targets || -n $model$conf_dir ]] || refuse "modules: RVS has no targets for this GPU; name a file in place of $1"
  first_of "${names[@]/#/"$confs/"}" || file=$confs/$1
}

notes=() files=()
if [ -n "$level" ]; then
  find_level
  if [ -n "$obstacle" ]; then
    [ $# -gt 0 ] || refuse "level: $obstacle; name modules"
    level=
  elif [[ -n $conf_dir && $# = 0 && $file != "$conf_dir"/* ]]; then
    refuse "conf_dir: it would be ignored, since it has no $model/levels/rvs_level_$level.conf"
  elif [[ -n $file && ($file != "$own"/* || -z $known_to_rvs) ]]; then
    files=("$file")
  fi
fi
if [ -z "$level" ]; then
  for name; do
    if find_file "$name"; then
      [ -r "$file" ] || refuse "modules: the RVS configuration $file cannot be read"
      ! grep -Eiq '^[ -]*error_inject *: *true' "$file" || refuse "modules: $file sets error_inject, with which every GPU fails"
      files+=("$file")
    else
      notes+=("$name has no target for GPUs in $partition mode")
    fi
  done
  [ ${#files[@]} -gt 0 ] || refuse "modules: ${notes[0]}"
fi

run_rvs() {
  local note
  echo "$listing"
  for note in "${notes[@]}"; do echo "cvs: skipped: $note"; done
  notes=()
  # Each module, and not each action, then owes a result for every GPU.
  if [ "$1" = -c ] && grep -Eq '^[ -]*device(_index)? *:[^#]*[0-9]' "$2"; then echo 'cvs: this file chooses its GPUs'; fi
  # The mem module, which begins at level 4, reports some wrong bits only at this log level.
  if [[ $1$2 == -r[45] ]] || grep -Eqs '^[ -]*module *: *mem\b' -- "$2"; then set -- "$@" -d 3; fi
  privileged "$tool" "$@"
}

if [ "$mode" = survey ]; then
  exit 0
elif [ ${#files[@]} = 0 ]; then
  section "level-$level" run_rvs -r "$level"
else
  for file in "${files[@]}"; do section "${file##*/}" run_rvs -c "$file"; done
fi
