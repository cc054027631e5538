package dev.cvs.burnin.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;

/** The modules of RVS. */
public final class RvsModules {
    private static final ImmutableMap<String, String> FILES = ImmutableMap.of(
            "babel", "babel.conf",
            "gst", "gst_single.conf",
            "iet", "iet_stress.conf",
            "mem", "mem.conf",
            "pbqt", "pbqt_single.conf",
            "pebb", "pebb_single.conf",
            "peqt", "peqt_single.conf",
            "rcqt", "rcqt_single.conf");

    private RvsModules() {}

    /** The configuration file of a module. A name that is neither a module nor a file is refused. */
    public static String file(String module) {
        checkArgument(
                FILES.containsKey(module) || module.endsWith(".conf"),
                "modules: '%s' is neither a .conf file nor one of the modules %s",
                module,
                String.join(", ", FILES.keySet()));
        return FILES.getOrDefault(module, module);
    }
}
