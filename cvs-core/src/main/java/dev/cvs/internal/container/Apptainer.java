package dev.cvs.internal.container;

import java.util.Optional;

/** Apptainer, with a SIF file, a folder, an archive of Docker's or a registry's image. */
final class Apptainer extends ImageRunner {
    @Override
    public String name() {
        return "apptainer";
    }

    @Override
    Optional<String> refusalOfSource(String source, boolean isFile) {
        return source.endsWith(".sqsh") || (!isFile && source.contains("#"))
                ? Optional.of("image is for enroot, and not for apptainer")
                : Optional.empty();
    }
}
