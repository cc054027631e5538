package dev.cvs.training.internal.plan;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.internal.shared.Scalars;
import dev.cvs.training.Precision;
import dev.cvs.training.PrimusConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the example experiment for a model, a GPU and a precision. */
record PrimusExamples(PrimusConfig config) {
    FrameworkRecipe.Need need() {
        List<String> places = new ArrayList<>(places(gpuArch()));
        int own = places.size();
        if (gpuArch().equals("MI325X")) {
            // The two GPUs differ only in memory, and most releases have examples for one alone.
            places.addAll(places("MI300X"));
        }
        return new FrameworkRecipe.Need("root, model, gpu_arch or precision", places, own);
    }

    /** A few of the examples whose name has no precision use FP8. */
    void refuseHiddenFloat8(StagedScript script) {
        if (config.precision().isPresent()) {
            script.line("[[ $entry != */" + Shell.quote(config.model().orElseThrow() + "-pretrain.yaml")
                    + " ]] || ! grep -qE '^ *(quantization: *.?(nanoo_)?fp8|use_turbo_float8_linear: *true|fp8: *(hybrid|e4m3))' \"$entry\""
                    + " || refuse \"$entry trains in FP8; check precision\"");
        }
    }

    boolean isMi300() {
        return Set.of("MI300X", "MI325X").contains(gpuArch());
    }

    /** MaxText's examples spell the precision as MaxText does. */
    private List<String> places(String gpu) {
        Precision precision = config.precision().orElse(Precision.BF16);
        List<String> suffixes = new ArrayList<>();
        if (config.backend() == PrimusConfig.Backend.MAXTEXT) {
            if (precision == Precision.FP8 && isMi300()) {
                suffixes.add("-nanoo_fp8");
            }
            suffixes.add("-" + Scalars.format(precision));
        }
        suffixes.add("-" + precision.name());
        if (precision == Precision.BF16) {
            suffixes.add("");
        }
        return Lists.transform(
                suffixes,
                suffix -> "examples/%s/configs/%s/%s%s-pretrain.yaml"
                        .formatted(
                                Scalars.format(config.backend()),
                                gpu,
                                config.model().orElseThrow(),
                                suffix));
    }

    private String gpuArch() {
        return Ascii.toUpperCase(config.gpuArch().orElse(""));
    }
}
