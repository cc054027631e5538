package dev.cvs.health.internal.translate;

import dev.cvs.translate.Section;
import dev.cvs.translate.Translator;
import java.util.List;
import java.util.Map;

/** Translates a vetnode configuration, or a platform or preflight configuration of ROCm CVS. */
public record HealthTranslator() implements Translator {
    @Override
    public boolean recognizes(Section file) {
        List<String> keys = file.keys();
        return keys.contains("evals")
                || keys.contains("preflight")
                || !file.section("host").keys().isEmpty();
    }

    @Override
    public List<Map<String, Object>> jobs(Section file, List<String> nodes) {
        if (file.keys().contains("evals")) {
            return new VetnodeTranslator(file).jobs();
        }
        return file.keys().contains("preflight")
                ? new RocmPreflight(file).jobs()
                : RocmPlatform.jobs(file.section("host"));
    }
}
