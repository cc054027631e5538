package dev.cvs.burnin.internal.rvs;

import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.burnin.RvsConfig;
import dev.cvs.burnin.internal.PerNodeRecipe;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.ToolScripts;
import dev.cvs.burnin.internal.config.RvsModules;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Works out what {@code rvs.sh} is told to run. */
public final class RvsLaunch {
    private static final int DEFAULT_LEVEL = 3;

    private RvsLaunch() {}

    /** Runs the level, or the modules. */
    public static ToolRecipe recipe(RvsConfig config) {
        String program = Shell.path(config.program().orElse("rvs"));
        List<String> files = config.modules().stream()
                .map(module -> Shell.path(RvsModules.file(module)))
                .toList();
        String level = config.level().isEmpty() && !files.isEmpty()
                ? ""
                : Integer.toString(config.level().orElse(DEFAULT_LEVEL));
        String folder = Shell.path(config.confDir().orElse(""));
        Function<String, String> script = mode -> ToolScripts.file("rvs-model.sh")
                + ToolScripts.call(
                        "rvs.sh",
                        Stream.concat(Stream.of(mode, program, Shell.quote(level), folder), files.stream())
                                .toList());
        List<String> plan = level.isEmpty()
                ? Lists.transform(files, file -> program + " -c " + file)
                : List.of(program + " -r " + level);
        return new PerNodeRecipe(config, script.apply("survey"), script.apply("run"), plan, RvsReader::new);
    }
}
