package dev.cvs.internal.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.cvs.ConfigException;
import dev.cvs.HostList;
import dev.cvs.Plugins;
import dev.cvs.Secret;
import dev.cvs.internal.SecretMask;
import dev.cvs.suite.Baseline;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.representer.Representer;

/** Writes a suite as YAML with every default filled in, every matrix expanded, and secrets masked. */
public final class SuiteWriter {
    /** The value of {@code container} that keeps a job on the bare hosts. */
    static final String NO_CONTAINER = "none";

    /** Stands for a value of a suite built in code that no file could hold, such as a lambda. */
    private static final String IN_CODE = "(given in code)";

    private SuiteWriter() {}

    /** Text that {@link Suite#read} reads back to the same suite, secrets apart. */
    public static String write(Suite suite) {
        return yaml(ImmutableMap.of(
                "name",
                suite.name(),
                "jobs",
                suite.jobs().stream().map(SuiteWriter::job).toList()));
    }

    /** Whether this or an earlier release, which knew fewer keys and so wrote fewer defaults, wrote the text for the suite. */
    public static boolean isWrittenAs(Suite suite, String text, Plugins plugins) {
        Object content = requireNonNull(content(write(suite)));
        try {
            return content.equals(content(text))
                    || content.equals(content(write(SuiteFile.parse(Path.of(Suite.FILE_NAME), text, plugins))));
        } catch (ConfigException | YAMLException unreadable) {
            return false;
        }
    }

    /** The order of keys does not count, since that of a {@code Map.of} differs from one JVM to the next. */
    private static @Nullable Object content(String yaml) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Integer.MAX_VALUE);
        return new Yaml(
                        new SafeConstructor(options),
                        new Representer(new DumperOptions()),
                        new DumperOptions(),
                        options)
                .load(yaml);
    }

    /** See {@link Baseline#toYaml}. */
    public static String write(Baseline baseline) {
        return baseline.jobs().size() == 1
                ? yaml(Map.of("thresholds", plain(baseline.jobs().get(0).thresholds())))
                : yaml(Map.of("jobs", plain(baseline.jobs())));
    }

    private static String yaml(Map<String, Object> document) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setDereferenceAliases(true);
        options.setSplitLines(false);
        return new Yaml(options).dump(document);
    }

    private static Map<String, Object> job(JobSpec job) {
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put("name", job.name());
        keys.put("type", job.type());
        put(keys, "labels", job.labels());
        if (!job.nodes().isEmpty()) {
            keys.put("nodes", HostList.fold(job.nodes()));
        }
        put(keys, "needs", job.needs());
        put(keys, "watch", job.watch());
        job.locate().ifPresent(locate -> put(keys, "locate", locate));
        put(keys, "timeout", job.timeout());
        job.idleTimeout().ifPresent(timeout -> put(keys, "idle_timeout", timeout));
        put(keys, "env", job.env());
        job.container().ifPresent(container -> put(keys, "container", container));
        if (job.onHost()) {
            keys.put("container", NO_CONTAINER);
        }
        keys.put(
                "config",
                object(job.workload().config(), job.workload().factory().configClass()));
        put(keys, "thresholds", job.thresholds());
        return keys;
    }

    private static void put(Map<String, Object> keys, String key, Object value) {
        if (!value.equals(List.of()) && !value.equals(Map.of())) {
            // Results show labels anyway, and cells that lost theirs could not be told apart.
            keys.put(
                    key,
                    key.matches("labels|where") && value instanceof Map<?, ?> labels
                            ? new LinkedHashMap<>(labels)
                            : plain(value));
        }
    }

    private static Object plain(Object value) {
        if (value instanceof Collection<?> items) {
            return items.stream().map(SuiteWriter::plain).toList();
        }
        if (value instanceof Map<?, ?> map) {
            Map<String, Object> entries = new LinkedHashMap<>();
            map.forEach((key, item) -> entries.put(
                    key.toString(), SecretMask.mayBeSecretName(key.toString()) ? Secret.MASK : plain(item)));
            return entries;
        }
        if (value instanceof Boolean || value instanceof Integer || value instanceof Long || value instanceof Double) {
            return value;
        }
        if (value instanceof Path path) {
            return path.toAbsolutePath().toString();
        }
        Class<?> type = value.getClass();
        if (value instanceof Enum<?> || Scalars.parserFor(type).isPresent()) {
            return SecretMask.withoutUrlPasswords(Scalars.format(value));
        }
        // Immutables hides its class behind the interface that it implements.
        return object(value, type.isRecord() || type.getInterfaces().length == 0 ? type : type.getInterfaces()[0]);
    }

    private static Object object(Object value, Class<?> type) {
        if (!ConfigType.fits(type)) {
            return IN_CODE;
        }
        Map<String, Object> keys = new LinkedHashMap<>();
        new ConfigType(type)
                .keys()
                .forEach((name, key) -> key.valueIn(value).ifPresent(present -> put(keys, name, present)));
        return keys;
    }
}
