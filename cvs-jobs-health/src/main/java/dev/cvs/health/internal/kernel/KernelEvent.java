package dev.cvs.health.internal.kernel;

import dev.cvs.health.KernelLogConfig;

/**
 * A kind of kernel message.
 *
 * @param code the code of its findings
 * @param meaning what happened, in a few words
 * @param action what an operator should do
 */
record KernelEvent(String code, KernelLogConfig.Severity severity, String meaning, String action) {
    static final String RESET = "reset the GPU or reboot; replace it if this recurs";
    static final String REPLACE = "drain the node and have the part tested or replaced";
    static final String RESEAT = "drain the node; check power and seating";
    static final String APPLICATION = "usually the application's fault; test the GPU if other programs hit it too";
    static final String WATCH = "none unless it recurs";

    static KernelEvent critical(String code, String meaning, String action) {
        return new KernelEvent(code, KernelLogConfig.Severity.CRITICAL, meaning, action);
    }

    static KernelEvent fault(String code, String meaning, String action) {
        return new KernelEvent(code, KernelLogConfig.Severity.FAULT, meaning, action);
    }

    static KernelEvent warning(String code, String meaning, String action) {
        return new KernelEvent(code, KernelLogConfig.Severity.WARNING, meaning, action);
    }
}
