package dev.cvs.training.internal.crash;

/** What a line other than a step line can mean. */
public sealed interface Clue permits Cause, Fact {}
