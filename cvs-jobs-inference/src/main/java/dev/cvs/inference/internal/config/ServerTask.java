package dev.cvs.inference.internal.config;

import dev.cvs.inference.InferenceConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** One use of a server. Each is judged on its own, so one that fails does not take the others with it. */
public sealed interface ServerTask permits SweepPoint, EvaluationTask {
    /** The cells, and then the evaluations. */
    static List<ServerTask> all(InferenceConfig config) {
        List<ServerTask> tasks = new ArrayList<>(SweepPoint.all(config));
        for (int index = 0; index < config.accuracy().size(); index++) {
            tasks.add(new EvaluationTask(index + 1, config.accuracy().get(index)));
        }
        return tasks;
    }

    /** Names its process, its log and its folder. */
    String name();

    /** The labels of all its measurements and findings. */
    Map<String, String> labels();

    default String title() {
        return name() + " " + labels().entrySet();
    }
}
