package dev.cvs.ssh.internal;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.Map;

/** The user on the runner, as far as SSH cares. */
record LocalAccount(String name, Path home, Path systemFolder, Map<String, String> env) {
    static LocalAccount current() {
        String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
        return new LocalAccount(System.getProperty("user.name"), Path.of(home), Path.of("/etc/ssh"), System.getenv());
    }

    Path expandHome(String path) {
        return Path.of(path.equals("~") || path.startsWith("~/") ? home + path.substring(1) : path);
    }
}
