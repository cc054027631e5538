/** What the configuration classes and the recipes both know. */
@NullMarked
package dev.cvs.burnin.internal.config;

import org.jspecify.annotations.NullMarked;
