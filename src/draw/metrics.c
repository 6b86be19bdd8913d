#include <countertop/draw/metrics.h>

#include <countertop/view/metric_summary.h>

enum {
    MOST_MOVED = 8,
    MOST_LINES_IN_BRIEF = 17, /* which fit the smallest screen, and need no summary */
    NAME_X = 3,
    VALUE_END = 44,
    BAR_X = 46,
    BAR_WIDTH = 9,
    PERCENT_WIDTH = 9,
    CHANGE_WIDTH = 10,
    SPREAD_X = 81, /* where mean, min and max start on a wide screen */
    FIGURE_WIDTH = 14,
    SPREAD_FIGURES = 3,
};

static const char summary[] = "Summary";
static const char moved_most[] = "Moved most";

static void add_section(Outline *outline, const char *section, bool folded)
{
    ARRAY_PUSH(outline, (OutlineLine){section, NULL, folded});
}

static void add_row(Outline *outline, size_t heading, const MetricRow *row)
{
    outline->items[heading].count++;
    outline->items[heading].with_values += row->figures[FIGURE_VALUE].tag != VALUE_MISSING;
    outline->items[heading].has_peaks |= value_is_number(row->figures[FIGURE_PERCENT]);
    const OutlineLine line = {outline->items[heading].section, row};
    if (!outline->items[heading].folded) ARRAY_PUSH(outline, line);
}

static void add_summary(Outline *outline, const Metrics *metrics, bool folded)
{
    const size_t heading = outline->count;
    MetricRows rows = {0};
    metrics_summarise(metrics, &rows);
    add_section(outline, summary, folded);
    for (size_t i = 0; i < rows.count; i++) add_row(outline, heading, rows.items[i]);
    free(rows.items);
}

static int compare_movements(const void *a, const void *b)
{
    const MetricRow *left = *(const MetricRow *const *)a;
    const MetricRow *right = *(const MetricRow *const *)b;
    return metric_movement(left) != metric_movement(right)
               ? (metric_movement(left) < metric_movement(right) ? 1 : -1)
               : (left > right) - (left < right);
}

static void add_moved(Outline *outline, const Metrics *metrics, bool folded)
{
    MetricRows moved = {0};
    for (size_t i = 0; i < metrics->rows.count; i++)
        if (metric_movement(&metrics->rows.items[i]) > 0) ARRAY_PUSH(&moved, &metrics->rows.items[i]);
    if (moved.count > 0) qsort(moved.items, moved.count, sizeof *moved.items, compare_movements);
    add_section(outline, moved_most, folded);
    for (size_t i = 0; i < MIN(moved.count, MOST_MOVED); i++) add_row(outline, 0, moved.items[i]);
    free(moved.items);
}

static bool section_has_counters(const Metrics *metrics, const char *section)
{
    for (size_t i = 0; i < metrics->rows.count; i++)
        if (metrics->rows.items[i].section == section && metric_has_counters(&metrics->rows.items[i]))
            return true;
    return false;
}

static bool lacks_counters(const OutlineLine *line)
{
    return line->row && !metric_has_counters(line->row);
}

/* Moves the last line above those before it that lack counters. */
static void raise_above_unknown(Outline *outline)
{
    const OutlineLine last = outline->items[outline->count - 1];
    size_t place = outline->count - 1;
    if (lacks_counters(&last)) return;
    for (; lacks_counters(&outline->items[place - 1]); place--)
        outline->items[place] = outline->items[place - 1];
    outline->items[place] = last;
}

/* Of all the sections that have counters, if they were open. */
static size_t count_lines(const Metrics *metrics)
{
    size_t count = 0;
    bool is_listed = false;
    for (size_t i = 0; i < metrics->rows.count; i++) {
        const bool starts = i == 0 || metrics->rows.items[i].section != metrics->rows.items[i - 1].section;
        if (starts) is_listed = section_has_counters(metrics, metrics->rows.items[i].section);
        if (is_listed) count += starts ? 2 : 1;
    }
    return count;
}

