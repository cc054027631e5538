package dev.cvs.training;

/** What a line other than a step line can mean. */
sealed interface Clue permits Cause, Fact {}
