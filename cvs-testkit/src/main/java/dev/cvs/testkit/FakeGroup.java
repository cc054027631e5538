package dev.cvs.testkit;

import com.google.common.collect.Maps;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;

/** The processes of one start. A node with no process was cut off when it should have started. */
final class FakeGroup implements ProcessGroup {
    private final FakeCluster cluster;
    private final FakeStep start;
    private final Map<String, FakeProcess> started;
    private final Map<String, Supplier<ProcessStatus>> readers;
    private final Set<String> ended = new HashSet<>();
    private boolean polled;

    FakeGroup(FakeCluster cluster, FakeStep start, Map<String, FakeProcess> started) {
        this.cluster = cluster;
        this.start = start;
        this.started = started;
        readers = new HashMap<>(Maps.transformValues(started, FakeProcess::newReader));
    }

    @Override
    public List<ProcessStatus> poll() {
        if (!polled) {
            polled = true;
            cluster.beginPoll(start);
        }
        return start.nodes().stream().map(this::status).toList();
    }

    @Override
    public void stop() {
        Maps.filterKeys(started, node -> !cluster.isCutOff(node)).values().forEach(FakeProcess::stop);
    }

    private ProcessStatus status(String node) {
        if (cluster.isCutOff(node) && !ended.contains(node)) {
            readers.remove(node);
        }
        ProcessStatus status = readers.getOrDefault(node, () -> ProcessStatus.unreachable(node, FakeCluster.CUT_OFF))
                .get();
        if (status.ended()) {
            ended.add(node);
        }
        return cluster.logsDamaged && status.state() != State.UNREACHABLE
                ? ProcessStatus.builder()
                        .from(status)
                        .state(State.BROKEN)
                        .exitCode(OptionalInt.empty())
                        .problem("its log on the node is not whole")
                        .build()
                : status;
    }
}
