/** What the configuration classes and the recipes both know. */
@NullMarked
package dev.cvs.training.internal.config;

import org.jspecify.annotations.NullMarked;
