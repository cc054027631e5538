# shellcheck shell=bash disable=SC2154
# The image and the options of a container of Docker or Podman. The engine's own script defines keep_login_in, pull_by_name and adapt.

has_image() {
  [ -n "$image" ] && engine image inspect "$image" >/dev/null 2>&1
}

# Podman refuses many gzipped archives, so the engine always gets a plain one.
load() (
  set -o pipefail
  if is_gzipped "$archive"; then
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
    need_password
    auth=$(mktemp -d "${CVS_WORK_DIR:-${TMPDIR:-/tmp}}/auth.XXXXXX") || exit
    trap 'rm -rf "$auth"' EXIT
    keep_login_in "$auth"
    must "logging in to $server" engine "${before[@]}" login "${after[@]}" --username "$username" --password-stdin "$server" <"$password_file"
  fi
  must "pulling $image" pull_by_name
  [ -z "$username" ] || rm -rf "$auth"
}

# Such a container is outside Slurm's control group, so it must be told which GPUs are the job's. Sets $granted, unless all are.
find_granted_gpus() {
  granted=
  [ -n "$SLURM_JOB_ID" ] && [ "$gpus" != none ] || return 0
  if [ -z "$SLURM_STEP_GPUS$SLURM_JOB_GPUS" ]; then
    [[ $(sinfo -h -n "$SLURMD_NODENAME" -o %G 2>/dev/null) != *gpu* ]] ||
      fail "Slurm has given job $SLURM_JOB_ID no GPU on this node; ask for them with --gpus-per-node or --exclusive"
  elif [ "$gpus" = nvidia ]; then
    find_nvidia_gpus
  else
    find_amd_gpus
  fi
}

# Slurm numbers the GPUs that the step can see, and so do nvidia-smi and the readable part of the driver's topology.
find_nvidia_gpus() {
  granted=${CUDA_VISIBLE_DEVICES:-${SLURM_STEP_GPUS:-$SLURM_JOB_GPUS}}
  [[ $granted == [0-9]* ]] || return 0
  must "asking nvidia-smi for the job's GPUs" nvidia-smi --query-gpu=uuid --format=csv,noheader -i "$granted"
  granted=${said//$'\n'/,}
}

find_amd_gpus() {
  local index indexes=${ROCR_VISIBLE_DEVICES:-${SLURM_STEP_GPUS:-$SLURM_JOB_GPUS}}
  local -a minors
  mapfile -t minors < <(printf '%s\n' /sys/class/kfd/kfd/topology/nodes/*/properties | sort -V |
    xargs cat 2>/dev/null | sed -n 's/^drm_render_minor \([1-9]\)/\1/p')
  for index in ${indexes//,/ }; do
    [[ $index =~ ^[0-9]+$ && ${minors[index]} ]] || fail "the driver does not list GPU $index, which Slurm has given the job"
    granted+=${granted:+,}/dev/dri/renderD${minors[index]}
  done
}

# drop_option FLAG VALUE
drop_option() {
  local index
  for index in "${!options[@]}"; do
    [ "${options[index]} ${options[index + 1]}" != "$1 $2" ] || unset "options[index]" "options[index + 1]"
  done
  options=("${options[@]}")
}

# Gets the image, and adds the options that depend on the node.
prepare() {
  local device
  if [ -n "$archive" ]; then
    has_image || load_image
  elif [ "$pull" = always ] || ! has_image; then
    [ "$pull" != never ] || fail "the image $image is not on this node, and pull is 'never'"
    pull_image
  fi
  if [ "$gpus" = amd ] && [ -n "$granted" ]; then
    drop_option --device /dev/dri
    for device in ${granted//,/ }; do options+=(--device "$device"); done
  fi
  adapt
}

# On many systems the device belongs to the group render, whose number the image cannot know.
add_gpu_group() {
  options+=(--group-add "$(stat -c %g /dev/kfd)")
}
