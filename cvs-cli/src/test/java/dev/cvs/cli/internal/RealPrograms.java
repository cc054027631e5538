package dev.cvs.cli.internal;

import java.nio.file.Path;

/** The programs that the installers in {@code tools/real} have put in the folder {@code $CVS_REAL}. */
final class RealPrograms {
    private RealPrograms() {}

    /** The folder of this name. The lab's nodes see it at the same path. */
    static Path folder(String name) {
        return Path.of(System.getenv("CVS_REAL"), name);
    }

    /** A value for PATH that has the environment's programs first. */
    static String path(String environment) {
        return folder(environment).resolve("bin") + ":/usr/bin:/bin";
    }
}
