package dev.cvs.log;

/**
 * One line of a log, without its terminator or colour codes. It is also the evidence of a finding.
 *
 * @param file the log that holds it; in a saved result, relative to the run folder
 * @param line its number, from 1, as {@code grep -n} counts
 * @param text what it says
 */
public record LogLine(String file, long line, String text) {}
