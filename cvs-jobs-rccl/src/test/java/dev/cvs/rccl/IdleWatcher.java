package dev.cvs.rccl;

import dev.cvs.cluster.Orchestrator;
import dev.cvs.job.Watcher;
import java.util.List;

/** Stands in for the watchers of another module, which translated files name. */
public abstract class IdleWatcher implements Watcher {
    public static final class KernelLog extends IdleWatcher {
        @Override
        public String name() {
            return "kernel-log";
        }
    }

    public static final class GpuErrors extends IdleWatcher {
        @Override
        public String name() {
            return "gpu-errors";
        }
    }

    public static final class NicCounters extends IdleWatcher {
        @Override
        public String name() {
            return "nic-counters";
        }
    }

    @Override
    public String description() {
        return "Sees nothing.";
    }

    @Override
    public Snapshot snapshot(Orchestrator hosts) {
        return List::of;
    }
}
