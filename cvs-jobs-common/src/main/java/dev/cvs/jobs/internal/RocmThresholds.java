package dev.cvs.jobs.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import dev.cvs.internal.shared.Suggestions;
import dev.cvs.translate.Section;
import java.io.File;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The threshold file of a ROCm CVS configuration: for each cell of its sweep, a {@code kind} of limit on each metric. */
public final class RocmThresholds {
    private static final String FILE_KEY = "threshold_json";
    private static final String ENFORCE_KEY = "enforce_thresholds";

    /**
     * Our metric for one of theirs.
     *
     * @param scale ours for each unit of theirs, such as 0.001 from milliseconds to seconds
     * @param certain whether every sound run measures it, so that {@code info} can ask for it to exist
     * @param where the labels that pick out its values, where our metric is the more general
     */
    public record Counterpart(String metric, double scale, boolean certain, Map<String, String> where) {
        public Counterpart {
            where = ImmutableMap.copyOf(where);
        }

        /** A counterpart that needs no labels. */
        public Counterpart(String metric, double scale, boolean certain) {
            this(metric, scale, certain, Map.of());
        }
    }

    private final Optional<Section> cells;
    private final Map<String, Counterpart> counterparts;

    private RocmThresholds(Optional<Section> cells, Map<String, Counterpart> counterparts) {
        this.cells = cells;
        this.counterparts = ImmutableMap.copyOf(counterparts);
    }

    /**
     * Opens the file that the configuration names, or else the only {@code *threshold.json} beside it.
     *
     * @param counterparts by their metrics' full names
     */
    public static RocmThresholds of(Section config, Map<String, Counterpart> counterparts) {
        Optional<Path> named = config.text(FILE_KEY).map(Path::of);
        if (!config.value(ENFORCE_KEY, Boolean.class).orElse(true)) {
            config.warn(ENFORCE_KEY, "it is false, so values are recorded and no threshold is applied");
            return new RocmThresholds(Optional.empty(), counterparts);
        }
        return new RocmThresholds(named.or(() -> onlySibling(config)).map(config::open), counterparts);
    }

    /** The cells that are the keys of a section, for a file whose layout is not the usual one. */
    public static RocmThresholds in(Section cells, Map<String, Counterpart> counterparts) {
        return new RocmThresholds(Optional.of(cells), counterparts);
    }

    /** The thresholds for limits that are bare numbers. Those on times and on memory are upper ones. */
    public static List<Map<String, Object>> bare(Section limits, Map<String, Counterpart> counterparts) {
        return limits.keys().stream()
                .flatMap(metric -> new RocmThresholds(Optional.empty(), counterparts)
                        .counterpart(limits, metric, metric).stream()
                                .<Map<String, Object>>map(ours -> ImmutableMap.of(
                                        "metric",
                                        ours.metric(),
                                        metric.matches(".*(_ms|time.*|duration|mem_usage.*|loss)") ? "max" : "min",
                                        plain(number(limits, metric).multiply(BigDecimal.valueOf(ours.scale()))))))
                .toList();
    }

    /** The file, unless its thresholds are not enforced. */
    public Optional<Section> file() {
        return cells;
    }

    /**
     * The value of {@code thresholds} for the job that runs a cell.
     *
     * @param required their names of metrics that the cell must cover
     */
    public List<Map<String, Object>> forCell(String cell, Collection<String> required) {
        if (cells.isEmpty()) {
            return List.of();
        }
        Section limits = cells.get().section(cell);
        if (limits.keys().isEmpty()) {
            cells.get().refuse(cell, "this cell is run, but has no thresholds");
            return List.of();
        }
        required.stream()
                .filter(metric -> !limits.keys().contains(metric))
                .forEach(metric -> cells.get().refuse(cell, "it needs a threshold on " + metric));
        return limits.keys().stream()
                .flatMap(metric -> threshold(limits, metric).stream())
                .toList();
    }

    /** Refuses cells that the sweep does not have, and accepts those that it has but does not run. */
    public void checkCells(Collection<String> swept, Collection<String> run) {
        cells.ifPresent(file -> file.keys().stream()
                .filter(cell -> !run.contains(cell))
                .forEach(cell -> {
                    if (swept.contains(cell)) {
                        file.drop(cell, "the sweep does not run this cell");
                    } else {
                        file.refuse(cell, Suggestions.unknown("cell", cell, swept));
                    }
                }));
    }

    private Optional<Map<String, Object>> threshold(Section limits, String metric) {
        Optional<Counterpart> ours = counterpart(limits, metric, metric);
        if (ours.isEmpty()) {
            return Optional.empty();
        }
        Section spec = limits.section(metric);
        Map<String, Object> threshold =
                new LinkedHashMap<>(Map.of("metric", ours.get().metric()));
        if (!ours.get().where().isEmpty()) {
            threshold.put("where", ours.get().where());
        }
        BigDecimal scale = BigDecimal.valueOf(ours.get().scale());
        String kind = spec.required("kind");
        switch (kind) {
            case "min", "min_tok_s" ->
                threshold.put("min", plain(number(spec, "value").multiply(scale)));
            case "max", "max_ms" ->
                threshold.put("max", plain(number(spec, "value").multiply(scale)));
            case "within" -> {
                BigDecimal value = number(spec, "value").multiply(scale);
                BigDecimal margin =
                        value.abs().multiply(number(spec, "tolerance_pct")).movePointLeft(2);
                threshold.put("min", plain(value.subtract(margin)));
                threshold.put("max", plain(value.add(margin)));
            }
            case "min_ratio" ->
                counterpart(spec, "reference", spec.required("reference")).ifPresent(reference -> {
                    threshold.put("ratio_to", reference.metric());
                    threshold.put(
                            "min",
                            plain(number(spec, "value")
                                    .multiply(scale)
                                    .divide(BigDecimal.valueOf(reference.scale()), MathContext.DECIMAL64)));
                });
            case "info" -> {
                spec.text("value");
                return Optional.of(threshold).filter(unused -> ours.get().certain());
            }
            case "" -> {}
            default ->
                spec.refuse(
                        "kind",
                        Suggestions.unknown(
                                "kind",
                                kind,
                                List.of("min", "min_tok_s", "max", "max_ms", "within", "min_ratio", "info")));
        }
        return Optional.of(threshold);
    }

    private Optional<Counterpart> counterpart(Section section, String key, String metric) {
        if (!counterparts.containsKey(metric) && !metric.isEmpty()) {
            section.refuse(key, Suggestions.unknown("metric", metric, counterparts.keySet()));
        }
        return Optional.ofNullable(counterparts.get(metric));
    }

    private static BigDecimal number(Section spec, String key) {
        spec.required(key);
        return BigDecimal.valueOf(spec.value(key, Double.class).orElse(0.0));
    }

    private static String plain(BigDecimal number) {
        return number.round(new MathContext(15)).stripTrailingZeros().toPlainString();
    }

    private static Optional<Path> onlySibling(Section config) {
        File folder = requireNonNull(config.file().toAbsolutePath().getParent()).toFile();
        String[] names =
                requireNonNullElse(folder.list((unused, name) -> name.endsWith("threshold.json")), new String[0]);
        if (names.length != 1) {
            config.refuse(
                    FILE_KEY,
                    "it must name the threshold file, since " + names.length
                            + " files beside this one end in threshold.json");
            return Optional.empty();
        }
        return Optional.of(Path.of(names[0]));
    }
}
