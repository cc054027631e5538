package dev.cvs.cluster;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import dev.cvs.Shell;
import dev.cvs.internal.container.ContainerStartScript;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.immutables.value.Value;

/**
 * A container on each node, in which jobs run. Its image needs bash and coreutils or BusyBox; for MPI across nodes, also OpenSSH.
 *
 * <p>It gets no device, capability or privilege that is not asked for here. The work folders are mounted at their own path.
 */
@Value.Immutable
public interface Container {
    /** Who makes and removes it. */
    enum Lifetime {
        /** Made for the run, shared by its jobs, and removed at its end. */
        PER_RUN,
        /** Made if it is missing, and left running. */
        PERSISTENT,
        /** Someone else's: it must be running, and is left as it is. */
        ATTACH
    }

    /** The program that runs it. */
    enum Engine {
        DOCKER,
        PODMAN,
        /** It takes a SIF file or a folder as the image too. */
        APPTAINER,
        /** It takes a squashfs file as the image too, and names as Pyxis does. */
        ENROOT
    }

    /** Whose GPUs it gets. */
    enum Gpus {
        NONE,
        /** {@code /dev/kfd}, {@code /dev/dri} and the group {@code video}. */
        AMD,
        /** The GPUs and their driver's libraries. Every engine but Apptainer needs the NVIDIA Container Toolkit for that. */
        NVIDIA
    }

    /** When the image is pulled. */
    enum Pull {
        MISSING,
        ALWAYS,
        NEVER
    }

    /**
     * A registry login, used for the pull and then forgotten.
     *
     * @param server by default, the registry that the image names
     * @param username the account
     * @param passwordFile a file on each node that holds the password or token
     */
    record Login(
            @Help("The registry. Default: the one in the image's name.")
            Optional<String> server,

            @Help("The account.") String username,

            @Help("A file on each node that holds the password or token.")
            String passwordFile) {}

    /** The image's name. With an {@link #archive}, it may be left out. */
    @Help("The image. It may be left out when there is an archive.")
    Optional<String> image();

    /** An image archive on each node, gzipped or not. It is loaded unless the named image is already there. */
    @Help("An image archive on each node, gzipped or not.")
    Optional<String> archive();

    /** The container's name. By default one is made up that no other user or run has. */
    @Help("The container's name. Required to attach.")
    Optional<String> name();

    /** Who makes and removes it. */
    @Help("Who makes and removes it.")
    @Value.Default
    default Lifetime lifetime() {
        return Lifetime.PER_RUN;
    }

    /** By default, the first that works on the node and can honour the other keys. */
    @Help("Default: the first that works on the node.")
    Optional<Engine> engine();

    /** Whether the engine runs under {@code sudo -n}. By default it does on nodes where it works only that way. */
    @Help("Whether the engine runs under sudo -n. Default: where it works only that way.")
    Optional<Boolean> sudo();

    /** When the image is pulled. */
    @Help("When the image is pulled.")
    @Value.Default
    default Pull pull() {
        return Pull.MISSING;
    }

    /** The login for the pull. */
    @Help("The login for the pull.")
    Optional<Login> registry();

    /** Whose GPUs it gets. */
    @Help("Whose GPUs it gets.")
    @Value.Default
    default Gpus gpus() {
        return Gpus.NONE;
    }

    /** Whether it gets {@code /dev/infiniband}, and may lock memory without limit. */
    @Help("Whether it gets /dev/infiniband and may lock memory.")
    @Value.Default
    default boolean rdma() {
        return false;
    }

    /** Mounts, as {@code HOST:CONTAINER[:OPTIONS]}, or one path for both. */
    @Help("Mounts, as HOST:CONTAINER[:OPTIONS].")
    List<String> volumes();

    /** Further devices. */
    @Help("Further devices.")
    List<String> devices();

    /** Variables for every command in it, set after the cluster's and before the job's. */
    @Help("Environment variables for every command in it.")
    @Value.Redacted
    Map<String, String> env();

    /** Resource limits by name, such as {@code memlock} to {@code -1}. */
    @Help("Resource limits, such as memlock: -1.")
    Map<String, String> ulimits();

    /** Further capabilities. */
    @Help("Further capabilities.")
    List<String> capAdd();

    /** Security options, such as {@code seccomp=unconfined}. */
    @Help("Security options.")
    List<String> securityOpt();

    /** Further groups. */
    @Help("Further groups.")
    List<String> groupAdd();

    /** Whether it has all of root's powers over the node. */
    @Help("Whether it has all of root's powers over the node.")
    @Value.Default
    default boolean privileged() {
        return false;
    }

    /** The network. Work that spans nodes needs the host's. */
    @Help("The network.")
    @Value.Default
    default String network() {
        return "host";
    }

    /** The IPC namespace. With GPUs and no {@link #shmSize}, it is the host's, since collectives need much shared memory. */
    @Help("The IPC namespace. Default: host if it has GPUs and no shm_size.")
    Optional<String> ipc();

    /** The size of {@code /dev/shm}. */
    @Help("The size of /dev/shm.")
    Optional<ByteSize> shmSize();

    /** The user inside; by default the image's. */
    @Help("The user inside. Default: the image's.")
    Optional<String> user();

    /** Further arguments for the engine's {@code run}. */
    @Help("Further arguments for the engine's run command.")
    List<String> extraArgs();

    /** How long pulling, loading and starting may take. It does not count against a job's timeout. */
    @Help("How long pulling, loading and starting may take.")
    @Value.Default
    default Duration startTimeout() {
        return Duration.ofMinutes(30);
    }

    /** Refuses a container that could not be found or made. */
    @Value.Check
    default void check() {
        if (lifetime() == Lifetime.ATTACH) {
            checkArgument(name().isPresent(), "lifetime 'attach' needs the container's name");
        } else {
            checkArgument(image().isPresent() || archive().isPresent(), "a container needs an image or an archive");
        }
        image().ifPresent(image -> checkArgument(
                image.matches("\\w[\\w.:/@#+-]*|(/|~/).+"), "image '%s' is not the name of an image", image));
        name().ifPresent(name -> checkArgument(
                name.matches("[A-Za-z0-9][\\w.-]+"),
                "name '%s' needs two or more letters, digits, '_', '.' or '-'",
                name));
        volumes()
                .forEach(volume -> checkArgument(
                        volume.matches("[/~][^:]*|(?:[/~][^:]*|\\w[\\w.-]+):[/~][^:]*(:[\\w,=-]+)?"),
                        "volumes: '%s' is not HOST:CONTAINER[:OPTIONS] with absolute paths",
                        volume));
        env().keySet().forEach(Shell::checkVariableName);
        ContainerStartScript.refusal(this).ifPresent(why -> {
            throw new IllegalArgumentException(why);
        });
    }

    /**
     * A bash script for work that no orchestrator follows, such as a batch job. It gets the image, runs it to its end
     * with its own entry point, and removes the container, also on SIGTERM. {@link #name}, {@link #lifetime} and {@link
     * #env} do not apply.
     *
     * <p>The script's first argument is a file, to which the exit code is written only if the container ran to its end;
     * otherwise the last line of standard error says why it did not. Further arguments are options for the engine, of
     * which every engine takes {@code -v HOST:CONTAINER}.
     *
     * @param command replaces the image's own command, unless it is empty
     */
    default String runOnceScript(List<String> command) {
        return ContainerStartScript.runOnce(this, command);
    }

    /** A container of this image, for one run, with no further settings. */
    static Container of(String image) {
        return builder().image(image).build();
    }

    /** Starts an empty container. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link Container}. */
    final class Builder extends ImmutableContainer.Builder {}
}
