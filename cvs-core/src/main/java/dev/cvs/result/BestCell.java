package dev.cvs.result;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * The cell of a matrix that did best by its job type's headline metric, among those that passed.
 *
 * @param job the job's name
 * @param cell the matrix values of the winner
 * @param measurement what it measured; there is one winner for each set of the metric's labels
 * @param runnerUp the second-best value
 */
public record BestCell(
        String job,
        Map<String, String> cell,
        Measurement measurement,
        @JsonProperty("runner_up") double runnerUp) {
    public BestCell {
        cell = ImmutableMap.copyOf(cell);
    }
}
