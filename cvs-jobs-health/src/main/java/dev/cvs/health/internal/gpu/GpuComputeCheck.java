package dev.cvs.health.internal.gpu;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.Numbers;
import dev.cvs.Shell;
import dev.cvs.health.Check;
import dev.cvs.health.GpuComputeConfig;
import dev.cvs.health.GpuConfig;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Inspection;
import dev.cvs.health.Probe;
import dev.cvs.health.ProbeReading;
import dev.cvs.health.TorchDevice;
import dev.cvs.health.internal.Described;
import dev.cvs.health.internal.PciBus;
import dev.cvs.health.internal.ProbeScripts;
import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.Durations;
import dev.cvs.result.Finding;
import dev.cvs.result.Measurement;
import dev.cvs.result.Metric;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;

/** Multiplies two matrices on every GPU through PyTorch, and checks and times the product. */
public final class GpuComputeCheck extends Described implements Check {
    private static final String NAME = "gpu-compute";
    private static final Pattern WRONG_BUILD =
            Pattern.compile("no kernel image|invalid device function|driver .*(too old|insufficient)");
    private static final Metric RATE = Metric.higher("gpu_matmul", "TFLOP/s", Measurement.DEVICE);
    private static final Metric MEMORY = Metric.higher("gpu_memory_bandwidth", "GB/s", Measurement.DEVICE);
    private static final Metric UPLOAD = Metric.higher("gpu_host_bandwidth", "GB/s", Measurement.DEVICE);

    public GpuComputeCheck() {
        super(
                NAME,
                "A matrix product on every GPU through PyTorch gives the right answer, and is timed.",
                List.of(RATE, MEMORY, UPLOAD));
    }

    @Override
    public boolean exclusive() {
        return true;
    }

    @Override
    public List<Probe> probes(HealthConfig config) {
        GpuComputeConfig own = settings(config);
        List<String> arguments =
                Lists.newArrayList(Ascii.toLowerCase(own.device().name()), String.valueOf(own.size()));
        if (own.copies()) {
            arguments.add("copies");
        }
        return List.of(
                Probe.of(NAME, ProbeScripts.python(config.python(), "matmul.py", arguments))
                        .withSummary(Shell.path(config.python()) + " matmul.py " + Shell.join(arguments))
                        .withTimeout(own.timeout()),
                PciBus.DEVICES);
    }

    @Override
    public void judge(Inspection node) {
        ProbeReading reading = node.reading(NAME);
        KeyValues answers = new KeyValues(reading.lines());
        if (answers.number("devices").isEmpty()) {
            // No GPU has been touched, so this says nothing against the node: a cold file system is enough.
            if (reading.hung()) {
                node.report(
                        Finding.error("not-run", "PyTorch did not load within " + Durations.format(reading.limit())));
            } else {
                node.output(NAME);
            }
            return;
        }
        answers.text("torch").ifPresent(version -> node.fact("torch", version));
        answers.text("model").ifPresent(model -> node.fact("torch-gpu-model", model));
        int devices = (int) answers.required("devices");
        node.expectBest("torch-gpu-count", devices, "", answers.line("devices"));
        int expected = gpusOf(node);
        if (devices < expected && settings(node.config()).device() == TorchDevice.GPU) {
            boolean hidden = answers.number("allowed")
                    .filter(allowed -> allowed <= devices)
                    .isPresent();
            String message = "PyTorch sees only " + devices + " of " + expected + " GPUs";
            node.report(
                    hidden
                            ? Finding.error(
                                    GpuPresence.HIDDEN,
                                    message + ", as *_VISIBLE_DEVICES asks; if that is meant, tolerate "
                                            + GpuPresence.HIDDEN)
                            : Finding.error("not-measured", message));
        }
        for (int device = 0; device < devices; device++) {
            if (answers.line("failed" + device) == null && answers.line("tflops" + device) == null) {
                node.report(Finding.fail(NAME, "GPU " + device + " did not finish the product: " + reading.explain())
                        .labelled(labelOf(device)));
                return;
            }
            judge(node, answers, device);
        }
        if (!reading.succeeded()) {
            node.report(Finding.error("tool-failed", "after the last product, " + reading.explain())
                    .shownBy(reading.lastWords().orElse(null)));
        }
    }

    /** Those that the vendor's tool has seen or, without the {@code gpu} check's word, those that are expected or on the bus. */
    private static int gpusOf(Inspection node) {
        return node.measured(GpuCheck.COUNT.name()).stream()
                .map(count -> (int) count.value())
                .findFirst()
                .orElseGet(() -> configuredGpus(node)
                        .orElseGet(() -> GpuPresence.onBus(node, Set.of()).size()));
    }

    private static OptionalInt configuredGpus(Inspection node) {
        return node.config().gpu().map(GpuConfig::count).orElse(OptionalInt.empty());
    }

    private static void judge(Inspection node, KeyValues answers, int device) {
        BiConsumer<String, String> fail = (key, words) -> node.report(Finding.fail(NAME, "GPU " + device + " " + words)
                .labelled(labelOf(device))
                .shownBy(answers.line(key + device)));
        Optional<String> failure = answers.text("failed" + device);
        if (failure.filter(WRONG_BUILD.asPredicate()).isPresent()) {
            node.report(Finding.error("missing-tool", "this PyTorch cannot use the GPUs: " + failure.orElseThrow()));
            return;
        }
        if (failure.isPresent()) {
            fail.accept("failed", "failed: " + failure.get());
            return;
        }
        double wrong = answers.required("wrong" + device);
        double rate = answers.required("tflops" + device);
        double least = settings(node.config()).minTflops().orElse(0);
        node.measure(
                RATE.measured(rate).labelled(labelOf(device)).shownBy(requireNonNull(answers.line("tflops" + device))));
        if (settings(node.config()).copies()) {
            ImmutableMap.of("memory", MEMORY, "upload", UPLOAD)
                    .forEach((key, metric) -> node.measure(metric.measured(answers.required(key + device))
                            .labelled(labelOf(device))
                            .shownBy(requireNonNull(answers.line(key + device)))));
            if (answers.required("damaged" + device) > 0) {
                fail.accept("damaged", "changed the data that it copied");
            }
        }
        if (wrong > 0) {
            fail.accept("wrong", "computed " + Numbers.format(wrong) + " wrong values");
        }
        if (rate < least) {
            fail.accept(
                    "tflops", "reached " + Numbers.format(rate, RATE.unit()) + ", less than " + Numbers.format(least));
        }
    }

    private static Map<String, String> labelOf(int device) {
        return Gpu.labelOf(String.valueOf(device));
    }

    private static GpuComputeConfig settings(HealthConfig config) {
        return config.gpuCompute().orElseGet(() -> GpuComputeConfig.builder().build());
    }
}
