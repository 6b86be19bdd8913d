/* The timeline in SVG: lays out the bands, and draws the axis, the track and the legend. */
#include "svg_timeline.h"

#include <math.h>

enum {
    MOST_SHAPES = 16000,
    FEWEST_COLUMNS = 32,
    LONGEST_LANE_NAME = 20,
    BUSY_WIDTH = 60,
    KERNELS_HEIGHT = 34,
    OTHERS_HEIGHT = 20,
    MOST_TALL_BANDS = 24,
    LANE_GAP = 8,
    TRACK_HEIGHT = 64,
    LEGEND_COLUMNS = 3,
    COLOUR_LANE = 0xF6F7F9,
    COLOUR_TRACK = 0x8B5FBF,
};

typedef struct KernelTime {
    const Activity *sample; /* NULL for a kernel that does not show */
    Integer time;
} KernelTime;

typedef ARRAY(KernelTime) KernelTimes;

static void add_times(const Chart *chart, size_t band, KernelTimes *kernels)
{
    const Lane *lane = timeline_band(chart->timeline, band);
    const IndexArray *chosen = chart->timeline->chosen ? &chart->timeline->chosen[band] : NULL;
    for (size_t i = 0; lane->gpu && i < (chosen ? chosen->count : lane->activities.count); i++) {
        const Activity *activity = &lane->activities.items[chosen ? chosen->items[i] : i];
        const int64_t time = MIN(activity->end, chart->to) - MAX(activity->start, chart->from);
        if (time <= 0) continue;
        while (kernels->count <= activity->kernel) ARRAY_PUSH(kernels, (KernelTime){0});
        KernelTime *kernel = &kernels->items[activity->kernel];
        *kernel = (KernelTime){kernel->sample ? kernel->sample : activity, kernel->time + time};
    }
}

/* Finds the selected kernels with most time in the window. Gives the time of all. */
static Integer name_kernels(Chart *chart, KernelTime *named)
{
    KernelTimes kernels = {0};
    for (size_t band = 0; band < chart->timeline->lanes->bands.count; band++)
        add_times(chart, band, &kernels);
    Integer total = 0;
    for (size_t i = 0; i < kernels.count; i++) total += kernels.items[i].time;
    for (; chart->named_count < DISTINCT_COLOURS; chart->named_count++) {
        KernelTime *best = NULL;
        for (size_t i = 0; i < kernels.count; i++) {
            KernelTime *kernel = &kernels.items[i];
            if (kernel->sample && (!best || kernel->time > best->time ||
                                   (kernel->time == best->time && kernel->sample->row < best->sample->row)))
                best = kernel;
        }
        if (!best) break;
        named[chart->named_count] = *best;
        chart->named[chart->named_count] = timeline_kernel(chart->timeline, best->sample);
        best->sample = NULL;
    }
    svg_choose_colours(chart->named, chart->named_count, chart->colours);
    free(kernels.items);
    return total;
}

/* A column is a pixel, unless so many lanes are crowded that the file would grow too large. */
static void lay_out(Chart *chart)
{
    const Lanes *lanes = chart->timeline->lanes;
    int widest = (int)strlen("kernel time") - 1;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        const int width = text_width(lanes->lanes.items[i].name);
        widest = MAX(widest, MIN(width, LONGEST_LANE_NAME));
    }
    chart->left = ceil(SVG_MARGIN + widest * SVG_NAME_ADVANCE + 10);
    chart->width = (SVG_WIDTH - SVG_MARGIN - BUSY_WIDTH - (int)chart->left) / FEWEST_COLUMNS * FEWEST_COLUMNS;
    for (chart->columns = chart->width; chart->columns >= 2 * FEWEST_COLUMNS; chart->columns /= 2) {
        size_t shapes = 0;
        for (size_t i = 0; i < lanes->bands.count; i++) {
            const Lane *band = lanes->bands.items[i].own;
            const size_t starts = lane_count_before(band, chart->to) - lane_count_before(band, chart->from);
            shapes += MIN(starts, (size_t)chart->columns);
        }
        if (shapes <= MOST_SHAPES) break;
    }
}

