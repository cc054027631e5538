package dev.cvs.slurm;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A job, or elements of an array. It is written as Slurm writes it: {@code 17}, {@code 17_3}, {@code 17_[0-5,9]}.
 *
 * <p>Slurm keeps no record of an element that was cancelled before it ran, so only an id that lists its elements can
 * show that one is missing. {@link Slurm#submit(BatchJob)} returns such an id.
 *
 * @param number the job's number, or the array's
 * @param elements indices in ascending order; empty for a whole job
 */
public record JobId(long number, List<Integer> elements) {
    private static final Pattern FORM = Pattern.compile("(\\d{1,10})(?:_(?:(\\d{1,7})|\\[([\\d,:-]+)(?:%\\d+)?]))?");

    public JobId {
        checkArgument(number > 0, "a job's number must be positive");
        elements = ArrayIndices.checked(elements);
    }

    /** The whole job of this number. */
    public static JobId of(long number) {
        return new JobId(number, List.of());
    }

    /**
     * Reads an id.
     *
     * @throws IllegalArgumentException if it is none
     */
    public static JobId parse(String text) {
        Matcher id = FORM.matcher(text.strip());
        checkArgument(id.matches(), "'%s' is not a job id like 17, 17_3 or 17_[0-5]", text);
        String indices = id.group(2) == null ? id.group(3) : id.group(2);
        return new JobId(Long.parseLong(id.group(1)), indices == null ? List.of() : ArrayIndices.expand(indices));
    }

    /** One element of this array. */
    public JobId element(int index) {
        return new JobId(number, List.of(index));
    }

    @Override
    public String toString() {
        return switch (elements.size()) {
            case 0 -> Long.toString(number);
            case 1 -> number + "_" + elements.get(0);
            default -> number + "_[" + ArrayIndices.fold(elements) + "]";
        };
    }
}
