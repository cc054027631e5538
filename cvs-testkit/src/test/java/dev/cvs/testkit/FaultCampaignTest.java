package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cvs.RunClock;
import dev.cvs.command.CommandConfig;
import dev.cvs.command.CommandJobFactory;
import dev.cvs.command.OutputMetric;
import dev.cvs.result.Finding;
import dev.cvs.result.RunResult;
import dev.cvs.result.Threshold;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The engine's half of the fault campaign: seeded faults, alone and in pairs, on fake clusters with none, most or all nodes bad. */
class FaultCampaignTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration IDLE = Duration.ofSeconds(30);

    private enum Fault {
        PAUSE,
        INTERRUPT,
        DEATH,
        DEATH_WITH_ZEROED_LOGS,
        DEATH_AND_STOP,
        NODE_LOST,
        LOGS_NOT_WHOLE
    }

    private enum Flaw {
        SLOW(work().print("rate 1\n").pause(SECOND).print("rate 100\n")),
        CRASH(work().print("rate 100\n").exit(1)),
        NO_FIGURE(work()),
        STALL(work().pause(IDLE.multipliedBy(2)).print("rate 100\n"));

        @SuppressWarnings("ImmutableEnumChecker") // A reply is immutable.
        final FakeReply reply;

        Flaw(FakeReply reply) {
            this.reply = reply;
        }
    }

    @TempDir
    Path scratch;

    @Test
    void noBadNodePassesNoGoodOneFailsNoFaultIsForgottenAndNothingIsLeft() throws IOException {
        for (int seed = 0; seed < 800; seed++) {
            new Trial(seed).check();
        }
    }

    private static FakeReply work() {
        return FakeReply.printing("a\n").pause(SECOND).print("b\n").pause(SECOND);
    }

    private static JobSpec.Builder job(String name) {
        OutputMetric rate = OutputMetric.named("rate", "rate (.+)").build();
        return JobSpec.builder(
                        name,
                        new CommandJobFactory(),
                        CommandConfig.builder().run(name).addMetrics(rate).build())
                .idleTimeout(IDLE)
                .addThresholds(Threshold.on("rate").min(50).build());
    }

    private final class Trial implements RunClock {
        private final Suite suite = Jobs.suite(job("first"), job("second").addNeeds("first"));
        private final int seed;
        private final Random random;
        private final List<String> nodes;
        private final Set<String> bad;
        private final Flaw flaw;
        private final Set<Fault> faults = EnumSet.noneOf(Fault.class);
        private final FakeOrchestrator cluster;
        private final Set<String> failed = new HashSet<>();
        private final List<Fault> waiting;

        /** Whether a process may have been ended before the runner had saved what it showed. */
        private boolean evidenceLost;

        Trial(int seed) {
            this.seed = seed;
            random = new Random(new SplittableRandom(seed).nextLong());
            int count = 2 + random.nextInt(7);
            nodes = new ArrayList<>(
                    IntStream.range(0, count).mapToObj(index -> "n" + index).toList());
            cluster = FakeOrchestrator.of(String.join(",", nodes));
            Collections.shuffle(nodes, random);
            flaw = any(List.of(Flaw.values()));
            bad = Set.copyOf(nodes.subList(0, flaw == Flaw.STALL ? count : any(List.of(0, 0, 1, count - 1, count))));
            IntStream.rangeClosed(0, seed % 2).forEach(unused -> faults.add(any(List.of(Fault.values()))));
            waiting = new ArrayList<>(faults);
            String flawed = any(List.of("first", "second"));
            cluster.reply(
                    command -> List.of("first", "second").contains(command.script()),
                    command -> bad.contains(command.node()) && command.script().equals(flawed)
                            ? flaw.reply
                            : work().print("rate 100\n"));
            cluster.reply(command -> command.script().contains("it is gone"), command -> {
                evidenceLost = evidenceLost || faults.contains(Fault.DEATH_WITH_ZEROED_LOGS);
                return FakeReply.ok().exit(127);
            });
        }

        void check() throws IOException {
            RunResult result = runToTheEnd();
            String name = "seed %d: %s, %s on %s of %s: %s"
                    .formatted(
                            seed,
                            faults,
                            flaw,
                            bad,
                            nodes,
                            result.jobs().stream()
                                    .flatMap(job -> job.findings().stream())
                                    .map(Finding::message)
                                    .toList());

            // A stall is the silence of all nodes, which a lost one cannot confirm.
            if (flaw != Flaw.STALL || !faults.contains(Fault.NODE_LOST)) {
                assertThat(bad).as(name).noneMatch(node -> result.nodes().get(node) == Verdict.PASS);
            }
            assertThat(result.failedNodes()).as(name).isSubsetOf(bad).containsAll(failed);
            if (!bad.isEmpty()) {
                assertThat(result.verdict()).as(name).isNotEqualTo(Verdict.PASS);
            }
            if (!faults.contains(Fault.NODE_LOST)) {
                assertThat(cluster.running()).as(name).isEmpty();
            }
            if (!evidenceLost && Collections.disjoint(faults, Set.of(Fault.NODE_LOST, Fault.LOGS_NOT_WHOLE))) {
                assertThat(nodes)
                        .as(name)
                        .isNotEmpty()
                        .allMatch(node -> bad.contains(node) || result.nodes().get(node) == Verdict.PASS);
                if (flaw == Flaw.SLOW || flaw == Flaw.CRASH) {
                    assertThat(result.failedNodes()).as(name).containsAll(bad);
                }
            }
        }

        private RunResult runToTheEnd() throws IOException {
            Path folder = scratch.resolve("run" + seed);
            boolean dies = faults.stream().anyMatch(fault -> fault.name().startsWith("DEATH"));
            Optional<Path> remains = CrashingRunner.dieAt(
                    dies ? random.nextInt(40) : Integer.MAX_VALUE,
                    cluster,
                    scratch,
                    runner -> runner.withClock(this).run(suite),
                    folder);
            boolean unused = Thread.interrupted();
            evidenceLost = remains.isPresent() && faults.contains(Fault.INTERRUPT);
            Path kept = remains.orElse(folder);
            cluster.clock().advance(IDLE.multipliedBy(random.nextInt(4)));
            if (remains.isPresent() && faults.contains(Fault.DEATH_WITH_ZEROED_LOGS)) {
                zeroLogs(kept);
            }
            if (faults.contains(Fault.DEATH_AND_STOP)) {
                cluster.runner().withRunFolder(kept).stop(suite);
            }
            RunResult earlier = RunResult.read(kept);
            failed.addAll(earlier.failedNodes());
            return earlier.complete()
                    ? earlier
                    : cluster.runner().withRunFolder(kept).resume(suite);
        }

        private static void zeroLogs(Path folder) throws IOException {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path log :
                        files.filter(file -> file.toString().endsWith(".log")).toList()) {
                    Files.write(log, new byte[(int) Files.size(log)]);
                }
            }
        }

        @Override
        public Instant now() {
            return cluster.clock().now();
        }

        /** Faults strike between polls. */
        @Override
        public void sleep(Duration duration) throws InterruptedException {
            if (!waiting.isEmpty() && random.nextInt(6) == 0) {
                switch (waiting.remove(random.nextInt(waiting.size()))) {
                    case PAUSE -> ContractFault.RUNNER_PAUSED.strike(cluster);
                    case INTERRUPT -> ContractFault.INTERRUPT.strike(cluster);
                    case LOGS_NOT_WHOLE -> ContractFault.DAMAGED_LOG.strike(cluster);
                    case NODE_LOST -> cluster.cutOff(any(nodes), Duration.ZERO);
                    default -> {}
                }
            }
            cluster.clock().sleep(duration);
        }

        private <T> T any(List<T> choices) {
            return choices.get(random.nextInt(choices.size()));
        }
    }
}
