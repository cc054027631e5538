package dev.cvs.health.internal.net;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import dev.cvs.Numbers;
import dev.cvs.health.Inspection;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import dev.cvs.result.Verdict;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Holds each port to the others of its model in the same node, which shows what no comparison of nodes can. */
final class RdmaTwins {
    private static final String ADVICE = "; if that is meant, list the ports that matter in rdma.devices";

    /** Ports for another network come in pairs, so a single exception among so many is none of those. */
    private static final int MIN_TWINS_FOR_BLAME = 4;

    private RdmaTwins() {}

    /** Many servers have a second port, or a card of another model, without a cable. Those are warnings. */
    static void judgeStates(List<RdmaPort> ports, Inspection node) {
        Set<String> cardsInUse =
                ports.stream().filter(RdmaPort::active).map(RdmaPort::card).collect(toSet());
        for (Collection<RdmaPort> twins :
                Multimaps.index(ports, RdmaPort::kind).asMap().values()) {
            long active = twins.stream().filter(RdmaPort::active).count();
            List<RdmaPort> idleCards = twins.stream()
                    .filter(port -> !cardsInUse.contains(port.card()))
                    .toList();
            for (RdmaPort port : Iterables.filter(twins, port -> !port.active())) {
                String message = port.name() + " is " + port.state();
                Finding finding = Finding.warning("rdma-port", message);
                if (port.physical().equals("LINKUP")) {
                    finding =
                            Finding.error("rdma-port", message + " although its link is up; check the subnet manager");
                } else if (active > 0 && idleCards.contains(port)) {
                    boolean most = twins.size() >= MIN_TWINS_FOR_BLAME && active == 1;
                    finding = Finding.of(
                            most ? Verdict.FAIL : Verdict.ERROR,
                            "rdma-port",
                            message + ", beside " + active + " active of its model" + ADVICE);
                }
                node.report(finding.labelled(port.label()).shownBy(port.line()));
            }
        }
    }

    /** The ports are active. Half the rate, on several of them, is how storage is often attached. */
    static void judgeRates(List<RdmaPort> ports, Inspection node) {
        behind(ports, RdmaPort::rate, (port, best, alone) -> {
            double rate = port.rate().orElseThrow();
            if (alone || rate < best / 2) {
                node.report(Finding.of(
                                alone ? Verdict.FAIL : Verdict.ERROR,
                                "rdma-rate",
                                port.name() + " runs at " + Numbers.format(rate, "Gb/s") + ", and its twins at "
                                        + Numbers.format(best) + ADVICE)
                        .withValue(rate, best)
                        .labelled(port.label())
                        .shownBy(port.line()));
            }
        });
    }

    /** The ports are active. */
    static void judgeAddresses(List<RdmaPort> ports, Inspection node) {
        behind(
                ports,
                RdmaPort::addressed,
                (port, best, alone) -> node.report(Finding.of(
                                alone ? Verdict.FAIL : Verdict.PASS,
                                "rdma-gid",
                                port.name() + " has no GID with an IP address, unlike its twins")
                        .labelled(port.label())
                        .shownBy(port.line())));
        ports.forEach(port -> port.addressed()
                .ifPresent(addressed -> node.compareWithBest(
                        "rdma-gid with an IP address on " + port.name(),
                        addressed > 0 ? "set" : "missing",
                        Metric.higher("rdma_gid", "").measured(addressed).labelled(port.label()))));
    }

    private interface Laggard {
        void accept(RdmaPort port, double best, boolean alone);
    }

    private static void behind(List<RdmaPort> ports, Function<RdmaPort, Optional<Double>> value, Laggard laggard) {
        List<RdmaPort> known =
                ports.stream().filter(port -> value.apply(port).isPresent()).toList();
        for (Collection<RdmaPort> twins :
                Multimaps.index(known, RdmaPort::kind).asMap().values()) {
            double best = twins.stream()
                    .mapToDouble(port -> value.apply(port).orElseThrow())
                    .max()
                    .orElseThrow();
            List<RdmaPort> behind = twins.stream()
                    .filter(port -> value.apply(port).orElseThrow() < best)
                    .toList();
            behind.forEach(
                    port -> laggard.accept(port, best, behind.size() == 1 && twins.size() >= MIN_TWINS_FOR_BLAME));
        }
    }
}
