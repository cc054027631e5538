package dev.cvs.testkit;

import com.google.common.base.Ascii;
import dev.cvs.cluster.Node;
import dev.cvs.internal.shared.HostList;
import java.time.Duration;
import java.util.List;

/** What {@link JobContract} does to a cluster. It lasts from then on, but leaves running processes as they are. */
enum ContractFault {
    SILENCE,
    GARBAGE,
    FAILURE,
    /** Commands print all that they should, and are then killed. */
    CRASH,
    HANG,
    FULL_DISK,
    INTERRUPT,
    /** The runner stands still for {@link #PAUSE}, and the nodes go on. */
    RUNNER_PAUSED,
    /** What processes print is all there, but their nodes say that the log is not whole. */
    DAMAGED_LOG,
    ALL_NODES_LOST,
    LAST_NODE_LOST;

    /** Near misses of many formats, and words that a careless reader takes for success. */
    private static final String NOISE =
            "PASS OK done\n\n\0\u001b[31m\ufffd\r{\"a\": [1,\n<x\n-1 1e999 NaN | | :\n=\n0\n"
                    + "99999999999999999999 ".repeat(14) + "\n# no end";

    static final Duration PAUSE = Duration.ofMinutes(10);

    private static final int KILLED = 137;

    /** Whether the step would notice it. */
    boolean affects(FakeStep step) {
        return switch (this) {
            case SILENCE, GARBAGE, FAILURE, CRASH, HANG ->
                step.kind() == FakeStep.Kind.EXEC || step.kind() == FakeStep.Kind.START;
            case FULL_DISK -> step.kind() == FakeStep.Kind.TRANSFER;
            case DAMAGED_LOG -> step.kind() == FakeStep.Kind.START;
            case INTERRUPT, RUNNER_PAUSED, ALL_NODES_LOST, LAST_NODE_LOST -> true;
        };
    }

    void strike(FakeOrchestrator fake) {
        List<String> nodes = Node.names(fake.nodes());
        switch (this) {
            case SILENCE -> fake.reply("", FakeReply.ok());
            case GARBAGE -> fake.reply("", FakeReply.printing(NOISE));
            case FAILURE ->
                fake.reply("", FakeReply.ok().printError("it failed\n").exit(1));
            case CRASH ->
                fake.cluster.spoiler = reply -> reply.endingWithItsOutput().exit(KILLED);
            case HANG -> fake.reply("", FakeReply.ok().hang());
            case FULL_DISK -> fake.cluster.diskFull = true;
            case INTERRUPT -> Thread.currentThread().interrupt();
            case RUNNER_PAUSED -> fake.clock().advance(PAUSE);
            case DAMAGED_LOG -> fake.cluster.logsDamaged = true;
            case ALL_NODES_LOST -> fake.cutOff(HostList.fold(nodes), Duration.ZERO);
            case LAST_NODE_LOST -> fake.cutOff(nodes.get(nodes.size() - 1), Duration.ZERO);
        }
    }

    @Override
    public String toString() {
        return Ascii.toLowerCase(name()).replace('_', ' ');
    }
}
