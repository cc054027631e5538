package dev.cvs.jobs.internal.failure;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import dev.cvs.ConfigException;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds, in the flight-recorder dumps of a job, the ranks that others wait for and that wait for nobody. */
public final class FlightRecords {
    /** The code of a finding about a {@link Laggard}. */
    public static final String CODE = "fell-behind";

    private static final int MAX_SILENT = 8;

    private final Map<Integer, FlightDump> dumps = new TreeMap<>();
    private final SetMultimap<String, Integer> members = HashMultimap.create();

    /**
     * A rank that others wait for.
     *
     * @param dumped false if it left no dump, so that it may have been waiting too
     */
    public record Laggard(int rank, boolean dumped, String words) {}

    /** Refuses a second dump of a rank, since the two are then of different runs. */
    public void add(FlightDump dump) {
        if (dumps.containsKey(dump.rank())) {
            throw new ConfigException(dump.file() + ": rank " + dump.rank() + " has another dump, "
                    + dumps.get(dump.rank()).file() + "; give those of one run");
        }
        // Each dump lists all ranks of its groups, which is too much to keep for each.
        dumps.put(dump.rank(), new FlightDump(dump.rank(), dump.file(), dump.places(), Map.of(), dump.enqueued()));
        dump.members().forEach(members::putAll);
        dump.places().keySet().forEach(group -> members.put(group, dump.rank()));
    }

    /** The ranks whose own dumps show that they fell behind, or else the few that left none. */
    public List<Laggard> suspects(boolean failed) {
        List<Laggard> all = laggards(failed);
        List<Laggard> proven = all.stream().filter(Laggard::dumped).toList();
        return proven.isEmpty() && all.size() <= MAX_SILENT ? all : proven;
    }

    /** Unless the job is known to have failed, only an unfinished collective shows that anyone waited. */
    private List<Laggard> laggards(boolean failed) {
        Map<Integer, Laggard> behind = new TreeMap<>();
        Set<Integer> waiting = new HashSet<>();
        for (String group : new TreeSet<>(members.keySet())) {
            Map<Integer, FlightDump.Place> places = new HashMap<>();
            members.get(group)
                    .forEach(rank -> Optional.ofNullable(dumps.get(rank))
                            .map(dump -> dump.places().get(group))
                            .ifPresent(place -> places.put(rank, place)));
            if (places.isEmpty() || !(failed || places.values().stream().anyMatch(FlightDump.Place::entered))) {
                continue;
            }
            FlightDump.Place front =
                    Collections.max(places.values(), Comparator.comparingLong(FlightDump.Place::order));
            Map<Integer, Long> orders = Maps.toMap(members.get(group), rank -> order(rank, places.get(rank), front));
            long last = Collections.min(orders.values());
            orders.forEach((rank, order) -> {
                if (order < front.order()) {
                    behind.putIfAbsent(rank, laggard(rank, group, places.get(rank), front));
                }
                if (order > last
                        && places.containsKey(rank)
                        && (places.get(rank).entered() || failed)) {
                    waiting.add(rank);
                }
            });
        }
        return behind.values().stream()
                .filter(laggard -> !waiting.contains(laggard.rank()))
                .toList();
    }

    /** A dump may hold only what is unfinished, so a rank without an entry may as well be ahead. */
    private long order(int rank, FlightDump.@Nullable Place place, FlightDump.Place front) {
        if (place != null) {
            return place.order();
        }
        FlightDump dump = dumps.get(rank);
        boolean there = !front.entered()
                || (dump != null && dump.enqueued().getOrDefault(front.groupId(), -1L) >= front.collective());
        return there ? front.order() : -1;
    }

    private Laggard laggard(int rank, String group, FlightDump.@Nullable Place place, FlightDump.Place front) {
        String own = !dumps.containsKey(rank)
                ? "left no dump"
                : place == null
                        ? "never got there"
                        : (place.entered() ? "is stuck in " : "never entered ") + place.collective();
        return new Laggard(
                rank,
                dumps.containsKey(rank),
                "others got to collective " + front.collective() + " of group " + group + " (" + front.operation()
                        + "), and rank " + rank + " " + own);
    }
}
