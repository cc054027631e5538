package dev.cvs.inference.internal.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.inference.internal.config.SweepPoint;
import dev.cvs.inference.internal.plan.EngineRecipe;
import dev.cvs.inference.internal.plan.HttpCall;
import dev.cvs.inference.internal.plan.HttpReply;
import dev.cvs.inference.internal.plan.ServerPlacement;
import dev.cvs.inference.internal.read.BenchmarkFigures;
import dev.cvs.inference.internal.read.ResultJsonReader;
import dev.cvs.internal.shared.Bundled;
import dev.cvs.log.LogLine;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Clients on the cluster. The runner needs no route to a server, and every answer is kept in a log. */
final class NodeClients implements Clients {
    private static final String FUNCTIONS = Bundled.text(NodeClients.class, "http.sh");
    private static final String CALL_MARK = "cvs-http ";
    private static final Pattern STATUS = Pattern.compile("HTTP/1\\.\\d (\\d{3})");
    private static final Pattern CHUNKED = Pattern.compile("(?im)^transfer-encoding:\\h*chunked");
    private static final Pattern CHUNK = Pattern.compile("(?:\r\n)?([0-9A-Fa-f]{1,7})[^\r\n]*\r\n");

    private final Orchestrator cluster;
    private final EngineRecipe recipe;

    NodeClients(Orchestrator cluster, EngineRecipe recipe) {
        this.cluster = cluster;
        this.recipe = recipe;
    }

    @Override
    public BackgroundWork<List<HttpReply>> call(String name, Map<ServerPlacement, List<HttpCall>> calls) {

        return new NodeWork<>(
                cluster,
                name,
                Maps.transformValues(
                        calls,
                        each -> Command.of(FUNCTIONS + String.join("\n", Lists.transform(each, NodeClients::line)))),
                (placement, transcript) ->
                        replies(requireNonNull(calls.get(placement)).size(), transcript));
    }

    @Override
    public BackgroundWork<BenchmarkFigures> load(SweepPoint cell, List<ServerPlacement> placements) {
        return new NodeWork<>(
                cluster,
                cell.name(),
                Maps.toMap(
                        placements,
                        placement -> ClientLog.command(recipe, placement, recipe.clientScript(placement, cell))),
                (placement, transcript) -> {
                    ClientLog log = ClientLog.read("the benchmark client", transcript);
                    BenchmarkFigures figures =
                            log.result().map(ResultJsonReader::read).orElseGet(BenchmarkFigures::new);
                    log.failure().ifPresent(figures::add);
                    return figures;
                });
    }

    private static String line(HttpCall call) {
        return Shell.join(List.of(
                call.patient() ? "call_patiently" : "call_once",
                call.to().host(),
                call.to().port(),
                call.path(),
                call.body().orElse("")));
    }

    private static List<HttpReply> replies(int count, NodeWork.Transcript transcript) {
        // One character for each byte, since chunks are measured in bytes.
        List<String> answers =
                Splitter.on("\n" + CALL_MARK).splitToList(transcript.bytes().toString(ISO_8859_1));
        List<LogLine> marks = transcript.lines().stream()
                .filter(line -> line.text().startsWith(CALL_MARK))
                .toList();
        return IntStream.range(0, count)
                .mapToObj(index -> index + 1 < answers.size()
                                && transcript.ending().succeeded()
                        ? reply(answers.get(index + 1), Iterables.get(marks, index, null))
                        : new HttpReply(
                                0, "the client's node: " + transcript.ending().describe(), null))
                .toList();
    }

    static HttpReply reply(String marked, @Nullable LogLine line) {
        String raw = marked.substring(marked.indexOf('\n') + 1);
        Matcher status = STATUS.matcher(raw);
        if (!status.lookingAt()) {
            return new HttpReply(0, raw.replaceFirst("(?s).*: ", ""), line);
        }
        List<String> parts = Splitter.onPattern("\r\n\r\n?").limit(2).splitToList(raw);
        String body = parts.size() > 1 ? parts.get(1) : "";
        String whole = CHUNKED.matcher(parts.get(0)).find() ? joined(body) : body;
        return new HttpReply(Integer.parseInt(status.group(1)), new String(whole.getBytes(ISO_8859_1), UTF_8), line);
    }

    private static String joined(String chunks) {
        StringBuilder body = new StringBuilder();
        Matcher chunk = CHUNK.matcher(chunks);
        while (chunk.lookingAt()) {
            int end = Math.min(chunks.length(), chunk.end() + Integer.parseInt(chunk.group(1), 16));
            body.append(chunks, chunk.end(), end);
            chunk.region(end, chunks.length());
        }
        return body.toString();
    }
}
