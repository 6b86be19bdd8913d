/* A band of a timeline in SVG. It takes at most three shapes for each column, however much ran in it. */
#include "svg_timeline.h"

#include <math.h>

enum {
    NARROWEST_BAR = 1,
    LEAST_NAMED_COLUMNS = 5,
    LOWEST_BAR = 3,
    LONGEST_TIP_NAME = 80,
};

double chart_x(const Chart *chart, int64_t time)
{
    const int64_t within = MAX(MIN(time, chart->to), chart->from) - chart->from;
    return chart->left + (double)within / (double)(chart->to - chart->from) * chart->width;
}

int64_t chart_column_time(const Chart *chart, int column)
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
typedef struct Crowd {
    size_t count;
    double time;
    size_t leader; /* one of the kernel that has more than half of that time, if any kernel has */
    bool is_led;
} Crowd;

static double time_within(const Activity *activity, int64_t from, int64_t to)
{
    return (double)MAX(MIN(activity->end, to) - MAX(activity->start, from), 0);
}

/* Finds the leader by Boyer and Moore's majority vote, with times for weights. */
static Crowd survey_crowd(const Timeline *timeline, size_t band, int64_t from, int64_t to)
{
    const Lane *lane = timeline_band(timeline, band);
    const Activity *activities = lane->activities.items;
    const size_t first = lane_count_before(lane, from);
    const size_t end = lane_count_before(lane, to);
    Crowd crowd = {.leader = first};
    double lead = 0;
    for (size_t i = first; i < end; i++) {
        if (!timeline_is_chosen(timeline, (Spot){band, i})) continue;
        const double time = time_within(&activities[i], from, to);
        lead += activities[i].kernel == activities[crowd.leader].kernel ? time : -time;
        if (lead < 0 || crowd.count == 0) crowd.leader = i;
        lead = fabs(lead);
        crowd.count++;
        crowd.time += time;
    }
    double led = 0;
    for (size_t i = first; i < end; i++)
        if (activities[i].kernel == activities[crowd.leader].kernel &&
            timeline_is_chosen(timeline, (Spot){band, i}))
            led += time_within(&activities[i], from, to);
    crowd.is_led = 2 * led > crowd.time;
    return crowd;
}

static void draw_share(const Chart *chart, Box column, double share, Colour colour)
{
    const double height = MAX(column.height * share, LOWEST_BAR);
    svg_box(chart->svg, (Box){column.x, column.y + column.height - height, column.width, height}, colour);
}

/* A column in which several start is as high as it was busy. Under a filter, their selected part is coloured.
 */
static void draw_crowd(Chart *chart, size_t band, int64_t from, int64_t to, double height)
{
    const Timeline *timeline = chart->timeline;
    const Lane *lane = timeline_band(timeline, band);
    const size_t starts = lane_count_before(lane, to) - lane_count_before(lane, from);
    const double busy = (double)lane_busy_between(lane, from, to) / (double)(to - from);
    const Crowd crowd = survey_crowd(timeline, band, from, to);
    const Box column = box_between(chart, from, to, height);
    Text *tip = &chart->svg->tip;
    text_printf(tip, "%s start, %s busy", label_count(starts).text,
                label_number(value_real(100 * busy), UNIT_PERCENT, EVERY_DIGIT).text);
    if (crowd.count < starts) draw_share(chart, column, busy, COLOUR_DIMMED);
    if (crowd.count == 0) return;
    if (crowd.count < starts) text_printf(tip, "%s selected", label_count(crowd.count).text);
    if (crowd.is_led)
        text_printf(tip, "\nmostly %s",
                    timeline_short_name(timeline, &lane->activities.items[crowd.leader], MARGIN_NAME_WIDTH));
    chart->has_crowds |= !crowd.is_led && lane->gpu;
    draw_share(chart, column, crowd.count < starts ? MIN(crowd.time / (double)(to - from), busy) : busy,
               crowd.is_led ? colour_of(chart, (Spot){band, crowd.leader})
               : lane->gpu  ? COLOUR_CROWD
                            : COLOUR_AXIS);
}

/* Draws the one that ends last of those before `end`, unless it precedes `first` or stops short of `beyond`.
 */
static void draw_reaching(Chart *chart, size_t band, size_t first, size_t end, int64_t beyond, double height)
{
    const Lane *lane = timeline_band(chart->timeline, band);
    const size_t furthest = lane_coverage(lane, end).furthest;
    if (furthest != SIZE_MAX && furthest >= first && lane->activities.items[furthest].end > beyond)
        draw_activity(chart, (Spot){band, furthest}, height);
}

void chart_draw_band(Chart *chart, size_t band, double height)
{
    const Lane *lane = timeline_band(chart->timeline, band);
    size_t first = lane_count_before(lane, chart->from);
    draw_reaching(chart, band, 0, first, chart->from, height);
    for (int column = 0; column < chart->columns; column++) {
        const int64_t from = chart_column_time(chart, column);
        const int64_t to = chart_column_time(chart, column + 1);
        /* What takes no time may lie at the very end of the run. */
        const bool closes = column + 1 == chart->columns && to >= chart->timeline->lanes->end;
        const size_t end = lane_count_before(lane, to);
        if (end - first == 1) draw_activity(chart, (Spot){band, first}, height);
        if (end - first > 1) {
            draw_crowd(chart, band, from, to, height);
            draw_reaching(chart, band, first, end, to + MIN((to - from) / 2, INT64_MAX - to), height);
        }
        if (closes && end < lane->activities.count) draw_activity(chart, (Spot){band, end}, height);
        first = end;
    }
}

void chart_draw_unrecorded(const Chart *chart, const Lane *lane, double height)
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
