package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.internal.config.SuiteFile;
import dev.cvs.internal.shared.ConfigKey;
import dev.cvs.internal.shared.ConfigType;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Threshold;
import dev.cvs.suite.Locate;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The pages that are made from the code. With {@code -Dcvs.rewrite}, the tests write them anew. */
class GeneratedPagesTest {

    private static final String FINDINGS = TextFiles.read(
            Cli.ROOT.resolve("cvs-report/src/main/resources/dev/cvs/report/internal/shared/findings.tsv"));
    private static final String MADE = "<!-- GeneratedPagesTest writes this page; see testing.md. -->\n";

    private static void assertPage(String name, String text) throws IOException {
        Path page = Cli.ROOT.resolve("docs").resolve(name);
        if (System.getProperty("cvs.rewrite") != null) {
            Files.writeString(page, MADE + text);
        }
        assertThat(page).as("run this test with -Dcvs.rewrite").content(UTF_8).isEqualTo(MADE + text);
    }

    @Test
    void theKeysAreThoseOfTheConfigurationClasses() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Keys

                These are all the keys of cluster files and suite files. A dot stands for nesting, so `gpu.count` is written
                `gpu: {count: 8}`. `cvs list TYPE` prints the same for one job type, with its metrics.
                """);
        page.append(keys("A cluster file", "", Cluster.class))
                .append(ownKeys("A suite file", SuiteFile.Document.class))
                .append(ownKeys("A job", SuiteFile.Entry.class))
                .append(keys("A job's locate", "", Locate.class))
                .append(keys("A threshold", "", Threshold.class));
        Plugins.load().jobTypes().stream()
                .filter(type -> !type.getClass()
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .getPath()
                        .contains("test-classes"))
                .forEach(type -> page.append(keys(type.type(), type.description(), type.configClass())));

        assertPage("keys.md", page.toString());
    }

    private static String keys(String title, String about, Class<?> type) {
        return "\n## " + title + "\n\n" + (about.isEmpty() ? "" : about + "\n\n")
                + "| Key | Takes | Meaning |\n| --- | --- | --- |\n"
                + ConfigKey.of(type).stream()
                        .map(ListCommand::describe)
                        .map(cells -> row("`" + cells.get(0) + "`", cells.get(1), cells.get(2)))
                        .collect(joining());
    }

    /** What these hold is read apart, and has tables of its own. */
    private static String ownKeys(String title, Class<?> type) {
        return "\n## " + title + "\n\n| Key | Meaning |\n| --- | --- |\n"
                + new ConfigType(type)
                        .keys().values().stream()
                                .map(key -> "| `" + key.name() + "` | " + ConfigKey.helpOf(key) + " |\n")
                                .collect(joining());
    }

    private static String row(String first, String second, String third) {
        return "| " + first + " | " + second + " | " + third.replaceAll("[|<*]", "\\\\$0") + " |\n";
    }

    @Test
    void theFindingCodesAreThoseThatTheReportsAdviseOn() throws IOException {
        assertPage(
                "findings.md",
                """
                # Finding codes

                Every finding has a code, which is stable, and a message, which is not. A health check of your own, such as a
                `script`, uses its name as the code. The reports show the last column as the next step.
                """
                        + FINDINGS.lines()
                                .map(line -> line.startsWith("# ")
                                        ? "\n#" + line + "\n\n| Code | Meaning | What to do |\n| --- | --- | --- |\n"
                                        : findingRow(Splitter.on('\t').splitToList(line)))
                                .collect(joining()));
    }

    private static String findingRow(List<String> cells) {
        return row(
                "`" + cells.get(0).replace(" ", "`, `") + "`",
                cells.get(1),
                cells.get(2).replaceAll("(?:cvs [a-z]+(?: --[a-z]+)?|--[a-z-]+)", "`$0`"));
    }

    @Test
    void everyCodeThatTheSourcesSpellOutIsExplained() throws IOException {
        Set<String> explained = FINDINGS.lines()
                .flatMap(line -> Splitter.on(' ').splitToStream(line.replaceFirst("\t.*", "")))
                .collect(toSet());
        Pattern code = Pattern.compile("Finding\\.(?:fail|error|warning)\\(\\s*\"([a-z-]+)\",");
        try (Stream<Path> modules = Files.list(Cli.ROOT)) {
            assertThat(modules.filter(
                                    module -> module.getFileName().toString().matches("cvs-(core|jobs-\\w+|ops|slurm)"))
                            .flatMap(module -> Streams.stream(
                                    MoreFiles.fileTraverser().breadthFirst(module.resolve("src/main/java"))))
                            .filter(Files::isRegularFile)
                            .flatMap(file -> code.matcher(TextFiles.read(file)).results())
                            .map(found -> found.group(1))
                            .distinct())
                    .hasSizeGreaterThan(100)
                    .filteredOn(found -> !explained.contains(found))
                    .isEmpty();
        }
    }
}
