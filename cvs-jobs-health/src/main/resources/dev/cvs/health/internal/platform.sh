# shellcheck shell=bash
# Argument: "lsmem" to ask for the online memory. Prints versions and settings as name=value, mostly without a process.
show() {
  for file in "${@:2}"; do
    read -r value <"$file" || [ -n "$value" ] && echo "$1=$value"
    value=
  done
} 2>/dev/null

shopt -s nullglob
root=${CVS_SYSROOT:-} value=
while IFS='=' read -r key text; do
  [ "$key" != PRETTY_NAME ] || echo "os=${text//[\"\']/}"
done <"$root/etc/os-release"
show kernel "$root/proc/sys/kernel/osrelease"
show cmdline "$root/proc/cmdline"
show driver "$root"/sys/module/{amdgpu,nvidia}/version
show bios "$root/sys/class/dmi/id/bios_version"
show vbios "$root"/sys/bus/pci/drivers/amdgpu/*/vbios_version
show nic-firmware "$root"/sys/class/infiniband/*/fw_ver

for file in "$root"/sys/bus/pci/drivers/amdgpu/*/fw_version/*_fw_version; do
  part=${file##*/}
  read -r text <"$file" && echo "firmware=${part%_fw_version} $text"
done 2>/dev/null
for file in "$root"/proc/driver/nvidia/gpus/*/information; do
  while read -r text; do
    [[ $text != 'Video BIOS:'* || $text == *'??'* ]] || echo "vbios=${text##*[[:space:]]}"
  done <"$file"
done
text=
if read -r text <"$root${ROCM_PATH:-/opt/rocm}/.info/version" || [ -n "$text" ]; then echo "rocm=${text%%-*}"; fi 2>/dev/null
file=$root${CUDA_HOME:-/usr/local/cuda}/version.json
if [ -r "$file" ] && [[ $(<"$file") =~ \"version\"\ *:\ *\"([^\"]+) ]]; then echo "cuda=${BASH_REMATCH[1]}"; fi

show server "$root/sys/class/dmi/id/product_name"
show serial "$root/sys/class/dmi/id/product_serial"
show cpus "$root/sys/devices/system/cpu/online"
switches=("$root"/proc/driver/nvidia-nvswitch/devices/*)
[ ${#switches[@]} = 0 ] || echo "nvswitches=${#switches[@]}"
# The first processor is enough, and hundreds would take long.
while IFS=: read -r key text && [ -n "$key" ]; do
  [[ $key != 'model name'* && $key != 'CPU part'* ]] || echo "cpu=$text"
  [[ $key != flags* || "$text " != *' hypervisor '* ]] || echo virtual=yes
done 2>/dev/null <"$root/proc/cpuinfo"

read -r _ total _ <"$root/proc/meminfo" && echo "memory=$total"
if read -r text <"$root/proc/sys/kernel/numa_balancing" && [ "$text" != 0 ]; then
  echo numa-balancing=on
else
  echo numa-balancing=off
fi 2>/dev/null

units=("$root"/sys/class/iommu/*)
read -r words <"$root/proc/cmdline"
read -r domain 2>/dev/null <"$root/sys/kernel/iommu_groups/0/type"
if [ ${#units[@]} = 0 ]; then
  echo iommu=off
elif [[ " $words " == *' iommu=pt '* || " $words " == *' iommu.passthrough=1 '* || ${domain:-} == identity ]]; then
  echo iommu=pt
else
  echo iommu=on
fi

[ "$1" != lsmem ] || lsmem | awk '/^Total online memory:/ { print "online-memory=" $4 }'
exit 0
