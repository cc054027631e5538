package dev.cvs.health.internal.kernel;

/** What NVIDIA's Xid codes mean. */
final class Xids {
    private Xids() {}

    /** A code that is not known is taken seriously. */
    static KernelEvent of(int xid, String message) {
        String code = "xid-" + xid;
        String name = "Xid " + xid + ", ";
        return switch (xid) {
            case 8 -> KernelEvent.fault(code, name + "the GPU stopped processing", KernelEvent.APPLICATION);
            case 11, 25, 32 -> KernelEvent.fault(code, name + "a corrupt command stream", KernelEvent.APPLICATION);
            case 13, 69 -> KernelEvent.fault(code, name + "a graphics engine exception", KernelEvent.APPLICATION);
            case 31 -> KernelEvent.fault(code, name + "a GPU memory page fault", KernelEvent.APPLICATION);
            case 39, 40, 41, 68, 70, 71, 72 ->
                KernelEvent.fault(code, name + "a copy or video engine exception", KernelEvent.APPLICATION);
            case 43 ->
                KernelEvent.fault(code, name + "a channel was stopped after a software fault", KernelEvent.APPLICATION);
            case 45 ->
                KernelEvent.warning(code, name + "a clean-up after an abort or an earlier error", "none on its own");
            case 48 -> KernelEvent.critical(code, name + "a double-bit ECC error", KernelEvent.RESET);
            case 61, 62 -> KernelEvent.critical(code, name + "an internal micro-controller halted", KernelEvent.RESET);
            case 63 ->
                KernelEvent.warning(
                        code, name + "a page was retired or a row remapped", "reset the GPU when it is free");
            case 64 ->
                KernelEvent.critical(code, name + "retiring a page or remapping a row failed", KernelEvent.REPLACE);
            case 74 -> KernelEvent.critical(code, name + "an NVLink error", KernelEvent.RESET);
            case 79 -> KernelEvent.critical(code, name + "the GPU has fallen off the bus", KernelEvent.RESEAT);
            case 92 -> KernelEvent.warning(code, name + "a high rate of single-bit ECC errors", KernelEvent.WATCH);
            case 94 ->
                KernelEvent.fault(
                        code,
                        name + "a contained memory error",
                        "restart the application; reset the GPU when it is free");
            case 95, 140 -> KernelEvent.critical(code, name + "an uncontained memory error", KernelEvent.RESET);
            case 109 -> KernelEvent.critical(code, name + "a context switch timed out", KernelEvent.RESET);
            case 119, 120 ->
                KernelEvent.critical(code, name + "the GSP firmware failed or timed out", KernelEvent.RESET);
            case 121 -> KernelEvent.warning(code, name + "a corrected error on the C2C link", KernelEvent.WATCH);
            case 137 -> KernelEvent.fault(code, name + "an illegal NVLink access", KernelEvent.APPLICATION);
            case 143 -> KernelEvent.critical(code, name + "the GPU failed to initialise", KernelEvent.RESET);
            case 144, 145, 146, 147, 148, 149, 150 ->
                message.contains("Nonfatal")
                        ? KernelEvent.warning(code, name + "a non-fatal NVLink error", KernelEvent.WATCH)
                        : KernelEvent.critical(code, name + "an NVLink error", KernelEvent.RESET);
            case 154 ->
                message.matches(".* to 0x0 \\(None\\).*")
                        ? KernelEvent.warning(code, name + "no recovery is needed any more", "none")
                        : KernelEvent.critical(
                                code, name + "the GPU needs a recovery action", "do as the message says");
            default -> KernelEvent.critical(code, name + "a GPU error", "look the code up in NVIDIA's Xid catalogue");
        };
    }
}
