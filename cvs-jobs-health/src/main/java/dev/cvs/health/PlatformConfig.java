package dev.cvs.health;

import static com.google.common.base.Preconditions.checkArgument;

import dev.cvs.ByteSize;
import dev.cvs.Help;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.immutables.value.Value;

/** What the {@code platform} check expects, exactly. Whatever is not given is compared between the nodes. */
@Value.Immutable
public interface PlatformConfig {
    /** {@code PRETTY_NAME} in {@code /etc/os-release}. */
    @Help("PRETTY_NAME in /etc/os-release.")
    Optional<String> os();

    /** As {@code uname -r} prints it. */
    @Help("As uname -r prints it.")
    Optional<String> kernel();

    /** The version of the amdgpu or nvidia module. */
    @Help("The version of the amdgpu or nvidia module.")
    Optional<String> driver();

    /** The version of ROCm, without its build number. */
    @Help("The version of ROCm, such as 7.0.2.")
    Optional<String> rocm();

    /** The version of the CUDA toolkit. */
    @Help("The version of the CUDA toolkit, such as 12.4.1.")
    Optional<String> cuda();

    /** The version of the BIOS. */
    @Help("The version of the BIOS.")
    Optional<String> bios();

    /** The VBIOS version of every GPU. */
    @Help("The VBIOS version of every GPU.")
    Optional<String> vbios();

    /** The firmware versions of the RDMA devices, sorted and joined by commas if there are several. */
    @Help("The firmware of the RDMA devices; several versions are sorted and joined by ', '.")
    Optional<String> nicFirmware();

    /** The firmware of every AMD GPU, by the ids of {@code amd-smi firmware}. */
    @Help("The firmware of every AMD GPU, by the ids of amd-smi firmware.")
    Map<String, String> firmware();

    /** The IOMMU's mode: {@code pt}, {@code on} or {@code off}. */
    @Help("The IOMMU's mode: pt, on or off.")
    Optional<String> iommu();

    /** Words that the kernel's command line must have. */
    @Help("Words that the kernel's command line must have, such as pci=realloc=off.")
    List<String> bootOptions();

    /** Whether any PCIe bridge has ACS source validation on. Reading it takes root. */
    @Help("Whether any PCIe bridge has ACS on. Reading it takes root.")
    Optional<Boolean> acs();

    /** Whether automatic NUMA balancing is on. */
    @Help("Whether automatic NUMA balancing is on.")
    Optional<Boolean> numaBalancing();

    /** The online memory, as {@code lsmem} prints it. */
    @Help("The online memory as lsmem prints it, such as 1.5T.")
    Optional<String> onlineMemory();

    /** The least {@code MemTotal}. */
    @Help("The least MemTotal. Default: within 1.5% of the best node's.")
    Optional<ByteSize> minMemory();

    /** Refuses an unknown mode. */
    @Value.Check
    default void check() {
        checkArgument(Set.of("pt", "on", "off").contains(iommu().orElse("pt")), "iommu must be pt, on or off");
    }

    /** Starts with nothing expected. */
    static Builder builder() {
        return new Builder();
    }

    /** Builds a {@link PlatformConfig}. */
    final class Builder extends ImmutablePlatformConfig.Builder {}
}
