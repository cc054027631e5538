package dev.cvs.internal.locate;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.math.IntMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * The rounds for groups so large that a round has only a few. One bad node then spoils most groups, so only those without it
 * show what is good, and a node in doubt must be left out as often as any other.
 */
final class LargeGroups {
    private static final int FEW = 8;
    private static final int MIN_FIGURES = 24;
    private static final int TIMES_APART = 3;

    private LargeGroups() {}

    static boolean suit(int nodes, int size) {
        return size > 2 && nodes > size && nodes / size < FEW;
    }

    /** Enough to have figures to compare, and some for each node that it had no part in. */
    static int rounds(int nodes, int size) {
        return Math.max(
                Math.min(MIN_FIGURES / 2, IntMath.divide(MIN_FIGURES, nodes / size, RoundingMode.CEILING)),
                IntMath.divide(TIMES_APART * nodes, nodes - size, RoundingMode.CEILING));
    }

    /** Random groups, the same for the same cluster. Those who have run most sit out. */
    static List<List<String>> groups(List<String> nodes, int size, int round, List<Trial> trials) {
        Multiset<String> runs = HashMultiset.create();
        trials.forEach(trial -> runs.addAll(trial.nodes()));
        // Neighbouring seeds would begin with nearly the same numbers.
        Random random = new Random(new SplittableRandom(round).nextLong());
        List<String> playing = new ArrayList<>(nodes);
        Collections.shuffle(playing, random);
        playing.sort(Comparator.comparingInt(runs::count));
        playing.subList(nodes.size() - nodes.size() % size, nodes.size()).clear();
        Collections.shuffle(playing, random);
        return Lists.partition(playing, size);
    }
}
