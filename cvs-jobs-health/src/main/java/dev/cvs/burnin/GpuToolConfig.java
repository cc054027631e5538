package dev.cvs.burnin;

import dev.cvs.Help;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The keys that RVS, TransferBench and DCGM share. */
public interface GpuToolConfig {
    /** Where the tool is. */
    @Help("The tool's path. Default: its name, sought on the PATH and under /opt/rocm.")
    Optional<String> program();

    /** Whether the tool runs as root. */
    @Help("Run it as root, through sudo -n -E.")
    @Value.Default
    default boolean sudo() {
        return false;
    }

    /** RE2 expressions. A line of output in which one is found fails the node. */
    @Help("RE2 expressions. A line that matches one fails the node.")
    List<String> failPatterns();
}
