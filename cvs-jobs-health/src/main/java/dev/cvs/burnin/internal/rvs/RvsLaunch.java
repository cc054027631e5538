package dev.cvs.burnin.internal.rvs;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.cvs.Shell;
import dev.cvs.burnin.RvsConfig;
import dev.cvs.burnin.internal.PerNodeRecipe;
import dev.cvs.burnin.internal.ToolRecipe;
import dev.cvs.burnin.internal.ToolScripts;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Works out what {@code rvs.sh} is told to run. */
public final class RvsLaunch {
    private static final int DEFAULT_LEVEL = 3;
    private static final ImmutableMap<String, String> FILES = ImmutableMap.of(
            "babel", "babel.conf",
            "gst", "gst_single.conf",
            "iet", "iet_stress.conf",
            "mem", "mem.conf",
            "pbqt", "pbqt_single.conf",
            "pebb", "pebb_single.conf",
            "peqt", "peqt_single.conf",
            "rcqt", "rcqt_single.conf");

    private RvsLaunch() {}

    /** The configuration file of a module. A name that is neither a module nor a file is refused. */
    public static String file(String module) {
        checkArgument(
                FILES.containsKey(module) || module.endsWith(".conf"),
                "modules: '%s' is neither a .conf file nor one of the modules %s",
                module,
                String.join(", ", FILES.keySet()));
        return FILES.getOrDefault(module, module);
    }

    /** Runs the level, or the modules. */
    public static ToolRecipe recipe(RvsConfig config) {
        String program = Shell.path(config.program().orElse("rvs"));
        List<String> files = config.modules().stream()
                .map(module -> Shell.path(file(module)))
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
