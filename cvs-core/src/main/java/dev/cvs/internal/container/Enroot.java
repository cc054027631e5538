package dev.cvs.internal.container;

import java.util.Optional;

/** Enroot, with a squashfs file or a registry's image, named as for Pyxis. */
final class Enroot extends ImageRunner {
    @Override
    public String name() {
        return "enroot";
    }

    @Override
    Optional<String> refusalOfSource(String source, boolean isFile) {
        return isFile && source.matches(".*\\.(sif|tar|tgz|gz)")
                ? Optional.of(
                        "image must be a squashfs file or a registry's image for enroot; make one with enroot import")
                : Optional.empty();
    }

    /** Before release 4, only a {@code #} sets the registry apart. */
    @Override
    String uri(String image) {
        return super.uri(image).replaceFirst("^(docker://[^/#]*[.:][^/#]*)/([^#]*)$", "$1#$2");
    }
}
