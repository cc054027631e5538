package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.internal.shared.ConfigChecks;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * The configuration of a {@code health} job. Unless {@link #checks} lists others, {@code gpu}, {@code kernel-log}, {@code
 * platform} and {@code host} run, with {@code rdma} and {@code bmc} as optional. A check that has settings, or is listed under
 * {@link #optional}, runs too.
 */
@Value.Immutable
public interface HealthConfig {
    /** Checks to run in place of the usual ones. */
    @Help("Checks to run in place of the usual ones. Those that have settings here run too.")
    List<String> checks();

    /** Checks for which a missing tool, device or permission is only a warning. */
    @Help("Checks for which a missing tool, device or permission is only a warning.")
    List<String> optional();

    /** The codes of findings that are only warnings. */
    @Help("Codes of findings that are only warnings, such as bios or xid-63.")
    List<String> tolerate();

    /** The time limit of each probe. */
    @Help("The time limit of each command of a check.")
    @Value.Default
    default Duration checkTimeout() {
        return Duration.ofSeconds(30);
    }

    /** Whether to try {@code sudo -n} for what needs root. */
    @Help("Try sudo -n for what needs root: dmesg, lspci, ipmitool, nvme and some of amd-smi.")
    @Value.Default
    default boolean sudo() {
        return false;
    }

    /** The Python that has PyTorch. */
    @Help("The Python for gpu-compute and python-packages.")
    @Value.Default
    default String python() {
        return "python3";
    }

    /** Settings of {@code gpu}. */
    @Help("GPU count, temperature, memory, processes, ECC, throttling and PCIe.")
    Optional<GpuConfig> gpu();

    /** Settings of {@code gpu-compute}. */
    @Help("A matrix product on every GPU.")
    Optional<GpuComputeConfig> gpuCompute();

    /** Settings of {@code kernel-log}. */
    @Help("Faults in the kernel log.")
    Optional<KernelLogConfig> kernelLog();

    /** Settings of {@code rdma}. */
    @Help("RDMA ports.")
    Optional<RdmaConfig> rdma();

    /** Settings of {@code platform}. */
    @Help("Versions and settings; what is not given is compared between the nodes.")
    Optional<PlatformConfig> platform();

    /** Settings of {@code host}. */
    @Help("Disks, mounts, clock and limits.")
    Optional<HostConfig> host();

    /** Settings of {@code bmc}. */
    @Help("The sensors and the event log of the BMC.")
    Optional<Bmc> bmc();

    /** Settings of {@code python-packages}. */
    @Help("Python packages to look for. Nothing is installed.")
    Optional<Packages> pythonPackages();

    /** What {@code tcp} must reach. */
    @Help("Ports that each node must reach.")
    List<Target> tcp();

    /** What {@code script} runs. */
    @Help("Commands of your own, which must exit with 0.")
    List<Script> script();

    /** The settings of checks from other jars, by the check's name. */
    @Help("The settings of plug-in checks, by the check's name.")
    Map<String, Map<String, String>> options();

    /** Refuses an unknown check, and settings that a check cannot use. */
    @Value.Check
    default void check() {
        ConfigChecks.positive("check_timeout", checkTimeout());
        ChosenChecks.of(this);
    }

    /**
     * A port that each node must be able to connect to.
     *
     * @param host a name or an address
     * @param port the TCP port
     * @param timeout how long connecting may take; by default 3 seconds
     */
    record Target(
            @Help("A name or an address.") String host,
            @Help("The port.") int port,

            @Help("How long connecting may take. Default: 3s.")
            Optional<Duration> timeout) {
        /** Refuses what is no host or no port. */
        public Target {
            checkArgument(host.matches("[\\w.:%-]+"), "host '%s' is not a name or an address", host);
            ConfigChecks.port("port", port);
        }
    }

    /**
     * A command of the user's own.
     *
     * @param name the code of its finding, and the name of its log
     * @param run a bash script
     * @param timeout in place of {@link HealthConfig#checkTimeout}
     */
    record Script(
            @Help("What findings call it.") String name,
            @Help("A bash script.") String run,
            @Help("Its time limit. Default: check_timeout.") Optional<Duration> timeout) {
        /** Refuses a script that would do nothing. */
        public Script {
            checkArgument(!run.isBlank(), "run cannot be blank");
        }
    }

    /**
     * Python packages, each written as for pip, such as {@code torch>=2.4}.
     *
     * @param required those whose absence is an error
     * @param wanted those whose absence is a warning
     */
    record Packages(
            @Help("Packages whose absence is an error, such as torch>=2.4.")
            List<String> required,

            @Help("Packages whose absence is a warning.") List<String> wanted) {
        /** Copies the lists. */
        public Packages {
            required = List.copyOf(required);
            wanted = List.copyOf(wanted);
        }
    }

    /**
     * What the {@code bmc} check passes over.
     *
     * @param ignore the names of sensors, such as that of a fan which was never fitted
     */
    record Bmc(@Help("The names of sensors to pass over.") List<String> ignore) {
        /** Copies the list. */
        public Bmc {
            ignore = List.copyOf(ignore);
        }
    }

    /** Starts a configuration with the default checks. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link HealthConfig}. */
    final class Builder extends ImmutableHealthConfig.Builder {}
}
