package dev.cvs.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.cluster.Cluster;
import dev.cvs.cluster.Node;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Slips in a file are explained, and never with a secret that stands near them. */
class SlipsTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            c.yaml | password: *hunter2            | c.yaml:2: not valid YAML: no anchor
            c.yaml | password: !hunter2            | c.yaml:2: YAML tags have no meaning
            c.yaml | password: !hunter2!x          | starts with !
            c.yaml | password: {hunter2}           | takes the secret in quotes
            c.yaml | password:hunter2              | needs a colon and a space
            c.yaml | env: {HF_TOKEN=hunter2}       | write 'HF_TOKEN: VALUE'
            c.yaml | container: {password:hunter2} | write 'password: VALUE'
            c.yaml | env: {A: ! grep x}            | c.yaml:2: YAML tags have no meaning
            c.yaml | user:\\tme\\n\\tport: 1       | not valid YAML: it has a tab
            c.yaml | user: a\u0007b                | c.yaml:2: not valid YAML: it holds the control character U+0007
            c.yaml | connect_timeout: 1\u00A0s     | U+00A0 (no-break space)
            c.yaml | env: {A\u200B: b}             | U+200B (zero width space)
            c.yaml | ---\\nnodes: b                | c.yaml:3: a second document
            c.json | {"password": hunter2}         | c.json:1: not valid JSON: a text needs double quotes
            c.json | {"nodes": ["a"                | cut short
            c.txt  | a\\nnodes b                   | c.txt:2: a host file has one name
            c.txt  | a\\npassword:hunter2          | c.txt:2: a host file has one name
            c.txt  | a\\n\\nn[2-1]                 | c.txt:3: range '2-1'
            """)
    void aClusterFileNamesTheCause(String name, String text, String cause) throws IOException {
        Path file = Files.writeString(
                folder.resolve(name), (name.endsWith("yaml") ? "nodes: a\n" : "") + text.translateEscapes());
        assertThatThrownBy(() -> Cluster.read(file, Plugins.load()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @Test
    void aValueInAnotherEncodingIsRefusedButACommentIsNot() throws IOException {
        Path file = folder.resolve("c.yaml");
        String text = "# für alle\n_note: für\norchestrator: local\nnodes: a\n";
        assertThat(Cluster.read(Files.writeString(file, text, ISO_8859_1)).nodes())
                .hasSize(1);
        assertThatThrownBy(() -> Cluster.read(Files.writeString(file, text + "work_dir: /für", ISO_8859_1)))
                .hasMessageContainingAll("c.yaml:5: work_dir", "save the file as UTF-8");
    }

    @Test
    void aHostFileIsACluster() throws IOException {
        Path file = Files.writeString(
                folder.resolve("hosts"), "# rack 1: good\nno\n08  # second\n\nn[1-2] slots=8\nn1:8\nfd00::1\n");
        assertThat(Node.names(Cluster.read(file).nodes())).containsExactly("no", "08", "n1", "n2", "fd00::1");
    }

    @Test
    void jsonMayHaveCommentsAndTrailingCommas() throws IOException {
        Path file = Files.writeString(folder.resolve("c.json"), "// ours\n{\"nodes\": [\"a\", \"b\",], /* none */}");
        assertThat(Node.names(Cluster.read(file).nodes())).containsExactly("a", "b");
    }

    @Test
    void aSecretCannotBecomeALabel() throws IOException {
        Path file = Files.writeString(
                folder.resolve("s.yaml"), "jobs: [{type: command, config: {run: x}, matrix: {HF_TOKEN: [hunter2]}}]");
        assertThatThrownBy(() -> Suite.read(file))
                .hasMessageContaining("HF_TOKEN cannot be a matrix axis")
                .hasMessageNotContaining("hunter2");
    }
}
