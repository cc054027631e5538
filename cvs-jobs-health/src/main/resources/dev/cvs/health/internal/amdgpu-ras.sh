# shellcheck shell=bash
# Prints the driver's own facts, as amd-smi would: the partition modes, which ROCm 7 leaves out, and for rocm-smi, which
# has none in JSON, the ECC counts and bad pages.
index=100
for gpu in "${CVS_SYSROOT:-}"/sys/bus/pci/drivers/amdgpu/*:*; do
  [ -d "$gpu" ] || continue
  compute='' memory='' uncorrected='' corrected='' retired='' pending=''
  { read -r compute <"$gpu/current_compute_partition" && read -r memory <"$gpu/current_memory_partition"; } 2>/dev/null
  if [ -d "$gpu/ras" ] && ! command -v amd-smi >/dev/null; then
    retired=0 pending=0
    for file in "$gpu"/ras/*_err_count "$gpu"/ras/aca_*; do
      [ -r "$file" ] || continue
      while read -r kind count; do
        case $kind in ue:) ((uncorrected += count)) ;; ce:) ((corrected += count)) ;; esac
      done <"$file"
    done
    if [ -r "$gpu/ras/gpu_vram_bad_pages" ]; then
      while read -r page; do
        case $page in *R) ((++retired)) ;; *[PF]) ((++pending)) ;; esac
      done <"$gpu/ras/gpu_vram_bad_pages"
    fi
  fi
  printf 'GPU: %s\n BDF: %s\n COMPUTE_PARTITION: %s\n MEMORY_PARTITION: %s\n' $((index++)) "${gpu##*/}" "${compute:-N/A}" "${memory:-N/A}"
  printf ' TOTAL_UNCORRECTABLE_COUNT: %s\n TOTAL_CORRECTABLE_COUNT: %s\n' "${uncorrected:-N/A}" "${corrected:-N/A}"
  printf ' RETIRED_PAGE_COUNT: %s\n PENDING_PAGE_COUNT: %s\n' "${retired:-N/A}" "${pending:-N/A}"
done
