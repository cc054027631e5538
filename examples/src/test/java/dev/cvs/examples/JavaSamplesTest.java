package dev.cvs.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cvs.Plugins;
import dev.cvs.testkit.JobContract;
import java.io.ByteArrayOutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Java in the pages. A sample that is quoted from a file must be in that file. Any other must compile, as a class or
 * as statements that may use the {@link #GIVEN} variables, and is run if it asserts something.
 */
class JavaSamplesTest {
    private static final String GIVEN =
            "Orchestrator cluster, login; Suite suite; SuiteRunner runner; ClassLoader loader;";
    private static final String LIBRARIES = "import java.nio.file.*; import java.time.*; import java.util.*;"
            + " import java.util.stream.*; import org.junit.jupiter.api.*; import org.junit.jupiter.api.extension.*;"
            + " import static org.assertj.core.api.Assertions.*;";

    private final List<Docs.Sample> samples = Docs.samples("java");

    @TempDir
    Path folder;

    @Test
    void quotationsAreUpToDate() {
        assertThat(samples)
                .filteredOn(sample -> sample.source().isPresent())
                .isNotEmpty()
                .allSatisfy(sample -> assertThat(
                                Docs.read(Docs.ROOT.resolve(sample.source().orElseThrow())))
                        .containsIgnoringWhitespaces(sample.text()));
    }

    @Test
    void theOthersCompileAndTheirAssertionsHold() throws Exception {
        List<Docs.Sample> own =
                samples.stream().filter(sample -> sample.source().isEmpty()).toList();
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
        String imports = LIBRARIES + apiImports();
        for (Docs.Sample sample : own) {
            arguments.add(Files.writeString(folder.resolve(className(sample) + ".java"), imports + wrap(sample))
                    .toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));

        assertThat(status).as(errors.toString(UTF_8)).isZero();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            assertThat(own)
                    .filteredOn(sample -> sample.text().contains("assertThat("))
                    .isNotEmpty()
                    .allSatisfy(
                            sample -> assertThatCode(() -> run(loader, sample)).doesNotThrowAnyException());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"HashJobFactory", "TrainerJobFactory"})
    void aCustomJobTypeIsAsShortAsThePagesSay(String name) {
        assertThat(Docs.read(Docs.ROOT.resolve("examples/src/main/java/dev/cvs/examples/" + name + ".java"))
                        .lines())
                .hasSizeLessThan(60);
    }

    @Test
    void everyJobTypeInheritsTheContractAsThePagesSay() {
        String contracts = Docs.sources("test").stream()
                .map(Docs::read)
                .filter(source -> source.contains("extends " + JobContract.class.getSimpleName()))
                .collect(joining());

        assertThat(Plugins.load().jobTypes())
                .map(type -> type.getClass().getSimpleName())
                .filteredOn(factory -> !contracts.contains("new " + factory + "()"))
                .isEmpty();
    }

    private static void run(ClassLoader loader, Docs.Sample sample) throws Exception {
        ((Callable<?>) loader.loadClass(className(sample)).getConstructor().newInstance()).call();
    }

    /** All on the sample's first line, so that the compiler's line numbers are the sample's. */
    private static String wrap(Docs.Sample sample) {
        boolean isClass = sample.text().matches("(?s)(public |final )*class .*");
        return "public class " + className(sample) + " implements java.util.concurrent.Callable<Void> {" + GIVEN
                + (isClass ? sample.text() : "")
                + "public Void call() throws Exception {" + (isClass ? "" : sample.text()) + "return null; } }";
    }

    private static String className(Docs.Sample sample) {
        return sample.place().replaceAll("\\W", "_");
    }

    private static String apiImports() {
        return Docs.sources("main").stream()
                .map(file -> file.getParent()
                        .toString()
                        .replaceFirst(".*/src/main/java/", "")
                        .replace('/', '.'))
                .filter(name -> name.startsWith("dev.cvs") && !name.contains(".internal") && !name.contains(".cli"))
                .distinct()
                .map(name -> "import " + name + ".*;")
                .collect(joining());
    }
}
