package dev.cvs.cluster;

import java.util.List;

/** See {@link ProcessGroup#of}. */
final class ScriptedProcessGroup implements ProcessGroup {
    private List<ProcessStatus> next;

    ScriptedProcessGroup(List<ProcessStatus> statuses) {
        next = statuses;
    }

    @Override
    public List<ProcessStatus> poll() {
        List<ProcessStatus> now = next;
        next = now.stream()
                .map(status -> ProcessStatus.builder()
                        .from(status)
                        .output(new byte[0])
                        .lines(List.of())
                        .build())
                .toList();
        return now;
    }

    @Override
    public void stop() {
        next = next.stream()
                .map(status -> status.ended()
                        ? status
                        : ProcessStatus.builder()
                                .from(status)
                                .state(State.STOPPED)
                                .build())
                .toList();
    }
}
