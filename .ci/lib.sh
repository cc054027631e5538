# shellcheck shell=bash disable=SC2034
# What .ci/run, .ci/real and the installers in tools/real share. They need root on Debian 12.

# Programs are installed here, where the lab's nodes see them too.
tools=/opt/cvs-lab
lab_packages=(openssh-server openssh-client iproute2 procps sudo python3 gcc openmpi-bin libopenmpi-dev
  docker.io podman runc uidmap busybox-static docker-registry apache2-utils
  ipmitool openipmi munge slurmctld slurmd slurm-client slurmdbd mariadb-server)
# A background job inherits an ignored SIGINT, and tests send that.
maven=(env --default-signal=INT mvn -B --no-transfer-progress)
export CVS_LAB=${CVS_LAB:-/var/tmp/cvs-lab} MAVEN_OPTS="${MAVEN_OPTS:-} -XX:+UseSerialGC"

# install_packages PACKAGE...
install_packages() {
  local installed
  installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
  if [ "$installed" -lt $# ]; then
    apt-get update -q
    DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
  fi
}

# conda_env NAME PROGRAM PACKAGE...
conda_env() {
  [ -x "$tools/$1/bin/$2" ] || micromamba create -y -p "$tools/$1" -c conda-forge "${@:3}" >/dev/null
}

# What tools/lab/lab needs.
install_lab() {
  install_packages "${lab_packages[@]}"
  conda_env apptainer apptainer apptainer
  conda_env torch accelerate pytorch-cpu numpy transformers accelerate
}

# python_env NAME LIST: an environment with exactly the packages that the list pins, and not what they depend on. So a list
# can leave out gigabytes of GPU libraries. It is made again when the list changes.
python_env() {
  local folder=$tools/$1
  ! cmp -s "$2" "$folder/installed.txt" || return 0
  conda_env python uv python=3.12 uv
  "$tools/python/bin/uv" venv -q --clear --python "$tools/python/bin/python" "$folder"
  "$tools/python/bin/uv" pip install -q --no-deps --python "$folder/bin/python" -r "$2"
  cp "$2" "$folder/installed.txt"
}

# A tier that did not run must not look like one that passed.
refuse_skipped_tests() {
  if grep -l '<skipped' ./*/target/surefire-reports/TEST-*.xml; then
    echo "Tests were skipped; see the reports above." >&2
    return 1
  fi
}
