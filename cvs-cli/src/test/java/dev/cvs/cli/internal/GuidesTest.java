package dev.cvs.cli.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import dev.cvs.Shell;
import dev.cvs.internal.shared.TextFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Follows the guides as a reader would. The {@code sh} blocks of a page run in order in an empty folder, and exit with 0 unless a
 * comment says otherwise. Each line of a {@code text} block must be in the output of the block before it.
 */
@Execution(ExecutionMode.CONCURRENT)
class GuidesTest {

    private static final Pattern STEP = Pattern.compile("(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?");
    private static final Pattern EXIT = Pattern.compile("# exits with (\\d)( on a machine without GPUs)?");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "getting-started",
                "guides/accept-a-cluster",
                "guides/find-the-slow-node",
                "guides/why-a-job-died",
                "guides/back-to-service"
            })
    void everyStepDoesWhatThePageSays(String page) throws IOException, InterruptedException {
        String cvs = "cvs() { "
                + Shell.join(List.of(
                        System.getProperty("java.home") + "/bin/java",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName()))
                + " \"$@\"; }\n";
        List<MatchResult> steps = STEP.matcher(TextFiles.read(Cli.ROOT.resolve("docs/" + page + ".md")))
                .results()
                .toList();

        assertThat(steps).isNotEmpty();
        for (MatchResult step : steps) {
            Process bash = new ProcessBuilder("bash", "-ec", cvs + step.group(1))
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
            Matcher exit = EXIT.matcher(step.group(1));
            // The machine's own hardware decides the verdict of an acceptance.
            List<Integer> codes = !exit.find()
                    ? List.of(0)
                    : exit.group(2) == null ? List.of(Integer.valueOf(exit.group(1))) : List.of(0, 1, 3);

            assertThat(bash.waitFor()).as(step.group(1) + output).isIn(codes);
            Strings.nullToEmpty(step.group(2))
                    .lines()
                    .forEach(line -> assertThat(output).containsIgnoringWhitespaces(line));
        }
    }

    @Test
    void everyLinkBetweenThePagesLeadsSomewhere() {
        Pattern link = Pattern.compile("]\\((?!http)([^)#\\s]*)(?:#([^)]+))?\\)");
        List<String> broken = new ArrayList<>();
        for (Path page : Iterables.concat(
                List.of(Cli.ROOT.resolve("README.md"), Cli.ROOT.resolve("CHANGELOG.md")),
                Iterables.filter(
                        MoreFiles.fileTraverser().breadthFirst(Cli.ROOT.resolve("docs")),
                        file -> file.toString().endsWith(".md")))) {
            link.matcher(TextFiles.read(page).replaceAll("(?s)```.*?```|`[^`\n]*`", ""))
                    .results()
                    .forEach(found -> {
                        Path target = found.group(1).isEmpty() ? page : page.resolveSibling(found.group(1));
                        if (!Files.exists(target)
                                || (found.group(2) != null && !anchors(target).contains(found.group(2)))) {
                            broken.add(page.getFileName() + ": " + found.group());
                        }
                    });
        }

        assertThat(broken).isEmpty();
    }

    private static List<String> anchors(Path page) {
        return TextFiles.read(page)
                .lines()
                .filter(line -> line.matches("#+ .*"))
                .map(line -> Ascii.toLowerCase(
                        line.replaceFirst("#+ ", "").replaceAll("[^\\w -]", "").replace(' ', '-')))
                .toList();
    }
}
