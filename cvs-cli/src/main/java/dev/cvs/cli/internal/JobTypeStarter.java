package dev.cvs.cli.internal;

import com.google.common.collect.Lists;
import dev.cvs.ConfigException;
import dev.cvs.CvsException;
import dev.cvs.Plugins;
import dev.cvs.job.TrainingJobFactory;
import dev.cvs.result.Metric;
import dev.cvs.suite.Suite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A job type's starter suite, and what reading it tells about the type. */
final class JobTypeStarter {
    private static final Pattern OPTIONAL_SETTING = Pattern.compile("( +)# ((?:- )?([a-z]\\w*): .*)");

    private final String type;
    private final String text;
    private final Plugins plugins;

    JobTypeStarter(TrainingJobFactory<?> factory, Plugins plugins) {
        this.type = factory.type();
        this.text = factory.starter();
        this.plugins = plugins;
    }

    String text() {
        return text;
    }

    /** Why it cannot be read as it is. A generated one has placeholders, which the job type may refuse. */
    List<String> problems() {
        try {
            read(text.lines().toList());
            return List.of();
        } catch (ConfigException e) {
            return e.problems();
        }
    }

    /**
     * Metrics follow from a configuration, so the settings that are commented out are put in one by one.
     *
     * @return each metric, with the keys that brought it: none if it was there from the start
     */
    Map<Metric, List<String>> metrics() {
        List<String> lines = text.lines().toList();
        Map<Metric, List<String>> metrics = new LinkedHashMap<>();
        metricsOf(lines).orElse(List.of()).forEach(metric -> metrics.put(metric, List.of()));
        for (int first = 0; first < lines.size(); first++) {
            List<String> trial = new ArrayList<>(lines);
            List<String> keys = new ArrayList<>();
            // A setting that is refused alone may go together with the next.
            for (int line = first; line < Math.min(first + 2, lines.size()) && putIn(trial, line, keys); line++) {
                Optional<List<Metric>> more = metricsOf(trial);
                if (more.isPresent()) {
                    more.get().forEach(metric -> metrics.putIfAbsent(metric, List.copyOf(keys)));
                    lines = trial;
                    break;
                }
            }
        }
        return metrics;
    }

    /** Takes the comment sign from a line and notes its key, if it is a setting. */
    private static boolean putIn(List<String> lines, int index, List<String> keys) {
        Matcher setting = OPTIONAL_SETTING.matcher(lines.get(index));
        if (!setting.matches()) {
            return false;
        }
        lines.set(index, setting.group(1) + setting.group(2));
        return keys.add(setting.group(3));
    }

    private Optional<List<Metric>> metricsOf(List<String> lines) {
        try {
            return Optional.of(read(lines).jobs().stream()
                    .filter(job -> job.type().equals(type))
                    .flatMap(job -> job.metrics().stream())
                    .toList());
        } catch (ConfigException refused) {
            return Optional.empty();
        }
    }

    private Suite read(List<String> lines) {
        try {
            Path file = Files.createTempFile("cvs-starter", ".yaml");
            try {
                return Suite.read(Files.write(file, lines), plugins);
            } catch (ConfigException e) {
                throw new ConfigException(
                        Lists.transform(e.problems(), problem -> problem.replace(file + ":", "line ")));
            } finally {
                Files.deleteIfExists(file);
            }
        } catch (IOException e) {
            throw new CvsException("a temporary file cannot be written: " + e, e);
        }
    }
}
