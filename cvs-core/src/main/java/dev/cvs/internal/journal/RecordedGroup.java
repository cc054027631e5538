package dev.cvs.internal.journal;

import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Writes down what each poll of a group changed. A group that an earlier runner started gets its past polls back. */
final class RecordedGroup implements ProcessGroup {
    private final Journal journal;
    private final String id;
    private final ProcessGroup processes;
    private final Map<String, List<Object>> states = new HashMap<>();

    RecordedGroup(Journal journal, String id, ProcessGroup processes) {
        this.journal = journal;
        this.id = id;
        this.processes = processes;
    }

    @Override
    public List<ProcessStatus> poll() {
        String question = "poll " + id;
        return journal.replay(question, changes -> resumed().flatMap(group -> group.replay(changes)))
                .orElseGet(() -> {
                    List<ProcessStatus> statuses = processes.poll();
                    journal.record(
                            question,
                            statuses.stream()
                                    .filter(this::isNews)
                                    .map(CompletionCodec::write)
                                    .toList());
                    return statuses;
                });
    }

    /** It is recorded first: a process that was half stopped must not look as if it had died. */
    @Override
    public void stop() {
        if (journal.answer("stop " + id, () -> true, now -> "", past -> false)) {
            processes.stop();
        } else {
            resumed().ifPresent(ResumedGroup::noteStop);
        }
    }

    private boolean isNews(ProcessStatus status) {
        List<Object> state = List.of(status.state(), status.lag(), status.silences());
        return !state.equals(states.put(status.node(), state)) || status.output().length > 0;
    }

    private Optional<ResumedGroup> resumed() {
        return processes instanceof ResumedGroup group ? Optional.of(group) : Optional.empty();
    }
}
