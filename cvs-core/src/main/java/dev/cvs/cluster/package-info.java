/** The cluster, and the {@link dev.cvs.cluster.Orchestrator} through which jobs drive it. */
@NullMarked
package dev.cvs.cluster;

import org.jspecify.annotations.NullMarked;
