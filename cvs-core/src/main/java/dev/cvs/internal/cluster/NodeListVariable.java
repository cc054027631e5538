package dev.cvs.internal.cluster;

import com.google.common.base.Strings;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sets {@code CVS_NODES} on a node. Every request carries this, so a long list travels as ranges that bash expands. */
final class NodeListVariable {

    private static final int SHORT = 1024;

    /** Linux starts no program that has a variable of more than 128 KiB. */
    private static final int MAX_VALUE = 120 << 10;

    private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\d{1,9})(\\D*)");

    private NodeListVariable() {}

    /** It needs {@code CVS_WORK_DIR}. A list too long for a variable goes into a file, which is named as pdsh names one. */
    static String assignment(List<String> nodes) {
        String list = String.join(",", nodes);
        if (list.length() <= SHORT) {
            return "CVS_NODES=" + list + "; ";
        }
        return list.length() <= MAX_VALUE
                ? "printf -v CVS_NODES %s, " + ranges(nodes) + "; CVS_NODES=${CVS_NODES%,}; "
                : "CVS_NODES=$CVS_WORK_DIR/.nodes; [ -e \"$CVS_NODES\" ] || { printf '%s\\n' " + ranges(nodes)
                        + " >\"$CVS_NODES.$BASHPID\" && mv \"$CVS_NODES.$BASHPID\" \"$CVS_NODES\"; } || exit; CVS_NODES=^$CVS_NODES; ";
    }

    private static String ranges(List<String> nodes) {
        StringJoiner words = new StringJoiner(" ");
        for (int first = 0, next; first < nodes.size(); first = next) {
            Matcher name = NUMBERED.matcher(nodes.get(first));
            next = first + 1;
            while (next < nodes.size()
                    && name.matches()
                    && nodes.get(next).equals(name.group(1) + number(name, next - first) + name.group(3))) {
                next++;
            }
            words.add(
                    next == first + 1
                            ? nodes.get(first)
                            : name.group(1) + "{" + name.group(2) + ".." + number(name, next - first - 1) + "}"
                                    + name.group(3));
        }
        return words.toString();
    }

    /** Bash pads a whole range to its widest end, so a padded one ends where the width would change. */
    private static String number(Matcher first, int steps) {
        String digits = first.group(2);
        String number = Strings.padStart(String.valueOf(Integer.parseInt(digits) + steps), digits.length(), '0');
        return digits.startsWith("0") && number.length() > digits.length() ? "/" : number;
    }
}
