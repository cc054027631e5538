package dev.cvs.cli.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** {@code metrics.prom} and the alert rules, with the real node_exporter and promtool. */
@EnabledIfEnvironmentVariable(named = "CVS_LAB", matches = ".+")
class PrometheusLabTest {

    private static final Path RULES = Cli.ROOT.resolve("examples/monitoring/alerts.yaml");

    @TempDir
    Path folder;

    private Path metrics() {
        Path file = folder.resolve("cvs.prom");
        Cli.run(
                "vet",
                Cli.file(folder, "gate.yaml", """
                        jobs:
                          - name: 'a "b\\'
                            type: command
                            config: {run: 'echo 5; echo 7; [ $CVS_NODE = n1 ]', metrics: {name: bw, pattern: '(.+)', better: higher}}
                            thresholds: {metric: bw, min: 1}
                        """),
                "--cluster",
                Cli.file(folder, "cluster.yaml", "{orchestrator: local, nodes: 'n[1-2]'}"),
                "--vetted",
                "/dev/null",
                "--cordoned",
                "/dev/null",
                "--metrics",
                file);
        return file;
    }

    @Test
    void nodeExporterServesTheFileAsAnotherUser() throws IOException {
        Lab.run(List.of("sh", "-c", "promtool check metrics <\"$0\"", metrics().toString()));
        Files.move(
                folder.resolve("cvs.prom"),
                Files.createDirectories(Lab.folder().resolve("textfiles")).resolve("cvs.prom"),
                StandardCopyOption.REPLACE_EXISTING);

        String page = Lab.on("lab0", Lab.AS_TESTER + """
                prometheus-node-exporter --web.listen-address=127.0.0.1:9100 --collector.disable-defaults \\
                  --collector.textfile --collector.textfile.directory=/mnt/textfiles >/dev/null 2>&1 &
                for try in {1..100}; do busybox wget -qO- http://127.0.0.1:9100/metrics 2>/dev/null && break; sleep 0.2; done
                kill $!
                """);

        assertThat(page)
                .contains(
                        "node_textfile_scrape_error 0",
                        "cvs_node_verdict{node=\"n2\",suite=\"gate\",verdict=\"FAIL\"} 1",
                        "unit=\"\"} 5");
    }

    @Test
    void theRulesFireForAFaultAndThenForAGateThatHasStopped() throws IOException {
        String series = Files.readAllLines(metrics()).stream()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.replaceFirst(
                        "(.*) (\\S+)",
                        "  - {series: '$1', values: '" + (line.contains("timestamp") ? "0" : "$2") + "+0x90'}\n"))
                .collect(joining());
        Path test = Cli.file(folder, "test.yaml", """
                rule_files: ['%s']
                tests:
                - interval: 1m
                  input_series:
                %s
                  promql_expr_test:
                  - expr: count by (alertname, node) (ALERTS{alertstate="firing"})
                    eval_time: 30m
                    exp_samples: [{labels: '{alertname="CvsNodeFailed", node="n2"}', value: 1}]
                  - expr: count(ALERTS{alertname="CvsGateStopped"})
                    eval_time: 70m
                    exp_samples: [{labels: '{}', value: 1}]
                  - expr: count(ALERTS{alertname="CvsGateVanished", alertstate="firing"})
                    eval_time: 120m
                    exp_samples: [{labels: '{}', value: 1}]
                """.formatted(RULES, series));

        assertThat(Lab.run(List.of("promtool", "test", "rules", test.toString())))
                .contains("SUCCESS");
    }
}
