package dev.cvs.rccl.internal.run;

import com.google.common.collect.Lists;
import dev.cvs.ByteSize;
import dev.cvs.Shell;
import dev.cvs.cluster.Command;
import dev.cvs.cluster.ExecResult;
import dev.cvs.cluster.ProcessGroup;
import dev.cvs.cluster.ProcessStatus;
import dev.cvs.cluster.State;
import dev.cvs.job.JobContext;
import dev.cvs.job.Outcome;
import dev.cvs.rccl.internal.config.Criteria;
import dev.cvs.rccl.internal.read.LaunchOutput;
import dev.cvs.result.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One {@link Launch} while it runs. */
final class LaunchRun {
    private final JobContext context;
    private final Launch launch;
    private final boolean writesJson;
    private final ProcessGroup ranks;
    private final LaunchOutput output;
    private ProcessStatus launcher = ProcessStatus.running("", "");

    /** Starts it. The flag is the one by which this build of the benchmark writes JSON, if it can. */
    LaunchRun(JobContext context, Launch launch, NetworkOptions network, Optional<String> jsonFlag) {
        this.context = context;
        this.launch = launch;
        writesJson = jsonFlag.isPresent();
        int nodes = context.nodes().size();
        output = new LaunchOutput(
                launch.expected(nodes),
                Criteria.of(launch.config()),
                context.nodes(),
                jsonFlag.map(flag -> launch.jsonFile()));
        ranks = context.orchestrator().startRanks(launch.name(), launch.ranks(network, context.env(), jsonFlag));
    }

    /** Takes in new output, and says whether the launch has ended. */
    boolean poll() {
        if (!launcher.ended()) {
            launcher = ranks.poll().get(0);
            launcher.lines().forEach(output::accept);
            if (writesJson && launcher.succeeded()) {
                fetchJson();
            }
        }
        return launcher.ended();
    }

    String status() {
        return launch.name()
                + output.latestSize().map(size -> " at " + new ByteSize(size)).orElse("");
    }

    /** Whether a further launch could tell anything: not if a node is gone, time is up, or MPI cannot start. */
    boolean allowsMore() {
        return launcher.state() == State.EXITED && !output.neverStarted();
    }

    /** Ranks may outlive an mpirun that failed, and would hold the GPUs during the next launch. */
    void stopLeftovers() {
        if (!launcher.succeeded()) {
            ranks.stop();
        }
    }

    /** Its rows are added to the files. The surveys say which nodes have RDMA. */
    Outcome judge(ResultFiles files, List<ExecResult> surveys) {
        LaunchOutput.Judgement judgement = output.judge(launcher);
        files.add(launch.collective(), judgement.rows());
        List<Finding> findings = new ArrayList<>(judgement.outcome().findings());
        if (surveys.size() > 1) {
            findings.addAll(output.transport().judge(surveys, findings.stream().noneMatch(Finding::blocks)));
        }
        return Outcome.builder()
                .from(judgement.outcome())
                .findings(Lists.transform(findings, finding -> finding.labelled(launch.labels())))
                .build();
    }

    Optional<String> network() {
        return output.transport().network();
    }

    private void fetchJson() {
        Command read = Command.probe("cat " + Shell.path(launch.jsonFile()));
        context.orchestrator().execEach(Map.of(context.nodes().get(0), read)).stream()
                .filter(ExecResult::succeeded)
                .forEach(file -> output.acceptJson(file.stdout()));
    }
}
