package dev.cvs.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Rounds of polling in which nothing happened but time. A journal keeps the first, the last and their number, and replays
 * those between as if they had been evenly spaced.
 *
 * @param first its entries: readings of the clock, and polls without news
 */
record QuietRounds(List<JsonNode> first, List<JsonNode> last, long count) {

    static final String QUESTION = "quiet";

    /** A longer round may be a lapse of the runner, which must not be averaged away. */
    private static final Duration MAX_ROUND = Duration.ofSeconds(3);

    static boolean isQuiet(JsonNode entry) {
        String question = entry.path(0).asText();
        return question.equals("now")
                || (question.startsWith("poll ") && entry.path(1).isEmpty());
    }

    static QuietRounds read(JsonNode answer) {
        return new QuietRounds(
                ImmutableList.copyOf(answer.path(0)),
                ImmutableList.copyOf(answer.path(1)),
                answer.path(2).asLong());
    }

    Object write() {
        return List.of(first, last, count);
    }

    /** These and the next round, if that is like them. */
    Optional<QuietRounds> followedBy(List<JsonNode> round) {
        boolean alike = round.size() == last.size()
                && IntStream.range(0, round.size())
                        .allMatch(index ->
                                round.get(index).path(0).equals(last.get(index).path(0))
                                        && time(round.get(index)) - time(last.get(index)) < MAX_ROUND.toNanos());
        return alike ? Optional.of(new QuietRounds(first, round, count + 1)) : Optional.empty();
    }

    Iterator<JsonNode> entries() {
        return LongStream.range(0, count * first.size()).mapToObj(this::entry).iterator();
    }

    private JsonNode entry(long number) {
        JsonNode from = first.get((int) (number % first.size()));
        JsonNode to = last.get((int) (number % first.size()));
        long round = number / first.size();
        return round == count - 1 || !from.path(1).isNumber()
                ? to
                : JsonNodeFactory.instance
                        .arrayNode()
                        .add(from.path(0))
                        .add(time(from) + (time(to) - time(from)) / (count - 1) * round);
    }

    private static long time(JsonNode entry) {
        return entry.path(1).asLong();
    }
}
