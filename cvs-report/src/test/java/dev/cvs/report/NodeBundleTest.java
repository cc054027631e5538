package dev.cvs.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.cvs.ConfigException;
import dev.cvs.report.internal.shared.NodeBundle;
import dev.cvs.result.Finding;
import dev.cvs.result.Inventory;
import dev.cvs.result.JobResult;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeBundleTest {
    @TempDir
    Path folder;

    @Test
    void holdsWhatIsKnownOfOneNodeAndNothingOfTheOthers() throws IOException {
        Path run = Files.createDirectories(folder.resolve("run/job")).getParent();
        Files.writeString(folder.resolve("n1.log"), "outside");
        Files.writeString(
                run.resolve("job/n1.main.log"),
                "n1 lost its peer n10.site at $1 10.1.2.3 of n[1,10] and p7, driver 6.10.5.1\n");
        Files.writeString(run.resolve("job/n1.b.log"), "of another node");
        Map<String, Verdict> nodes = ImmutableMap.of("n1", Verdict.FAIL, "n10", Verdict.FAIL, "n1.b", Verdict.PASS);
        Map<String, Inventory> parts = Maps.toMap(
                nodes.keySet(),
                node -> new Inventory(
                        List.of(new Inventory.Part("gpu", "gpu0", "G", Optional.of("S" + node.length()), Map.of()))));
        RunResult result = RunResult.builder()
                .name("s")
                .verdict(Verdict.FAIL)
                .complete(true)
                .started(Instant.EPOCH)
                .seconds(1)
                .nodes(nodes)
                .suite("nodes: n10")
                .addJobs(JobResult.builder()
                        .name("job")
                        .type("health")
                        .verdict(Verdict.FAIL)
                        .gated(false)
                        .started(Instant.EPOCH)
                        .seconds(1)
                        .nodes(nodes)
                        .inventory(parts)
                        .putFacts(JobResult.PARTNERS, "p[7-8]")
                        .addFindings(
                                Finding.fail("mine", "slower than n10").on("n1"),
                                Finding.fail("theirs", "hot").on("n10"))
                        .addLogs("job/n1.main.log", "job/n1.b.log", "../n1.log")
                        .build())
                .build();

        try (ZipFile zip = new ZipFile(NodeBundle.write(result, run, "n1").toFile())) {
            assertThat(zip.stream().map(ZipEntry::getName)).containsExactly("result.json", "job/n1.main.log");
            assertThat(zip.getInputStream(zip.getEntry("job/n1.main.log")))
                    .hasContent(
                            "n1 lost its peer (another node) at $1 (an address) of (some nodes) and (another node), driver 6.10.5.1");
            String json =
                    new String(zip.getInputStream(zip.getEntry("result.json")).readAllBytes(), UTF_8);
            assertThat(json).contains("S2", "mine").doesNotContain("S3", "theirs", "n10");
            assertThat(RunResult.fromJson(json).failedNodes()).containsExactly("n1");
        }
        assertThatThrownBy(() -> NodeBundle.write(result, run, "n2")).isInstanceOf(ConfigException.class);
    }
}
