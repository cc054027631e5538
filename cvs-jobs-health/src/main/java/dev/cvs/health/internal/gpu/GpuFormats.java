package dev.cvs.health.internal.gpu;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.cvs.health.internal.text.Field;
import dev.cvs.health.internal.text.IndentedFields;
import dev.cvs.health.internal.text.Json;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.health.internal.text.Xml;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Reads the output of nvidia-smi, amd-smi or rocm-smi in any of their formats, and refuses one that is cut short. */
final class GpuFormats {

    private static final Pattern LOST = Pattern.compile("Unable to determine the device handle for |GPU is lost");
    private static final int MAX_LINES_BEFORE = 20;

    private GpuFormats() {}

    static List<Gpu> read(List<LogLine> lines) {
        int xml = find(lines, text -> text.contains("<?xml") || text.contains("<nvidia_smi_log"));
        if (xml >= 0) {
            return eachReport(
                    lines.subList(xml, lines.size()),
                    "<?xml",
                    report -> nvidia(Xml.read(report).children(), false));
        }
        if (find(lines, text -> text.contains("NVSMI LOG") || text.startsWith("Attached GPUs")) >= 0) {
            return nvidia(IndentedFields.read(lines), true);
        }
        if (find(lines, NvLinkText::isLink) >= 0) {
            return NvLinkText.readSaved(lines);
        }
        if (Json.isIn(lines)) {
            return amd(Json.read(lines));
        }
        if (find(lines, text -> text.matches("\\s*\\| NVIDIA-SMI .*")) >= 0) {
            return eachReport(lines, "| NVIDIA-SMI ", GpuTables::nvidiaSmi);
        }
        if (find(lines, text -> text.contains("ROCm System Management Interface") || text.startsWith("GPU[")) >= 0) {
            return eachReport(lines, "ROCm System Management Interface", GpuTables::rocmSmi);
        }
        if (find(lines, GpuTables::isMonitorHeading) >= 0) {
            return GpuTables.amdSmiMonitor(lines);
        }
        if (find(lines, text -> text.matches("\\s*[CG]PU: \\d+\\s*")) >= 0) {
            return amdText(IndentedFields.read(lines));
        }
        int heading = find(lines, GpuCsv::isHeading);
        if (heading >= 0) {
            return GpuCsv.read(lines.subList(heading, lines.size()));
        }
        throw new UnreadableOutputException(
                "this is no output of nvidia-smi, amd-smi or rocm-smi that can be read; CSV needs its header",
                Iterables.getFirst(lines, null));
    }

    /** What nvidia-smi says of a GPU that has left the bus. */
    static Optional<Finding> lostGpu(List<LogLine> lines) {
        return lines.stream()
                .filter(line ->
                        line.text().contains("GPU") && LOST.matcher(line.text()).find())
                .findFirst()
                .map(line -> Finding.fail("gpu-lost", Ascii.truncate(line.text().strip(), 200, "..."))
                        .shownBy(line));
    }

