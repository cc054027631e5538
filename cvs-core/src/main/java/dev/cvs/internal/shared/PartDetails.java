package dev.cvs.internal.shared;

import com.google.common.primitives.Doubles;
import dev.cvs.result.Inventory;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;

/** The names of the details that the health checks give the parts of an inventory. Results store them. */
public final class PartDetails {
    public static final String ADDRESS = "address";
    public static final String FIRMWARE = "firmware";
    public static final String DRIVER = "driver";
    public static final String PARTITION = "partition";
    public static final String LINKS = "links_up";
    public static final String MEMORY_MIB = "memory_mib";
    public static final String POWER_LIMIT = "power_limit_w";
    public static final String PCIE_WIDTH = "pcie_width";
    public static final String PCIE_MAX_WIDTH = "pcie_max_width";
    public static final String PCIE_SPEED = "pcie_gts";
    public static final String STATE = "state";
    public static final String RATE = "rate_gbps";
    public static final String LINK_LAYER = "link_layer";
    public static final String NEAREST_GPUS = "nearest_gpus";
    public static final String CPU = "cpu";
    public static final String THREADS = "threads";
    public static final String MEMORY_GIB = "memory_gib";
    public static final String VIRTUAL = "virtual";
    public static final String NVSWITCHES = "nvswitches";

    /** Stands for the model of a program whose version is not known. */
    public static final String INSTALLED = "installed";

    private PartDetails() {}

    /** Without the rounding of figures that are meant for reading. */
    public static String format(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    public static Optional<Double> number(Inventory.Part part, String name) {
        return part.detail(name).map(Doubles::tryParse);
    }

    /** The highest value that any of the parts has. */
    public static Optional<Double> best(List<Inventory.Part> parts, String name) {
        return parts.stream().flatMap(part -> number(part, name).stream()).max(Double::compare);
    }
}
