/* The timeline in SVG and in text. In SVG a band takes at most three shapes for each column, however much ran
 * in it. */
#include "svg.h"
#include "text_picture.h"
#include "trace.h"

#include <countertop/draw/time_axis.h>
#include <countertop/draw/timeline.h>

#include <math.h>

/* For the picture in text. */
enum { MOST_SPACED_LANES = 12 };

enum { COLOUR_DIMMED = 0xD0D5DC, COLOUR_CROWD = 0x2A9D9A };

typedef struct Chart {
    Svg *svg;
    const Timeline *timeline;
    int64_t from;
    int64_t to;
    double left; /* of the time axis */
    int width;
    int columns;        /* that time is cut into, where activities are too close to draw one by one */
    size_t named_count; /* the kernels with most time, which have a colour of their own */
    const char *named[DISTINCT_COLOURS];
    Colour colours[DISTINCT_COLOURS];
    bool has_others; /* these say what the legend must explain */
    bool has_pixel_columns;
} Chart;

enum {
    NARROWEST_BAR = 1,
    LEAST_NAMED_COLUMNS = 5,
    LOWEST_BAR = 3,
    LONGEST_TIP_NAME = 80,
};

/* Of the time, or of the axis's end that is nearest to it. */
static double chart_x(const Chart *chart, int64_t time)
{
    const int64_t within = MAX(MIN(time, chart->to), chart->from) - chart->from;
    return chart->left + (double)within / (double)(chart->to - chart->from) * chart->width;
}

static int64_t chart_column_time(const Chart *chart, int column)
{
    return chart->from + (int64_t)((Integer)(chart->to - chart->from) * column / chart->columns);
}

static Box box_between(const Chart *chart, int64_t from, int64_t to, double height)
{
    const double x = chart_x(chart, from);
    return (Box){x, chart->svg->y, MAX(chart_x(chart, to) - x, NARROWEST_BAR), height};
}

/* The host's calls and the copies are paler than the kernels, which the legend lists. */
static Colour colour_of(Chart *chart, Spot spot)
{
    const Timeline *timeline = chart->timeline;
    const char *name = timeline_kernel(timeline, timeline_activity(timeline, spot));
    if (!timeline_is_chosen(timeline, spot)) return COLOUR_DIMMED;
    if (!timeline_band(timeline, spot.band)->gpu) return svg_blend(svg_kernel_colour(name), 0xFFFFFF, 0.45);
    for (size_t i = 0; i < chart->named_count; i++)
        if (chart->named[i] == name) return chart->colours[i];
    chart->has_others = true;
    return COLOUR_OTHER;
}

static void draw_activity(Chart *chart, Spot spot, double height)
{
    const Timeline *timeline = chart->timeline;
    const Activity *activity = timeline_activity(timeline, spot);
    Text *tip = &chart->svg->tip;
    text_printf(tip, "%s\n%s, from ", timeline_short_name(timeline, activity, LONGEST_TIP_NAME),
                label_duration(activity->end - activity->start).text);
    append_time(tip, activity->start - timeline->origin, chart->to - timeline->origin, 1);
    if (timeline->track && value_is_number(value_real(timeline->track->values[activity->row])))
        text_printf(tip, "\ntrack: %s",
                    label_number(value_real(timeline->track->values[activity->row]), timeline->track->unit,
                                 EVERY_DIGIT)
                        .text);
    Box box = box_between(chart, activity->start, activity->end, height);
    if (box.width >= 4 * NARROWEST_BAR) box.width -= NARROWEST_BAR / 2.0; /* parts it from the next */
    svg_box(chart->svg, box, colour_of(chart, spot));
    const double room = box.width - 6;
    if (room >= LEAST_NAMED_COLUMNS * SVG_NAME_ADVANCE)
        svg_name(chart->svg, box.x + 3, box.y + height / 2, room,
                 timeline_is_chosen(timeline, spot) ? "" : "faint",
                 timeline_short_name(timeline, activity, (size_t)(room / SVG_NAME_ADVANCE)));
}

/* The selected activities of one column. */
typedef struct PixelColumn {
    size_t count;
    double time;
    size_t leader; /* one of the kernel that has more than half of that time, if any kernel has */
    bool is_led;
} PixelColumn;

static double time_within(const Activity *activity, int64_t from, int64_t to)
{
    return (double)MAX(MIN(activity->end, to) - MAX(activity->start, from), 0);
}

