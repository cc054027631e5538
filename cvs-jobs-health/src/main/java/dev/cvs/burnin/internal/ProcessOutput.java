package dev.cvs.burnin.internal;

import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.Outcome;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The log of one process. Our scripts mark where each run of a tool begins and how it ends, and each such section gets a
 * reader of its own. A log without marks, such as one that somebody saved by hand, is one run.
 */
public final class ProcessOutput {
    private static final Pattern MARK = Pattern.compile("cvs: (?:begin (.+)|end (.+) (\\d{1,3})|listening)");

    private final Supplier<ToolReader> readers;
    private final Map<String, Outcome> sections = new LinkedHashMap<>();
    private final Set<String> early = new HashSet<>();
    private final ToolReader unmarked;
    private ToolReader reader;
    private Optional<String> open = Optional.empty();
    private Optional<ProcessStatus> ending = Optional.empty();
    private boolean listening;

    /** The supplier gives a fresh reader each time. */
    public ProcessOutput(Supplier<ToolReader> readers) {
        this.readers = readers;
        unmarked = readers.get();
        reader = unmarked;
    }

    void follow(ProcessStatus status) {
        status.lines().forEach(this::accept);
        if (status.ended()) {
            ending = Optional.of(status);
        }
    }

    void accept(LogLine line) {
        Matcher mark = MARK.matcher(line.text().strip());
        if (!mark.matches()) {
            reader.accept(line);
        } else if (mark.group(1) != null) {
            closeIncomplete();
            open = Optional.of(mark.group(1));
            reader = readers.get();
        } else if (mark.group(2) != null && open.isPresent()) {
            close(reader.finish(OptionalInt.of(Integer.parseInt(mark.group(3)))));
        } else {
            listening = true;
            early.addAll(sections.keySet());
        }
    }

    boolean listeningOrEnded() {
        return listening || ending.isPresent();
    }

    /** Whether a server's section was over before its script said that the servers listen. */
    public boolean endedBeforeListening(String section) {
        return early.contains(section);
    }

    /** How the process ended; empty while it runs. */
    public Optional<ProcessStatus> ending() {
        return ending;
    }

    /** What a section showed, once it has ended. */
    public Optional<Outcome> section(String name) {
        return Optional.ofNullable(sections.get(name));
    }

    /** What all sections showed, and what is to be said of the process. It names no node. */
    Outcome outcome() {
        closeIncomplete();
        Outcome.Builder outcome = Outcome.builder();
        Map<String, String> facts = new LinkedHashMap<>();
        Optional<Finding> failure = ending.flatMap(ProcessStatus::finding).map(Finding::onNobody);
        Collection<Outcome> parts =
                sections.isEmpty() ? List.of(unmarked.finish(OptionalInt.empty())) : sections.values();
        // Without a section no tool was started, so the script's exit code is no evidence against the node.
        if (!sections.isEmpty()
                || ending.filter(status -> status.state() != State.EXITED).isPresent()) {
            failure.ifPresent(outcome::addFindings);
        }
        for (Outcome part : parts) {
            outcome.addAllMeasurements(part.measurements()).addAllFindings(part.findings());
            facts.putAll(part.facts());
        }
        return outcome.facts(facts).build();
    }

    private void closeIncomplete() {
        open.ifPresent(name -> close(Outcome.builder()
                .from(reader.finish(OptionalInt.empty()))
                .addFindings(Finding.error(ToolReader.INCOMPLETE, "the log ends in the middle of " + name))
                .build()));
    }

    private void close(Outcome outcome) {
        String name = open.orElseThrow();
        sections.put(sections.containsKey(name) ? name + " " + sections.size() : name, outcome);
        open = Optional.empty();
        reader = unmarked;
    }
}
