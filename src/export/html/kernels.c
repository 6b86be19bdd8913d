/* The kernel list in the report: how the time divides, and then the table. */
#include "html.h"

#include <countertop/view/kernels.h>

static void write_figure(Text *out, const char *name, const char *figure, const char *detail)
{
    text_add(out, "<div>");
    html_element(out, "dt", NULL, name);
    html_element(out, "dd", NULL, figure);
    html_element(out, "dd", "detail", detail);
    text_add(out, "</div>\n");
}

static void write_category(Text *out, const CategoryShare *share, double total_ns)
{
    Text detail = {0};
    text_add(&detail, label_duration(share->total_ns).text);
    if (value_is_number(share->exposed_ns))
        text_printf(&detail, ", %s exposed",
                    label_number(share->exposed_ns, UNIT_NANOSECONDS, SHORTEN_LARGE).text);
    const Value percent = value_real(100 * (double)share->total_ns / total_ns);
    write_figure(out, share->name, label_number(percent, UNIT_PERCENT, EVERY_DIGIT).text,
                 text_string(&detail));
    text_done(&detail);
}

static bool write_kernels(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    const KernelSummary *summary = result_kernel_summary(result);
    const double total_ns = value_or_nan(result->total_ns);
    if (total_ns > 0) {
        const SubjectWords *words = subject_words(result->subject);
        text_add(&writer->out, "<dl class=\"figures\">\n");
        write_figure(&writer->out, "kernel time",
                     label_number(result->total_ns, UNIT_NANOSECONDS, SHORTEN_LARGE).text,
                     label_plural(result->selected, words->one, words->many).text);
        for (size_t i = 0; i < summary->categories.count; i++)
            write_category(&writer->out, &summary->categories.items[i], total_ns);
        text_add(&writer->out, "</dl>\n");
    }
    return html_write_table(writer, task);
}

const ViewExport kernels_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, write_kernels}}};

/* The picture has the verdicts in words for people, and leads with what they are about. */
const ViewExport compare_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, html_write_table}}};
