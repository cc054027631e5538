package dev.cvs.internal.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cvs.log.LogLine;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Cuts a stream of UTF-8 bytes into {@link LogLine}s, with the same result however the stream is divided into chunks.
 *
 * <p>A carriage return ends a line too, as progress bars use it, but only a line feed advances the line number. Terminal
 * escape sequences, NULs and a byte order mark are removed, no-break spaces become spaces, and invalid bytes become U+FFFD. A line longer than {@link
 * #MAX_LINE_BYTES} arrives in pieces that share its number, so nothing is lost and memory stays bounded.
 */
public final class LineSplitter {
    /** The longest line that is delivered in one piece. */
    public static final int MAX_LINE_BYTES = 4 << 20;

    private static final Pattern NOISE =
            Pattern.compile("\\e(?:\\[[0-?]*+[ -/]*+[@-~]|][^\\a\\e]*+(?:\\a|\\e\\\\)|[ -/]*+[0-~])|[\\x00\\uFEFF]");

    private final String file;
    private final Consumer<LogLine> consumer;
    private final ByteArrayOutputStream pending = new ByteArrayOutputStream(0);
    private long number = 1;
    private boolean delivered;

    /** Lines are labelled with the file name and passed to the consumer as soon as they are complete. */
    public LineSplitter(String file, Consumer<LogLine> consumer) {
        this.file = file;
        this.consumer = consumer;
    }

    /** The lines of a text that is already whole. */
    public static List<LogLine> split(String file, String text) {
        List<LogLine> lines = new ArrayList<>();
        LineSplitter splitter = new LineSplitter(file, lines::add);
        byte[] bytes = text.getBytes(UTF_8);
        splitter.accept(bytes, 0, bytes.length);
        splitter.finish();
        return List.copyOf(lines);
    }

    /** Takes the next bytes. */
    public void accept(byte[] bytes, int offset, int length) {
        int start = offset;
        int end = offset + length;
        while (start < end) {
            int limit = (int) Math.min(end, (long) start + MAX_LINE_BYTES - pending.size());
            int stop = start;
            while (stop < limit && bytes[stop] != '\n' && bytes[stop] != '\r') {
                stop++;
            }
            if (stop == end) {
                pending.write(bytes, start, stop - start);
                return;
            }
            byte terminator = bytes[stop];
            if (stop > start || pending.size() > 0 || (terminator == '\n' && !delivered)) {
                deliver(bytes, start, stop - start);
            }
            if (terminator == '\n') {
                number++;
                delivered = false;
            }
            start = terminator == '\n' || terminator == '\r' ? stop + 1 : stop;
        }
    }

    /** Delivers a last line that has no terminator. */
    public void finish() {
        if (pending.size() > 0) {
            deliver(new byte[0], 0, 0);
        }
    }

    private void deliver(byte[] bytes, int offset, int length) {
        String text;
        if (pending.size() == 0) {
            text = new String(bytes, offset, length, UTF_8);
        } else {
            pending.write(bytes, offset, length);
            text = pending.toString(UTF_8);
            pending.reset();
        }
        boolean noisy = text.indexOf('\033') >= 0 || text.indexOf('\0') >= 0 || text.indexOf('\uFEFF') >= 0;
        delivered = true;
        consumer.accept(new LogLine(file, number, (noisy ? cleaned(text) : text).replace('\u00A0', ' ')));
    }

    /** Colour codes, which some logs have by the dozen on every line, are cut out without the pattern: it is slow. */
    private static String cleaned(String text) {
        if (text.indexOf('\0') >= 0 || text.indexOf('\uFEFF') >= 0) {
            return NOISE.matcher(text).replaceAll("");
        }
        char[] plain = new char[text.length()];
        int length = 0;
        int from = 0;
        for (int escape = text.indexOf('\033'); escape >= 0; escape = text.indexOf('\033', from)) {
            int end = escape + 2;
            while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= ';') {
                end++;
            }
            if (end >= text.length() || text.charAt(escape + 1) != '[' || text.charAt(end) != 'm') {
                return NOISE.matcher(text).replaceAll("");
            }
            text.getChars(from, escape, plain, length);
            length += escape - from;
            from = end + 1;
        }
        text.getChars(from, text.length(), plain, length);
        return new String(plain, 0, length + text.length() - from);
    }
}
