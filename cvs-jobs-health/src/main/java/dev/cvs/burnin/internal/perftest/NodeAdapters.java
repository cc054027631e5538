package dev.cvs.burnin.internal.perftest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.cvs.burnin.internal.ToolReader;
import dev.cvs.cluster.ExecResult;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What {@code rails.sh} found on one node: its RDMA ports, by name in sysfs' order, and the PCI paths of its GPUs.
 *
 * @param addresses by port; looked for only with rdma_cm
 * @param unfit by port, what it lacks for the job's keys
 * @param binds whether perftest can be given a source address
 */
record NodeAdapters(
        String node,
        Map<String, Port> ports,
        Map<String, Address> addresses,
        Map<String, String> unfit,
        List<String> gpus,
        boolean dmabuf,
        boolean binds,
        Optional<String> version) {
    record Address(String networkInterface, String ip) {}

    record Port(String device, String number, String state, String cpus, String pciPath) {
        String name() {
            return nameOf(device, number);
        }

        boolean active() {
            return state.equals("ACTIVE");
        }
    }

    static NodeAdapters read(ExecResult survey) {
        Map<String, Port> ports = new LinkedHashMap<>();
        List<String> gpus = new ArrayList<>();
        Map<String, Address> addresses = new HashMap<>();
        Map<String, String> unfit = new HashMap<>();
        Optional<String> version = Optional.empty();
        List<String> lines = survey.stdout().lines().toList();
        for (String line : lines) {
            List<String> words = ToolReader.words(line);
            if (line.startsWith("port ") && words.size() >= 5) {
                Port port = new Port(
                        words.get(1), words.get(2), words.get(3), words.get(4), words.size() > 5 ? words.get(5) : "");
                ports.put(port.name(), port);
            } else if (line.startsWith("address ") && words.size() == 5) {
                addresses.put(nameOf(words.get(1), words.get(2)), new Address(words.get(3), words.get(4)));
            } else if (line.startsWith("unfit ") && words.size() > 3) {
                unfit.put(nameOf(words.get(1), words.get(2)), String.join(" ", words.subList(3, words.size())));
            } else if (line.startsWith("gpu ")) {
                gpus.add(words.get(words.size() - 1));
            } else if (line.startsWith("version ")) {
                version = Optional.of(words.get(words.size() - 1));
            }
        }
        return new NodeAdapters(
                survey.node(),
                ports,
                addresses,
                unfit,
                gpus,
                lines.contains("dmabuf"),
                lines.contains("binds"),
                version);
    }

    private static String nameOf(String device, String number) {
        return number.equals("1") ? device : device + ":" + number;
    }

    Address addressOf(Port port) {
        return requireNonNull(addresses.get(port.name()));
    }

    List<String> active() {
        return ports.values().stream().filter(Port::active).map(Port::name).toList();
    }

    /** For each port, the number of the GPU that is nearest in the PCIe tree. Ports that are equally near share them out. */
    Map<Port, Integer> nearestGpus(Collection<Port> used) {
        Map<Port, Integer> nearest = new HashMap<>();
        for (Port port : used) {
            IntStream.range(0, gpus.size())
                    .boxed()
                    .min(Comparator.<Integer>comparingLong(gpu -> -sharedBridges(port.pciPath(), gpus.get(gpu)))
                            .thenComparing(gpu -> Collections.frequency(nearest.values(), gpu)))
                    .ifPresent(gpu -> nearest.put(port, gpu));
        }
        return nearest;
    }

    private static long sharedBridges(String one, String other) {
        return Strings.commonPrefix(one + "/", other + "/")
                .chars()
                .filter(letter -> letter == '/')
                .count();
    }
}
