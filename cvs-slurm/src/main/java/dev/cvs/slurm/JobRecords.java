package dev.cvs.slurm;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.cvs.internal.shared.HostList;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads what squeue and sacct print about jobs. */
final class JobRecords {
    // Both list the same fields, with the name last, since it may hold the separator.
    static final String SQUEUE = "squeue --noheader --all --array --states=all"
            + " --Format='JobArrayID:|,State:|,exit_code:|,TimeUsed:|,NodeList:|,Reason:|,Name:' --jobs=";
    static final String SACCT = "SLURM_BITSTR_LEN=0 sacct --noheader --allocations --parsable2"
            + " --format=JobID,State,ExitCode,Elapsed,NodeList,Reason,JobName --jobs=";

    private static final Pattern RECORD = Pattern.compile(
            "(\\d+(?:_\\d+|_\\[[\\d,:%-]+])?)\\|([A-Z_]+)[^|]*\\|(\\d{1,10}(?::\\d{1,3})?)?\\|([^|]*)\\|([^|]*)\\|([^|]*)\\|(.*)");
    private static final Pattern TIME = Pattern.compile("(?:(?:(\\d+)-)?(\\d+):)?(\\d+):(\\d+)");

    /** What Slurm gives as the signal when it could not open the job's output file. */
    private static final int NO_OUTPUT_FILE = 53;

    private JobRecords() {}

    /** One status for each job or element. Other lines, such as a site's banner, are passed over. */
    static List<JobStatus> read(String output) {
        return output.lines()
                .map(line -> RECORD.matcher(line.strip()))
                .filter(Matcher::matches)
                .flatMap(JobRecords::statuses)
                .toList();
    }

    private static Stream<JobStatus> statuses(Matcher record) {
        JobId id = JobId.parse(record.group(1));
        JobState state = Enums.getIfPresent(JobState.class, record.group(2)).or(JobState.UNKNOWN);
        JobStatus.Builder status = JobStatus.builder()
                .state(state)
                .name(record.group(7))
                .elapsed(time(record.group(4)))
                .nodes(nodes(record.group(5)))
                .reason(reason(state, record.group(2), record.group(6)));
        if (record.group(3) != null && (state == JobState.COMPLETED || state == JobState.FAILED)) {
            readExit(record.group(3), state, status);
        }
        return id.elements().isEmpty()
                ? Stream.of(status.id(id).build())
                : id.elements().stream()
                        .map(index -> status.id(id.element(index)).build());
    }

    /** sacct gives CODE:SIGNAL, and squeue the status as wait(2) packs it. */
    private static void readExit(String text, JobState state, JobStatus.Builder status) {
        List<Long> parts = Lists.transform(Splitter.on(':').splitToList(text), Long::valueOf);
        int signal = (int) (parts.size() == 2 ? parts.get(1) : parts.get(0) & 0x7f);
        int code = (int) (parts.size() == 2 ? parts.get(0) : parts.get(0) >> 8 & 0xff);
        if (signal == NO_OUTPUT_FILE) {
            status.reason("its log could not be opened; is the folder on a file system that the nodes share?");
        } else if (signal != 0) {
            status.exitCode(128 + signal);
        } else if (code != 0 || state == JobState.COMPLETED) {
            status.exitCode(code);
        }
    }

    private static Optional<String> reason(JobState state, String shownState, String reason) {
        if (state == JobState.UNKNOWN) {
            return Optional.of("Slurm shows the state " + shownState);
        }
        // For a job that ran, sacct still shows what it last waited for.
        boolean telling = !state.ended() || (state == JobState.CANCELLED && reason.startsWith("Dependency"));
        return Optional.of(reason).filter(text -> telling && !text.isEmpty() && !text.equals("None"));
    }

    private static Duration time(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            return Duration.ZERO;
        }
        IntToLongFunction part = group -> Long.parseLong(requireNonNullElse(time.group(group), "0"));
        return Duration.ofDays(part.applyAsLong(1))
                .plusHours(part.applyAsLong(2))
                .plusMinutes(part.applyAsLong(3))
                .plusSeconds(part.applyAsLong(4));
    }

    private static List<String> nodes(String text) {
        return text.isEmpty() || text.startsWith("None ") || text.startsWith("(") ? List.of() : HostList.expand(text);
    }
}
