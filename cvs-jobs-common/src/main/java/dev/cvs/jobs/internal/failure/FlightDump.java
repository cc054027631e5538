package dev.cvs.jobs.internal.failure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.ByteSource;
import dev.cvs.ConfigException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.razorvine.pickle.Unpickler;
import org.jspecify.annotations.Nullable;

/**
 * How far one rank had come in each of its process groups, by PyTorch's flight recorder.
 *
 * @param places by the name of the group
 * @param members the ranks of each group, where the dump tells them
 * @param enqueued the last collective that it entered, by the number that its process has given the group
 */
public record FlightDump(
        int rank,
        Path file,
        Map<String, Place> places,
        Map<String, List<Integer>> members,
        Map<String, Long> enqueued) {
    private static final int MAX_MIB = 32;
    private static final int MAX_BYTES = MAX_MIB << 20;
    private static final Pattern RANK = Pattern.compile("(?<!\\d)(\\d{1,7})(?:\\.(?:json|pkl|pickle))?$");
    private static final Pattern NUMBER = Pattern.compile("\\d{1,7}");
    private static final int PICKLE = 0x80;

    /**
     * The first collective of a group that a rank had not finished.
     *
     * @param entered whether it was waiting in that one
     * @param groupId the number that its process has given the group
     */
    public record Place(long collective, boolean entered, String operation, String groupId) {
        long order() {
            return 2 * collective + (entered ? 1 : 0);
        }
    }

    /** Whether a file that begins like this is a dump, as a pickle or as JSON. */
    public static boolean begins(byte[] start) {
        String text = new String(start, UTF_8).stripLeading();
        return (start.length > 0 && Byte.toUnsignedInt(start[0]) == PICKLE && text.contains("version"))
                || (text.startsWith("{") && (text.contains("\"pg_config\"") || text.contains("\"collective_seq_id\"")));
    }

    /**
     * Runs no code: the reader makes plain data of whatever classes a pickle names.
     *
     * @throws ConfigException if it is too large, damaged, or not named after its rank
     */
    public static FlightDump read(Path file, ByteSource content) {
        Matcher rank = RANK.matcher(String.valueOf(file.getFileName()));
        if (!rank.find()) {
            throw new ConfigException(file + ": the name of a flight-recorder dump must end with its rank");
        }
        try {
            byte[] bytes = content.slice(0, MAX_BYTES + 1L).read();
            if (bytes.length > MAX_BYTES) {
                throw new ConfigException(
                        file + ": larger than the limit of " + MAX_MIB + " MiB for a flight-recorder dump");
            }
            Object dump = Byte.toUnsignedInt(bytes[0]) == PICKLE
                    ? new Unpickler().loads(bytes)
                    : new ObjectMapper().readValue(bytes, Map.class);
            return of(Integer.parseInt(rank.group(1)), file, (Map<?, ?>) dump);
        } catch (ConfigException e) {
            throw e;
        } catch (IOException | RuntimeException | OutOfMemoryError | StackOverflowError e) {
            // A damaged length may ask for gigabytes, and a damaged reference may make a list hold itself.
            throw new ConfigException(
                    file + ": not a whole flight-recorder dump (" + e.getClass().getSimpleName() + ")");
        }
    }

    private static FlightDump of(int rank, Path file, Map<?, ?> dump) {
        Map<String, List<Integer>> members = new HashMap<>();
        ((Map<?, ?>) requireNonNull(dump.get("pg_config")))
                .forEach((name, group) -> members.put(
                        (String) name,
                        NUMBER.matcher((String) ((Map<?, ?>) group).get("ranks"))
                                .results()
                                .map(number -> Integer.valueOf(number.group()))
                                .toList()));
        Map<String, Long> enqueued = new HashMap<>();
        if (dump.get("pg_status") instanceof Map<?, ?> status) {
            status.forEach((id, group) ->
                    enqueued.put((String) id, number(((Map<?, ?>) group).get("last_enqueued_collective"))));
        }
        Map<String, Place> places = new HashMap<>();
        for (Object item : items(dump.get("entries"))) {
            Map<?, ?> entry = (Map<?, ?>) item;
            // Sends and receives are counted apart by each pair of ranks.
            if (!Boolean.TRUE.equals(entry.get("is_p2p"))) {
                boolean done = "completed".equals(entry.get("state")) || Boolean.TRUE.equals(entry.get("retired"));
                Place place = new Place(
                        number(entry.get("collective_seq_id")) + (done ? 1 : 0),
                        !done,
                        entry.get("profiling_name") instanceof String name ? name : "",
                        String.valueOf(number(entry.get("pg_id"))));
                places.merge(
                        (String) items(entry.get("process_group")).get(0),
                        place,
                        (earlier, later) -> earlier.entered() ? earlier : later);
            }
        }
        return new FlightDump(rank, file, places, members, enqueued);
    }

    private static long number(@Nullable Object value) {
        return value instanceof String text ? Long.parseLong(text) : ((Number) requireNonNull(value)).longValue();
    }

    private static List<?> items(@Nullable Object value) {
        return value instanceof Object[] tuple ? Arrays.asList(tuple) : value == null ? List.of() : (List<?>) value;
    }
}
