package dev.cvs.training.internal.run;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.io.ByteSource;
import dev.cvs.ConfigException;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.job.JobContext;
import dev.cvs.jobs.internal.failure.FlightDump;
import dev.cvs.jobs.internal.failure.FlightRecords;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;
import dev.cvs.training.internal.plan.FrameworkRecipe;
import dev.cvs.training.internal.plan.Launch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.GZIPInputStream;

/** Asks PyTorch's flight recorder which rank a stalled run is waiting for. */
final class HangInquiry {

    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private HangInquiry() {}

    /** The ranks must still be running, unless their watchdog has written the records already. */
    static List<Finding> ask(JobContext context, FrameworkRecipe recipe, int ranksPerNode) {
        String script = Bundled.withArguments(
                Bundled.script(HangInquiry.class, "flight.sh"), Launch.logFolder(recipe.config()));
        FlightRecords records = new FlightRecords();
        Set<String> heard = new HashSet<>();
        for (ExecResult answer : context.orchestrator()
                .exec(Command.of("node_home=$HOME\n" + script).withTimeout(PATIENCE))) {
            if (answer.succeeded()
                    && answer.stdout()
                                    .lines()
                                    .filter(line -> !add(records, line))
                                    .count()
                            == 0) {
                heard.add(answer.node());
            }
        }
        List<String> nodes = context.nodes();
        Map<FlightRecords.Laggard, String> late = Maps.toMap(
                Iterables.filter(records.suspects(true), laggard -> laggard.rank() / ranksPerNode < nodes.size()),
                laggard -> nodes.get(laggard.rank() / ranksPerNode));
        // Only in our own program do all ranks do the same. In another, one may be stuck in its data.
        boolean proven = recipe.stragglerTolerance().isPresent()
                && nodes.size() > 1
                && heard.size() == nodes.size()
                && late.keySet().stream().allMatch(FlightRecords.Laggard::dumped)
                && Set.copyOf(late.values()).size() == 1;
        return late.entrySet().stream()
                .map(entry -> Finding.of(
                                proven ? Verdict.FAIL : Verdict.ERROR,
                                FlightRecords.CODE,
                                entry.getKey().words())
                        .on(entry.getValue())
                        .labelled(Map.of("rank", String.valueOf(entry.getKey().rank()))))
                .toList();
    }

    /** Says whether the line was a whole record. */
    private static boolean add(FlightRecords records, String line) {
        List<String> words = Splitter.on(' ').splitToList(line);
        try {
            records.add(FlightDump.read(Path.of(words.get(0)), new ByteSource() {
                @Override
                public InputStream openStream() throws IOException {
                    return new GZIPInputStream(
                            new ByteArrayInputStream(Base64.getDecoder().decode(words.get(1))));
                }
            }));
            return true;
        } catch (ConfigException | InvalidPathException damaged) {
            return false;
        }
    }
}
