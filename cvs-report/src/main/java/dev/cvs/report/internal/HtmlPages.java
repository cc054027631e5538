package dev.cvs.report.internal;

import dev.cvs.internal.shared.Bundled;
import dev.cvs.report.internal.shared.ReportText;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;

/** Fills the templates under {@code src/main/jte}, which escape every value, and supplies what they inline. */
public final class HtmlPages {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

    private HtmlPages() {}

    public static String render(String template, Object model) {
        StringOutput page = new StringOutput();
        TemplateEngine.createPrecompiled(
                        null, ContentType.Html, HtmlPages.class.getClassLoader(), HtmlPages.class.getPackageName())
                .render(template, model, page);
        return ReportText.plain(page.toString().replace("\r\n", "\n"));
    }

    static String uplot(String file) {
        return asset(UPLOT + file);
    }

    static String asset(String name) {
        return Bundled.text(HtmlPages.class, name);
    }
}
