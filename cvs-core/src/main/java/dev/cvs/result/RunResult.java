package dev.cvs.result;

import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** What a run found. It is saved as {@code result.json} and holds everything that a report needs. */
@Value.Immutable
@JsonDeserialize(builder = RunResult.Builder.class)
@JsonPropertyOrder({
    "format",
    "id",
    "name",
    "verdict",
    "complete",
    "cancelled",
    "started",
    "seconds",
    "nodes",
    "racks",
    "warnings",
    "jobs"
})
public interface RunResult {
    /** The name of the result document in a run folder. */
    String FILE_NAME = "result.json";

    /** The fact that lists, as a host list, the nodes to which the run was narrowed. A whole run lacks it. */
    String ONLY_NODES = "only nodes";

    /** The version of the document's format. */
    @Value.Default
    default int format() {
        return ResultJson.FORMAT;
    }

    /** What tells this run from every other, also after its folder was copied. Saved output is judged without one. */
    Optional<String> id();

    /** The suite's name. */
    String name();

    /** Never {@code SKIPPED}, and never {@code PASS} unless the run is complete. */
    Verdict verdict();

    /** False while the run goes on, and after it was interrupted. */
    boolean complete();

    /** Whether it was ended early on request: by a cancel, an interrupt or a stop. */
    @Value.Default
    default boolean cancelled() {
        return false;
    }

    /** When it began. */
    Instant started();

    /** How long it took. */
    double seconds();

    /** The verdict of every node of the cluster, in order. */
    Map<String, Verdict> nodes();

    /** The rack of each node that has one. */
    Map<String, String> racks();

    /** Trouble that has no bearing on the nodes, such as a report that could not be written. */
    List<String> warnings();

    /** One entry for each job and matrix cell, in order. */
    List<JobResult> jobs();

    /** The winners of the matrices. */
    List<BestCell> best();

    /** The versions of what ran the suite, by name, for the record. */
    Map<String, String> facts();

    /** The suite as it was run, in YAML, with its secrets masked. Saved output is judged without one. */
    Optional<String> suite();

    /** The nodes that a finding proves faulty. */
    default List<String> failedNodes() {
        return nodesThatAre(Verdict.FAIL);
    }

    /** The nodes with this verdict. */
    default List<String> nodesThatAre(Verdict verdict) {
        return List.copyOf(Maps.filterValues(nodes(), verdict::equals).keySet());
    }

    /** The result document. */
    default String toJson() {
        StringWriter json = new StringWriter();
        try {
            writeJson(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json.toString();
    }

    /** Writes the result document without holding it in memory, and leaves the writer open. */
    default void writeJson(Writer out) throws IOException {
        ResultJson.write(this, out);
    }

    /**
     * Reads a result document, or the one in a run folder.
     *
     * @throws ConfigException if it is missing, damaged, or of a newer format
     */
    static RunResult read(Path fileOrFolder) {
        if (Files.isDirectory(fileOrFolder) && Files.notExists(fileOrFolder.resolve(FILE_NAME))) {
            throw new ConfigException(fileOrFolder + ": not a run folder, as it has no " + FILE_NAME
                    + "; name the folder that the run printed last");
        }
        return ResultJson.read(Files.isDirectory(fileOrFolder) ? fileOrFolder.resolve(FILE_NAME) : fileOrFolder);
    }

    /**
     * Reads what {@link #toJson} gave.
     *
     * @throws ConfigException if it is damaged, or of a newer format
     */
    static RunResult fromJson(String json) {
        try {
            return ResultJson.parse("result", new StringReader(TextFiles.withoutByteOrderMark(json)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A builder that starts from this result. */
    default Builder toBuilder() {
        return new Builder().from(this);
    }

    /** Starts an empty result. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link RunResult}. */
    final class Builder extends ImmutableRunResult.Builder {}
}
