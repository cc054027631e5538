# shellcheck shell=bash
# Prints what the kernel knows of the memory, the NVMe drives and the software RAID, as name=DEVICE VALUE.
shopt -s nullglob
sys=${CVS_SYSROOT:-}/sys
for folder in "$sys"/devices/system/edac/mc/mc*; do
  read -r value <"$folder/ue_count" && echo "memory=${folder##*/} $value"
done 2>/dev/null
for folder in "$sys"/block/md*; do
  read -r value <"$folder/md/degraded" && echo "raid=${folder##*/} $value"
done 2>/dev/null
for folder in "$sys"/class/nvme/nvme*; do
  read -r value <"$folder/transport" || continue
  [ "$value" = pcie ] || continue
  read -r value <"$folder/state" || continue
  echo "nvme=${folder##*/} $value"
  if [ "$value" = live ] && command -v nvme >/dev/null; then
    as_root nvme smart-log "/dev/${folder##*/}" | while IFS=$': \t' read -r name value _; do
      [ "$name" != critical_warning ] || echo "smart=${folder##*/} $value"
    done
  fi
done 2>/dev/null
exit 0