    /** A tool in a loop prints one report after another, each of which has the title. */
    private static List<Gpu> eachReport(List<LogLine> lines, String title, Function<List<LogLine>, List<Gpu>> reader) {
        List<Gpu> gpus = new ArrayList<>();
        int start = 0;
        boolean titled = false;
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).text().contains(title)) {
                if (titled) {
                    gpus.addAll(reader.apply(lines.subList(start, i)));
                    start = i;
                }
                titled = true;
            }
        }
        gpus.addAll(reader.apply(lines.subList(start, lines.size())));
        return gpus;
    }

    private static int find(List<LogLine> lines, Predicate<String> test) {
        return Iterables.indexOf(Iterables.limit(lines, MAX_LINES_BEFORE), line -> test.test(line.text()));
    }

    private static List<Gpu> nvidia(List<Field> top, boolean mayBeCut) {
        List<Field> common =
                top.stream().filter(field -> field.key().endsWith("_version")).toList();
        List<Gpu> gpus = new ArrayList<>();
        int attached = -1;
        int ofThisReport = 0;
        for (Field field : top) {
            if (field.key().equals("attached_gpus")) {
                requireAll(attached, ofThisReport, field);
                attached = field.number().orElse(-1.0).intValue();
                ofThisReport = 0;
            } else if (field.key().matches("gpu(_\\p{XDigit}+_\\p{XDigit}+_\\p{XDigit}+_\\d)?")) {
                Field address = Field.of(
                        "bdf",
                        field.line().text().replaceFirst(".*?(\\p{XDigit}+:[\\p{XDigit}:.]+).*", "$1"),
                        field.line());
                gpus.add(new Gpu(
                        String.valueOf(ofThisReport++),
                        field.line(),
                        ImmutableList.copyOf(Iterables.concat(field.children(), common, List.of(address)))));
            }
        }
        if (mayBeCut) {
            gpus.forEach(GpuFormats::requireWhole);
            requireAll(
                    Math.max(attached, gpus.isEmpty() && attached < 0 ? 1 : 0), ofThisReport, top.get(top.size() - 1));
            requireAlike(gpus, "processes");
        }
        return gpus;
    }

    static void requireAll(int attached, int described, Field end) {
        if (described < attached) {
            throw new UnreadableOutputException(
                    "the output is cut short: it describes " + described + " of " + attached + " GPUs", end.line());
        }
    }

    /** A full report starts with the product's name, and has the processes near its end. */
    private static void requireWhole(Gpu gpu) {
        Field processes = gpu.byPath.get("processes");
        boolean ended = processes != null
                && (processes.value().matches("None|N/A|Not .*")
                        || gpu.byPath.containsKey("processes_process_id_used_gpu_memory"));
        boolean empty =
                gpu.root.children().stream().allMatch(field -> field.key().matches(".*_version|bdf"));
        if (empty || (gpu.byPath.containsKey("product_name") && !ended)) {
            throw new UnreadableOutputException("the output is cut short in " + gpu.title(), gpu.root.line());
        }
    }

    /** Text has no end mark, but a last block that is only a beginning of the block before it was cut. */
    private static void requireAlike(List<Gpu> gpus, String varying) {
        if (gpus.size() < 2) {
            return;
        }
        Gpu last = gpus.get(gpus.size() - 1);
        Set<String> own = Sets.filter(last.byPath.keySet(), path -> !path.startsWith(varying));
        Gpu before = gpus.get(gpus.size() - 2);
        Set<String> usual = Sets.filter(before.byPath.keySet(), path -> !path.startsWith(varying));
        if (usual.containsAll(own) && !own.containsAll(usual) && !last.byPath.containsKey(varying)) {
            String closing = usual.stream()
                    .filter(path -> !path.matches(".*_version|bdf"))
                    .reduce("", (earlier, later) -> later);
            if (!own.contains(closing) && !closing.matches("(retired|pending|un_res)_.*")) {
                throw new UnreadableOutputException("the output is cut short in " + last.title(), last.root.line());
            }
        }
    }

    private static List<Gpu> amdText(List<Field> top) {
        List<Gpu> gpus = top.stream()
                .filter(field -> field.key().equals("gpu"))
                .map(field -> new Gpu(field.value(), field.line(), field.children()))
                .toList();
        Optional<Field> last = Streams.findLast(top.get(top.size() - 1).all());
        if (last.isPresent()
                && (last.get().value().isEmpty() || last.get().key().matches("[cg]pu"))) {
            throw new UnreadableOutputException(
                    "the output is cut short", last.get().line());
        }
        requireAlike(gpus, "process_info");
        return gpus;
    }

    /** amd-smi lists its GPUs, bare or under {@code gpu_data}; rocm-smi keys them by card. */
    private static List<Gpu> amd(List<Field> documents) {
        List<Gpu> gpus = new ArrayList<>();
        for (Field document : documents) {
            // amd-smi of ROCm 6 exits with 0 after an error.
            document.child("error").ifPresent(error -> {
                throw new UnreadableOutputException("amd-smi says: " + error.value(), error.line());
            });
            // Newer versions list each link twice: by its port, and by its peer.
            boolean byPort =
                    document.children().stream().anyMatch(field -> field.key().equals("link_port_status"));
            List<Field> system = document.children().stream()
                    .filter(field -> field.key().equals("system"))
                    .flatMap(field -> field.children().stream())
                    .toList();
            for (Field field : Iterables.concat(List.of(document), document.children())) {
                Optional<Field> index = field.child("gpu");
                if (index.isPresent() && !(byPort && field.key().equals(GpuInterconnect.STATUS))) {
                    gpus.add(new Gpu(index.get().value(), index.get().line(), field.children()));
                } else if (field.key().matches("card\\d+")) {
                    Gpu gpu = new Gpu(field.key().substring("card".length()), field.line(), field.children());
                    gpus.add(gpus.isEmpty() ? gpu.with(system) : gpu);
                }
            }
        }
        return gpus;
    }
}
