package dev.cvs.health.internal.gpu;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Doubles;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.log.LogLine;
import dev.cvs.result.Measurement;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One GPU as a tool describes it, whatever the tool and the format. */
final class Gpu {
    private static final Pattern ADDRESS =
            Pattern.compile("(?:\\p{XDigit}*?(\\p{XDigit}{4}):)?(\\p{XDigit}{2}:\\p{XDigit}{2})\\.\\d");
    private static final Pattern LEVEL = Pattern.compile("([\\d.]+)GT/s,? x(\\d+)");
    private static final Pattern ON_BOARD = Pattern.compile(
            "(?!.*(PCIe|NVL|GH200))(NVIDIA|Tesla).*(SXM|HBM3|\\b(H[128]00|H20|G?B[23]00)\\b).*|.*MI3[025][058]X.*");
    private static final ImmutableList<Double> SPEEDS = ImmutableList.of(2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0);
    private static final ImmutableList<String> RETIRED = ImmutableList.of(
            "retired_pages_single_bit_ecc",
            "retired_pages_double_bit_ecc",
            "retired_pages_multiple_single_bit_retirement_retired_count",
            "retired_pages_double_bit_retirement_retired_count",
            "retired_pages_single_bit_ecc_count",
            "retired_pages_double_bit_count",
            "remapped_rows_correctable_error",
            "remapped_rows_uncorrectable_error",
            "remapped_rows_remapped_row_corr",
            "remapped_rows_remapped_row_unc",
            "remapped_rows_correctable",
            "remapped_rows_uncorrectable",
            "retired_page_count");

    /** A number, with the line that it was read from. */
    record Figure(double value, LogLine line) {
        Figure plus(Figure other) {
            return new Figure(value + other.value, other.value > value ? other.line : line);
        }
    }

    final String index;
    final Field root;
    /** Every field below the root, by its path with underscores. Of several with one path, the first that is known. */
    final Map<String, Field> byPath = new LinkedHashMap<>();

    Gpu(String index, LogLine line, List<Field> fields) {
        this.index = index;
        root = new Field("gpu", index, line, fields);
        gather("", fields);
    }

    private void gather(String prefix, List<Field> fields) {
        for (Field field : fields) {
            String path = prefix + field.key();
            Field first = byPath.putIfAbsent(path, field);
            if (first != null && !first.known()) {
                byPath.put(path, field);
            }
            if (!field.children().isEmpty()) {
                gather(path + "_", field.children());
            }
        }
    }

    /** The same GPU with what another command said of it. */
    Gpu with(List<Field> more) {
        return new Gpu(index, root.line(), ImmutableList.copyOf(Iterables.concat(root.children(), more)));
    }

    Optional<Field> at(String path) {
        return Optional.ofNullable(byPath.get(path)).filter(Field::known);
    }

    Optional<Field> field(GpuProperty property) {
        return property.paths.stream().flatMap(path -> at(path).stream()).findFirst();
    }

    Optional<String> text(GpuProperty property) {
        return field(property).map(Field::value);
    }

    /** A value that is there but is no number must not read as a value that is absent. */
    Optional<Figure> figure(GpuProperty property) {
        return field(property).flatMap(field -> {
            if (field.number().isEmpty() && field.value().matches("-?\\d.*")) {
                throw new UnreadableOutputException("'" + field.value() + "' is not a number", field.line());
            }
            return figureOf(field);
        });
    }

    /** Its PCI address without the function, which the partitions of one GPU share. */
    Optional<String> address() {
        return text(GpuProperty.ADDRESS)
                .map(ADDRESS::matcher)
                .filter(Matcher::matches)
                .map(parts -> Ascii.toLowerCase(requireNonNullElse(parts.group(1), "0000") + ":" + parts.group(2)));
    }

    String title() {
        return "GPU " + index + address().map(address -> " (" + address + ")").orElse("");
    }

    Map<String, String> label() {
        return labelOf(index);
    }

    /** The name that DCGM's and TransferBench's results give a GPU too. */
    static Map<String, String> labelOf(String index) {
        return Map.of(Measurement.DEVICE, "gpu" + index);
    }

    /** Whether the output is of a kind that has its temperature, so that none means a sensor which does not answer. */
    boolean owesTemperature() {
        return byPath.containsKey("product_name")
                || GpuProperty.CORE_TEMPERATURE.paths.stream().anyMatch(byPath::containsKey);
    }

    /** The hottest sensor of the die. */
    Optional<Figure> temperature() {
        return Stream.of(GpuProperty.CORE_TEMPERATURE, GpuProperty.HOTSPOT_TEMPERATURE, GpuProperty.EDGE_TEMPERATURE)
                .flatMap(sensor -> figure(sensor).stream())
                .max(Comparator.comparingDouble(Figure::value));
    }

