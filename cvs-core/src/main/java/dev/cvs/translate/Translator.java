package dev.cvs.translate;

import dev.cvs.job.TrainingJobFactory;
import java.util.List;
import java.util.Map;

/** Turns another tool's configuration file into jobs. A job type offers one through {@link TrainingJobFactory#translator}. */
public interface Translator {
    /** Whether the file is of its kind. Several job types may offer equal translators; otherwise only one may say yes. */
    boolean recognizes(Section file);

    /**
     * The jobs, each with the keys that it would have in a suite file. Values are maps, lists, and anything whose {@code
     * toString} a suite file would take. A key of the file that is never read is reported to the user.
     *
     * @param nodes the names of the cluster's nodes; empty if no cluster is known
     */
    List<Map<String, Object>> jobs(Section file, List<String> nodes);
}