/* At each round time a rule from `y` down, or with no height a tick and its label. */
static void draw_times(const Chart *chart, double height)
{
    enum { LABEL_ADVANCE = 9 };
    Svg *svg = chart->svg;
    const int64_t origin = chart->timeline->origin;
    const int64_t latest = chart->to - origin;
    const int64_t step = round_time_step(latest, chart->to - chart->from, chart->width / LABEL_ADVANCE);
    Text label = {0};
    for (Integer time = ((Integer)chart->from - origin + step - 1) / step * step; time <= latest;
         time += step) {
        const double x = floor(chart_x(chart, (int64_t)time + origin)) + 0.5;
        svg_line(svg, (Box){x, svg->y, 0, height > 0 ? height : 5}, height > 0 ? COLOUR_GRID : COLOUR_AXIS,
                 "");
        text_clear(&label);
        if (height == 0) append_time(&label, (int64_t)time, latest, step);
        svg_text(svg, x, svg->y + 16, "faint middle", text_string(&label));
    }
    text_done(&label);
}

static void draw_lane_margins(const Chart *chart, const Lane *lane, double y)
{
    const Value share = lane_busy_percent(lane, chart->from, chart->to);
    svg_name(chart->svg, chart->left - 10, y, chart->left - 10 - SVG_MARGIN, lane->gpu ? "end" : "faint end",
             lane->name);
    svg_text(chart->svg, chart->left + chart->width + BUSY_WIDTH, y, "faint end",
             label_number(share, UNIT_PERCENT, EVERY_DIGIT).text);
}

static bool draw_bands(Chart *chart, Task *task)
{
    Svg *svg = chart->svg;
    const Lanes *lanes = chart->timeline->lanes;
    svg_text(svg, chart->left + chart->width + BUSY_WIDTH, svg->y - 8, "faint end", "busy");
    for (size_t i = 0; i < lanes->bands.count; i++) {
        if (!task_continues(task)) return false;
        const Lane *lane = lanes->bands.items[i].whole;
        const bool leads = i == 0 || lanes->bands.items[i - 1].whole != lane;
        const double height =
            leads && lane->gpu && lanes->bands.count <= MOST_TALL_BANDS ? KERNELS_HEIGHT : OTHERS_HEIGHT;
        svg->y += i == 0 ? 0 : leads ? LANE_GAP : 1;
        svg_box(svg, (Box){chart->left, svg->y, chart->width, height}, COLOUR_LANE);
        draw_times(chart, height);
        if (leads) draw_lane_margins(chart, lane, svg->y + height / 2);
        if (leads && lane->gpu) chart_draw_unrecorded(chart, lane, height);
        chart_draw_band(chart, i, height);
        svg->y += height;
    }
    return true;
}

static double column_peak(const Chart *chart, int column)
{
    const int64_t from = chart_column_time(chart, column);
    return track_peak(chart->timeline, from, MAX(chart_column_time(chart, column + 1), from + 1));
}

