package dev.cvs.slurm;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/**
 * Which of Slurm's nodes are out of service.
 *
 * @param nodes how many nodes it has in all
 * @param ours the reason of each that we have drained
 * @param foreign the reason of each that someone else, or Slurm itself, has taken out
 */
public record DrainCensus(int nodes, Map<String, String> ours, Map<String, String> foreign) {

    /** Copies the maps. */
    public DrainCensus {
        ours = ImmutableMap.copyOf(ours);
        foreign = ImmutableMap.copyOf(foreign);
    }
}
