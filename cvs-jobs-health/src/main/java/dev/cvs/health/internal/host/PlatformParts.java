package dev.cvs.health.internal.host;

import dev.cvs.health.internal.text.KeyValues;
import dev.cvs.internal.shared.PartDetails;
import dev.cvs.result.Inventory;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The server and its software as an inventory lists them. */
final class PlatformParts {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,6})(?:-(\\d{1,6}))?");

    private PlatformParts() {}

    static List<Inventory.Part> of(KeyValues seen) {
        Map<String, String> details = new HashMap<>();
        Stream.of(PartDetails.CPU, PartDetails.VIRTUAL, PartDetails.NVSWITCHES)
                .forEach(name -> seen.text(name).ifPresent(value -> details.put(name, value)));
        seen.text("cpus").ifPresent(list -> details.put(PartDetails.THREADS, String.valueOf(count(list))));
        seen.number("memory")
                .ifPresent(size -> details.put(
                        PartDetails.MEMORY_GIB, String.valueOf(Math.round(size / PlatformCheck.KIB_PER_GIB))));
        Inventory.Part host = new Inventory.Part(
                Inventory.Part.HOST, "server", seen.text("server").orElse(""), seen.text("serial"), details);
        return Stream.concat(
                        Stream.of(host),
                        Stream.of("os", "kernel", "bios", "driver", "rocm", "cuda")
                                .flatMap(name -> seen.text(name).map(version -> software(name, version)).stream()))
                .toList();
    }

    static Inventory.Part software(String name, String version) {
        return new Inventory.Part(Inventory.Part.SOFTWARE, name, version, Optional.empty(), Map.of());
    }

    /** Of a list such as {@code 0-55,112-167}. */
    private static int count(String list) {
        return RANGE.matcher(list)
                .results()
                .mapToInt(range -> range.group(2) == null
                        ? 1
                        : Integer.parseInt(range.group(2)) - Integer.parseInt(range.group(1)) + 1)
                .sum();
    }
}
