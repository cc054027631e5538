#!/usr/bin/env bash
# Takes the place of ROCm Megatron-LM's script. Like that one, it pipes torchrun into tee and so hides its exit code.
export OMP_NUM_THREADS=1 GLOO_SOCKET_IFNAME=eth0
"$PYTHON" -m torch.distributed.run --nnodes "$NNODES" --node_rank "$NODE_RANK" --nproc_per_node "$GPUS_PER_NODE" \
  --master_addr "$MASTER_ADDR" --master_port "$MASTER_PORT" pretrain.py 2>&1 | tee "$LOG_DIR/output.log"
