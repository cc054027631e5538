package dev.cvs.training.internal.rocm;

import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Translates a training configuration of ROCm CVS. Each cell of its sweep becomes a job. */
public record RocmTranslator() implements Translator {
    @Override
    public boolean recognizes(Section file) {
        return Set.of("megatron", "torchtitan", "jax", "jaxmaxtext").contains(framework(file))
                || RocmModelTable.recognizes(file);
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        if (file.value("schema_version", Integer.class).orElse(1) != 1) {
            file.refuse("schema_version", "only version 1 is known");
        }
        if (RocmModelTable.recognizes(file)) {
            return RocmModelTable.jobs(file, nodes);
        }
        RocmJobs jobs = new RocmJobs(file, nodes);
        if (framework(file).equals("jaxmaxtext")) {
            new RocmMaxText(file, jobs).translate();
        } else {
            new RocmPyTorch(file, framework(file), jobs, file.section("model_params")).translate();
        }
        return jobs.all();
    }

    private static String framework(Section file) {
        return file.text("framework").orElse("").replaceFirst("_(single|distributed)$", "");
    }
}
