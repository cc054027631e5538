package dev.cvs.training;

import dev.cvs.training.internal.config.TrainingRules;

/**
 * One node's part in a training run. Its command also has the variables {@code NODE_RANK}, {@code NNODES}, {@code
 * GPUS_PER_NODE}, {@code MASTER_ADDR} and {@code MASTER_PORT}.
 *
 * @param rank the node's place in the job, from 0
 * @param nodes the job's nodes
 * @param gpus the GPUs on each node, or with {@code device: cpu} the ranks
 */
public record TrainingNode(int rank, int nodes, int gpus) {
    /** Shell words that start a rank for each GPU. Add the script and its arguments. */
    public String torchrun() {
        return "torchrun " + TrainingRules.TORCHRUN_OPTIONS;
    }
}
