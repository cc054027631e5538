package dev.cvs.rccl.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableList;

/** The benchmarks' names for collectives and data types. */
public final class BenchmarkNames {
    /** The label of a run whose output does not say, as that of older versions does not. */
    public static final String UNKNOWN = "unknown";

    private static final ImmutableList<String> COLLECTIVES = ImmutableList.of(
            "all_reduce",
            "all_reduce_bias",
            "all_gather",
            "reduce_scatter",
            "broadcast",
            "reduce",
            "alltoall",
            "alltoallv",
            "scatter",
            "gather",
            "sendrecv",
            "hypercube");
    private static final ImmutableList<String> TYPES = ImmutableList.of(
            "int8",
            "uint8",
            "int32",
            "uint32",
            "int64",
            "uint64",
            "half",
            "float",
            "double",
            "bfloat16",
            "fp8_e4m3",
            "fp8_e5m2",
            "f8e4m3",
            "f8e5m2");

    private BenchmarkNames() {}

    /** The program's name without {@code _perf}, from any spelling. */
    public static String collective(String name) {
        String plain = Ascii.toLowerCase(name).replaceFirst("_perf(_mpi)?$", "");
        String squeezed = plain.replaceAll("[-_]", "");
        return COLLECTIVES.stream()
                .filter(known -> known.replace("_", "").equals(squeezed))
                .findAny()
                .orElse(plain);
    }

    /** As the JSON files spell it, such as {@code AllReduce}. */
    public static String inJson(String collective) {
        return switch (collective) {
            case "alltoall" -> "AllToAll";
            case "alltoallv" -> "AllToAllV";
            case "sendrecv" -> "SendRecv";
            case "hypercube" -> "HyperCube";
            default -> CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, collective);
        };
    }

    /** The benchmark would fall back to float, with a remark that is easily missed. */
    public static void checkType(String type) {
        checkArgument(
                TYPES.contains(type), "types: unknown data type '%s'; choose from: %s", type, String.join(", ", TYPES));
    }
}
