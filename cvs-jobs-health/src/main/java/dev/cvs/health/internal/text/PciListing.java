package dev.cvs.health.internal.text;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.cvs.log.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The output of {@code lspci}, with or without {@code -vv}. */
public final class PciListing {
    private static final Pattern HEADING =
            Pattern.compile("((?:\\p{XDigit}{4,8}:)?\\p{XDigit}{2}:\\p{XDigit}{2}\\.[0-7]) (\\S.*)");
    private static final Pattern LINK = Pattern.compile("Speed (\\d+(?:\\.\\d+)?)GT/s[^,]*, Width x(\\d+)");
    private static final Pattern GPU = Pattern.compile(
            "(3D controller|VGA compatible controller|Display controller|Processing accelerators).*: (NVIDIA|Advanced Micro Devices).*");
    private static final Pattern FAST_NIC = Pattern.compile(
            "Infiniband controller.*|(Ethernet|Network) controller.*: (Mellanox|.*Pensando|Broadcom.*(NetXtreme-E|BCM57[56]\\d\\d)).*");

    /** A link as it is, or as it could be. */
    public record Link(double speed, int width, LogLine line) {}

    /** One function of a device, with the lines below its heading. */
    public record Device(String address, String description, LogLine line, List<LogLine> details) {
        /** The line of a register, such as {@code ACSCtl}. */
        public Optional<LogLine> register(String name) {
            return details.stream()
                    .filter(detail -> detail.text().strip().startsWith(name + ":"))
                    .findFirst();
        }

        /** The link in {@code LnkSta} or {@code LnkCap}. A virtual function has none. */
        public Optional<Link> link(String register) {
            return register(register)
                    .flatMap(detail -> Optional.of(LINK.matcher(detail.text()))
                            .filter(Matcher::find)
                            .map(link -> new Link(
                                    Double.parseDouble(link.group(1)), Integer.parseInt(link.group(2)), detail)));
        }

        /** What follows the name of a register. */
        public Optional<String> value(String name) {
            return register(name)
                    .map(detail -> detail.text().replaceFirst("[^:]*:", "").strip());
        }

        /** Whether it is known that no driver has taken it. */
        public boolean lacksDriver() {
            return driver().equals("none");
        }

        /** The name of its driver, or nothing if the listing does not say. */
        public String driver() {
            return value("Kernel driver in use").orElse("");
        }

        /** Its address without the function, with the domain: what the ports of a card or the partitions of a GPU share. */
        public String slot() {
            return Ascii.toLowerCase(
                    address.replaceFirst("^(?=..:..\\.)", "0000:").replaceFirst("\\..$", ""));
        }

        public boolean isGpu() {
            return GPU.matcher(description).matches();
        }

        /** GPUs and the NICs that can do RDMA. Other links, such as a management port's, are often slow by design. */
        public boolean matters() {
            return isGpu() || FAST_NIC.matcher(description).matches();
        }
    }

    public final List<Device> devices = new ArrayList<>();

    /** Refuses a listing that ends within a GPU, a NIC or a bridge. */
    public PciListing(List<LogLine> lines) {
        for (LogLine line : lines) {
            Matcher heading = HEADING.matcher(line.text().strip());
            if (heading.matches()) {
                devices.add(new Device(heading.group(1), heading.group(2), line, new ArrayList<>()));
            } else if (!devices.isEmpty()) {
                devices.get(devices.size() - 1).details().add(line);
            }
        }
        if (devices.isEmpty()) {
            throw new UnreadableOutputException("this is no output of lspci", Iterables.getFirst(lines, null));
        }
        Device last = devices.get(devices.size() - 1);
        boolean namesDrivers = devices.stream()
                .anyMatch(device -> device.register("Kernel driver in use").isPresent());
        boolean closed = last.register("Kernel driver in use")
                .or(() -> last.register("Kernel modules"))
                .isPresent();
        boolean halfLink =
                last.register("LnkCap").isPresent() && last.register("LnkSta").isEmpty();
        if (halfLink
                || (namesDrivers
                        && !closed
                        && (last.matters()
                                || last.register("LnkCap").isPresent()
                                || last.details().isEmpty()))) {
            throw new UnreadableOutputException(
                    "the output is cut short in " + last.address(), lines.get(lines.size() - 1));
        }
    }

    /** Whether the lines start like lspci's. */
    public static boolean isIn(List<LogLine> lines) {
        return lines.stream()
                .limit(5)
                .anyMatch(line -> HEADING.matcher(line.text().strip()).matches());
    }

    /** The GPUs of AMD and NVIDIA. */
    public List<Device> gpus() {
        return devices.stream().filter(Device::isGpu).toList();
    }

    /** Without root, or without {@code -vv}, no capability is shown. */
    public boolean showsCapabilities() {
        return devices.stream().anyMatch(device -> device.register("LnkSta").isPresent());
    }
}
