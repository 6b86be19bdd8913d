#include <countertop/draw/memory_chart.h>

enum {
    BOX_ROWS = 3,
    LEAST_BOX = 11,
    WIDEST_BOX = 18,
    LEAST_ARROW = 10,
    WIDEST_ARROW = 17,
    FIRST_ARROW_EXTRA = 4
};

typedef struct Chart {
    Canvas canvas;
    const Metrics *metrics;
    int left;
    int box_width;
    int arrow_width;
} Chart;

/* The caches beside the compute units, from the top. Metrics are given by name. */
static const struct {
    const char *title;
    const char *bandwidth;
    const char *quality; /* with `word`, on the arrow */
    const char *word;
    const char *onward; /* to the L2 */
} caches[] = {
    {"LDS", "lds_bandwidth", "lds_utilization", "busy"},
    {"Vec L1", "l1_bandwidth", "l1_hit_rate", "hit", "l1_l2_bandwidth"},
    {"Scalar", "scalar_cache_bandwidth", "scalar_cache_hit_rate", "hit", "scalar_cache_l2_bandwidth"},
    {"Instr", "instruction_cache_bandwidth", "instruction_cache_hit_rate", "hit",
     "instruction_cache_l2_bandwidth"},
};

static bool has_value(const Metrics *metrics, const char *name)
{
    const MetricRow *row = metrics_find(metrics, name);
    return row && row->figures[FIGURE_VALUE].tag != VALUE_MISSING;
}

static int column_x(const Chart *chart, int column)
{
    return chart->left + column * (chart->box_width + chart->arrow_width) +
           (column > 0 ? FIRST_ARROW_EXTRA : 0);
}

static void write_centred(const Chart *chart, Rect place, Ink ink, const char *text)
{
    Pen pen = pen_within(chart->canvas, place.x, place.y, place.width);
    pen.x += MAX(place.width - text_width(text), 0) / 2;
    pen_write_whole(&pen, ink, text);
}

/* `word` follows the figure if both fit. */
static void write_figure(const Chart *chart, Rect place, const char *name, Figure figure, const char *word)
{
    const MetricRow *row = metrics_find(chart->metrics, name);
    const bool known = row && row->figures[figure].tag != VALUE_MISSING;
    Text text = {0};
    text_add(&text, known ? metric_label(row, figure).text : "–");
    if (known && row->doubts[figure]) text_add(&text, DOUBT_MARK);
    if (known && word && text_width(text_string(&text)) + 1 + text_width(word) <= place.width)
        text_printf(&text, " %s", word);
    write_centred(chart, place, known ? INK_HEADING : INK_FAINT, text_string(&text));
    text_done(&text);
}

/* Draws a box, and gives the area inside it. */
static Rect draw_box(const Chart *chart, int column, int y, int rows, const char *title)
{
    const Rect box = {column_x(chart, column), y, chart->box_width, rows};
    for (int row = 0; row < rows; row++) {
        const uint32_t *parts = row == 0 ? U"╭─╮" : row == rows - 1 ? U"╰─╯" : U"│ │";
        canvas_fill(chart->canvas, box.x, y + row, box.width, (Glyph){parts[1], INK_RULE});
        canvas_put(chart->canvas, box.x, y + row, (Glyph){parts[0], INK_RULE});
        canvas_put(chart->canvas, box.x + box.width - 1, y + row, (Glyph){parts[2], INK_RULE});
    }
    Pen pen = pen_within(chart->canvas, box.x + 1, y, box.width - 2);
    pen_printf(&pen, INK_ACCENT, " %s ", title);
    return (Rect){box.x + 1, y + 1, box.width - 2, rows - 2};
}

/* Draws an arrow with a bandwidth above its shaft, and gives the place for a figure on the shaft. `heads` has
 * its two ends. */
static Rect draw_arrow(const Chart *chart, int column, int y, const uint32_t *heads, const char *bandwidth)
{
    const Rect shaft = {column_x(chart, column) + chart->box_width, y,
                        chart->arrow_width + (column == 0 ? FIRST_ARROW_EXTRA : 0), 1};
    canvas_fill(chart->canvas, shaft.x, y, shaft.width, (Glyph){U'─', INK_BAR});
    canvas_put(chart->canvas, shaft.x, y, (Glyph){heads[0], INK_BAR});
    canvas_put(chart->canvas, shaft.x + shaft.width - 1, y, (Glyph){heads[1], INK_BAR});
    write_figure(chart, (Rect){shaft.x, y - 1, shaft.width, 1}, bandwidth, FIGURE_VALUE, NULL);
    const int lead = heads[0] != U'─';
    return (Rect){shaft.x + lead, y, shaft.width - lead - (heads[1] != U'─'), 1};
}

