package dev.cvs.report;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.cvs.cluster.Node;
import dev.cvs.internal.judge.Verdicts;
import dev.cvs.job.Outcome;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.JobResult;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {

    private static final Metric RATE = Metric.higher("rate", "GB/s", Measurement.DEVICE);

    @TempDir
    Path folder;

    private int count;

    /** A run of three nodes, in each of which one GPU with this serial number reaches 100, but that of n1 the given rate. */
    private void run(double day, String serial, double rate, String... failing) throws IOException {
        List<String> nodes = List.of("n1", "n2", "n3");
        Outcome.Builder outcome = Outcome.builder();
        for (String node : nodes) {
            outcome.addMeasurements(RATE.measured(node.equals("n1") ? rate : 100)
                            .on(node)
                            .labelled(Map.of("device", "gpu0")))
                    .putInventory(
                            node,
                            new Inventory(List.of(new Inventory.Part(
                                    "gpu", "gpu0", "", Optional.of(node.equals("n1") ? serial : node), Map.of()))));
        }
        Stream.of(failing)
                .forEach(node -> outcome.addFindings(
                        Finding.fail("ecc", "<b>errors").on(node).labelled(Map.of("device", "gpu0"))));
        save(day, nodes, outcome.build());
    }

    private void save(double day, List<String> nodes, Outcome outcome) throws IOException {
        Instant started = Instant.ofEpochSecond((long) (day * 86_400));
        JobResult job = Verdicts.job(nodes, outcome, List.of(RATE), List.of())
                .name("j")
                .type("t")
                .started(started)
                .seconds(1)
                .build();
        // The folders' names are in the opposite order to the runs.
        Files.writeString(
                Files.createDirectory(folder.resolve("run" + (9000 - count++))).resolve(RunResult.FILE_NAME),
                Verdicts.run("s", Lists.transform(nodes, Node::named), List.of(job), true)
                        .started(started)
                        .seconds(1)
                        .build()
                        .toJson());
    }

    private History history() {
        return History.of(List.of(folder, folder.resolve("run9000")));
    }

    @Test
    void aRecentFaultCountsMoreThanTwoOldOnes() throws IOException {
        run(1, "a", 100, "n2");
        run(2, "a", 100);
        run(3, "a", 100, "n2");
        run(60, "a", 100, "n3");

        assertThat(history().runs()).isEqualTo(4);
        assertThat(history().nodes())
                .extracting(History.NodeRecord::node, History.NodeRecord::failures)
                .containsExactly(tuple("n3", 1), tuple("n2", 2), tuple("n1", 0));
        assertThat(history().toHtml()).contains("&lt;b&gt;errors");
    }

    @Test
    void aNewSerialNumberStartsThePartAfresh() throws IOException {
        for (int day = 1; day <= 6; day++) {
            run(day, "old", 100 - 3 * day, "n1");
        }
        assertThat(history().drifts())
                .containsExactly(new History.Drift("n1", "j", "rate[device=gpu0]", "GB/s", 94, 85));
        run(7, "new", 80);

        History.NodeRecord node = history().only("n1").nodes().get(0);
        assertThat(node.failures()).isZero();
        assertThat(node.events())
                .hasSize(7)
                .last()
                .extracting(History.Event::code)
                .isEqualTo("replaced");
        assertThat(history().drifts()).isEmpty();
    }

    @Test
    void scatterIsNoDriftAndADamagedResultCostsOnlyItself() throws IOException {
        for (double rate : List.of(100, 85, 104, 90, 101, 84)) {
            run(count, "a", rate);
        }
        Files.writeString(
                Files.createDirectory(folder.resolve("cut")).resolve(RunResult.FILE_NAME), "{\"format\": 1, ");

        assertThat(history().drifts()).isEmpty();
        assertThat(history().unreadable()).singleElement().asString().contains("cut/result.json");
    }

    /** Every 14 days of the trace's second half, it takes the 20 most suspect of 400 nodes. Chance would hit 5%. */
    @Test
    @EnabledIfEnvironmentVariable(named = "CVS_CORPUS", matches = ".+")
    void theRankingForetellsFaultsOfARealCluster() throws IOException {
        List<JsonNode> events = ImmutableList.copyOf(new ObjectMapper()
                .readTree(Path.of(System.getenv("CVS_CORPUS"), "fault-trace/fault_trace.json")
                        .toFile()));
        int next = 0;
        int hits = 0;
        int all = 0;
        for (int day = 174; day + 14 <= 348; day += 14) {
            for (; events.get(next).get("event_time").asDouble() < day; next++) {
                String node = events.get(next).get("node_id").asText();
                Outcome.Builder outcome = Outcome.builder().addChecked(node);
                if (isFault(events.get(next))) {
                    outcome.addFindings(Finding.fail("fault", "").on(node));
                }
                save(events.get(next).get("event_time").asDouble(), List.of(node), outcome.build());
            }
            Set<String> suspects = history().nodes().stream()
                    .limit(20)
                    .map(History.NodeRecord::node)
                    .collect(toSet());
            int end = day + 14;
            Set<String> failing = events.stream()
                    .skip(next)
                    .filter(event -> isFault(event) && event.get("event_time").asDouble() < end)
                    .map(event -> event.get("node_id").asText())
                    .collect(toSet());
            hits += Sets.intersection(suspects, failing).size();
            all += failing.size();
        }

        assertThat((double) hits / all).as("%d of %d", hits, all).isGreaterThan(0.15);
    }

    private static boolean isFault(JsonNode event) {
        return event.get("event_type").asText().equals("fault_start");
    }
}