/* Each column reaches from zero to the greatest value in it. */
static void draw_track(const Chart *chart)
{
    Svg *svg = chart->svg;
    const Track *track = chart->timeline->track;
    const double peak = track_peak(chart->timeline, chart->from, chart->to);
    svg->y += SVG_LINE;
    svg_name(svg, chart->left, svg->y, chart->width, "bold", track->metric);
    svg->y += SVG_LINE - 6;
    svg_box(svg, (Box){chart->left, svg->y, chart->width, TRACK_HEIGHT}, COLOUR_LANE);
    draw_times(chart, TRACK_HEIGHT);
    const double ends[] = {MAX(peak, 0), MIN(track->least, 0)};
    const double unit = ends[0] > ends[1] ? (TRACK_HEIGHT - 1) / (ends[0] - ends[1]) : 0;
    const double zero = svg->y + TRACK_HEIGHT - 1 + ends[1] * unit;
    if (isnan(peak))
        svg_text(svg, chart->left + 6, svg->y + TRACK_HEIGHT / 2.0, "faint", "has no value here");
    for (int i = 0; !isnan(peak) && i < 2; i++)
        svg_text(svg, chart->left - 10, svg->y + 5 + i * (TRACK_HEIGHT - 10), "faint end",
                 label_number(value_real(ends[i]), track->unit, SHORTEN_LARGE).text);
    const double step = (double)chart->width / chart->columns;
    for (int first = 0, end = 1; first < chart->columns; first = end++) {
        const double value = column_peak(chart, first);
        if (isnan(value)) continue;
        while (end < chart->columns && column_peak(chart, end) == value) end++;
        text_add(&svg->tip, label_number(value_real(value), track->unit, EVERY_DIGIT).text);
        svg_box(svg,
                (Box){chart->left + first * step, zero - MAX(value, 0) * unit, (end - first) * step,
                      fabs(value) * unit + 1},
                COLOUR_TRACK);
    }
    svg->y += TRACK_HEIGHT;
}

static void draw_key(const Chart *chart, size_t *place, Colour colour, const char *figure, const char *name)
{
    Svg *svg = chart->svg;
    const double width = (double)(chart->width + BUSY_WIDTH) / LEGEND_COLUMNS;
    const double x = chart->left + (double)(*place % LEGEND_COLUMNS) * width;
    if ((*place)++ % LEGEND_COLUMNS == 0) svg->y += SVG_LINE;
    svg_box(svg, (Box){x, svg->y - 6, 12, 12}, colour);
    svg_text(svg, x + 66, svg->y, "faint end", figure);
    if (*figure)
        svg_name(svg, x + 74, svg->y, width - 80, "", name);
    else
        svg_text(svg, x + 20, svg->y, "", name);
}

static void draw_legend(const Chart *chart, const KernelTime *named, Integer total)
{
    const Timeline *timeline = chart->timeline;
    size_t place = 0;
    if (chart->named_count > 0)
        svg_text(chart->svg, chart->left - 10, chart->svg->y + SVG_LINE, "faint end", "kernel time");
    for (size_t i = 0; i < chart->named_count; i++) {
        text_add(&chart->svg->tip, chart->named[i]);
        draw_key(
            chart, &place, chart->colours[i],
            label_number(value_real(100 * (double)named[i].time / (double)total), UNIT_PERCENT, EVERY_DIGIT)
                .text,
            timeline_short_name(timeline, named[i].sample, MARGIN_NAME_WIDTH + 2));
    }
    if (chart->has_others) draw_key(chart, &place, COLOUR_OTHER, "", "other kernels");
    if (chart->has_crowds)
        draw_key(chart, &place, COLOUR_CROWD, "", "a mix of kernels, as high as it was busy");
    if (timeline->chosen) draw_key(chart, &place, COLOUR_DIMMED, "", "not selected");
    if (lanes_unrecorded_between(timeline->lanes, chart->from, chart->to) > 0)
        draw_key(chart, &place, COLOUR_HATCHED, "", "not recorded");
}

bool svg_draw_timeline(Svg *svg, const Writer *writer, Task *task)
{
    const Timeline *timeline = result_timeline(writer->result);
    if (timeline->lanes->bands.count == 0) return true;
    const TimeWindow window = exported_window(timeline, writer->setup);
    Chart chart = {svg, timeline, window.from, window.from + window.span};
    KernelTime named[DISTINCT_COLOURS] = {0};
    const Integer total = name_kernels(&chart, named);
    lay_out(&chart);
    if (!draw_bands(&chart, task)) return false;
    if (timeline->track) draw_track(&chart);
    svg->y += LANE_GAP;
    svg_line(svg, (Box){chart.left, svg->y + 0.5, chart.width, 0}, COLOUR_AXIS, "");
    draw_times(&chart, 0);
    svg->y += SVG_MARGIN + 6;
    draw_legend(&chart, named, total);
    return true;
}
