/** Tests job types, suites and back ends without a cluster. */
@NullMarked
package dev.cvs.testkit;

import org.jspecify.annotations.NullMarked;
