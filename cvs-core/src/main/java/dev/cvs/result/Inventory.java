package dev.cvs.result;

import com.google.common.collect.ImmutableSortedMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a node is made of, as far as its checks could see.
 *
 * @param parts in the order in which they were found
 */
public record Inventory(List<Part> parts) {
    /** Copies the list. */
    public Inventory {
        parts = List.copyOf(parts);
    }

    /** The parts of one kind, such as {@link Part#GPU}. */
    public List<Part> ofKind(String kind) {
        return parts.stream().filter(part -> part.kind().equals(kind)).toList();
    }

    /**
     * One piece of hardware or software.
     *
     * @param kind one of the constants here; later releases may add others
     * @param name what findings call it, such as {@code gpu3} or {@code mlx5_0/1}
     * @param model its product name, or the version of software; empty if it does not say
     * @param serial its serial number or, failing that, another identifier that goes with it when it is replaced
     * @param details such as {@code memory_mib} and {@code firmware}; what could not be read is absent
     */
    public record Part(String kind, String name, String model, Optional<String> serial, Map<String, String> details) {
        /** The server, with its CPUs and memory. */
        public static final String HOST = "host";

        /** A physical GPU. */
        public static final String GPU = "gpu";

        /** A port of an RDMA device. */
        public static final String NIC = "nic";

        /** The system, a driver, a firmware or a tool. */
        public static final String SOFTWARE = "software";

        /** Copies the details, in the order of their names. */
        public Part {
            details = ImmutableSortedMap.copyOf(details);
        }

        /** The detail of this name. */
        public Optional<String> detail(String name) {
            return Optional.ofNullable(details.get(name));
        }
    }
}
