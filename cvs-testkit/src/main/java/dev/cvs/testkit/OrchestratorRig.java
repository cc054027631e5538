package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What the topics of {@link OrchestratorContract} share. They extend each other rather than being nested tests, which a
 * build's filter on the name of the test class would pass over in silence.
 */
abstract class OrchestratorRig {
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    abstract Orchestrator open();

    abstract void teach(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply);

    abstract void betweenPolls(Orchestrator orchestrator);

    abstract long sleepers(Orchestrator orchestrator, String seconds);

    abstract List<ProcessStatus> followToEnd(Orchestrator orchestrator, ProcessGroup group);

    final void inJob(Consumer<Orchestrator> test) {
        try (Orchestrator cluster = open()) {
            assertThat(cluster.nodes()).hasSizeGreaterThan(1);
            test.accept(cluster.forJob(newId(), Map.of()));
        }
    }

    final Command command(Orchestrator orchestrator, String script, FakeReply reply) {
        return Command.of(script(orchestrator, script, asked -> reply));
    }

    final String script(Orchestrator orchestrator, String script, Function<FakeCommand, FakeReply> reply) {
        teach(orchestrator, script, reply);
        return script;
    }

    final void pollUntil(Orchestrator orchestrator, Callable<Boolean> condition) {
        await().atMost(PATIENCE)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(30))
                .until(() -> {
                    betweenPolls(orchestrator);
                    return condition.call();
                });
    }

    /** One child leaves the session and is orphaned, one drops its environment, and one stays. */
    static String sleepingTree(String seconds) {
        return "(setsid sleep %s >/dev/null 2>&1 &); env -i sleep %s & sleep %s".formatted(seconds, seconds, seconds);
    }

    static String name(Orchestrator orchestrator, int index) {
        return orchestrator.nodes().get(index).name();
    }

    static String newId() {
        return "contract-" + UUID.randomUUID();
    }

    static String uniqueSeconds() {
        return "300." + ThreadLocalRandom.current().nextInt(100_000_000, 1_000_000_000);
    }
}
