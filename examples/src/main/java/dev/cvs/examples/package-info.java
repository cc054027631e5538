/** Small programs that use the SDK. */
@NullMarked
package dev.cvs.examples;

import org.jspecify.annotations.NullMarked;
