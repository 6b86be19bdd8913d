#include "timeline_pane.h"

#include "panes.h"

enum { PAGE_OF_DISPATCHES = 20 };

static int64_t whole_span(const Panel *panel)
{
    return MAX(timeline_of(panel)->lanes->end - timeline_of(panel)->lanes->start, 1);
}

void set_window(Panel *panel, Integer from, Integer span)
{
    const int64_t start = timeline_of(panel)->lanes->start;
    const int64_t whole = whole_span(panel);
    const int64_t cells = timeline_axis_width(timeline_of(panel), panel->viewport.area);
    span = MIN(MAX(span, cells), whole);
    panel->window.span = (int64_t)span;
    panel->window.from = (int64_t)MAX(MIN(from, start + whole - span), start);
    panel->zoomed = span < whole;
}

bool cursor_is_in_view(const Panel *panel)
{
    const Activity *activity = cursor_activity(panel);
    return activity->start < panel->window.from + panel->window.span &&
           MAX(activity->end - 1, activity->start) >= panel->window.from;
}

void reveal_cursor(Panel *panel)
{
    if (!cursor_is_in_view(panel))
        set_window(panel, cursor_activity(panel)->start - panel->window.span / 3, panel->window.span);
}

bool seek_band(Panel *panel, size_t band, int direction, int64_t time)
{
    for (; band < timeline_of(panel)->lanes->bands.count; band += (size_t)direction) {
        Spot spot = {band, 0};
        if (!timeline_seek_near(timeline_of(panel), time, &spot)) continue;
        panel->window.cursor = spot;
        return true;
    }
    return false;
}

static void adopt(Panel *panel, const Result *previous)
{
    const bool had_cursor = previous && panel->window.has_cursor;
    const int64_t time = had_cursor ? timeline_activity(previous->timeline, panel->window.cursor)->start : 0;
    const size_t band = had_cursor ? panel->window.cursor.band : 0;
    panel->window.cursor = (Spot){0};
    panel->window.has_cursor = seek_band(panel, band, 1, time) || seek_band(panel, 0, 1, time);
}

static void scroll(Panel *panel)
{
    set_window(panel, panel->window.from, panel->zoomed ? panel->window.span : whole_span(panel));
    if (!panel->window.has_cursor) return;
    const Activity *activity = cursor_activity(panel);
    panel->viewport.cursor = activity->row;
    if (!panel->is_marking) return;
    panel->viewport.marked_from = MIN(panel->anchor.start, activity->start);
    panel->viewport.marked_to = MAX(MAX(panel->anchor.end, activity->end), panel->viewport.marked_from + 1);
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    PageRequest row = {viewport->cursor, viewport->cursor < result->sheet.row_count,
                       .from = viewport->marked_from, .to = viewport->marked_to};
    for (uint32_t i = 0; i < result->sheet.table->columns.count; i++) ARRAY_PUSH(&row.columns, i);
    return row;
}

static void step(Panel *panel, bool forward, size_t times)
{
    for (size_t i = 0; i < times; i++) {
        Spot spot = {panel->window.cursor.band, panel->window.cursor.index + forward};
        if ((forward ? timeline_seek_forward : timeline_seek_back)(timeline_of(panel), &spot))
            panel->window.cursor = spot;
    }
}

static void move(Panel *panel, Motion motion)
{
    if (!panel->window.has_cursor) return;
    const size_t band = panel->window.cursor.band;
    const int64_t time = cursor_activity(panel)->start;
    switch (motion) {
    case MOVE_LEFT:
    case MOVE_RIGHT: step(panel, motion == MOVE_RIGHT, 1); break;
    case MOVE_PAGE_UP:
    case MOVE_PAGE_DOWN: step(panel, motion == MOVE_PAGE_DOWN, PAGE_OF_DISPATCHES); break;
    case MOVE_HALF_UP:
    case MOVE_HALF_DOWN: step(panel, motion == MOVE_HALF_DOWN, PAGE_OF_DISPATCHES / 2); break;
    case MOVE_FIRST:
    case MOVE_LEFTMOST: seek_band(panel, band, 1, 0); break;
    case MOVE_LAST:
    case MOVE_RIGHTMOST: seek_band(panel, band, 1, INT64_MAX); break;
    default: {
        /* With one band there is no other to go to, and the list under it is what looks vertical. */
        const int direction = motion == MOVE_DOWN ? 1 : -1;
        if (timeline_of(panel)->lanes->bands.count == 1)
            step(panel, motion == MOVE_DOWN, 1);
        else
            seek_band(panel, band + (size_t)direction, direction, time);
    }
    }
    reveal_cursor(panel);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    Pen pen = pen_at((Canvas){grid, panel->viewport.area}, 2, 1);
    if (timeline_of(panel)->lanes->bands.count == 0)
        pen_write(&pen, INK_FAINT, "No dispatch has usable timestamps.");
    else
        draw_timeline(grid, panel->page, &panel->viewport, &panel->window, focused);
}

static int rows_wanted(const Panel *panel)
{
    return timeline_rows_wanted(timeline_of(panel)) + 1;
}

