package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Orchestrator;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.RunResult;
import dev.cvs.result.Verdict;
import dev.cvs.suite.Suite;
import dev.cvs.suite.SuiteRunner;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FreeMemoryCheckTest {
    private static final String SERVICES = "META-INF/services/dev.cvs.health.Check";

    @TempDir
    Path folder;

    @Test
    void measuresWhatTheProbePrintedAndNothingElse() {
        Inspection node = mock(Inspection.class);
        LogLine line = new LogLine("n1.log", 2, "MemAvailable:    2097152 kB");
        when(node.config()).thenReturn(HealthConfig.builder().build());
        when(node.output("free-memory")).thenReturn(Optional.of(List.of(new LogLine("n1.log", 1, "noise"), line)));

        new FreeMemoryCheck().judge(node);

        verify(node).measure(any());
        verify(node)
                .measure(Metric.higher("memory_available", "GiB").measured(2).shownBy(line));
        verify(node, never()).report(any());
    }

    @Test
    void failsThisMachineIfTooMuchIsAsked() throws IOException {
        try (Orchestrator local = Orchestrator.open(Cluster.local())) {
            RunResult result = SuiteRunner.on(local).run(Suite.read(suite("1000TiB")));

            assertThat(result.failedNodes()).containsExactly("localhost");
            assertThat(result.jobs().get(0).findings())
                    .extracting(Finding::code)
                    .containsExactly("low-memory");
        }
    }

    @Test
    void aBadOptionIsRefusedWithTheSuite() {
        assertThatThrownBy(() -> Suite.read(suite("much")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("much");
    }

    @Test
    void itIsFoundThroughTheCallersPluginsWhateverTheThreadSees() throws IOException {
        Plugins with = Plugins.load();
        Plugins without = Plugins.load(new ClassLoader(getClass().getClassLoader()) {
            @Override
            public Enumeration<URL> getResources(String name) throws IOException {
                List<URL> found = Collections.list(super.getResources(name));
                found.removeIf(url -> url.getPath().endsWith("/examples/target/classes/" + SERVICES));
                return Collections.enumeration(found);
            }
        });
        Path file = suite("1KiB");

        try (Orchestrator local = Orchestrator.open(Cluster.local())) {
            Suite suite = without.inContext(() -> Suite.read(file, with));
            RunResult result = without.inContext(
                    () -> SuiteRunner.on(local).withPlugins(with).run(suite));

            assertThat(result.verdict()).isEqualTo(Verdict.PASS);
            assertThatThrownBy(() -> SuiteRunner.on(local).withPlugins(without).run(suite))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("unknown check 'free-memory'");
        }
    }

    private Path suite(String least) throws IOException {
        return Files.writeString(
                folder.resolve("suite.yaml"),
                "jobs: [{type: health, config: {checks: free-memory, options: {free-memory: {min: " + least + "}}}}]");
    }
}
