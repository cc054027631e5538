package dev.cvs.training;

import dev.cvs.Help;
import dev.cvs.Secret;
import dev.cvs.training.internal.config.TrainingRules;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import org.immutables.value.Value;

/**
 * The keys that all training job types share. In their paths, {@code ~} is the home folder on each node's host, also when
 * the job runs in a container.
 */
public interface TrainingConfig extends TrainingCriteria {
    /** What the ranks compute on. */
    enum Device {
        /** Each node must have {@code gpus_per_node} GPUs. */
        GPU,
        /** GPUs are not counted, and {@code gpus_per_node} is the number of ranks on each node. */
        CPU
    }

    /** The number of training steps. */
    @Help("The number of training steps.")
    @Value.Default
    default int steps() {
        return 10;
    }

    /** The GPUs that each node must have, with one rank on each. With 0 they are counted, and the nodes must agree. */
    @Help("The GPUs that each node must have. With 0 they are counted.")
    @Value.Default
    default int gpusPerNode() {
        return device() == Device.CPU ? 8 : 0;
    }

    /** What the ranks compute on. */
    @Help("With cpu, GPUs are not counted.")
    @Value.Default
    default Device device() {
        return Device.GPU;
    }

    /** The number of nodes that the sizes and thresholds are meant for. Any other number is refused. */
    @Help("Refuse to run on any other number of nodes.")
    OptionalInt nodeCount();

    /** Sequences that each GPU takes at once. */
    @Help("Sequences that each GPU takes at once.")
    OptionalInt microBatchSize();

    /** Sequences in each step, on all GPUs together. */
    @Help("Sequences in each step, on all GPUs together.")
    OptionalInt globalBatchSize();

    /** Tokens in each sequence. */
    @Help("Tokens in each sequence.")
    OptionalInt sequenceLength();

    /** The number format. */
    @Help("The number format.")
    Optional<Precision> precision();

    /** Where the ranks meet, which must be on the head node. By default it is the head's peer address. */
    @Help("Where the ranks meet. Default: the head node's peer address.")
    Optional<String> masterAddress();

    /** The port at which the ranks meet. By default it is a free one. */
    @Help("The port at which the ranks meet. Default: a free one.")
    OptionalInt masterPort();

    /** The Hugging Face token, which becomes {@code HF_TOKEN} in the training process. */
    @Help("The Hugging Face token, as {env: NAME} or {file: PATH} on the runner.")
    Optional<Secret> hfToken();

    /** A file on each node's host that holds the token. */
    @Help("A file on each node that holds the Hugging Face token.")
    Optional<String> hfTokenFile();

    /** A folder for tokenizers and data indexes. Megatron, and TorchTitan under Primus, need one that all nodes share. */
    @Help("A folder on the nodes for tokenizers and data indexes.")
    @Value.Default
    default String cacheDir() {
        return "~/.cache/cvs";
    }

    /** Where the framework's own log files are kept, in a fresh subfolder. By default they go with the work folder. */
    @Help("Keep the framework's own log files below this folder on the nodes.")
    Optional<String> logDir();

    /** Shell commands that run once on each node before the checks. If they fail, the job does not start. */
    @Help("Shell commands to run on each node before the checks.")
    Optional<String> setup();

    /** The longest wait for the first step, which includes loading and compiling. */
    @Help("The longest wait for the first step.")
    @Value.Default
    default Duration startupTimeout() {
        return Duration.ofMinutes(30);
    }

    /** The longest wait for each later step, and for the processes to exit after the last. Other output does not count. */
    @Help("The longest wait for each later step, and for the exit after the last.")
    @Value.Default
    default Duration stepTimeout() {
        return Duration.ofMinutes(10);
    }

    /** Refuses sizes that could not run on any cluster, and gates that could never be evaluated. */
    @Value.Check
    default void checkSharedKeys() {
        TrainingRules.checkTraining(this);
    }
}