/* Whether the row, or one of its parts, has its counters. */
static bool branch_has_counters(const Metrics *metrics, size_t index)
{
    const MetricRow *rows = metrics->rows.items;
    for (size_t i = index; i == index || (i < metrics->rows.count && rows[i].depth > rows[index].depth); i++)
        if (metric_has_counters(&rows[i])) return true;
    return false;
}

/* The trees of a list of events are so large that they show only one level beyond what was counted. */
static bool is_beyond_counted(const Metrics *metrics, size_t index)
{
    const MetricRow *rows = metrics->rows.items;
    if (!rows[index].metric->is_of_list || rows[index].depth == 0) return false;
    size_t parent = index;
    while (parent > 0 && rows[parent].depth >= rows[index].depth) parent--;
    return !metric_has_counters(&rows[parent]) && !branch_has_counters(metrics, index);
}

void outline_build(Outline *outline, const Result *result, const NameArray *toggled)
{
    const Metrics *metrics = result_metrics(result);
    const bool searching = result->query.metric_pattern != NULL;
    outline->count = 0;
    if (!searching && metrics->compared) add_moved(outline, metrics, names_have(toggled, moved_most));
    const bool is_brief = count_lines(metrics) <= MOST_LINES_IN_BRIEF;
    if (!searching && !is_brief) add_summary(outline, metrics, names_have(toggled, summary));
    size_t heading = 0;
    bool is_tree = false;
    outline->compared = metrics->compared;
    outline->of_several = result->selected > 1;
    for (size_t i = 0; i < metrics->rows.count; i++) {
        const MetricRow *row = &metrics->rows.items[i];
        const char *section = row->section ? row->section : "Other";
        if (outline->count == 0 || section != outline->items[heading].section) {
            if (!searching && !section_has_counters(metrics, row->section)) continue;
            heading = outline->count;
            is_tree = i + 1 < metrics->rows.count && row[1].depth > 0;
            add_section(outline, section,
                        !searching && (is_tree || is_brief) == names_have(toggled, section));
        }
        if (!searching && is_beyond_counted(metrics, i)) {
            outline->items[heading].count++;
            continue;
        }
        add_row(outline, heading, row);
        if (is_brief && !searching && !is_tree && !outline->items[heading].folded)
            raise_above_unknown(outline);
    }
}

Label metric_label(const MetricRow *row, Figure figure)
{
    const Value value = row->figures[figure];
    if (value.tag == VALUE_MISSING) return (Label){"–"};
    const Unit unit = figure == FIGURE_CHANGE
                          ? (row->metric->unit == UNIT_PERCENT ? UNIT_POINTS : UNIT_CHANGE)
                      : figure == FIGURE_PERCENT ? UNIT_PERCENT
                                                 : row->metric->unit;
    return label_number(value, unit, SHORTEN_LARGE);
}

/* What the label of a value does not say of its unit. */
static const char *rest_of_unit(const MetricRow *row)
{
    if (row->metric->unit == UNIT_NONE) return strcmp(row->unit, "ratio") == 0 ? "" : row->unit;
    const char *per = strstr(row->unit, " per ");
    return per ? per + 1 : "";
}

typedef struct LinePen {
    Canvas canvas;
    int y;
    bool current;
    Ink cursor_ink;
    bool compared;
    int spread_count; /* how many of mean, min and max fit; the mean is the first to go */
} LinePen;

static Ink ink_on(const LinePen *line, Ink plain)
{
    return line->current ? line->cursor_ink : plain;
}

/* In the cell after a figure that ends at `x`. */
static void mark_doubt(const LinePen *line, const MetricRow *row, Figure figure, int x)
{
    if (row->doubts[figure])
        canvas_put(line->canvas, x, line->y,
                   (Glyph){(uint8_t)DOUBT_MARK[0], (uint8_t)ink_on(line, INK_WARNING)});
}

