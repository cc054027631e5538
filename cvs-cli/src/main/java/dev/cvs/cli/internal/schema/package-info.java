/** The JSON Schemas of suite and cluster files. */
@NullMarked
package dev.cvs.cli.internal.schema;

import org.jspecify.annotations.NullMarked;