static void describe(const Panel *panel, Text *text)
{
    const Lanes *lanes = timeline_of(panel)->lanes;
    const int64_t to = panel->window.from + panel->window.span;
    if (panel->zoomed) text_printf(text, "%s of ", label_duration(panel->window.span).text);
    text_add(text, label_duration(lanes->end - lanes->start).text);
    const Value busy = lanes_busy_percent(lanes, panel->window.from, to);
    const int64_t unrecorded = lanes_unrecorded_between(lanes, panel->window.from, to);
    if (busy.tag != VALUE_MISSING)
        text_printf(text, " · %s busy", label_number(busy, UNIT_PERCENT, EVERY_DIGIT).text);
    if (unrecorded > 0)
        text_printf(text, " · ╱ %s%s not recorded", lanes->of_job ? "up to " : "",
                    label_duration(unrecorded).text);
}

static void write_detail(const Panel *panel, Pen *pen, const char *name, const char *lead, Unit unit)
{
    const Value value = panel_value(panel, name);
    Text text = {0};
    if (value_is_number(value))
        text_printf(&text, "  %s%s", lead, label_number(value, unit, SHORTEN_LARGE).text);
    pen_write_last(pen, INK_TEXT, text_string(&text));
    text_done(&text);
}

static void draw_own_status(const Panel *panel, Pen *pen)
{
    if (!panel->window.has_cursor) return;
    write_detail(panel, pen, standard_name(COLUMN_LAG), "lag ", UNIT_NANOSECONDS);
    write_detail(panel, pen, standard_name(COLUMN_WAIT), "waited ", UNIT_NANOSECONDS);
    write_detail(panel, pen, standard_name(COLUMN_BYTES), "", UNIT_BYTES);
    write_detail(panel, pen, standard_name(COLUMN_DISPATCH), "dispatch ", UNIT_LABEL);
    pen_write(pen, INK_FAINT, timeline_kernel(timeline_of(panel), cursor_activity(panel)));
}

static void explain(Explorer *explorer, Panel *panel)
{
    if (panel->window.has_cursor) open_dispatch(explorer, cursor_activity(panel)->row);
}

static void open_cursor(Explorer *explorer, Panel *panel)
{
    Error error = {0};
    const Query before = panel_choices(panel);
    if (!panel_has_range(panel)) {
        explain(explorer, panel);
    } else if (filter_by_time(explorer, range_condition(panel, explorer->setup.engine->strings), &error)) {
        workspace_remember(explorer_workspace(explorer), panel, &before);
        panel_clear_range(panel);
        explorer_say(explorer, INK_SUCCESS, "Every pane now shows that range; undo takes it back");
    } else {
        explorer_say(explorer, INK_ERROR, "%s", error.message);
    }
}

static const char *cursor_kernel(const Panel *panel)
{
    const bool on_kernel =
        panel->window.has_cursor && timeline_band(timeline_of(panel), panel->window.cursor.band)->gpu;
    return on_kernel ? timeline_kernel(timeline_of(panel), cursor_activity(panel)) : NULL;
}

static DispatchKey cursor_dispatch(const Panel *panel)
{
    const int64_t origin =
        timeline_band(timeline_of(panel), panel->window.cursor.band)->recording->clock_origin;
    return (DispatchKey){cursor_kernel(panel), cursor_activity(panel)->row,
                         panel_value(panel, standard_name(COLUMN_DISPATCH)),
                         value_integer((Integer)cursor_activity(panel)->start + origin)};
}

/* Goes to the dispatch, or else to the kernel's first call, if that is selected. */
static void follow(Panel *panel, const DispatchKey *key)
{
    const bool exact = key->start.tag == VALUE_INTEGER;
    if (!panel->window.has_cursor || (!exact && cursor_kernel(panel) == key->kernel)) return;
    const Timeline *timeline = timeline_of(panel);
    for (size_t band = 0; band < timeline->lanes->bands.count; band++) {
        const Lane *lane = timeline_band(timeline, band);
        if (exact && (key->row < lane->recording->first_row || key->row >= lane->recording->end_row))
            continue;
        const Spot spot = {
            band,
            exact ? lane_find(lane, (int64_t)(key->start.integer - lane->recording->clock_origin), key->row)
                  : lane_first_call(lane, string_id(key->kernel))};
        if (spot.index >= NO_INDEX || !timeline_is_chosen(timeline, spot)) continue;
        if (exact || cursor_kernel(panel) != key->kernel ||
            timeline_activity(timeline, spot)->start < cursor_activity(panel)->start)
            panel->window.cursor = spot;
    }
    reveal_cursor(panel);
}

static const Hint hints[] = {
    {"zoom-in zoom-out", "zoom"},
    {"pan-left pan-right", "pan"},
    {"fit", "fit"},
    {"reset", "all"},
    {"mark-range", "range"},
    {"next-gap", "gaps"},
    {"next-call", "same"},
    {"track", "track"},
    {"filter", "filter"},
    {"next-match", "match"},
    {"skip", "skip"},
    {"open", "every field"},
    {"export", "export"},
    {0},
};

const PanelClass timeline_panel = {"timeline",
                                   "Timeline",
                                   ON_TIMELINE,
                                   .hints = hints,
                                   .request = request,
                                   .adopt = adopt,
                                   .scroll = scroll,
                                   .move = move,
                                   .draw = draw,
                                   .rows_wanted = rows_wanted,
                                   .describe = describe,
                                   .draw_status = draw_own_status,
                                   .open = open_cursor,
                                   .explain = explain,
                                   .kernel = cursor_kernel,
                                   .dispatch = cursor_dispatch,
                                   .follow = follow};