static void draw_heading(const LinePen *line, const OutlineLine *heading)
{
    static const char *const figures[] = {"mean", "min", "max"};
    Pen pen = pen_at(line->canvas, 1, line->y);
    pen_write(&pen, ink_on(line, INK_ACCENT), heading->folded ? "▸ " : "▾ ");
    pen_write(&pen, ink_on(line, heading->with_values > 0 ? INK_HEADING : INK_FAINT), heading->section);
    if (heading->folded && heading->with_values < heading->count)
        pen_printf(&pen, ink_on(line, INK_FAINT), "  %zu of %zu", heading->with_values, heading->count);
    else if (heading->folded)
        pen_printf(&pen, ink_on(line, INK_FAINT), "  %zu", heading->count);
    if (heading->folded) return;
    pen = pen_within(line->canvas, 0, line->y, VALUE_END);
    if (heading->section == summary || heading->section == moved_most)
        pen_write_last(&pen, ink_on(line, INK_FAINT), "value");
    pen = pen_at(line->canvas, BAR_X, line->y);
    if ((heading->section == summary && (heading->has_peaks || line->compared)) ||
        heading->section == moved_most)
        pen_write_whole(&pen, ink_on(line, INK_FAINT),
                        line->compared ? "against the baseline" : "against its peak");
    for (int i = 0; i < line->spread_count; i++) {
        pen = pen_within(line->canvas, SPREAD_X, line->y, (i + 1) * FIGURE_WIDTH);
        pen_write_last(&pen, ink_on(line, INK_FAINT), figures[SPREAD_FIGURES - line->spread_count + i]);
    }
}

static void draw_against_peak(const LinePen *line, const MetricRow *row, Pen *pen)
{
    const double percent = value_to_real(row->figures[FIGURE_PERCENT]);
    draw_meter(line->canvas, (Rect){BAR_X, line->y, BAR_WIDTH, 1}, percent / 100,
               ink_on(line, percent > 100 ? INK_WARNING : INK_BAR), ink_on(line, INK_RULE));
    if (row->metric->unit == UNIT_PERCENT && value_to_real(row->figures[FIGURE_PEAK]) == 100) return;
    Pen share = pen_within(line->canvas, BAR_X + BAR_WIDTH, line->y, PERCENT_WIDTH);
    pen_write_last(&share, ink_on(line, INK_TEXT), metric_label(row, FIGURE_PERCENT).text);
    pen->x += BAR_WIDTH + PERCENT_WIDTH;
    Text peak = {0};
    text_printf(&peak, " of %s", metric_label(row, FIGURE_PEAK).text);
    pen_write_whole(pen, ink_on(line, INK_FAINT), text_string(&peak));
    text_done(&peak);
}

static void draw_change(const LinePen *line, const MetricRow *row, Pen *pen)
{
    Pen change = pen_within(line->canvas, BAR_X, line->y, CHANGE_WIDTH);
    pen_write_last(&change, ink_on(line, metric_movement(row) >= 0.1 ? INK_WARNING : INK_TEXT),
                   metric_label(row, FIGURE_CHANGE).text);
    mark_doubt(line, row, FIGURE_CHANGE, BAR_X + CHANGE_WIDTH);
    pen->x += CHANGE_WIDTH + 2;
    Text before = {0};
    text_printf(&before, "from %s%s", metric_label(row, FIGURE_BASELINE).text,
                row->doubts[FIGURE_BASELINE] ? DOUBT_MARK : "");
    pen_write_whole(pen, ink_on(line, INK_FAINT), text_string(&before));
    text_done(&before);
}

