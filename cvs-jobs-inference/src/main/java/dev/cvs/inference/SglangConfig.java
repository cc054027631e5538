package dev.cvs.inference;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.Help;
import dev.cvs.inference.internal.config.InferenceRules;
import dev.cvs.inference.internal.config.SglangSizing;
import java.util.List;
import java.util.Optional;
import org.immutables.value.Value;

/** The configuration of the {@code sglang} job type. */
@Value.Immutable
public interface SglangConfig extends EngineConfig {
    /** The prefill servers. With {@link #decode}, it disaggregates the deployment; they take the first nodes. */
    @Help("Prefill servers behind the router. They take the first nodes.")
    Optional<ServerGroup> prefill();

    /** The decode servers, which take the nodes after those of {@link #prefill}. */
    @Help("Decode servers behind the router. They take the next nodes.")
    Optional<ServerGroup> decode();

    /** The node on which the router runs. The job must then have only one deployment. */
    @Help("The node on which the router runs. Default: the first.")
    Optional<String> routerNode();

    /** Further arguments of the router, split like {@link #serverArgs}. */
    @Help("Further arguments of the router.")
    List<String> routerArgs();

    /** The Python that has SGLang. */
    @Help("The Python that has SGLang.")
    @Value.Default
    default String python() {
        return "python3";
    }

    /** {@inheritDoc} SGLang's {@code random} draws from ShareGPT, which it downloads. */
    @Help("The client's data set. Default: random-ids, or random with allow_download.")
    @Value.Default
    @Override
    default String dataset() {
        return allowDownload() || clientArgs().stream().anyMatch(item -> item.startsWith("--dataset-path"))
                ? "random"
                : "random-ids";
    }

    /** Refuses what SGLang would refuse, or would silently measure differently. */
    @Value.Check
    default void check() {
        InferenceRules.checkEngine(this);
        checkArgument(prefill().isPresent() == decode().isPresent(), "prefill and decode go together");
        checkArgument(
                prefill().isPresent() || (routerNode().isEmpty() && routerArgs().isEmpty()),
                "router_node and router_args need prefill and decode");
        checkArgument(
                prefill().isEmpty()
                        || (masterAddress().isEmpty() && masterPort().isEmpty()),
                "master_address and master_port do not apply to prefill and decode, which meet on their own first nodes");
        checkArgument(
                rangeRatio().orElse(1) >= 0 && rangeRatio().orElse(1) <= 1,
                "range_ratio must be from 0 to 1: lengths are drawn from length * range_ratio to length");
        checkArgument(
                sweep().stream().allMatch(load -> load.goodput().isEmpty()),
                "sweep cannot ask for goodput, which SGLang's client does not measure");
        new SglangSizing(this).check();
    }

    /** Starts from the defaults. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link SglangConfig}. */
    final class Builder extends ImmutableSglangConfig.Builder {}
}
