package dev.cvs.training.internal.read;

import com.google.common.collect.ImmutableSet;
import dev.cvs.jobs.internal.NcclTransport;
import dev.cvs.log.LogLine;
import dev.cvs.training.internal.plan.ExpectedRun;
import dev.cvs.training.internal.read.StepLine.Field;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the logs of one run say besides steps and trouble. All nodes share it: often only one prints a fact. */
final class RunFacts {
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,15}");
    private static final ImmutableSet<String> ARGUMENTS = ImmutableSet.of("seq_length", "train_iters", "fp8");

    /** A value with the line that gives it. */
    record Stated<T>(T value, LogLine line) {}

    final ExpectedRun expected;
    final CheckpointTimes checkpoints = new CheckpointTimes();
    final RankReports ranks = new RankReports();
    final NcclTransport transport = new NcclTransport();

    private final Map<RunFact, Stated<Double>> numbers = new EnumMap<>(RunFact.class);
    private final Map<String, Stated<String>> arguments = new HashMap<>();
    private double memoryGib;
    private double memoryPercent;
    private boolean done;
    private @Nullable LogLine started;

    RunFacts(ExpectedRun expected) {
        this.expected = expected;
    }

    void accept(RunFact fact, MatchResult match, LogLine line, Instant seen) {
        switch (fact) {
            case PLANNED, GLOBAL_BATCH, SEQUENCE_LENGTH -> {
                double unit = match.groupCount() > 1 ? Math.max(1, Double.parseDouble(match.group(2))) : 1;
                numbers.put(fact, new Stated<>(Double.parseDouble(match.group(1)) / unit, line));
            }
            // TorchTitan builds further, smaller meshes after the one that spans all ranks.
            case GPUS -> numbers.putIfAbsent(fact, new Stated<>(product(match.group(1)), line));
            case RESERVED_MIB -> memoryGib = Math.max(memoryGib, Double.parseDouble(match.group(1)) / 1024);
            case MEMORY -> {
                memoryGib = Math.max(memoryGib, Double.parseDouble(match.group(1)));
                memoryPercent = Math.max(memoryPercent, Double.parseDouble(match.group(2)));
            }
            case ARGUMENT -> argument(match.group(1), match.group(2), line);
            case RANK_CHECKSUM -> ranks.checksum(match, line);
            case RANK_TIMES -> ranks.times(match, line);
            case STARTED -> {
                done = false;
                started = line;
            }
            case DONE -> done = true;
            default -> checkpoints.accept(fact, match, line, seen);
        }
    }

    /** Megatron logs the time of a step but no token rate, and TorchTitan the reverse. Each follows from the other. */
    void complete(StepLine step) {
        if (step.has(Field.SECONDS) == step.has(Field.TOKENS)) {
            return;
        }
        double batch = step.has(Field.GLOBAL_BATCH)
                ? step.get(Field.GLOBAL_BATCH)
                : known(RunFact.GLOBAL_BATCH, expected.globalBatch());
        double tokensPerGpu = batch * known(RunFact.SEQUENCE_LENGTH, expected.sequenceLength()) / gpus();
        boolean timed = step.has(Field.SECONDS);
        double other = tokensPerGpu / step.get(timed ? Field.SECONDS : Field.TOKENS);
        if (Double.isFinite(other) && other > 0) {
            step.set(timed ? Field.TOKENS : Field.SECONDS, other);
        }
    }

    /** The number of GPUs, or 0. */
    double gpus() {
        return known(RunFact.GPUS, expected.gpus());
    }

    Optional<Stated<Double>> stated(RunFact fact) {
        return Optional.ofNullable(numbers.get(fact));
    }

    Optional<Stated<String>> argument(String name) {
        return Optional.ofNullable(arguments.get(name));
    }

    double memoryGib() {
        return memoryGib;
    }

    double memoryPercent() {
        return memoryPercent;
    }

    /** Whether the framework has said that training is over. */
    boolean done() {
        return done;
    }

    /** Where training began for the last time, unless it is over. */
    Optional<LogLine> underWaySince() {
        return done ? Optional.empty() : Optional.ofNullable(started);
    }

    private void argument(String name, String value, LogLine line) {
        if (ARGUMENTS.contains(name) || expected.arguments().containsKey(name)) {
            arguments.put(name, new Stated<>(value, line));
        }
        RunFact fact = name.equals("seq_length")
                ? RunFact.SEQUENCE_LENGTH
                : name.equals("train_iters") ? RunFact.PLANNED : null;
        if (fact != null && WHOLE_NUMBER.matcher(value).matches()) {
            numbers.put(fact, new Stated<>(Double.parseDouble(value), line));
        }
    }

    private double known(RunFact fact, OptionalInt otherwise) {
        Stated<Double> stated = numbers.get(fact);
        return stated != null ? stated.value() : otherwise.orElse(0);
    }

    private static double product(String text) {
        return WHOLE_NUMBER
                .matcher(text)
                .results()
                .mapToDouble(number -> Double.parseDouble(number.group()))
                .reduce(1, (one, other) -> one * other);
    }
}
