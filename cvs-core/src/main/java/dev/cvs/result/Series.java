package dev.cvs.result;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How a quantity changed during a job, for a chart. Thresholds do not apply to it. Start from a {@link Recorder}.
 *
 * @param name what is plotted, such as {@code loss}
 * @param unit its unit; empty for a plain number
 * @param axis what it is plotted against, such as {@code step}
 * @param x the positions on that axis, in the order in which they were recorded
 * @param y the value at each position
 * @param notFinite the first positions at which the value was a NaN or an infinity
 */
public record Series(
        String name,
        String unit,
        String axis,
        List<Double> x,
        List<Double> y,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Double> notFinite) {

    /** A series whose values were all finite. */
    public Series(String name, String unit, String axis, List<Double> x, List<Double> y) {
        this(name, unit, axis, x, y, List.of());
    }

    public Series {
        checkArgument(x.size() == y.size(), "a series needs one y for each x");
        x = List.copyOf(x);
        y = List.copyOf(y);
        notFinite = List.copyOf(requireNonNullElse(notFinite, List.of()));
    }

    /**
     * Thins any number of points to at most {@link #MAX_POINTS}, in constant memory. It keeps the first, the last, and
     * the lowest and highest of each stretch, so that a single spike still shows.
     */
    public static final class Recorder {
        /** The most points that a recorded series has. */
        public static final int MAX_POINTS = 502;

        private static final int MAX_STRETCHES = (MAX_POINTS - 2) / 2;

        private static final int MAX_NOT_FINITE = 50;

        private record Point(long index, double x, double y) {}

        private record Stretch(Point low, Point high) {
            Stretch with(Point point) {
                return point.y < low.y ? new Stretch(point, high) : point.y > high.y ? new Stretch(low, point) : this;
            }
        }

        private final String name;
        private final String unit;
        private final String axis;
        private final List<Stretch> stretches = new ArrayList<>();
        private final List<Point> ends = new ArrayList<>();
        private final List<Double> notFinite = new ArrayList<>();
        private long count;
        private long stretchLength = 1;

        /** Starts with no points. */
        public Recorder(String name, String unit, String axis) {
            this.name = name;
            this.unit = unit;
            this.axis = axis;
        }

        /** Takes the next point. One that is not finite cannot be plotted, so only its position is kept. */
        public void add(double x, double y) {
            if (!Double.isFinite(x) || !Double.isFinite(y)) {
                if (Double.isFinite(x) && notFinite.size() < MAX_NOT_FINITE) {
                    notFinite.add(x);
                }
                return;
            }
            Point point = new Point(count, x, y);
            if (count == 0) {
                ends.addAll(List.of(point, point));
            }
            ends.set(1, point);
            if (count == MAX_STRETCHES * stretchLength) {
                joinNeighbours();
            }
            int index = (int) (count++ / stretchLength);
            if (index == stretches.size()) {
                stretches.add(new Stretch(point, point));
            } else {
                stretches.set(index, stretches.get(index).with(point));
            }
        }

        /** The series so far, unless it has no points. */
        public Optional<Series> series() {
            List<Point> points = Stream.concat(
                            ends.stream(), stretches.stream().flatMap(stretch -> Stream.of(stretch.low, stretch.high)))
                    .distinct()
                    .sorted(Comparator.comparingLong(Point::index))
                    .toList();
            return points.isEmpty() && notFinite.isEmpty()
                    ? Optional.empty()
                    : Optional.of(new Series(
                            name,
                            unit,
                            axis,
                            Lists.transform(points, Point::x),
                            Lists.transform(points, Point::y),
                            notFinite));
        }

        private void joinNeighbours() {
            List<Stretch> joined = Lists.partition(stretches, 2).stream()
                    .map(pair -> pair.get(0).with(pair.get(1).low).with(pair.get(1).high))
                    .toList();
            stretches.clear();
            stretches.addAll(joined);
            stretchLength *= 2;
        }
    }
}
