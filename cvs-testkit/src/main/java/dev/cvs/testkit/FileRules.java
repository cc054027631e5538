package dev.cvs.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.State;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The part of {@link OrchestratorContract} about uploads and downloads. */
abstract class FileRules extends ProcessRules {
    @ParameterizedTest
    @ValueSource(ints = {0, 600_000, 50_000_000})
    void aFileOfAnySizeReachesEveryNodeIntact(int size, @TempDir Path folder) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        Path source = Files.write(folder.resolve("payload"), content);
        inJob(job -> {
            assertThat(job.upload(source, "new folder/it's $here"))
                    .hasSameSizeAs(job.nodes())
                    .allMatch(ExecResult::succeeded);
            assertThat(job.download("new folder/it's $here", folder)).allMatch(ExecResult::succeeded);

            assertThat(job.nodes())
                    .allSatisfy(node -> assertThat(
                                    Files.mismatch(folder.resolve(node.name()).resolve("it's $here"), source))
                            .isEqualTo(-1));
        });
    }

    @Test
    void aFolderTravelsWithItsTree(@TempDir Path folder) throws IOException {
        Path source = folder.resolve("tree");
        Files.createDirectories(source.resolve("deep er"));
        Files.writeString(source.resolve("deep er/b"), "b");
        Path single = Files.writeString(folder.resolve("a"), "a");
        inJob(job -> {
            assertThat(job.upload(source, "into/")).allMatch(ExecResult::succeeded);
            assertThat(job.upload(single, "into/tree")).allMatch(ExecResult::succeeded);
            assertThat(job.download("into/tree", folder.resolve("back"))).allMatch(ExecResult::succeeded);

            assertThat(job.nodes()).allSatisfy(node -> {
                Path copy = folder.resolve("back").resolve(node.name()).resolve("tree");
                assertThat(copy.toFile().list()).containsExactlyInAnyOrder("a", "deep er");
                assertThat(copy.resolve("deep er/b")).hasContent("b");
            });
        });
    }

    @Test
    void aMissingFileIsAValueOnTheNodeAndAnErrorOnTheRunner(@TempDir Path folder) {
        inJob(job -> {
            assertThat(job.download("absent", folder))
                    .extracting(ExecResult::state)
                    .containsOnly(State.BROKEN);
            assertThat(folder).isEmptyDirectory();
            assertThatThrownBy(() -> job.upload(folder.resolve("absent"), "x"))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContaining("absent");
        });
    }
}
