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

enum { COLOUR_DIMMED = 0xD0D5DC };

typedef struct Chart {
    Svg *svg;
    const Timeline *timeline;
    int64_t from;
    int64_t to;
    double left; /* of the time axis */
    int width;
    int columns; /* that time is cut into, where activities are too close to draw one by one */
    bool drawn[LEGEND_ENTRY_COUNT];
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

static Colour colour_of(Chart *chart, Spot spot)
{
    if (!timeline_is_chosen(chart->timeline, spot)) return COLOUR_DIMMED;
    const LegendEntry entry = timeline_entry(chart->timeline, spot);
    chart->drawn[entry] = true;
    return svg_legend_colour(entry);
}

static void draw_activity(Chart *chart, Spot spot, double height)
{
    const Timeline *timeline = chart->timeline;
    const Activity *activity = timeline_activity(timeline, spot);
    Text *tip = &chart->svg->tip;
    text_printf(tip, "%s\n%s, from ", timeline_short_name(timeline, activity, LONGEST_TIP_NAME),
                label_duration(activity->end - activity->start).text);
    append_time(tip, activity->start - timeline->origin, chart->to - timeline->origin, 1);
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        const Track *track = &timeline->tracks.items[i];
        const Value value = value_real(track->values[activity->row]);
        if (value_is_number(value))
            text_printf(tip, "\n%s: %s", track->metric, label_number(value, track->unit, EVERY_DIGIT).text);
    }
    Box box = box_between(chart, activity->start, activity->end, height);
    if (box.width >= 4 * NARROWEST_BAR) box.width -= NARROWEST_BAR / 2.0; /* parts it from the next */
    svg_box(chart->svg, box, colour_of(chart, spot));
    const double room = box.width - 6;
    if (room >= LEAST_NAMED_COLUMNS * SVG_NAME_ADVANCE && !timeline_is_of_intervals(timeline))
        svg_name(chart->svg, box.x + 3, box.y + height / 2, room,
                 timeline_is_chosen(timeline, spot) ? "" : "faint",
                 timeline_short_name(timeline, activity, (size_t)(room / SVG_NAME_ADVANCE)));
}

/* The selected activities of one column. */
typedef struct PixelColumn {
    size_t count;
    double time;
    size_t leader; /* the longest of those with the colour that has most of that time */
} PixelColumn;

static double time_within(const Activity *activity, int64_t from, int64_t to)
{
    return (double)MAX(MIN(activity->end, to) - MAX(activity->start, from), 0);
}

