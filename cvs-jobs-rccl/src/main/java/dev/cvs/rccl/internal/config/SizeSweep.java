package dev.cvs.rccl.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import com.google.common.collect.TreeMultiset;
import dev.cvs.rccl.RcclConfig;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;

/** The message sizes of a run: each is the last times the factor or, where the factor is 1, plus the increment. */
public record SizeSweep(long min, long max, long factor, long increment) {
    private static final int MAX_SIZES = 100_000;
    /** A message is cut into equal, 16-byte-aligned shares, one for each rank, and what is left over is dropped. */
    private static final int ALIGNMENT = 16;

    public static SizeSweep of(RcclConfig config) {
        return new SizeSweep(config.minSize().bytes(), config.maxSize().bytes(), config.stepFactor(), 0);
    }

    public void check() {
        checkArgument(min >= 1, "min_size must be at least 1 byte");
        checkArgument(min <= max, "min_size is above max_size");
        checkArgument(factor >= 2, "step_factor must be at least 2");
    }

    public List<Long> sizes() {
        List<Long> sizes = new ArrayList<>();
        long size = min;
        while (size <= max && sizes.size() < MAX_SIZES) {
            sizes.add(size);
            long next = factor > 1 ? size * factor : size + increment;
            if (next <= size) {
                break;
            }
            size = next;
        }
        return sizes;
    }

    public static boolean roundsTo(long asked, long reported, int ranks) {
        return asked - reported < (long) ALIGNMENT * Math.max(1, ranks);
    }

    /** The sizes, in rising order, for which no row was reported. Each row stands for one size at most. */
    public List<Long> missing(Collection<Long> reported, int ranks) {
        TreeMultiset<Long> unclaimed = TreeMultiset.create(reported);
        Deque<Long> missing = new ArrayDeque<>();
        for (long size : Lists.reverse(sizes())) {
            Long row = unclaimed.elementSet().floor(size);
            if (row != null && roundsTo(size, row, ranks)) {
                unclaimed.remove(row);
            } else {
                missing.addFirst(size);
            }
        }
        return List.copyOf(missing);
    }
}