static void draw_metric(const LinePen *line, const MetricRow *row)
{
    const bool known = row->figures[FIGURE_VALUE].tag != VALUE_MISSING;
    Pen pen = pen_within(line->canvas, 0, line->y, VALUE_END);
    pen.x = NAME_X + 2 * (int)row->depth;
    const Ink ink = row->doubts[FIGURE_VALUE] || metric_overshoots(row, FIGURE_VALUE) ? INK_WARNING
                    : known                                                           ? INK_HEADING
                                                                                      : INK_FAINT;
    pen_write_last(&pen, ink_on(line, ink), metric_label(row, FIGURE_VALUE).text);
    mark_doubt(line, row, FIGURE_VALUE, VALUE_END);
    pen.end--;
    pen_write(&pen, ink_on(line, known ? INK_TEXT : INK_FAINT), row->metric->name);
    pen = pen_at(line->canvas, BAR_X, line->y);
    if (!known) {
        pen_write(&pen, ink_on(line, row->availability == METRIC_WITHHELD ? INK_WARNING : INK_FAINT),
                  row->note ? row->note : "");
        return;
    }
    if (line->compared)
        draw_change(line, row, &pen);
    else if (value_is_number(row->figures[FIGURE_PERCENT]))
        draw_against_peak(line, row, &pen);
    else if (row->metric->peaks.count > 0 && row->note && !metric_is_doubted(row) && !rest_of_unit(row)[0])
        pen_write(&pen, ink_on(line, INK_FAINT), "its peak is not known");
    else
        pen_write(&pen, ink_on(line, INK_FAINT), rest_of_unit(row));
    for (int i = 0; i < line->spread_count; i++) {
        const Figure figure = (Figure)(FIGURE_MEAN + SPREAD_FIGURES - line->spread_count + i);
        pen = pen_within(line->canvas, SPREAD_X, line->y, (i + 1) * FIGURE_WIDTH);
        pen_write_last(&pen, ink_on(line, metric_overshoots(row, figure) ? INK_WARNING : INK_TEXT),
                       metric_label(row, figure).text);
        mark_doubt(line, row, figure, SPREAD_X + (i + 1) * FIGURE_WIDTH);
    }
}

/* The least and the greatest go together. */
static int count_spread_figures(int width)
{
    if (width > SPREAD_X + SPREAD_FIGURES * FIGURE_WIDTH) return SPREAD_FIGURES;
    return width > SPREAD_X + 2 * FIGURE_WIDTH ? 2 : 0;
}

void draw_outline(Grid *grid, const Outline *outline, const Viewport *viewport, bool focused)
{
    const int spread_count = outline->of_several ? count_spread_figures(viewport->area.width) : 0;
    for (int y = 0; y < viewport->area.height && viewport->top + (size_t)y < outline->count; y++) {
        const OutlineLine *item = &outline->items[viewport->top + (size_t)y];
        const LinePen line = {{grid, viewport->area},
                              y,
                              viewport->top + (size_t)y == viewport->cursor,
                              focused ? INK_CURSOR : INK_CURSOR_IDLE,
                              outline->compared,
                              spread_count};
        if (line.current)
            canvas_fill(line.canvas, 0, y, viewport->area.width, (Glyph){' ', (uint8_t)line.cursor_ink});
        if (item->row)
            draw_metric(&line, item->row);
        else
            draw_heading(&line, item);
    }
}

void draw_metric_status(Pen *pen, const MetricRow *row, bool of_several)
{
    if (metric_is_doubted(row)) {
        pen_printf(pen, INK_WARNING, DOUBT_MARK " %s%s",
                   row->doubts[FIGURE_VALUE] || row->doubts[FIGURE_BASELINE] ? "" : "in some rows, ",
                   row->note);
        return;
    }
    Text spread = {0};
    if (row->figures[FIGURE_MEAN].tag != VALUE_MISSING && of_several)
        text_printf(&spread, "each: mean %s, from %s to %s  ", metric_label(row, FIGURE_MEAN).text,
                    metric_label(row, FIGURE_MIN).text, metric_label(row, FIGURE_MAX).text);
    pen_write_whole(pen, INK_FAINT, text_string(&spread));
    text_done(&spread);
    pen_write(pen, row->note ? INK_WARNING : INK_FAINT, row->note ? row->note : rest_of_unit(row));
}
