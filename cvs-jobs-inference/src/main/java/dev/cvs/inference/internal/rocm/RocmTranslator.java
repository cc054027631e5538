package dev.cvs.inference.internal.rocm;

import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;

/** Translates an inference configuration of ROCm CVS. Its whole sweep becomes one job, so that the server is reused. */
public record RocmTranslator() implements Translator {
    @Override
    public boolean recognizes(Section file) {
        return vllm(file)
                || (file.keys().contains("benchmark_params")
                        && file.text("framework").isEmpty()
                        && file.section("benchmark_params").keys().stream()
                                .map(file.section("benchmark_params")::section)
                                .anyMatch(benchmark -> benchmark.keys().contains("inference_tests")
                                        && benchmark
                                                .text("backend")
                                                .orElse("sglang")
                                                .equals("sglang")));
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        return vllm(file) ? List.of(new RocmVllm(file, nodes).job()) : RocmSglang.jobs(file, nodes);
    }

    private static boolean vllm(Section file) {
        return file.text("framework").orElse("").matches("vllm(_single|_distributed)?");
    }
}
