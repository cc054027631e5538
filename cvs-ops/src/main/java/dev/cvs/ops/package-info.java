/** What operators do with job types and back ends together. */
@NullMarked
package dev.cvs.ops;

import org.jspecify.annotations.NullMarked;
