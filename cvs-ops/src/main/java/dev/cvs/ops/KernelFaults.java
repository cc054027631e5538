package dev.cvs.ops;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Node;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.HealthJobFactory;
import dev.cvs.health.KernelLogConfig;
import dev.cvs.health.internal.shared.KernelStamps;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.LineSplitter;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.JobResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.LogVerifier;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipException;

/** What the kernels of a job's nodes have logged against those nodes. */
final class KernelFaults {
    private static final int HEAD_CHARS = 4096;

    /** Without Slurm's word, the job is taken to have run for this long before its last output. */
    private static final Duration USUAL_LENGTH = Duration.ofHours(1);

    /** The kernel may report a fault a little after the job has died of it. */
    private static final Duration AFTERMATH = Duration.ofMinutes(2);

    /** The faults that may have ended the job, each on its node. */
    final List<Finding> during = new ArrayList<>();

    /** Those that came only after its end. */
    final List<Finding> later = new ArrayList<>();

    /** The nodes that were asked although nothing says that the job ran on them. */
    final Set<String> bystanders = new HashSet<>();

    /** Whether most of the file's first lines are a kernel's. */
    static boolean isKernelLog(Path file) throws IOException {
        CharBuffer head = CharBuffer.allocate(HEAD_CHARS);
        try (Reader text = new BufferedReader(TextFiles.open(file))) {
            text.read(head);
        } catch (EOFException | ZipException damaged) {
            // The reader of logs says so, after taking what it can.
            return false;
        }
        List<String> lines = LineSplitter.split(file.toString(), head.flip().toString()).stream()
                .map(LogLine::text)
                .filter(line -> !line.isBlank())
                .toList();
        return 2 * lines.stream().filter(KernelStamps::marks).count() > lines.size();
    }

    void read(Path file) {
        LogVerifier.of(new HealthJobFactory(), ImmutableMap.of("check", "kernel-log", "kernel_log.fail_on", "critical"))
                .verify(List.of(file))
                .jobs()
                .stream()
                .flatMap(job -> job.findings().stream())
                .filter(finding -> finding.verdict() == Verdict.FAIL)
                .forEach(finding -> during.add(finding.on(finding.node().orElse(RankLocator.nameOf(file)))));
    }

    /** Reads the logs on the job's nodes, and returns what kept it from doing so. */
    List<Finding> fetch(Orchestrator cluster, Optional<SlurmRecord> slurm, Instant lastWritten) {
        List<String> all = Node.names(cluster.nodes());
        Set<String> ran = Set.copyOf(slurm.map(job -> job.status().nodes()).orElse(all));
        List<String> nodes = all.stream().filter(ran::contains).toList();
        if (nodes.isEmpty()) {
            throw new ConfigException(
                    "the cluster has none of the job's nodes, which are " + HostList.fold(new TreeSet<>(ran)));
        }
        if (slurm.isEmpty()) {
            bystanders.addAll(nodes);
        }
        Instant start = slurm.flatMap(SlurmRecord::start).orElse(lastWritten.minus(USUAL_LENGTH));
        Instant end = slurm.flatMap(SlurmRecord::end).orElse(lastWritten).plus(AFTERMATH);
        List<JobResult> logs = SuiteRunner.on(cluster.on(nodes))
                .run(Suite.of("kernel-logs", List.of(logSince("start", start), logSince("end", end))))
                .jobs();
        // A finding quotes the first of its events, so one that quotes the same since the end had none before.
        Set<List<Object>> sinceEnd = end.isBefore(Instant.now())
                ? logs.get(1).findings().stream().map(KernelFaults::event).collect(toSet())
                : Set.of();
        List<Finding> findings = logs.get(0).findings();
        findings.stream()
                .filter(finding -> finding.verdict() == Verdict.FAIL)
                .forEach(fault -> (sinceEnd.contains(event(fault)) ? later : during).add(fault));
        return findings.stream()
                .filter(finding -> finding.verdict() == Verdict.ERROR)
                .toList();
    }

    private static List<Object> event(Finding fault) {
        return List.of(fault.node(), fault.evidence().map(LogLine::text));
    }

    private static JobSpec logSince(String name, Instant moment) {
        Duration age = Duration.ofSeconds(
                Math.max(1, Duration.between(moment, Instant.now()).toSeconds() + 1));
        HealthConfig config = HealthConfig.builder()
                .addChecks("kernel-log")
                .sudo(true)
                .kernelLog(KernelLogConfig.builder().since(age).build())
                .build();
        return JobSpec.builder(name, new HealthJobFactory(), config).build();
    }
}
