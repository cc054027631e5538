package dev.cvs.internal.config;

import static java.util.Objects.requireNonNull;

import dev.cvs.ConfigException;
import dev.cvs.Plugins;
import dev.cvs.internal.shared.ConfigYaml;
import dev.cvs.internal.shared.HostList;
import dev.cvs.suite.JobSpec;
import dev.cvs.suite.Suite;
import java.nio.file.Path;
import java.util.LinkedHashMap;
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
    public static final String NO_CONTAINER = "none";

    private SuiteWriter() {}

    /** Text that {@link Suite#read} reads back to the same suite, apart from secrets and what only code can give. */
    public static String write(Suite suite) {
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put("name", suite.name());
        if (suite.stopAtFirstFault()) {
            keys.put("stop_at_first_fault", true);
        }
        keys.put("jobs", suite.jobs().stream().map(SuiteWriter::job).toList());
        return ConfigYaml.dump(keys);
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

    private static Map<String, Object> job(JobSpec job) {
        Map<String, Object> keys = new LinkedHashMap<>();
        keys.put("name", job.name());
        keys.put("type", job.type());
        ConfigYaml.put(keys, "labels", job.labels());
        if (!job.nodes().isEmpty()) {
            keys.put("nodes", HostList.fold(job.nodes()));
        }
        if (job.hasCondition()) {
            keys.put("condition", ConfigYaml.IN_CODE);
        }
        ConfigYaml.put(keys, "needs", job.needs());
        ConfigYaml.put(keys, "watch", job.watch());
        job.locate().ifPresent(locate -> ConfigYaml.put(keys, "locate", locate));
        ConfigYaml.put(keys, "timeout", job.timeout());
        job.idleTimeout().ifPresent(timeout -> ConfigYaml.put(keys, "idle_timeout", timeout));
        ConfigYaml.put(keys, "env", job.env());
        job.container().ifPresent(container -> ConfigYaml.put(keys, "container", container));
        if (job.onHost()) {
            keys.put("container", NO_CONTAINER);
        }
        keys.put("config", ConfigYaml.object(job.config(), job.factory().configClass()));
        ConfigYaml.put(keys, "thresholds", job.thresholds());
        ConfigYaml.put(keys, "unchecked", job.unchecked());
        return keys;
    }
}
