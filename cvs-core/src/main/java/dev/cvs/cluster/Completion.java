package dev.cvs.cluster;

import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.OptionalInt;

/** How a command or a process ended on one node. */
public sealed interface Completion permits ExecResult, ProcessStatus {
    /** The node's name. */
    String node();

    /** How it ended. */
    State state();

    /** Present if it {@link State#EXITED}. */
    OptionalInt exitCode();

    /** What went wrong outside the command itself. It is never mixed into the command's output. */
    Optional<String> problem();

    /** Whether it exited with 0 and all its output arrived. */
    default boolean succeeded() {
        return state() == State.EXITED
                && exitCode().orElse(-1) == 0
                && problem().isEmpty();
    }

    /** How it ended, in a few words, such as {@code exited with 7}. */
    default String describe() {
        String how = switch (state()) {
            case RUNNING -> "still running";
            case EXITED -> "exited with " + exitCode().orElse(-1);
            case TIMED_OUT -> "timed out";
            case STOPPED -> "was stopped";
            case UNREACHABLE -> "unreachable";
            case BROKEN -> "could not be run";
        };
        return how + problem().map(problem -> ": " + problem).orElse("");
    }

    /**
     * The usual finding for work that did not succeed, naming the node. A non-zero exit and a timeout are {@code FAIL}.
     * A program that is missing or not executable (127, 126), and every other ending, is {@code ERROR}.
     */
    default Optional<Finding> finding() {
        if (succeeded()) {
            return Optional.empty();
        }
        Finding finding = switch (state()) {
            case EXITED ->
                switch (exitCode().orElse(-1)) {
                    case 0 -> Finding.error("output-cut", describe());
                    case 126, 127 ->
                        Finding.error("missing-tool", describe() + ": a program is missing or not executable");
                    default -> Finding.fail("exit-code", describe());
                };
            case TIMED_OUT -> Finding.fail(Finding.TIMEOUT, describe());
            case UNREACHABLE -> Finding.error("unreachable", describe());
            case BROKEN -> Finding.error("not-run", describe());
            case RUNNING, STOPPED -> Finding.error("unfinished", describe());
        };
        return Optional.of(finding.on(node()));
    }
}