/* Finds the leader by Boyer and Moore's majority vote, with times for weights. */
static PixelColumn survey_pixel_column(const Timeline *timeline, size_t band, int64_t from, int64_t to)
{
    const Lane *lane = timeline_band(timeline, band);
    const Activity *activities = lane->activities.items;
    const size_t first = lane_count_before(lane, from);
    const size_t end = lane_count_before(lane, to);
    PixelColumn pixel_column = {.leader = first};
    double lead = 0;
    for (size_t i = first; i < end; i++) {
        if (!timeline_is_chosen(timeline, (Spot){band, i})) continue;
        const double time = time_within(&activities[i], from, to);
        lead += activities[i].kernel == activities[pixel_column.leader].kernel ? time : -time;
        if (lead < 0 || pixel_column.count == 0) pixel_column.leader = i;
        lead = fabs(lead);
        pixel_column.count++;
        pixel_column.time += time;
    }
    double led = 0;
    for (size_t i = first; i < end; i++)
        if (activities[i].kernel == activities[pixel_column.leader].kernel &&
            timeline_is_chosen(timeline, (Spot){band, i}))
            led += time_within(&activities[i], from, to);
    pixel_column.is_led = 2 * led > pixel_column.time;
    return pixel_column;
}

static void draw_share(const Chart *chart, Box column, double share, Colour colour)
{
    const double height = MAX(column.height * share, LOWEST_BAR);
    svg_box(chart->svg, (Box){column.x, column.y + column.height - height, column.width, height}, colour);
}

/* A column in which several activities start is as high as it was busy. Under a filter, only the selected
 * part is coloured. */
static void draw_pixel_column(Chart *chart, size_t band, int64_t from, int64_t to, double height)
{
    const Timeline *timeline = chart->timeline;
    const Lane *lane = timeline_band(timeline, band);
    const size_t starts = lane_count_before(lane, to) - lane_count_before(lane, from);
    const double busy = (double)lane_busy_between(lane, from, to) / (double)(to - from);
    const PixelColumn pixel_column = survey_pixel_column(timeline, band, from, to);
    const Box column = box_between(chart, from, to, height);
    Text *tip = &chart->svg->tip;
    text_printf(tip, "%s start, %s busy", label_count(starts).text,
                label_number(value_real(100 * busy), UNIT_PERCENT, EVERY_DIGIT).text);
    if (pixel_column.count < starts) draw_share(chart, column, busy, COLOUR_DIMMED);
    if (pixel_column.count == 0) return;
    if (pixel_column.count < starts) text_printf(tip, "%s selected", label_count(pixel_column.count).text);
    if (pixel_column.is_led)
        text_printf(
            tip, "\nmostly %s",
            timeline_short_name(timeline, &lane->activities.items[pixel_column.leader], MARGIN_NAME_WIDTH));
    chart->has_pixel_columns |= !pixel_column.is_led && lane->gpu;
    draw_share(chart, column,
               pixel_column.count < starts ? MIN(pixel_column.time / (double)(to - from), busy) : busy,
               pixel_column.is_led ? colour_of(chart, (Spot){band, pixel_column.leader})
               : lane->gpu         ? COLOUR_CROWD
                                   : COLOUR_AXIS);
}

/* Draws the activity that ends last among those before `end`, unless it comes before `first` or ends before
 * `beyond`. */
static void draw_reaching(Chart *chart, size_t band, size_t first, size_t end, int64_t beyond, double height)
{
    const Lane *lane = timeline_band(chart->timeline, band);
    const size_t furthest = lane_coverage(lane, end).furthest;
    if (furthest != SIZE_MAX && furthest >= first && lane->activities.items[furthest].end > beyond)
        draw_activity(chart, (Spot){band, furthest}, height);
}

/* These two draw at the page's `y`. */
static void chart_draw_band(Chart *chart, size_t band, double height)
{
    const Lane *lane = timeline_band(chart->timeline, band);
    size_t first = lane_count_before(lane, chart->from);
    draw_reaching(chart, band, 0, first, chart->from, height);
    for (int column = 0; column < chart->columns; column++) {
        const int64_t from = chart_column_time(chart, column);
        const int64_t to = chart_column_time(chart, column + 1);
        /* An activity of zero length may lie at the very end of the profile. */
        const bool closes = column + 1 == chart->columns && to >= chart->timeline->lanes->end;
        const size_t end = lane_count_before(lane, to);
        if (end - first == 1) draw_activity(chart, (Spot){band, first}, height);
        if (end - first > 1) {
            draw_pixel_column(chart, band, from, to, height);
            draw_reaching(chart, band, first, end, to + MIN((to - from) / 2, INT64_MAX - to), height);
        }
        if (closes && end < lane->activities.count) draw_activity(chart, (Spot){band, end}, height);
        first = end;
    }
}