static PixelColumn survey_pixel_column(const Timeline *timeline, size_t band, int64_t from, int64_t to)
{
    const Lane *lane = timeline_band(timeline, band);
    const Activity *activities = lane->activities.items;
    const size_t end = lane_count_before(lane, to);
    PixelColumn all = {0};
    PixelColumn by_entry[LEGEND_ENTRY_COUNT] = {0};
    const PixelColumn *most = NULL;
    for (Spot spot = {band, lane_count_before(lane, from)}; spot.index < end; spot.index++) {
        if (!timeline_is_chosen(timeline, spot)) continue;
        const double time = time_within(&activities[spot.index], from, to);
        PixelColumn *own = &by_entry[timeline_entry(timeline, spot)];
        if (own->count++ == 0 || time > time_within(&activities[own->leader], from, to))
            own->leader = spot.index;
        own->time += time;
        if (!most || own->time > most->time) most = own;
        all = (PixelColumn){all.count + 1, all.time + time, most->leader};
    }
    return all;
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
    text_printf(tip, "%s start", label_count(starts).text);
    if (!timeline_is_of_intervals(chart->timeline))
        text_printf(tip, ", %s busy", label_number(value_real(100 * busy), UNIT_PERCENT, EVERY_DIGIT).text);
    if (pixel_column.count < starts) draw_share(chart, column, busy, COLOUR_DIMMED);
    if (pixel_column.count == 0) return;
    if (pixel_column.count < starts) text_printf(tip, "%s selected", label_count(pixel_column.count).text);
    text_printf(
        tip, "\nsuch as %s",
        timeline_short_name(timeline, &lane->activities.items[pixel_column.leader], MARGIN_NAME_WIDTH));
    draw_share(chart, column,
               pixel_column.count < starts ? MIN(pixel_column.time / (double)(to - from), busy) : busy,
               colour_of(chart, (Spot){band, pixel_column.leader}));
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

/* Adds the time of the selected kernels in the window to their entries in the legend, and gives the sum. */
static double time_entries(const Chart *chart, double *times)
{
    const Timeline *timeline = chart->timeline;
    double total = 0;
    for (size_t band = 0; band < timeline->lanes->bands.count && timeline_band(timeline, band)->gpu; band++) {
        const IndexArray *chosen = timeline->chosen ? &timeline->chosen[band] : NULL;
        for (size_t i = 0; i < (chosen ? chosen->count : timeline_band(timeline, band)->activities.count);
             i++) {
            const Spot spot = {band, chosen ? chosen->items[i] : i};
            const double time = time_within(timeline_activity(timeline, spot), chart->from, chart->to);
            times[timeline_entry(timeline, spot)] += time;
            total += time;
        }
    }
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
    if (timeline_is_of_intervals(chart->timeline)) return;
    svg_text(chart->svg, chart->left + chart->width + BUSY_WIDTH, y, "faint end",
             label_number(share, UNIT_PERCENT, EVERY_DIGIT).text);
}

static bool draw_bands(Chart *chart, Task *task)
{
    Svg *svg = chart->svg;
    const Lanes *lanes = chart->timeline->lanes;
    if (!timeline_is_of_intervals(chart->timeline))
        svg_text(svg, chart->left + chart->width + BUSY_WIDTH, svg->y - 8, "faint end", "busy");
    for (size_t i = 0; i < lanes->bands.count; i++) {
        if (!task_continues(task)) return false;
        if (svg->placement && svg->body.length > svg->placement->bytes) break; /* the page will not take it */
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

static double column_peak(const Chart *chart, const Track *track, int column)
{
    const int64_t from = chart_column_time(chart, column);
    return track_peak(track, from, MAX(chart_column_time(chart, column + 1), from + 1));
}

/* Each column reaches from zero to the greatest value in it. */
static void draw_track(const Chart *chart, const Track *track)
{
    Svg *svg = chart->svg;
    const double peak = track_peak(track, chart->from, chart->to);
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
        const double value = column_peak(chart, track, first);
        if (isnan(value)) continue;
        while (end < chart->columns && column_peak(chart, track, end) == value) end++;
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

static void draw_legend(const Chart *chart)
{
    const Timeline *timeline = chart->timeline;
    double times[LEGEND_ENTRY_COUNT] = {0};
    const double total = time_entries(chart, times);
    size_t place = 0;
    if (total > 0)
        svg_text(chart->svg, chart->left - 10, chart->svg->y + SVG_LINE, "faint end", "kernel time");
    for (LegendEntry entry = 0; !timeline_is_of_intervals(timeline) && entry < LEGEND_ENTRY_COUNT; entry++)
        if (chart->drawn[entry] || times[entry] > 0)
            draw_key(
                chart, &place, svg_legend_colour(entry),
                times[entry] > 0
                    ? label_number(value_real(100 * times[entry] / total), UNIT_PERCENT, EVERY_DIGIT).text
                    : "",
                timeline->legend->names[entry]);
    if (timeline->chosen) draw_key(chart, &place, COLOUR_DIMMED, "", "not selected");
    if (lanes_unrecorded_between(timeline->lanes, chart->from, chart->to) > 0)
        draw_key(chart, &place, COLOUR_HATCHED, "", "not recorded");
}

/* The part of the run to draw, without a cursor. */
static TimeWindow exported_window(const Timeline *timeline, const ExportSetup *setup)
{
    const TimeRange opening = timeline->opening;
    return setup->span > 0 ? (TimeWindow){setup->from, setup->span}
                           : (TimeWindow){opening.from, MAX(opening.to - opening.from, 1)};
}

static bool svg_draw_timeline(Svg *svg, const Writer *writer, Task *task)
{
    const Timeline *timeline = result_timeline(writer->result);
    if (timeline->lanes->bands.count == 0) return true;
    const TimeWindow window = exported_window(timeline, writer->setup);
    Chart chart = {svg, timeline, window.from, window.from + window.span};
    lay_out(&chart);
    if (!draw_bands(&chart, task)) return false;
    for (size_t i = 0; i < timeline->tracks.count; i++) draw_track(&chart, &timeline->tracks.items[i]);
    svg->y += LANE_GAP;
    svg_line(svg, (Box){chart.left, svg->y + 0.5, chart.width, 0}, COLOUR_AXIS, "");
    draw_times(&chart, 0);
    svg->y += SVG_MARGIN + 6;
    draw_legend(&chart);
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
        text_printf(&legend, "%s%s%s",
                    timeline_is_of_intervals(timeline) ? "█ an interval of counting"
                                                       : "▁▄█ how busy a cell was",
                    timeline->chosen ? "   ░ not selected" : "",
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
