package dev.cvs.inference.internal.load;

import java.util.OptionalDouble;
import java.util.OptionalInt;

/**
 * How requests arrive.
 *
 * @param concurrency the most that are under way at once
 * @param rate the mean number per second; without it, each is sent as soon as there is room
 */
public record ArrivalPattern(int requests, OptionalInt concurrency, OptionalDouble rate) {}
