/** What the configuration class and the readers both know. */
@NullMarked
package dev.cvs.rccl.internal.config;

import org.jspecify.annotations.NullMarked;
