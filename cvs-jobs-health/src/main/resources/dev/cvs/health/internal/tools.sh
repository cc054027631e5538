# shellcheck shell=bash
# Prints the tools that are installed, and the version of the PyTorch that $python has, without loading it.
for folder in /opt/rocm/{extras,core}-*/bin; do PATH+=:$folder; done
for tool in nvidia-smi amd-smi rocm-smi dcgmi rvs TransferBench ib_write_bw all_reduce_perf mpirun; do
  ! command -v "$tool" >/dev/null || echo "tool=$tool"
done
"${python:?}" -c 'import importlib.metadata as packages; print("torch=" + packages.version("torch"))' 2>/dev/null
exit 0
