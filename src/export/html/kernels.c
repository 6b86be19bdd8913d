/* The kernel list in the report: how the time divides, and then the table. */
#include "html.h"

#include <countertop/draw/kernel_summary.h>

static bool write_kernels(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    if (value_or_nan(result->total_ns) > 0) {
        const SubjectWords *words = subject_words(result->subject);
        Swatch parts[LEGEND_ENTRY_COUNT];
        const size_t count = kernel_swatches(result, parts);
        html_shares(&writer->out,
                    &(WholeTime){"kernel time", result->total_ns,
                                 label_plural(result->selected, words->one, words->many).text},
                    parts, count > 1 ? count : 0);
    }
    return html_write_table(writer, task);
}

const ViewExport kernels_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, write_kernels}}};

/* The picture has the verdicts in words for people, and leads with what they are about. */
const ViewExport compare_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, html_write_table}}};