static void chart_draw_unrecorded(const Chart *chart, const Lane *lane, double height)
{
    const Lane *gaps = &lane->recording->unrecorded;
    for (int first = 0, end = 0; gaps->activities.count > 0 && first < chart->columns; first = ++end) {
        for (; end < chart->columns; end++) {
            const int64_t from = chart_column_time(chart, end);
            const int64_t to = MAX(chart_column_time(chart, end + 1), from + 1);
            if (lane_busy_between(gaps, from, to) < (to - from + 1) / 2) break;
        }
        if (end == first) continue;
        text_add(&chart->svg->tip, "not recorded: dispatch ids are missing here");
        svg_box(chart->svg,
                box_between(chart, chart_column_time(chart, first), chart_column_time(chart, end), height),
                COLOUR_HATCHED);
    }
}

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
        if (shapes <= MOST_SHAPES / chart->svg->coarseness) break;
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
    if (chart->has_pixel_columns)
        draw_key(chart, &place, COLOUR_CROWD, "", "a mix of kernels, as high as it was busy");
    if (timeline->chosen) draw_key(chart, &place, COLOUR_DIMMED, "", "not selected");
    if (lanes_unrecorded_between(timeline->lanes, chart->from, chart->to) > 0)
        draw_key(chart, &place, COLOUR_HATCHED, "", "not recorded");
}

/* The part of the run to draw, without a cursor. */
static TimeWindow exported_window(const Timeline *timeline, const ExportSetup *setup)
{
    const Lanes *lanes = timeline->lanes;
    return setup->span > 0 ? (TimeWindow){setup->from, setup->span}
                           : (TimeWindow){lanes->start, MAX(lanes->end - lanes->start, 1)};
}

static bool svg_draw_timeline(Svg *svg, const Writer *writer, Task *task)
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

static bool describe_timeline(Caption *caption, Result *result, const ExportSetup *setup, Task *task)
{
    (void)task;
    const Timeline *timeline = result_timeline(result);
    const TimeWindow window = exported_window(timeline, setup);
    const Lanes *lanes = timeline->lanes;
    const int64_t to = window.from + window.span;
    Text *text = &caption->details;
    caption_add_part(&caption->title, "timeline");
    if (lanes->bands.count == 0) {
        text_add(text, "no dispatch has usable timestamps");
        return true;
    }
    if (window.span < lanes->end - lanes->start)
        text_printf(text, "%s of ", label_duration(window.span).text);
    text_add(text, label_duration(lanes->end - lanes->start).text);
    const Value busy = lanes_busy_percent(lanes, window.from, to);
    if (value_is_number(busy))
        text_printf(text, " · %s busy", label_number(busy, UNIT_PERCENT, EVERY_DIGIT).text);
    const int64_t unrecorded = lanes_unrecorded_between(lanes, window.from, to);
    if (unrecorded > 0)
        text_printf(text, " · %s%s not recorded", lanes->of_job ? "up to " : "",
                    label_duration(unrecorded).text);
    return true;
}

static bool print_timeline(Writer *writer, Task *task)
{
    const Timeline *timeline = result_timeline(writer->result);
    const Lanes *lanes = timeline->lanes;
    Page *page = print_caption(writer, writer->result, describe_timeline, task)
                     ? page_read(writer->result, &(PageRequest){0}, task)
                     : NULL;
    if (!page) return false;
    if (lanes->bands.count > 0) {
        const int spare = lanes->lanes.count <= MOST_SPACED_LANES ? (int)lanes->lanes.count : 0;
        const TimeWindow window = exported_window(timeline, writer->setup);
        Grid grid = blank_grid(writer, timeline_rows_wanted(timeline) + spare);
        draw_timeline(&grid, page, &(Viewport){whole_of(&grid)}, &window, false);
        print_grid(writer, &grid);
        Text legend = {0};
        text_printf(&legend, "▁▄█ how busy a cell was%s%s", timeline->chosen ? "   ░ not selected" : "",
                    lanes_unrecorded_between(lanes, lanes->start, lanes->end) > 0 ? "   ╱ not recorded" : "");
        text_add_char(&writer->out, '\n');
        print_words(writer, text_string(&legend));
        text_done(&legend);
    }
    page_delete(page);
    return true;
}

static bool write_svg(Writer *writer, Task *task)
{
    return svg_write(writer, describe_timeline, svg_draw_timeline, task);
}

static const char *table_option(const Query *query)
{
    return query->limit != SIZE_MAX ? "--limit" : query->sort ? "--sort" : NULL;
}

const ViewExport timeline_export = {
    .documents = {[DOCUMENT_TEXT] = {SHAPE_PICTURE, print_timeline},
                  [DOCUMENT_SVG] = {SHAPE_PICTURE, write_svg},
                  [DOCUMENT_TRACE] = {SHAPE_ROWS, trace_write}},
    .table_option = table_option,
};
