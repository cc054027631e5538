package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/** What the {@code host} check demands. */
@Value.Immutable
public interface HostConfig {
    /** The least free space, by path. */
    @Help("The least free space, by path. Default: 100MiB in /tmp.")
    Map<String, ByteSize> minFree();

    /** Mount points that must be there and answer. */
    @Help("Mount points that must be there and answer. Default: every network mount must answer.")
    List<String> mounts();

    /** The largest offset of the clock. */
    @Help("The largest offset of the clock. Default: 1s, as far as that can be told.")
    Optional<Duration> maxClockOffset();

    /** The least memory that a process may lock. */
    @Help("The least memory that a process may lock. Default: what the best node has.")
    Optional<ByteSize> minMemlock();

    /** The least free space in {@code /dev/shm}. */
    @Help("The least free space in /dev/shm.")
    @Value.Default
    default ByteSize minShm() {
        return ByteSize.parse("32MiB");
    }

    /** Programs that must be on the path. */
    @Help("Programs that must be on the path.")
    List<String> tools();

    /** Refuses a mount point that is no absolute path. */
    @Value.Check
    default void check() {
        mounts().forEach(path -> checkArgument(path.startsWith("/"), "mounts: '%s' must start with /", path));
    }

    /** Starts with the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link HostConfig}. */
    final class Builder extends ImmutableHostConfig.Builder {}
}
