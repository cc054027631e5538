package dev.cvs.cluster;

import java.util.List;

/** The detached processes of one {@link Orchestrator#start}, one for each node. Use it from one thread at a time. */
public interface ProcessGroup {
    /** The name to give a job's only process, or its main one. */
    String MAIN = "main";

    /**
     * One status for each node, in order, each with the output that no earlier poll delivered. A process reads as ended
     * only once all its output is delivered. A node that is slow to answer does not hold up the others: it reads as
     * running until it answers or is given up.
     */
    List<ProcessStatus> poll();

    /**
     * Ends the processes and all their descendants, politely at first, and waits for that. Later polls deliver the rest
     * of the output; a process that had already exited keeps its exit code.
     */
    void stop();

    /** The file name under which a process's log is kept in the job's part of the run folder. */
    static String logName(String node, String process) {
        return process.equals(MAIN) ? node + ".log" : node + "." + process + ".log";
    }

    /** For tests: a group whose first poll gives these statuses. Later polls repeat the states with no output. */
    static ProcessGroup of(ProcessStatus... statuses) {
        return new ScriptedProcessGroup(List.of(statuses));
    }
}
