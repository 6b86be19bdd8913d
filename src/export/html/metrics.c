/* The metrics in the report: those that the pane opens with, or every section on a page of their own. */
#include "html.h"

#include <countertop/draw/metrics.h>
#include <countertop/view/metric_summary.h>

/* What a value is set against. */
typedef enum Beside { BESIDE_NOTHING, BESIDE_PEAK, BESIDE_BASELINE } Beside;

static const struct {
    const char *headings;
    int column_count; /* of the whole table */
} layouts[] = {[BESIDE_NOTHING] = {"", 4},
               [BESIDE_PEAK] = {"<th>peak</th><th>of peak</th><td></td>", 7},
               [BESIDE_BASELINE] = {"<th>baseline</th><th>change</th>", 6}};

static Beside choose_beside(const Outline *outline)
{
    if (outline->compared) return BESIDE_BASELINE;
    for (size_t i = 0; i < outline->count; i++)
        if (outline->items[i].row && value_is_number(outline->items[i].row->figures[FIGURE_PEAK]))
            return BESIDE_PEAK;
    return BESIDE_NOTHING;
}

static void write_figure(Writer *writer, const MetricRow *row, Figure figure)
{
    text_add(&writer->out, "<td>");
    if (figure == FIGURE_VALUE || row->figures[figure].tag != VALUE_MISSING)
        markup_append(&writer->out, metric_label(row, figure).text, LONGEST_TIP);
    html_mark_doubt(writer, row->doubts[figure], row->metric->name);
    text_add(&writer->out, "</td>");
}

/* A label has its unit where that is short, but never what it is divided by. */
static const char *unit_beyond_label(const MetricRow *row)
{
    if (row->metric->unit == UNIT_NONE) return row->unit;
    return row->unit + (row->metric->unit_name ? strlen(row->metric->unit_name) : 0);
}

static void write_metric(Writer *writer, const MetricRow *row, Beside beside)
{
    Text *out = &writer->out;
    const bool known = row->figures[FIGURE_VALUE].tag != VALUE_MISSING;
    text_printf(out, "<tr><td class=\"words\" style=\"padding-left:%.1fem\">", 1.2 * (double)row->depth);
    html_element(out, "code", NULL, row->metric->name);
    text_add(out, "</td>");
    write_figure(writer, row, FIGURE_VALUE);
    html_element(out, "td", "words unit", known ? unit_beyond_label(row) : "");
    const bool is_own_share =
        row->metric->unit == UNIT_PERCENT && value_or_nan(row->figures[FIGURE_PEAK]) == 100;
    if (beside == BESIDE_PEAK && is_own_share) {
        text_add(out, "<td></td><td></td>");
    } else if (beside != BESIDE_NOTHING) {
        write_figure(writer, row, beside == BESIDE_BASELINE ? FIGURE_BASELINE : FIGURE_PEAK);
        write_figure(writer, row, beside == BESIDE_BASELINE ? FIGURE_CHANGE : FIGURE_PERCENT);
    }
    if (beside == BESIDE_PEAK) {
        text_add(out, "<td class=\"bars\">");
        html_bar(out, value_or_nan(row->figures[FIGURE_PERCENT]) / 100, INK_BAR);
        text_add(out, "</td>");
    }
    const char *about = !known && row->note ? row->note : row->metric->about;
    html_element(out, "td", "words about", about ? about : "");
    text_add(out, "</tr>\n");
}

static void unfold_every_section(Outline *outline, const Result *result)
{
    NameArray folded = {0};
    for (size_t i = 0; i < outline->count; i++)
        if (outline->items[i].folded) ARRAY_PUSH(&folded, outline->items[i].section);
    outline_build(outline, result, &folded);
    free(folded.items);
}

static void write_limit(Text *out, const Metrics *metrics)
{
    Text limit = {0};
    metrics_describe_limit(metrics, &limit);
    if (limit.length > 0) html_element(out, "p", "limit", text_string(&limit));
    text_done(&limit);
}

static bool write_metrics(Writer *writer, Task *task)
{
    (void)task;
    const Metrics *metrics = result_metrics(writer->result);
    Text *out = &writer->out;
    Outline outline = {0};
    outline_build(&outline, writer->result, &(NameArray){0});
    if (writer->placement->is_alone) unfold_every_section(&outline, writer->result);
    bool *is_shown = memory_zeroed(metrics->rows.count, sizeof *is_shown);
    if (!writer->result->query.metric_pattern) write_limit(out, metrics);
    const Beside beside = choose_beside(&outline);
    text_printf(out,
                "<div class=\"scroll\"><table class=\"metrics\">\n<thead><tr><th class=\"words\">metric</th>"
                "<th>value</th><td></td>%s<td></td></tr></thead>\n<tbody>\n",
                layouts[beside].headings);
    for (size_t i = 0, written = 0; i < outline.count && written < writer->placement->rows; i++) {
        const OutlineLine *line = &outline.items[i];
        if (!line->row) continue;
        if (i == 0 || !line[-1].row) {
            text_printf(out, "<tr><th class=\"words group\" colspan=\"%d\">", layouts[beside].column_count);
            markup_append(out, line->section, LONGEST_WRITTEN_NAME);
            text_add(out, "</th></tr>\n");
        }
        write_metric(writer, line->row, beside);
        is_shown[line->row - metrics->rows.items] = true;
        written++;
    }
    text_add(out, "</tbody></table></div>\n");
    size_t shown = 0;
    size_t total = 0;
    for (size_t i = 0; i < metrics->rows.count; i++) {
        shown += is_shown[i];
        total += is_shown[i] || metric_has_counters(&metrics->rows.items[i]);
    }
    if (total == 0) {
        text_clear(out);
        if (writer->placement->is_alone)
            html_element(out, "p", "note", "No metric uses this profile's counters.");
    }
    html_rows_left_out(writer, shown, total, "metric", "metrics");
    free(is_shown);
    free(outline.items);
    return true;
}

const ViewExport metrics_export = {.documents = {[DOCUMENT_HTML] = {SHAPE_PICTURE, write_metrics}}};
