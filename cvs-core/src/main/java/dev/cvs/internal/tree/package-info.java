/** YAML and JSON as trees whose values know their file and line, within limits of size and depth. */
@NullMarked
package dev.cvs.internal.tree;

import org.jspecify.annotations.NullMarked;
