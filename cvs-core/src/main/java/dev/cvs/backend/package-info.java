/** What a back end implements. Everything else about driving nodes is built once, on top of this. */
@NullMarked
package dev.cvs.backend;

import org.jspecify.annotations.NullMarked;
