package dev.cvs.training.internal.read;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.util.NoSuchElementException;
import java.util.TreeSet;

/** Percentiles in bounded memory: exact until there are very many different values, and then within 0.03%. */
final class Distribution {
    private static final int MAX_EXACT_VALUES = 50_000;
    private static final long COARSE = -1L << 40;

    private Multiset<Double> counts = HashMultiset.create();
    private long mask = -1L;

    void add(double value) {
        if (counts.add(rounded(value), 1) == 0
                && mask != COARSE
                && counts.elementSet().size() > MAX_EXACT_VALUES) {
            mask = COARSE;
            Multiset<Double> exact = counts;
            counts = HashMultiset.create();
            exact.forEachEntry((each, count) -> counts.add(rounded(each), count));
        }
    }

    /** Interpolates linearly between the two nearest values, as NumPy does. There must be at least one. */
    double percentile(int percent) {
        double position = percent / 100.0 * (counts.size() - 1);
        double below = valueAt((long) Math.floor(position));
        return below + (valueAt((long) Math.ceil(position)) - below) * (position - Math.floor(position));
    }

    private double valueAt(long index) {
        long passed = 0;
        for (double value : new TreeSet<>(counts.elementSet())) {
            passed += counts.count(value);
            if (passed > index) {
                return value;
            }
        }
        throw new NoSuchElementException();
    }

    private double rounded(double value) {
        return Double.longBitsToDouble(Double.doubleToLongBits(value) & mask);
    }
}
