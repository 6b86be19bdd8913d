/* How a whole divides, in the report: a bar of its parts, and a figure for each. */
#include "html.h"

#include <countertop/draw/breakdown.h>

/* `swatch` may be NULL. */
static void write_figure(Text *out, const Swatch *swatch, const char *name, const char *figure,
                         const char *detail)
{
    text_add(out, "<div><dt>");
    if (swatch) {
        text_add(out, "<span class=\"swatch\" style=\"");
        html_append_colour(out, swatch->ink);
        text_add(out, "\"></span>");
    }
    markup_append(out, name, LONGEST_WRITTEN_NAME);
    text_add(out, "</dt>");
    html_element(out, "dd", NULL, figure);
    html_element(out, "dd", "detail", detail);
    text_add(out, "</div>\n");
}

void html_shares(Text *out, const WholeTime *whole, const Swatch *parts, size_t count)
{
    text_add(out, "<dl class=\"figures\">\n");
    write_figure(out, NULL, whole->name, label_number(whole->ns, UNIT_NANOSECONDS, SHORTEN_LARGE).text,
                 whole->detail);
    for (size_t i = 0; i < count; i++) {
        const Value ns = value_real(value_to_real(whole->ns) * parts[i].percent / 100);
        write_figure(out, &parts[i], parts[i].name, share_label(parts[i].percent).text,
                     label_number(ns, UNIT_NANOSECONDS, SHORTEN_LARGE).text);
    }
    text_add(out, "</dl>\n");
    if (count < 2) return;
    text_add(out, "<div class=\"shares\">");
    for (size_t i = 0; i < count; i++) {
        text_printf(out, "<span style=\"width:%.1f%%;", parts[i].percent);
        html_append_colour(out, parts[i].ink);
        text_add(out, "\"></span>");
    }
    text_add(out, "</div>\n");
}

static bool write_breakdown(Writer *writer, Task *task)
{
    const TimeShares *shares = result_time_shares(writer->result);
    Swatch parts[PART_COUNT];
    const size_t count = time_swatches(shares, false, parts);
    if (count > 0)
        html_shares(&writer->out,
                    &(WholeTime){"GPU time", value_real(shares->spans_ns),
                                 label_plural(shares->gpu_count, "GPU", "GPUs").text},
                    parts, count);
    const bool says_all = count > 0 && shares->gpu_count == 1 && !writer->placement->is_alone;
    return says_all || html_write_table(writer, task);
}

const ViewExport breakdown_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_ROWS, write_breakdown}}};
