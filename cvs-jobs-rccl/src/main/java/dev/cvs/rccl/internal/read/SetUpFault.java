package dev.cvs.rccl.internal.read;

import com.google.common.base.Ascii;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Signs that the benchmark could not do its work because of how the job or the nodes are set up, which is no hardware fault. */
enum SetUpFault {
    LOGIN(
            "the logins from the head to each node's peer_address",
            "Permission denied \\(|Host key verification failed|^ssh: "),
    MPI("mpi_dir", "(?:orted|prted|ssh|mpirun): (?:command )?not found|(?:orted|prted|mpirun): No such file"),
    DAEMONS(
            "mpi_dir, tcp_interface, and the logins from the head to the other nodes",
            "TE was unable to reliably start"),
    LIBRARIES(
            "that env or env_script sets LD_LIBRARY_PATH, and that mpi_dir is the MPI of the benchmark",
            "error while loading shared libraries|symbol lookup error"),
    PLACEMENT("mpirun_args and each node's peer_address", "^cvs: |not enough slots"),
    CYCLES("cycles, which this build of the benchmark does not have", "invalid option -- '?N"),
    OPTION("mpirun_args and extra_args", "(?:unknown|unrecognized|invalid) option"),
    INTERFACE(
            "tcp_interface",
            "TCP networks specified to be included|No network interfaces were found for out-of-band"
                    + "|invalid value was given for btl_tcp_if|no socket interface found"),
    UCX("ucx_tls and hcas", "UCX +ERROR +no (?:usable transports|active messages transport)"),
    PML("pml and mca", "No components were able to be opened in the pml|selected pml \\S+, but peer"),
    MCA(
            "mca",
            "A requested component was not found|mutually-exclusive MCA|MPI processes are unable to reach each other"),
    // rccl-tests puts the ranks that are too many on the first GPUs again, which the library refuses.
    GPUS(
            "ranks_per_node, threads_per_rank and gpus_per_thread against the GPUs of each node",
            "Invalid number of GPUs|number of requested GPUs|invalid device ordinal|Duplicate GPU detected"),
    MEMORY("max_size, and that nothing else uses the GPUs", "Test (?:CUDA|HIP) failure .{0,200}'out of memory'"),
    /** The benchmark goes on with float. */
    TYPE("types, of which this build of the benchmark lacks one", "invalid type \\S+, defaulting to");

    private final String toCheck;
    private final Pattern sign;

    SetUpFault(String toCheck, String sign) {
        this.toCheck = toCheck;
        this.sign = Pattern.compile(sign);
    }

    static Optional<SetUpFault> shownBy(LogLine line) {
        return line.text().contains("NCCL INFO")
                ? Optional.empty()
                : Stream.of(values())
                        .filter(fault -> fault.sign.matcher(line.text()).find())
                        .findFirst();
    }

    Finding finding(LogLine line) {
        return Finding.error(
                        "not-run",
                        "the benchmark could not run; check " + toCheck + ": "
                                + Ascii.truncate(line.text().strip(), 200, "..."))
                .shownBy(line);
    }
}
