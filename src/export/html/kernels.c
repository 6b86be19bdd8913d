/* The kernel list in the report: how the time divides, and then the table. */
#include "html.h"

#include <countertop/draw/kernel_summary.h>

static void write_figure(Text *out, const char *name, const char *figure, const char *detail)
{
    text_add(out, "<div>");
    html_element(out, "dt", NULL, name);
    html_element(out, "dd", NULL, figure);
    html_element(out, "dd", "detail", detail);
    text_add(out, "</div>\n");
}

static bool write_kernels(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    const double total_ns = value_or_nan(result->total_ns);
    if (total_ns > 0) {
        const SubjectWords *words = subject_words(result->subject);
        text_add(&writer->out, "<dl class=\"figures\">\n");
        write_figure(&writer->out, "kernel time",
                     label_number(result->total_ns, UNIT_NANOSECONDS, SHORTEN_LARGE).text,
                     label_plural(result->selected, words->one, words->many).text);
        Swatch shares[LEGEND_ENTRY_COUNT];
        const size_t count = kernel_swatches(result, shares);
        for (size_t i = 0; count > 1 && i < count; i++)
            write_figure(
                &writer->out, shares[i].name,
                label_number(value_real(shares[i].percent), UNIT_PERCENT, EVERY_DIGIT).text,
                label_number(value_real(total_ns * shares[i].percent / 100), UNIT_NANOSECONDS, SHORTEN_LARGE)
                    .text);
        text_add(&writer->out, "</dl>\n");
    }
    return html_write_table(writer, task);
}

const ViewExport kernels_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, write_kernels}}};

/* The picture has the verdicts in words for people, and leads with what they are about. */
const ViewExport compare_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, html_write_table}}};
