package dev.cvs.cli.internal.vet;

import dev.cvs.cli.internal.view.Terminal;
import dev.cvs.internal.shared.TextFiles;
import dev.cvs.result.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where one call of {@code cvs vet} keeps its evidence. A gate must work on a full disk too, so trouble here is a warning. */
final class VetFolder {

    private final Terminal terminal;
    private final Optional<EvidenceStore> store;
    private Optional<Path> path;

    VetFolder(Optional<Path> out, VetScope scope, Map<String, String> env, Terminal terminal) {
        this.terminal = terminal;
        String node = scope.cluster().nodes().get(0).name();
        store = out.isEmpty()
                ? Optional.of(EvidenceStore.usual(env))
                : out.filter(unused -> scope.ownNodeOnly())
                        .map(folder -> new EvidenceStore(folder.resolve(node + ".runs")));
        path = out.filter(unused -> store.isEmpty());
        try {
            if (store.isPresent()) {
                path = Optional.of(store.get().newRun());
                if (out.isPresent()) {
                    EvidenceStore.link(out.get().resolve(node), path.get());
                }
            }
        } catch (IOException e) {
            warn(e);
        }
    }

    Optional<Path> path() {
        return path;
    }

    void finish(Verdict verdict) {
        path.filter(unused -> verdict != Verdict.PASS)
                .ifPresent(folder -> terminal.err().println("Run folder: " + folder));
        try {
            if (store.isPresent() && path.isPresent()) {
                store.get().finish(path.get(), verdict);
            }
        } catch (IOException e) {
            warn(e);
        }
    }

    private void warn(IOException e) {
        terminal.warn(List.of(
                "evidence cannot be kept properly in " + store.orElseThrow().root() + ": " + TextFiles.reason(e)));
    }
}
