package dev.cvs.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedRunTest {
    @Test
    void runsTheCustomJobOnThisMachine(@TempDir Path folder) throws IOException {
        Path data = Files.writeString(folder.resolve("data"), "content");
        Path cluster = Files.writeString(folder.resolve("cluster.yaml"), "{orchestrator: local, nodes: 'n[1-2]'}");
        Path suite = Files.writeString(folder.resolve("suite.yaml"), """
                jobs:
                  - {name: right, type: hash, config: {file: '%s', sha256: %s}, thresholds: {metric: seconds}}
                  - {name: wrong, type: hash, nodes: n2, config: {file: '%s', sha256: other}}
                """.formatted(
                        data, Hashing.sha256().hashString("content", UTF_8), data));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

        Process run = new ProcessBuilder(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        EmbeddedRun.class.getName(),
                        cluster.toString(),
                        suite.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();

        assertThat(run.getInputStream()).hasContent("FAIL, faulty nodes: [n2]");
    }
}
