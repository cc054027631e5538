package dev.cvs.health.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import dev.cvs.Help;
import dev.cvs.health.Check;
import dev.cvs.health.GpuConfig;
import dev.cvs.health.HealthConfig;
import dev.cvs.health.KernelLogConfig;
import dev.cvs.health.PlatformConfig;
import dev.cvs.health.RdmaConfig;
import dev.cvs.health.internal.shared.ChosenChecks;
import dev.cvs.health.internal.text.UnreadableOutputException;
import dev.cvs.job.LogFormat;
import dev.cvs.job.Outcome;
import dev.cvs.log.LineQuota;
import dev.cvs.log.LogLine;
import dev.cvs.result.Finding;
import dev.cvs.result.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Judges a tool's saved output with one check, by the rules of a live run. */
public final class HealthLogFormat implements LogFormat<HealthLogFormat.Settings> {
    /** The keys of {@code --set}. */
    public record Settings(
            @Help("The check: gpu, kernel-log, rdma, platform, bmc, nic-counters or a plug-in's.")
            String check,

            @Help("Codes of findings that are only warnings.")
            List<String> tolerate,

            @Help("As in a suite.") Optional<GpuConfig> gpu,
            @Help("As in a suite.") Optional<KernelLogConfig> kernelLog,
            @Help("As in a suite.") Optional<RdmaConfig> rdma,
            @Help("As in a suite.") Optional<PlatformConfig> platform,
            @Help("As in a suite.") Optional<HealthConfig.Bmc> bmc,
            @Help("As in a suite.") Map<String, Map<String, String>> options) {
        public Settings {
            Check chosen = ChosenChecks.find(ChosenChecks.registry(), check);
            // A limit that belongs to another check would look as if it had held.
            Set<String> owners = new TreeSet<>(options.keySet());
            ImmutableMap.of("gpu", gpu, "kernel-log", kernelLog, "rdma", rdma, "platform", platform, "bmc", bmc)
                    .forEach((owner, section) -> section.ifPresent(given -> owners.add(owner)));
            owners.forEach(owner -> checkArgument(
                    owner.equals(check), "check is %s, so the settings of %s would not apply", check, owner));
            options.keySet().forEach(name -> ChosenChecks.requirePlugIn(chosen));
        }

        HealthConfig config() {
            return HealthConfig.builder()
                    .tolerate(tolerate)
                    .gpu(gpu)
                    .kernelLog(kernelLog)
                    .rdma(rdma)
                    .platform(platform)
                    .bmc(bmc)
                    .options(options)
                    .build();
        }
    }

    @Override
    public Class<Settings> settingsClass() {
        return Settings.class;
    }

    @Override
    public List<Metric> metrics(Settings settings) {
        return ChosenChecks.registry().get(settings.check()).metrics();
    }

    @Override
    public Judge newJudge(Settings settings) {
        Check check = ChosenChecks.registry().get(settings.check());
        List<LogLine> lines = new ArrayList<>();
        LineQuota quota = new LineQuota();
        return new Judge() {
            @Override
            public void accept(LogLine line) {
                if (!line.text().isBlank() && !line.text().startsWith("```") && quota.admits(line)) {
                    lines.add(line);
                }
            }

            @Override
            public Outcome finish() {
                CheckResults inspector = new CheckResults(settings.config(), List.of());
                inspector.inspect(check, Optional.empty(), List.of(), file -> {
                    if (quota.refusal().isPresent()) {
                        file.report(Finding.error("too-large", quota.refusal().get()));
                    } else if (lines.isEmpty()) {
                        throw new UnreadableOutputException("the file is empty", null);
                    } else {
                        check.judgeSaved(lines, file);
                    }
                });
                return inspector.outcome();
            }
        };
    }
}
