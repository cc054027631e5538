package dev.cvs.testkit;

import java.util.Set;

/**
 * One operation on a {@link FakeOrchestrator}, on however many nodes.
 *
 * @param number counted from 0
 * @param origin for a poll, the number of the step that started its processes; otherwise its own
 */
record FakeStep(int number, Kind kind, Set<String> nodes, int origin) {
    enum Kind {
        EXEC,
        START,
        /** Only a group's first poll is a step. */
        POLL,
        TRANSFER
    }
}
