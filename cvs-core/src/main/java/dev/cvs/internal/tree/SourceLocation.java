package dev.cvs.internal.tree;

/** Where something was written. Line 0 stands for a source that has no lines, such as a command-line option. */
public record SourceLocation(String source, int line) {
    @Override
    public String toString() {
        return line > 0 ? source + ":" + line : source;
    }
}