    /** The tools mean powers of 1024, however they spell the unit. */
    Optional<Figure> mebibytes(GpuProperty property) {
        return field(property).flatMap(field -> {
            boolean bytes = field.key().endsWith("_b") || field.value().endsWith(" B");
            double scale = bytes ? 1.0 / (1 << 20) : field.value().matches(".*Gi?B") ? 1024 : 1;
            return figure(property).map(size -> new Figure(size.value() * scale, size.line()));
        });
    }

    Optional<Figure> memoryUsedPercent() {
        Optional<Figure> total = mebibytes(GpuProperty.MEMORY_TOTAL).filter(size -> size.value() > 0);
        return mebibytes(GpuProperty.MEMORY_USED)
                .flatMap(used -> total.map(size -> new Figure(100 * used.value() / size.value(), used.line())))
                .or(() -> figure(GpuProperty.MEMORY_USED_PERCENT));
    }

    Optional<Figure> uncorrectedErrors() {
        return figure(GpuProperty.UNCORRECTED_ERRORS)
                .or(() -> sum("ecc_errors_volatile", "_uncorrectable"))
                .or(() -> worst("ecc_errors_uncorrected_volatile_"));
    }

    Optional<Figure> correctedErrors() {
        return figure(GpuProperty.CORRECTED_ERRORS)
                .or(() -> sum("ecc_errors_volatile", "_correctable"))
                .or(() -> worst("ecc_errors_corrected_volatile_"));
    }

    Optional<Figure> lifetimeErrors() {
        return figure(GpuProperty.LIFETIME_ERRORS).or(() -> sum("ecc_errors_aggregate", "_uncorrectable"));
    }

    /** Retired pages and remapped rows. */
    Optional<Figure> retiredPages() {
        return RETIRED.stream()
                .flatMap(path -> at(path).flatMap(Gpu::figureOf).stream())
                .reduce(Figure::plus)
                .or(() -> badPages("retired"));
    }

    /** Bad pages that wait for a reset, by amd-smi's list or the driver's count. */
    Optional<Figure> pendingPages() {
        return badPages("pending").or(() -> at("pending_page_count").flatMap(Gpu::figureOf));
    }

    /** amd-smi lists the pages of each kind, or says in words that there are none. */
    Optional<Figure> badPages(String kind) {
        List<Field> lists = root.children().stream()
                .filter(field -> field.key().equals(kind)
                        && (field.known() || !field.children().isEmpty()))
                .toList();
        long pages = lists.stream()
                .flatMap(Field::all)
                .filter(field -> field.key().equals("page_address"))
                .count();
        return lists.stream().findFirst().map(first -> new Figure((double) pages, first.line()));
    }

    Optional<Figure> pcieWidth() {
        return figure(GpuProperty.PCIE_WIDTH).or(() -> level(2));
    }

    /** In GT/s. An NVIDIA GPU that saves power slows its link, so there the speed that it can reach counts. */
    Optional<Figure> pcieSpeed() {
        boolean dozing = !text(GpuProperty.POWER_STATE).orElse("P0").equals("P0");
        return figure(dozing ? GpuProperty.MAX_PCIE_GENERATION : GpuProperty.PCIE_GENERATION)
                .filter(generation -> generation.value() >= 1 && generation.value() <= SPEEDS.size())
                .map(generation -> new Figure(SPEEDS.get((int) generation.value() - 1), generation.line()))
                .or(() -> figure(GpuProperty.PCIE_SPEED))
                .or(() -> level(1));
    }

    /** Whether a slow link means anything. Those of Radeon cards follow the load. */
    boolean hasSteadyLink() {
        return field(GpuProperty.PCIE_GENERATION).isPresent()
                || text(GpuProperty.NAME).orElse("").matches(".*(Instinct|\\bMI\\d{3}).*");
    }

    /** Whether it is a module on a board, which has ECC memory and links to its neighbours, and no card in a slot. */
    boolean isOnBoard() {
        return ON_BOARD.matcher(text(GpuProperty.NAME).orElse("")).matches();
    }

    /** GPUs with the same model should be alike. */
    String model() {
        return text(GpuProperty.NAME).orElse("");
    }

    private Optional<Figure> level(int group) {
        return field(GpuProperty.PCIE_LEVEL)
                .flatMap(field -> Optional.of(LEVEL.matcher(field.value()))
                        .filter(Matcher::find)
                        .map(link -> Doubles.tryParse(link.group(group)))
                        .map(value -> new Figure(value, field.line())));
    }

    private Optional<Figure> sum(String parent, String keyPart) {
        return Stream.ofNullable(byPath.get(parent))
                .flatMap(group -> group.children().stream())
                .filter(field -> field.key().contains(keyPart))
                .flatMap(field -> figureOf(field).stream())
                .reduce(Figure::plus);
    }

    /** A query may ask for the errors of single parts of the memory, which overlap, and leave out their total. */
    private Optional<Figure> worst(String prefix) {
        return byPath.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .flatMap(entry -> figureOf(entry.getValue()).stream())
                .max(Comparator.comparingDouble(Figure::value));
    }

    private static Optional<Figure> figureOf(Field field) {
        return field.number().map(value -> new Figure(value, field.line()));
    }
}
