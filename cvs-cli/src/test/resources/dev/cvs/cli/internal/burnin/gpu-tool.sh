#!/usr/bin/env bash
# Stands in for RVS 1.7, TransferBench 1.60 or dcgmi 3.3, whichever it is called as. The second GPU of lab2 is bad.
speed=48 word=TRUE summary=PASS result='"status": "Pass"'
if [ "$CVS_NODE" = lab2 ]; then
  speed=12 word=FALSE summary=FAIL
  result='"status": "Fail", "warnings": [{"error_category": 10, "error_id": 58, "warning": "GPU 1 A memory mismatch was detected"}]'
fi

case "${0##*/} $*" in
  'rvs --version') echo 1.7.0 ;;
  'rvs -g')
    printf '\nROCm Validation Suite (version 1.7.0)\n\nSupported GPUs available:\n'
    echo '0000:05:00.0 - GPU[ 2 - 11111] AMD Instinct MI300X (Device 29857)'
    echo '0000:26:00.0 - GPU[ 3 - 22222] AMD Instinct MI300X (Device 29857)'
    ;;
  'rvs -r 5 -d 3')
    # A child that ignores SIGTERM is the hardest to end.
    (trap '' TERM && exec sleep 600) &
    wait
    ;;
  'rvs -r 3')
    echo '[RESULT] [ 1.000000] Action name :stress'
    echo '[RESULT] [ 1.000000] Module name :gst'
    printf '[RESULT] [ 1.000000] [stress] [GPU:: %s] Start of GPU ramp up\n' 11111 22222
    echo '[RESULT] [ 2.000000] [stress] [GPU:: 11111] GFLOPS 48000 Target GFLOPS: 40000 met: TRUE'
    echo "[RESULT] [ 2.000000] [stress] [GPU:: 22222] GFLOPS ${speed}000 Target GFLOPS: 40000 met: $word"
    # RVS exits with 0 after an action has failed.
    [ $summary = PASS ] || echo 'RVS-ERROR [gst] [stress] Action failed to run successfully.' >&2
    printf '+===+\n| ROCm Validation Suite (RVS) Summary |\n+===+\n| stress | GST | %s |\n+---+\n' $summary
    ;;
  'TransferBench a2a')
    echo 'TransferBench v1.60.00'
    echo 'NUM_GPU_DEVICES      =            2 : Using 2 GPUs'
    echo '- Copying 268435456 bytes between directly connected pairs of GPUs using 8 CUs (2 Transfers)'
    echo 'SRC\DST  GPU 00  GPU 01  STotal  Actual'
    echo 'GPU 00  N/A  48.000  48.000  48.000'
    echo "GPU 01  $speed.000  N/A  $speed.000  $speed.000"
    echo "RTotal  $speed.000  48.000  $((speed + 48)).000  $speed.000  48.000"
    echo "Average   bandwidth (GPU Timed): $(((speed + 48) / 2)).000 GB/s"
    printf 'Aggregate bandwidth (%s Timed): %s.000 GB/s\n' GPU $((speed + 48)) CPU $((speed + 48))
    ;;
  'dcgmi diag -r 2 -j')
    echo '{"DCGM GPU Diagnostic": {"test_categories": ['
    echo '{"category": "Deployment", "tests": [{"name": "Denylist", "results": [{"status": "Pass"}]}]},'
    echo '{"category": "Hardware", "tests": [{"name": "GPU Memory", "results": ['
    echo '{"gpu_id": "0", "status": "Pass"},'
    echo "{\"gpu_id\": \"1\", $result}]}]}]}, \"version\": \"3.3.9\"}"
    [ $summary = PASS ] || exit 226
    ;;
  *) exit 2 ;;
esac
