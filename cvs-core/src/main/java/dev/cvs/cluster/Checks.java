package dev.cvs.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.regex.Pattern;

/** Rules that several of this package's values share. */
final class Checks {
    private static final Pattern HOST = Pattern.compile("[A-Za-z0-9_:][A-Za-z0-9_.:%-]{0,252}");
    private static final Pattern USER = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.@\\\\$-]*");

    private Checks() {}

    static void hostName(String key, String value) {
        checkArgument(HOST.matcher(value).matches(), "%s '%s' is not a host name or address", key, value);
    }

    static void user(String user) {
        checkArgument(USER.matcher(user).matches(), "user '%s' is not a login name", user);
    }

    static void port(int port) {
        checkArgument(port >= 1 && port <= 65535, "port %s is not between 1 and 65535", port);
    }
}
