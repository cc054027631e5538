package dev.cvs.report.internal;

import com.google.common.base.Ascii;
import dev.cvs.result.Finding;
import dev.cvs.result.Verdict;

/** How a verdict is shown. The sign and the word say it all, so that nothing depends on colour. */
enum VerdictStyle {
    FAIL("✕", "failed"),
    ERROR("?", "could not tell"),
    WARNING("!", "warning"),
    PASS("✓", "passed"),
    SKIPPED("–", "not tested");

    final String sign;
    final String meaning;
    final String style = Ascii.toLowerCase(name());

    VerdictStyle(String sign, String meaning) {
        this.sign = sign;
        this.meaning = meaning;
    }

    static VerdictStyle of(Verdict verdict) {
        return valueOf(verdict.name());
    }

    static VerdictStyle of(Finding finding) {
        return finding.blocks() ? of(finding.verdict()) : WARNING;
    }

    boolean blocks() {
        return this == FAIL || this == ERROR;
    }
}
