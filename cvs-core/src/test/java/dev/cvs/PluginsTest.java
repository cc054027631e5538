package dev.cvs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

public class PluginsTest {
    @TempDir
    Path folder;

    public static class Good implements Reporter {
        @Override
        public String fileName() {
            return "good.txt";
        }

        @Override
        public void write(RunResult result, OutputStream out) {}
    }

    public static class Twin extends Good {}

    public static class Broken extends Good {
        public Broken() {
            throw new IllegalStateException("no licence");
        }
    }

    @Test
    void findsTheBuiltInOnes() {
        Plugins plugins = Plugins.load();

        assertThat(plugins.jobType("command").type()).isEqualTo("command");
        assertThat(plugins.backEnd("local").name()).isEqualTo("local");
        assertThat(plugins.problems()).isEmpty();
        assertThatThrownBy(() -> plugins.jobType("comand"))
                .isInstanceOf(ConfigException.class)
                .hasMessage("unknown job type 'comand'; did you mean 'command'?");
    }

    @Test
    void aProviderThatFailsIsNamedAndSparesTheOthers() throws IOException {
        Plugins plugins = withReporters("no.such.Reporter", Broken.class.getName(), Good.class.getName());

        assertThat(plugins.reporters()).extracting(Reporter::fileName).containsExactly("good.txt");
        assertThat(plugins.problems()).hasSize(2);
        assertThat(plugins.problems().get(0)).contains("no.such.Reporter");
        assertThat(plugins.problems().get(1)).contains("Broken", "no licence");
    }

    @Test
    void twoProvidersOfOneNameAreBothNamedAndNeitherIsUsed() throws IOException {
        Plugins plugins = withReporters(Good.class.getName(), Twin.class.getName());

        assertThat(plugins.reporters()).isEmpty();
        assertThat(plugins.problems()).singleElement().asString().contains("good.txt", "$Good", "$Twin");
    }

    private Plugins withReporters(String... classes) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.write(services.resolve(Reporter.class.getName()), List.of(classes));
        return Plugins.load(new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader()));
    }
}
