package dev.cvs.internal.shared;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import dev.cvs.ConfigException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The providers of one service, by name, loaded on first use.
 *
 * @param <T> the service
 */
public final class Registry<T> {
    // ServiceLoader only makes a best effort to move past a failure, so the number of failures is bounded.
    private static final int MAX_FAILURES = 100;

    private final String kind;
    private final Supplier<Loaded<T>> loaded;

    private record Loaded<T>(Map<String, List<T>> byName, List<String> failures) {}

    /** The kind is what messages call a provider, such as {@code check}. */
    public Registry(@Nullable ClassLoader loader, String kind, Class<T> service, Function<T, String> nameOf) {
        this.kind = kind;
        ClassLoader seeing = sees(loader, service) ? loader : service.getClassLoader();
        loaded =
                Suppliers.memoize(() -> load(ServiceLoader.load(service, seeing).iterator(), nameOf));
    }

    private Registry(String kind, Supplier<Loaded<T>> loaded) {
        this.kind = kind;
        this.loaded = loaded;
    }

    /** The same with this provider in the place of any other of its name. */
    public Registry<T> with(String name, T provider) {
        Map<String, List<T>> byName = new TreeMap<>(loaded.get().byName());
        byName.put(name, List.of(provider));
        Loaded<T> more = new Loaded<>(byName, loaded.get().failures());
        return new Registry<>(kind, () -> more);
    }

    /** Whether the loader would give this very class. */
    public static boolean sees(@Nullable ClassLoader loader, Class<?> type) {
        try {
            return loader != null && loader.loadClass(type.getName()) == type;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /** The providers that can be used, by name. */
    public List<T> all() {
        return loaded.get().byName().values().stream()
                .filter(claimants -> claimants.size() == 1)
                .map(claimants -> claimants.get(0))
                .toList();
    }

    /** The provider of this name, or a {@link ConfigException} that suggests the nearest one. */
    public T get(String name) {
        Loaded<T> providers = loaded.get();
        List<T> claimants = providers.byName().get(name);
        if (claimants == null) {
            throw new ConfigException(
                    Suggestions.unknown(kind, name, providers.byName().keySet())
                            + providers.failures().stream()
                                    .map(failure -> " (" + failure + ")")
                                    .collect(joining()));
        }
        if (claimants.size() > 1) {
            throw new ConfigException(collision(name, claimants));
        }
        return claimants.get(0);
    }

    /** One line for each provider that failed to load and each name that is claimed twice. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>(loaded.get().failures());
        loaded.get().byName().forEach((name, claimants) -> {
            if (claimants.size() > 1) {
                problems.add(collision(name, claimants));
            }
        });
        return problems;
    }

    private String collision(String name, List<T> claimants) {
        return kind + " '" + name + "' is claimed by "
                + claimants.stream()
                        .map(provider -> provider.getClass().getName())
                        .collect(joining(" and "));
    }

    private static <T> Loaded<T> load(Iterator<T> providers, Function<T, String> nameOf) {
        Map<String, List<T>> byName = new TreeMap<>();
        List<String> failures = new ArrayList<>();
        while (failures.size() < MAX_FAILURES) {
            String who = "a plug-in";
            try {
                if (!providers.hasNext()) {
                    break;
                }
                T provider = providers.next();
                who = provider.getClass().getName();
                String name = nameOf.apply(provider);
                checkState(!name.isBlank(), "its name is blank");
                byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(provider);
            } catch (ServiceConfigurationError | LinkageError | RuntimeException e) {
                failures.add(
                        who + " failed to load: " + e.getMessage() + (e.getCause() == null ? "" : ": " + e.getCause()));
            }
        }
        return new Loaded<>(byName, failures);
    }
}
