import dev.cvs.health.HealthConfig;
import dev.cvs.health.Probe;
import dev.cvs.health.internal.shared.ChosenChecks;

/** For quick_checks.py: prints the scripts of the checks that the arguments name, each in a subshell. */
public final class QuickProbes {
    private QuickProbes() {}

    public static void main(String[] checks) {
        HealthConfig config = HealthConfig.builder().build();
        for (String name : checks) {
            for (Probe probe : ChosenChecks.registry().get(name).probes(config)) {
                System.out.println("(\n" + probe.script().strip() + "\n)");
            }
        }
    }
}
