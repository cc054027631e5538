package dev.cvs.report.internal;

import dev.cvs.report.internal.shared.PrometheusText;
import dev.cvs.result.Reporter;
import dev.cvs.result.RunResult;
import java.io.IOException;
import java.io.OutputStream;

/** {@code metrics.prom}. */
public final class MetricsReporter implements Reporter {

    public MetricsReporter() {}

    @Override
    public String fileName() {
        return "metrics.prom";
    }

    @Override
    public void write(RunResult result, OutputStream out) throws IOException {
        PrometheusText.write(result, out);
    }
}
