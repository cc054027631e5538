package dev.cvs.cli.internal;

import static com.google.common.base.Preconditions.checkArgument;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ascii;
import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.Plugins;
import dev.cvs.Secret;
import dev.cvs.cli.internal.view.ExitCode;
import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.job.JobContext;
import dev.cvs.job.TrainingJob;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.result.Percent;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the command makes of job types that bring nothing but a configuration class. */
class ThirdPartyTypeTest {
    enum Mode {
        READ_ONLY,
        READ_WRITE
    }

    record Target(String host, Duration limit, Optional<Target> fallback) {}

    record Rich(
            @Help("Where to go.") Target target,
            int count,
            double share,
            boolean deep,
            ByteSize size,
            Percent slack,
            Mode mode,
            Path file,
            Secret token,
            List<Target> others,
            Map<String, Integer> weights,
            Optional<String> note) {}

    record Picky(String hash) {
        Picky {
            checkArgument(hash.matches("[0-9a-f]+"), "hash must be hexadecimal");
        }
    }

    record Unusable(Deque<String> names) {}

    abstract static class Type<C> implements TrainingJobFactory<C> {
        private final Class<C> configClass;

        Type(Class<C> configClass) {
            this.configClass = configClass;
        }

        @Override
        public String type() {
            return Ascii.toLowerCase(configClass.getSimpleName());
        }

        @Override
        public String description() {
            return "Somebody else's:\n100% theirs.";
        }

        @Override
        public Class<C> configClass() {
            return configClass;
        }

        @Override
        public List<Metric> metrics(C config) {
            return List.of(Metric.lower("delay", "ms"));
        }

        @Override
        public TrainingJob create(JobContext context, C config) {
            throw new AssertionError("nothing is run");
        }
    }

    public static final class RichType extends Type<Rich> {
        public RichType() {
            super(Rich.class);
        }
    }

    public static final class PickyType extends Type<Picky> {
        public PickyType() {
            super(Picky.class);
        }
    }

    public static final class UnusableType extends Type<Unusable> {
        public UnusableType() {
            super(Unusable.class);
        }
    }

    @TempDir
    Path folder;

    @Test
    void aGeneratedStarterPassesADryRunAndTheSchema() throws IOException {
        Cli init = run("init", "rich");
        String schema = run("schema", "suite").out();

        assertThat(init.err()).isEmpty();
        assertThat(init.out())
                .contains("target: {host: CHANGE-ME, limit: 1m}  # Where to go.", "mode: read-only", "# note: ");
        for (String suite : List.of(init.out(), InitCommandTest.withEverything(init.out()))) {
            assertThat(run(
                                    "run",
                                    "--dry-run",
                                    Cli.file(folder, "rich.yaml", suite).toString())
                            .exitCode())
                    .isZero();
            assertThat(SchemaTest.complaints(schema, suite)).isEmpty();
        }
        assertThat(SchemaTest.complaints(schema, init.out().replace("1m}", "1m, fallback: {hots: a}}")))
                .contains("hots");
        assertThat(run("list", "rich").out())
                .containsPattern("delay +ms +Lower is better")
                .contains("map of integer");
    }

    @Test
    void saysSoIfAPlaceholderIsRefused() throws IOException {
        Cli init = run("init", "picky");

        assertThat(init.out()).contains("hash: CHANGE-ME");
        assertThat(init.err()).containsPattern("line \\d+: hash must be hexadecimal");
        assertThat(run("list", "picky").out()).contains("depend on values that only you can give");
    }

    @Test
    void namesATypeThatNoFileCanHold() throws IOException {
        Cli init = run("init", "unusable");

        assertThat(init.exitCode()).isEqualTo(ExitCode.ERROR);
        assertThat(init.err()).contains("java.util.Deque<java.lang.String> cannot be read from a file");
    }

    private Cli run(String... arguments) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.write(
                services.resolve(TrainingJobFactory.class.getName()),
                List.of(RichType.class.getName(), PickyType.class.getName(), UnusableType.class.getName()));
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            int code = CvsCommand.execute(
                    new Terminal(new PrintWriter(out), new PrintWriter(err), false, 80),
                    Plugins.load(loader),
                    arguments);
            return new Cli(code, out.toString(), err.toString());
        }
    }
}
