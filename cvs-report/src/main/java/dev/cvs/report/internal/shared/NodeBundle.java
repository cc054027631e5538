package dev.cvs.report.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.internal.shared.HostList;
import dev.cvs.internal.shared.RetestFacts;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.RunResult;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** Packs what a run knows of one node, for its vendor: findings, measurements, inventory and logs. */
public final class NodeBundle {
    private static final String OTHER_NODE = "(another node)";
    private static final Pattern WORD = Pattern.compile("\\w[\\w-]*+(?:\\.[\\w-]++)*+");

    private static final Pattern HOST_LIST = Pattern.compile("(?<![\\w.-])([\\w.-]++)\\[\\d++[-,][\\d,-]++]");

    /** A result does not say whose address is whose. Versions look alike, but are seldom in a private range. */
    private static final Pattern PRIVATE_ADDRESS = Pattern.compile(
            "(?<![\\w.-])(?:10\\.\\d{1,3}|192\\.168|172\\.(?:1[6-9]|2\\d|3[01])|100\\.\\d{2,3})(?:\\.\\d{1,3}){2}(?![\\w-]|\\.\\d)");

    private final Set<String> ownDevices;
    private final Set<String> names = new HashSet<>();
    private final Set<String> stems;
    private final RunResult run;
    private final String node;

    private NodeBundle(RunResult run, String node) {
        this.run = run;
        this.node = node;
        names.addAll(run.nodes().keySet());
        run.jobs().forEach(job -> names.addAll(RetestFacts.company(job)));
        stems = names.stream().map(name -> name.replaceFirst("\\d+\\D*$", "")).collect(toSet());
        ownDevices = run.jobs().stream()
                .flatMap(job -> job.measurements().stream())
                .filter(value -> value.node().equals(Optional.of(node)))
                .flatMap(value -> Stream.ofNullable(value.labels().get(Measurement.DEVICE)))
                .collect(toSet());
    }

    /**
     * Writes {@code NODE.zip} into the run folder. Secrets were masked when the logs were kept, and the names of the other
     * nodes and all private addresses are masked here.
     *
     * @return the file
     * @throws ConfigException if the run had no such node
     */
    public static Path write(RunResult run, Path folder, String node) {
        if (!run.nodes().containsKey(node) || node.contains("/")) {
            throw new ConfigException("the run has no node '" + node + "'; it has "
                    + HostList.fold(run.nodes().keySet()));
        }
        Path file = folder.resolve(node + ".zip");
        try {
            TextFiles.writeAtomically(file, out -> new NodeBundle(run, node).pack(folder, new ZipOutputStream(out)));
            return file;
        } catch (IOException e) {
            throw new CvsException(file + " could not be written: " + TextFiles.reason(e), e);
        }
    }

    private void pack(Path folder, ZipOutputStream zip) throws IOException {
        RunResult own = RunResult.builder()
                .name(run.name())
                .verdict(requireNonNull(run.nodes().get(node)))
                .complete(run.complete())
                .started(run.started())
                .seconds(run.seconds())
                .nodes(only(run.nodes()))
                .jobs(run.jobs().stream()
                        .filter(job -> job.nodes().containsKey(node))
                        .map(this::narrowed)
                        .toList())
                .build();
        zip.putNextEntry(new ZipEntry(RunResult.FILE_NAME));
        zip.write(masked(own.toJson()).getBytes(UTF_8));
        Path inside = folder.toAbsolutePath().toRealPath();
        for (String log : own.jobs().stream()
                .flatMap(job -> job.logs().stream())
                .distinct()
                .toList()) {
            Path file = inside.resolve(log);
            // A result from elsewhere could name any file.
            if (Files.isRegularFile(file) && file.toRealPath().startsWith(inside)) {
                zip.putNextEntry(
                        new ZipEntry(inside.relativize(file.toRealPath()).toString()));
                try (BufferedReader lines =
                        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
                    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                        zip.write((masked(line) + "\n").getBytes(UTF_8));
                    }
                }
            }
        }
        zip.finish();
    }

    private JobResult narrowed(JobResult job) {
        Optional<String> own = Optional.of(node);
        return JobResult.builder()
                .from(job)
                .verdict(requireNonNull(job.nodes().get(node)))
                .nodes(only(job.nodes()))
                .inventory(only(job.inventory()))
                .findings(job.findings().stream()
                        .filter(finding -> finding.node().equals(own))
                        .toList())
                .measurements(job.measurements().stream()
                        .filter(value -> value.node().equals(own))
                        .toList())
                .logs(job.logs().stream().filter(this::isOwn).toList())
                .series(List.of())
                .facts(Map.of())
                .location(Optional.empty())
                .build();
    }

    private <T> Map<String, T> only(Map<String, T> byNode) {
        return Maps.filterKeys(byNode, node::equals);
    }

    private boolean isOwn(String log) {
        return LogNames.owner(log, names).equals(Optional.of(node));
    }

    private String masked(String text) {
        String unlisted =
                HOST_LIST.matcher(text).replaceAll(list -> stems.contains(list.group(1)) ? "(some nodes)" : "$0");
        return WORD.matcher(PRIVATE_ADDRESS.matcher(unlisted).replaceAll("(an address)"))
                .replaceAll(word -> isOther(word.group()) ? OTHER_NODE : "$0");
    }

    private boolean isOther(String word) {
        return !word.equals(node)
                && !ownDevices.contains(word)
                && Stream.of(word, Splitter.on('.').splitToList(word).get(0))
                        .anyMatch(name -> !name.equals(node) && names.contains(name));
    }
}
