package dev.cvs.internal.shared;

/** Which release of CVS this is. */
public final class Release {
    private static final String VERSION =
            Bundled.text(Release.class, "/dev/cvs/version.txt").strip();

    private Release() {}

    /** The version, such as {@code 1.2.0}. */
    public static String version() {
        return VERSION;
    }
}
