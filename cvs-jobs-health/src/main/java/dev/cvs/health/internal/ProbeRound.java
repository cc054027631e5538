package dev.cvs.health.internal;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.math.LongMath;
import com.google.common.primitives.Ints;
import dev.cvs.ByteSize;
import dev.cvs.RunClock;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Probes that run side by side on each node, in one round trip. */
public final class ProbeRound {
    private static final int MAX_LINES = 100_000;
    private static final ByteSize MAX_OUTPUT = ByteSize.parse("32MiB");
    private static final Duration OVERHEAD = Duration.ofSeconds(30);
    private static final int TOO_LONG = 125;

    /**
     * What one node said.
     *
     * @param trouble why there are no readings, if there are none
     * @param readings in the order of the probes
     * @param logs what the probes wrote, by the file names that their lines carry
     */
    public record Answer(
            String node, Optional<Finding> trouble, List<ProbeReading> readings, Map<String, String> logs) {
        /** The reading of a probe whose name is unique in the round. */
        public ProbeReading of(String probe) {
            return readings.stream()
                    .filter(reading -> reading.probe().equals(probe))
                    .findFirst()
                    .orElseThrow();
        }
    }

    private final List<Probe> probes;
    private final Duration usualLimit;
    private final List<String> logNames;

    /** A probe's log is named after its node and the entry of {@code logNames} at its place. */
    ProbeRound(List<Probe> probes, List<String> logNames, Duration usualLimit) {
        this.probes = probes;
        this.logNames = logNames;
        this.usualLimit = usualLimit;
    }

    /** A round whose logs are named after the probes. */
    public static ProbeRound of(List<Probe> probes, Duration usualLimit) {
        return new ProbeRound(probes, probes.stream().map(Probe::name).toList(), usualLimit);
    }

    /** Runs the round, and hands over one node's answer at a time, so that only one is taken apart at once. */
    public Stream<Answer> run(Orchestrator nodes, RunClock clock, boolean sudo) {
        return run(nodes::exec, clock, sudo);
    }

    Stream<Answer> run(Function<Command, List<ExecResult>> exec, RunClock clock, boolean sudo) {
        Instant asked = clock.wallTime();
        List<ExecResult> results = exec.apply(command(sudo));
        Instant answered = clock.wallTime();
        return results.stream().map(result -> read(result, asked, answered));
    }

    private Command command(boolean sudo) {
        List<String> arguments = new ArrayList<>(List.of(String.valueOf(MAX_LINES)));
        for (Probe probe : probes) {
            long seconds = LongMath.divide(limitOf(probe).toMillis(), 1000, RoundingMode.CEILING);
            arguments.addAll(List.of(String.valueOf(seconds), probe.script()));
        }
        Duration longest = Collections.max(Lists.transform(probes, this::limitOf));
        return Command.builder()
                .script(ProbeScripts.shell("collect.sh", arguments.toArray(String[]::new)))
                .env(sudo ? Map.of("CVS_SUDO", "1") : Map.of())
                .timeout(longest.plus(OVERHEAD))
                .outputLimit(MAX_OUTPUT)
                .probe(true)
                .build();
    }

    private Duration limitOf(Probe probe) {
        return probe.timeout().orElse(usualLimit);
    }

    private Answer read(ExecResult result, Instant asked, Instant answered) {
        Map<String, String> streams = streamsOf(result.stdout());
        Optional<Finding> trouble = result.obstacle().or(() -> cut(streams).map(cut -> cut.on(result.node())));
        List<ProbeReading> readings = new ArrayList<>();
        Map<String, String> logs = new LinkedHashMap<>();
        for (int i = 0; i < probes.size() && trouble.isEmpty(); i++) {
            String log = result.node() + "." + logNames.get(i);
            Integer code = Ints.tryParse(streams.getOrDefault(i + "x", "").strip());
            List<LogLine> output = keep(log + ".log", streams.getOrDefault(String.valueOf(i), ""), logs);
            String errors = streams.getOrDefault(i + "e", "");
            long length = output.isEmpty() ? 0 : output.get(output.size() - 1).line();
            if (code != null && code == 0 && length >= MAX_LINES) {
                errors += "it printed more than the " + MAX_LINES + " lines that are read\n";
                code = TOO_LONG;
            }
            readings.add(new ProbeReading(
                    probes.get(i).name(),
                    code == null ? OptionalInt.empty() : OptionalInt.of(code),
                    limitOf(probes.get(i)),
                    output,
                    keep(log + ".err", errors, logs),
                    asked,
                    answered));
        }
        return new Answer(result.node(), trouble, readings, logs);
    }

    /** Each line starts with its stream: {@code .3} and {@code .3e} for the fourth probe's two, {@code .3x} for its end. */
    private static Map<String, String> streamsOf(String output) {
        Map<String, StringBuilder> streams = new HashMap<>();
        int start = 0;
        while (start < output.length()) {
            int end = output.indexOf('\n', start);
            String line = output.substring(start, end < 0 ? output.length() : end);
            int colon = line.indexOf(':');
            if (colon > 0) {
                streams.computeIfAbsent(
                                line.substring(line.startsWith(".") ? 1 : 0, colon), name -> new StringBuilder())
                        .append(line.substring(colon + 1))
                        .append('\n');
            }
            start += line.length() + 1;
        }
        return Maps.transformValues(streams, StringBuilder::toString);
    }

    private Optional<Finding> cut(Map<String, String> streams) {
        return streams.containsKey("end")
                        && IntStream.range(0, probes.size()).allMatch(i -> streams.containsKey(i + "x"))
                ? Optional.empty()
                : Optional.of(Finding.error("output-cut", "the answer of the checks is not whole"));
    }

    private static List<LogLine> keep(String log, String text, Map<String, String> logs) {
        if (text.isEmpty()) {
            return List.of();
        }
        logs.put(log, text);
        return LineSplitter.split(log, text);
    }
}