/* One row: the share of the peak, with a bar where there is room. */
static void draw_share(const Chart *chart, Rect place, const char *name)
{
    enum { FIGURE_WIDTH = 8 };
    const MetricRow *row = metrics_find(chart->metrics, name);
    const int bar = place.width - FIGURE_WIDTH - 2;
    if (row && value_is_number(row->figures[FIGURE_PERCENT]) && bar >= 4) {
        draw_meter(chart->canvas, (Rect){place.x + 1, place.y, bar, 1},
                   value_to_real(row->figures[FIGURE_PERCENT]) / 100, INK_BAR, INK_RULE);
        place = (Rect){place.x + 1 + bar, place.y, FIGURE_WIDTH, 1};
    }
    write_figure(chart, place, name, FIGURE_PERCENT, NULL);
}

static void draw_captioned_share(const Chart *chart, Rect *inside, const char *caption, const char *name)
{
    write_centred(chart, rect_take_top(inside, 1), INK_FAINT, caption);
    draw_share(chart, rect_take_top(inside, 1), name);
    rect_take_top(inside, 1);
}

static void draw_far_side(const Chart *chart)
{
    const int rows = BOX_ROWS * ((int)COUNT_OF(caches) - 1);
    Rect inside = draw_box(chart, 2, BOX_ROWS, rows, "L2");
    rect_take_top(&inside, 1);
    draw_captioned_share(chart, &inside, "traffic", "l2_bandwidth");
    draw_captioned_share(chart, &inside, "hit rate", "l2_hit_rate");
    write_figure(chart, draw_arrow(chart, 2, BOX_ROWS + 2, U"◀─", "fabric_read_bandwidth"),
                 "fabric_read_latency", FIGURE_VALUE, "cyc");
    write_figure(chart, draw_arrow(chart, 2, BOX_ROWS + 6, U"─▶", "fabric_write_bandwidth"),
                 "fabric_write_latency", FIGURE_VALUE, "cyc");
    inside = draw_box(chart, 3, BOX_ROWS, rows, "Fabric");
    rect_take_top(&inside, 1);
    draw_captioned_share(chart, &inside, "HBM", "hbm_bandwidth");
    write_figure(chart, rect_take_top(&inside, 1), "hbm_bandwidth", FIGURE_VALUE, NULL);
}

bool memory_chart_has_values(const Metrics *metrics)
{
    static const char *const far_side[] = {"l2_bandwidth", "l2_hit_rate", "hbm_bandwidth",
                                           "fabric_read_bandwidth", "fabric_write_bandwidth"};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(far_side); i++) any |= has_value(metrics, far_side[i]);
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        any |= has_value(metrics, caches[i].bandwidth) || has_value(metrics, caches[i].quality);
    return any;
}

void draw_memory_chart(Canvas canvas, const Metrics *metrics)
{
    const int spare = MAX(canvas.area.width - 2 - 4 * LEAST_BOX - 3 * LEAST_ARROW - FIRST_ARROW_EXTRA, 0) / 7;
    Chart chart = {canvas, metrics, 1, MIN(LEAST_BOX + spare, WIDEST_BOX),
                   MIN(LEAST_ARROW + spare, WIDEST_ARROW)};
    Rect inside = draw_box(&chart, 0, 0, BOX_ROWS * (int)COUNT_OF(caches), "CUs");
    rect_take_top(&inside, 1);
    draw_captioned_share(&chart, &inside, "occupancy", "occupancy");
    draw_captioned_share(&chart, &inside, "VALU busy", "valu_utilization");
    draw_captioned_share(&chart, &inside, "MFMA busy", "mfma_utilization");
    for (int i = 0; i < (int)COUNT_OF(caches); i++) {
        const int y = i * BOX_ROWS;
        const uint32_t *heads = i < 2 ? U"◀▶" : U"◀─";
        write_figure(&chart, draw_arrow(&chart, 0, y + 1, heads, caches[i].bandwidth), caches[i].quality,
                     FIGURE_VALUE, caches[i].word);
        draw_share(&chart, draw_box(&chart, 1, y, BOX_ROWS, caches[i].title), caches[i].bandwidth);
        if (caches[i].onward) draw_arrow(&chart, 1, y + 1, heads, caches[i].onward);
    }
    draw_far_side(&chart);
    Pen pen = pen_at(canvas, 1, MEMORY_CHART_ROWS - 1);
    pen_write(&pen, INK_FAINT, "In a box, a share is of that part's peak. Latencies are in cycles.");
}
