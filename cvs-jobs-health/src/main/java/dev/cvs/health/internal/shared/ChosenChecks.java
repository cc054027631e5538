package dev.cvs.health.internal.shared;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.cvs.ConfigException;
import dev.cvs.health.Check;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.Probe;
import dev.cvs.internal.shared.Registry;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The checks that a configuration asks for, with their probes, in the order in which they run. */
public final class ChosenChecks {

    /** The fact of a result that lists the checks which were run. */
    public static final String FACT = "checks";

    /** The label of a warning that a check was passed over, or a part of it that is not always beyond its reach. */
    public static final String SKIPPED = "skipped";

    /** Such a warning. */
    public static Finding skipped(String why) {
        return Finding.warning("unavailable", "not checked: " + why).labelled(Map.of(SKIPPED, "yes"));
    }

    private static final ImmutableList<String> USUAL = ImmutableList.of("gpu", "kernel-log", "platform", "host");
    private static final ImmutableList<String> USUALLY_OPTIONAL = ImmutableList.of("rdma", "bmc");

    private final ImmutableMap<Check, List<Probe>> probes;
    private final List<String> optional;

    private ChosenChecks(HealthConfig config) {
        Set<String> named = namedIn(config);
        Set<String> names = new LinkedHashSet<>();
        List<String> excused = new ArrayList<>(config.optional());
        if (config.checks().isEmpty()) {
            names.addAll(USUAL);
            names.addAll(USUALLY_OPTIONAL);
            USUALLY_OPTIONAL.stream().filter(name -> !named.contains(name)).forEach(excused::add);
        }
        names.addAll(named);
        optional = List.copyOf(excused);
        Registry<Check> registry = registry();
        probes =
                Maps.toMap(names.stream().map(name -> find(registry, name)).toList(), check -> probesOf(check, config));
    }

    /** Refuses an unknown check, and settings that a check cannot use. */
    @CanIgnoreReturnValue
    public static ChosenChecks of(HealthConfig config) {
        return new ChosenChecks(config);
    }

    /** Each metric once. */
    public List<Metric> metrics() {
        return probes.keySet().stream()
                .flatMap(check -> check.metrics().stream())
                .distinct()
                .toList();
    }

    /** What each node would run, with a line for each probe. */
    public String plan() {
        List<String> lines = new ArrayList<>();
        for (Map<Check, List<Probe>> round : rounds()) {
            lines.add(lines.isEmpty() ? "# side by side" : "# then alone");
            round.forEach((check, own) -> own.forEach(
                    probe -> lines.add(check.name() + ": " + probe.summary().replace("\n", "\n  "))));
        }
        return String.join("\n", lines);
    }

    /** The quick checks together, and then each exclusive one. */
    public List<Map<Check, List<Probe>>> rounds() {
        List<Map<Check, List<Probe>>> rounds = new ArrayList<>();
        rounds.add(Maps.filterKeys(probes, check -> !check.exclusive()));
        Maps.filterKeys(probes, Check::exclusive).forEach((check, own) -> rounds.add(Map.of(check, own)));
        rounds.removeIf(Map::isEmpty);
        return rounds;
    }

    /** Whether any of them loads the nodes. */
    public boolean loadsNodes() {
        return probes.keySet().stream().anyMatch(Check::exclusive);
    }

    /** The names of the checks that may lack a tool. */
    public List<String> optional() {
        return optional;
    }

    /** A configuration class reports what is wrong as an {@link IllegalArgumentException}, to get file and line. */
    public static Check find(Registry<Check> registry, String name) {
        try {
            return registry.get(name);
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Our own checks would pass over any options, and a limit among them would look as if it had held. */
    public static void requirePlugIn(Check check) {
        checkArgument(
                !check.getClass().getName().startsWith(Check.class.getPackageName() + ".internal."),
                "options: they are for plug-in checks, and '%s' takes none",
                check.name());
    }

    private static List<Probe> probesOf(Check check, HealthConfig config) {
        if (config.options().containsKey(check.name())) {
            requirePlugIn(check);
        }
        List<Probe> probes = check.probes(config);
        checkArgument(!probes.isEmpty(), "checks: '%s' has nothing to check without settings", check.name());
        Set<String> names = new HashSet<>();
        for (Probe probe : probes) {
            checkArgument(names.add(probe.name()), "%s: there are two named '%s'", check.name(), probe.name());
        }
        return probes;
    }

    private static Set<String> namedIn(HealthConfig config) {
        Set<String> names = new TreeSet<>(config.checks());
        names.addAll(config.optional());
        names.addAll(config.options().keySet());
        config.gpu().ifPresent(settings -> names.add("gpu"));
        config.gpuCompute().ifPresent(settings -> names.add("gpu-compute"));
        config.kernelLog().ifPresent(settings -> names.add("kernel-log"));
        config.rdma().ifPresent(settings -> names.add("rdma"));
        config.platform().ifPresent(settings -> names.add("platform"));
        config.host().ifPresent(settings -> names.add("host"));
        config.bmc().ifPresent(settings -> names.add("bmc"));
        config.pythonPackages().ifPresent(settings -> names.add("python-packages"));
        config.tcp().forEach(target -> names.add("tcp"));
        config.script().forEach(script -> names.add("script"));
        return names;
    }

    /** The checks that the thread's context class loader sees, and what kept others from loading. */
    public static Registry<Check> registry() {
        return new Registry<>(Thread.currentThread().getContextClassLoader(), "check", Check.class, Check::name);
    }
}
