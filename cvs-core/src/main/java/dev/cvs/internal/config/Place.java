package dev.cvs.internal.config;

/** Where something was written. Line 0 stands for a source that has no lines, such as a command-line option. */
record Place(String source, int line) {
    @Override
    public String toString() {
        return line > 0 ? source + ":" + line : source;
    }
}
