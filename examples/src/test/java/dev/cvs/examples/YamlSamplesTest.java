package dev.cvs.examples;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.ops.Acceptance;
import dev.cvs.suite.Suite;
import dev.cvs.testkit.FakeOrchestrator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/**
 * The YAML in the pages. A sample is a suite, a list of jobs, a cluster, a hardware file, or keys that an example job of the page's types
 * must accept, beside its {@code config} or within it. Left out are another tool's file, which says its name in a
 * comment, and a sample that fetches a secret, which would be the developer's own.
 */
class YamlSamplesTest {
    private static final String FOREIGN = "(?s)[^\n]*# \\.\\S+\\.ya?ml.*";

    private static final String FETCHES_A_SECRET = "(?s).*(password|passphrase|token|key): *\\{ *(env|file):.*";

    private static final Map<String, String> TYPES_OF_PAGE = Map.of(
            "training",
            "megatron|primus|torchtitan|maxtext",
            "inference",
            "vllm|sglang|openai",
            "health",
            "health",
            "perftest",
            "perftest",
            "locate",
            "rccl",
            "suites",
            "command|rccl");

    private final Plugins plugins = Plugins.load();
    private final Yaml yaml = new Yaml();

    @TempDir
    Path folder;

    static Stream<Docs.Sample> samples() {
        return Docs.samples("yaml").stream()
                .filter(sample ->
                        !sample.text().matches(FOREIGN) && !sample.text().matches(FETCHES_A_SECRET));
    }

    @ParameterizedTest
    @MethodSource("samples")
    void isAccepted(Docs.Sample sample) throws IOException {
        read(sample.text(), TYPES_OF_PAGE.getOrDefault(sample.place().replaceAll("^.*/|\\.md.*", ""), "command"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jobs: [{type: rcl}]",
                "- {type: rccl, time: 1s}",
                "{nodes: n1, usr: a}",
                "falling_los: true",
                "max_size: 1GiB"
            })
    void aSlipWouldBeNoticed(String text) {
        assertThatThrownBy(() -> read(text, "megatron")).isInstanceOf(ConfigException.class);
    }

    private void read(String text, String types) throws IOException {
        Object sample = yaml.load(text);
        if (!(sample instanceof Map<?, ?> keys)) {
            Suite.read(file("jobs:\n" + text), plugins);
        } else if (keys.containsKey("jobs")) {
            Suite.read(file(text), plugins);
        } else if (keys.containsKey("nodes") && !keys.containsKey("type")) {
            Cluster.read(file(text), plugins);
        } else if (keys.containsKey("nics")) {
            Acceptance.on(FakeOrchestrator.of("n1")).withHardware(file(text));
        } else if (keys.containsKey("orchestrator")) {
            Cluster.read(file(text + "nodes: n1\n"), plugins);
        } else {
            readAsPartOfAJob(keys, types);
        }
    }

    private void readAsPartOfAJob(Map<?, ?> keys, String types) throws IOException {
        Set<String> refusals = new LinkedHashSet<>();
        for (Map<?, ?> job : exampleJobs(types)) {
            Map<?, ?> config = job.get("config") instanceof Map<?, ?> given ? given : Map.of();
            for (Map<?, ?> part : List.<Map<?, ?>>of(keys, Map.of("config", keys))) {
                Map<?, ?> own = part.get("config") instanceof Map<?, ?> given ? given : Map.of();
                Map<?, ?> whole =
                        merged(merged(Map.of("type", job.get("type")), part), Map.of("config", merged(config, own)));
                try {
                    Suite.read(file(yaml.dump(Map.of("jobs", List.of(whole)))), plugins);
                    return;
                } catch (ConfigException e) {
                    refusals.addAll(e.problems());
                }
            }
        }
        throw new ConfigException(List.copyOf(refusals));
    }

    private List<Map<?, ?>> exampleJobs(String types) {
        return Docs.files("examples/suites", ".*\\.yaml").stream()
                .map(file -> yaml.<Map<String, List<Map<?, ?>>>>load(Docs.read(file)))
                .flatMap(suite -> suite.get("jobs").stream())
                .filter(job -> job.get("type").toString().matches(types))
                .toList();
    }

    private static Map<?, ?> merged(Map<?, ?> base, Map<?, ?> changes) {
        return ImmutableMap.builder().putAll(base).putAll(changes).buildKeepingLast();
    }

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("sample.yaml"), text);
    }
}
