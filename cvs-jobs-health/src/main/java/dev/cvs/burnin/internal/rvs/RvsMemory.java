package dev.cvs.burnin.internal.rvs;

import dev.cvs.log.LogLine;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Counts the tests of one action of the mem module. Its lines name no GPU, a GPU with wrong bits merely lacks its PASS, and
 * the action is summed up as passed whatever it found.
 */
final class RvsMemory {
    private static final Pattern TEST = Pattern.compile("mem ++Test ?(\\d{1,2})\\b *+:? *+(PASS|FAIL|elapsedtime)?");
    private static final Pattern WRONG_BITS = Pattern.compile("mem ++(?:Number of errors *+: *+[1-9]|ERROR:)");
    private static final Pattern FINISHED = Pattern.compile("mem ++(\\d++) ++Memory tests *+:");

    private static final class Tally {
        int started;
        int ended;
        LogLine line;

        Tally(LogLine line) {
            this.line = line;
        }
    }

    private final RvsAction action;
    private final NavigableMap<Integer, Tally> tests = new TreeMap<>();

    RvsMemory(RvsAction action) {
        this.action = action;
    }

    /** Whether the line was one of this module's. At the level INFO, tests also report their progress. */
    boolean read(String message, boolean info, LogLine line) {
        Matcher test = TEST.matcher(message);
        Matcher finished = FINISHED.matcher(message);
        if (WRONG_BITS.matcher(message).lookingAt()) {
            action.result("", new RvsAction.Result(false, "a GPU read wrong bits: " + message, line));
        } else if (finished.lookingAt()) {
            action.gpus.add(finished.group(1));
        } else if (!info && test.lookingAt()) {
            Tally tally = tests.computeIfAbsent(Integer.parseInt(test.group(1)), number -> new Tally(line));
            if (test.group(2) == null) {
                tally.started++;
                tally.line = line;
            } else if (!test.group(2).equals("elapsedtime")) {
                tally.ended++;
                action.result("", new RvsAction.Result(test.group(2).equals("PASS"), message, line));
            }
        } else {
            return false;
        }
        return true;
    }

    /** How often the first test ran: once for each GPU and repetition. */
    int runs() {
        return tests.isEmpty()
                ? 0
                : Math.max(
                        tests.firstEntry().getValue().started,
                        tests.firstEntry().getValue().ended);
    }

    /** Fails each test that lacks a PASS although it is over, and awaits the others. */
    void conclude(boolean actionEnded) {
        for (Map.Entry<Integer, Tally> test : List.copyOf(tests.entrySet())) {
            Tally tally = test.getValue();
            if (tally.ended >= tally.started) {
                continue;
            }
            if (actionEnded
                    || tests.tailMap(test.getKey(), false).values().stream()
                            .anyMatch(later -> later.started >= tally.started)) {
                String text = "memory test " + test.getKey() + " passed in only " + tally.ended + " of " + tally.started
                        + " runs, which is how RVS shows wrong bits";
                action.result("", new RvsAction.Result(false, text, tally.line));
            } else {
                action.await("test " + test.getKey());
            }
        }
    }
}
