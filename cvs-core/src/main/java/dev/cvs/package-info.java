/**
 * What every part of CVS shares: errors, units, host lists, quoting and plug-in discovery.
 *
 * <p>Whatever is public outside an {@code internal} package is API.
 */
@NullMarked
// Immutables applies this style to every package below this one: only the interface and its Builder are visible.
@Value.Style(
        visibility = Value.Style.ImplementationVisibility.PACKAGE,
        builderVisibility = Value.Style.BuilderVisibility.PACKAGE,
        overshadowImplementation = true,
        jdkOnly = true,
        forceJacksonPropertyNames = false,
        allowedClasspathAnnotations = {SuppressWarnings.class, com.fasterxml.jackson.annotation.JsonProperty.class})
package dev.cvs;

import org.immutables.value.Value;
import org.jspecify.annotations.NullMarked;
