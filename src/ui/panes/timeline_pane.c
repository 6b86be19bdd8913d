#include "timeline_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"

#include <countertop/analysis/host/host_columns.h>
#include <countertop/draw/time_axis.h>
#include <countertop/draw/timeline.h>

#include <inttypes.h>
#include <wchar.h>

enum { PAGE_OF_DISPATCHES = 20 };

/* A jump between work and its launch waits for the cursor to follow another pane's, and then for its page. */
typedef enum Jump { JUMP_NONE, JUMP_AFTER_FOLLOWING, JUMP_READY } Jump;

typedef struct TimelineState {
    TimeWindow window;
    Activity anchor;
    FindingTarget sought;
    size_t gap_number;  /* the gap that it last went to: 1 for the longest, 0 for none */
    int64_t drag_start; /* the time of the cell where the mouse button went down */
    int64_t return_start;
    uint32_t return_row; /* the work that the last jump left, which a jump from its launch goes back to */
    uint32_t launch_row;
    TimeRange measured; /* the time in view that the next two are of; empty until a page has brought them */
    Value busy_percent;
    int64_t unrecorded;
    Jump jump;
    bool lacks_counterpart; /* the last jump had nowhere to go, and the cursor has not moved since */
    bool zoomed;
    bool is_marking; /* the marked range follows the cursor, from `anchor` */
    bool is_seeking; /* it has yet to go to `sought` */
} TimelineState;

static TimelineState *state_of(const Panel *panel)
{
    return panel->state;
}

static TimeWindow *window_of(const Panel *panel)
{
    return &state_of(panel)->window;
}

static const Timeline *timeline_of(const Panel *panel)
{
    return result_timeline(panel->result);
}

static const Activity *cursor_activity(const Panel *panel)
{
    return timeline_activity(timeline_of(panel), window_of(panel)->cursor);
}

static bool has_range(const Panel *panel)
{
    return panel->viewport.marked_from < panel->viewport.marked_to;
}

static bool clear_range(Panel *panel)
{
    if (!has_range(panel)) return false;
    state_of(panel)->is_marking = false;
    panel->viewport.marked_from = panel->viewport.marked_to = 0;
    return true;
}

static int64_t whole_span(const Panel *panel)
{
    return MAX(timeline_of(panel)->lanes->end - timeline_of(panel)->lanes->start, 1);
}

/* Keeps the window inside the recorded time, and no narrower than a nanosecond a cell. */
static void set_window(Panel *panel, Integer from, Integer span)
{
    const int64_t start = timeline_of(panel)->lanes->start;
    const int64_t whole = whole_span(panel);
    const int64_t cells = timeline_axis_width(timeline_of(panel), panel->viewport.area);
    span = MIN(MAX(span, cells), whole);
    window_of(panel)->span = (int64_t)span;
    window_of(panel)->from = (int64_t)MAX(MIN(from, start + whole - span), start);
    state_of(panel)->zoomed = span < whole;
}

static bool cursor_is_in_view(const Panel *panel)
{
    const Activity *activity = cursor_activity(panel);
    return activity->start < window_of(panel)->from + window_of(panel)->span &&
           MAX(activity->end - 1, activity->start) >= window_of(panel)->from;
}

static void reveal_cursor(Panel *panel)
{
    if (!cursor_is_in_view(panel))
        set_window(panel, cursor_activity(panel)->start - window_of(panel)->span / 3, window_of(panel)->span);
}

/* Finds the first band from `band` on, in `direction`, that has a selected activity, and moves the cursor to
 * the activity nearest `time`. */
static bool seek_band(Panel *panel, size_t band, int direction, int64_t time)
{
    for (; band < timeline_of(panel)->lanes->bands.count; band += (size_t)direction) {
        Spot spot = {band, 0};
        if (!timeline_seek_near(timeline_of(panel), time, &spot)) continue;
        window_of(panel)->cursor = spot;
        return true;
    }
    return false;
}

static bool shows_opening(const Panel *panel, const Timeline *timeline)
{
    const TimeWindow *window = window_of(panel);
    const TimeRange opening = timeline->opening;
    return state_of(panel)->zoomed
               ? window->from == opening.from && window->span == opening.to - opening.from
               : opening.from == timeline->lanes->start && opening.to == timeline->lanes->end;
}

/* The window that the user chose stays, until the conditions change. */
static void adopt(Panel *panel, const Result *previous)
{
    state_of(panel)->measured = (TimeRange){0};
    TimeWindow *window = window_of(panel);
    const bool had_cursor = previous && window->has_cursor;
    int64_t time = had_cursor ? timeline_activity(result_timeline(previous), window->cursor)->start : 0;
    const size_t band = had_cursor ? window->cursor.band : 0;
    if (!previous || shows_opening(panel, result_timeline(previous)) ||
        memcmp(&previous->query.criteria.conditions, &panel->result->query.criteria.conditions,
               sizeof(TextList)) != 0) {
        const TimeRange opening = timeline_of(panel)->opening;
        window->from = opening.from;
        window->span = MAX(opening.to - opening.from, 1);
        state_of(panel)->zoomed = window->span < whole_span(panel);
        time = time < opening.from || time > opening.to ? opening.from : time;
    }
    window->cursor = (Spot){0};
    window->has_cursor = seek_band(panel, band, 1, time) || seek_band(panel, 0, 1, time);
    Spot later = window->cursor;
    if (window->has_cursor && !had_cursor && !cursor_is_in_view(panel) &&
        timeline_step(timeline_of(panel), true, AMONG_SAME_LANE, &later))
        window->cursor = later;
}

static void fit(Panel *panel, int64_t from, int64_t to, int margins_in_it)
{
    const Integer margin = ((Integer)to - from) / margins_in_it;
    set_window(panel, from - margin, to - from + 2 * margin);
}

/* Puts the cursor on the row, if it starts between the two times. */
static bool seek_row(Panel *panel, uint32_t row, int64_t from, int64_t to, bool only_selected)
{
    const Timeline *timeline = timeline_of(panel);
    for (Spot spot = {0}; spot.band < timeline->lanes->bands.count; spot.band++) {
        const Lane *lane = timeline_band(timeline, spot.band);
        for (spot.index = lane_count_before(lane, from);
             spot.index < lane->activities.count && lane->activities.items[spot.index].start <= to;
             spot.index++) {
            if (lane->activities.items[spot.index].row != row ||
                (only_selected && !timeline_is_chosen(timeline, spot)))
                continue;
            window_of(panel)->cursor = spot;
            return true;
        }
    }
    return false;
}

/* Zooms to a finding's evidence. */
static void seek_evidence(Panel *panel)
{
    const FindingTarget *target = &state_of(panel)->sought;
    state_of(panel)->is_seeking = false;
    if (target->from.tag != VALUE_INTEGER || target->to.tag != VALUE_INTEGER || !window_of(panel)->has_cursor)
        return;
    const int64_t from = (int64_t)(target->from.integer + timeline_of(panel)->origin);
    const int64_t to = (int64_t)(target->to.integer + timeline_of(panel)->origin);
    fit(panel, from, to, 1);
    if (!seek_row(panel, target->row, from, to, true))
        seek_band(panel, window_of(panel)->cursor.band, 1, from);
}

/* One launch may bring a whole graph, so the way back is remembered. Both ends come into view. */
static void jump_to_counterpart(Panel *panel)
{
    TimelineState *state = state_of(panel);
    const Activity here = *cursor_activity(panel);
    if (panel->viewport.cursor != here.row || !page_value(panel->page, here.row, 0, &(Value){0})) return;
    const Lane *lane = timeline_band(timeline_of(panel), state->window.cursor.band);
    const Value row = panel_value(panel, COUNTERPART_ROW);
    const Value start = panel_value(panel, COUNTERPART_START);
    state->jump = JUMP_NONE;
    state->lacks_counterpart = row.tag != VALUE_INTEGER || start.tag != VALUE_INTEGER;
    if (state->lacks_counterpart) return;
    const bool returns = here.row == state->launch_row && !lane_is_gpu_work(lane);
    const int64_t time =
        returns ? state->return_start : (int64_t)(start.integer - lane->recording->clock_origin);
    if (!seek_row(panel, returns ? state->return_row : (uint32_t)row.integer, time, time, false)) return;
    const Activity *there = cursor_activity(panel);
    if (!returns) fit(panel, MIN(here.start, there->start), MAX(here.end, there->end), 1);
    if (lane_is_gpu_work(lane)) {
        state->launch_row = there->row;
        state->return_row = here.row;
        state->return_start = here.start;
    }
    reveal_cursor(panel);
}

static bool is_in_view(const Panel *panel, TimeRange time)
{
    return time.from == window_of(panel)->from && time.to == time.from + window_of(panel)->span;
}

/* The title's figures ask every GPU of a job, so a page brings them, and only once for each window. */
static void ask_for_figures(Panel *panel)
{
    TimelineState *state = state_of(panel);
    if (panel->page && is_in_view(panel, panel->page->request.shown)) {
        state->measured = panel->page->request.shown;
        state->busy_percent = panel->page->busy_percent;
        state->unrecorded = panel->page->unrecorded;
    }
    const bool has_them = is_in_view(panel, state->measured);
    panel->viewport.shown_from = has_them ? 0 : state->window.from;
    panel->viewport.shown_to = has_them ? 0 : state->window.from + state->window.span;
}

static void scroll(Panel *panel)
{
    if (state_of(panel)->jump == JUMP_READY && window_of(panel)->has_cursor) jump_to_counterpart(panel);
    if (state_of(panel)->is_seeking && !panel_is_outdated(panel)) seek_evidence(panel);
    set_window(panel, window_of(panel)->from,
               state_of(panel)->zoomed ? window_of(panel)->span : whole_span(panel));
    ask_for_figures(panel);
    if (!window_of(panel)->has_cursor) return;
    const Activity *activity = cursor_activity(panel);
    panel->viewport.cursor = activity->row;
    if (!state_of(panel)->is_marking) return;
    panel->viewport.marked_from = MIN(state_of(panel)->anchor.start, activity->start);
    panel->viewport.marked_to =
        MAX(MAX(state_of(panel)->anchor.end, activity->end), panel->viewport.marked_from + 1);
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    PageRequest row = {viewport->cursor, viewport->cursor < result->sheet.row_count,
                       .from = viewport->marked_from, .to = viewport->marked_to,
                       .shown = {viewport->shown_from, viewport->shown_to}};
    for (uint32_t i = 0; i < result->sheet.table->columns.count; i++) ARRAY_PUSH(&row.columns, i);
    return row;
}

static void step(Panel *panel, bool forward, size_t times)
{
    for (size_t i = 0; i < times; i++)
        timeline_step(timeline_of(panel), forward, AMONG_SAME_LANE, &window_of(panel)->cursor);
}

static void move(Panel *panel, Motion motion)
{
    state_of(panel)->lacks_counterpart = false;
    if (!window_of(panel)->has_cursor) return;
    const size_t band = window_of(panel)->cursor.band;
    const int64_t time = cursor_activity(panel)->start;
    switch (motion) {
    case MOVE_LEFT:
    case MOVE_RIGHT: step(panel, motion == MOVE_RIGHT, 1); break;
    case MOVE_PAGE_UP:
    case MOVE_PAGE_DOWN: step(panel, motion == MOVE_PAGE_DOWN, PAGE_OF_DISPATCHES); break;
    case MOVE_HALF_UP:
    case MOVE_HALF_DOWN: step(panel, motion == MOVE_HALF_DOWN, PAGE_OF_DISPATCHES / 2); break;
    case MOVE_FIRST:
    case MOVE_LEFTMOST:
        seek_band(panel, band, 1, 0);
        while (timeline_step(timeline_of(panel), false, AMONG_SAME_LANE, &window_of(panel)->cursor)) continue;
        break;
    case MOVE_LAST:
    case MOVE_RIGHTMOST:
        seek_band(panel, band, 1, INT64_MAX);
        while (timeline_step(timeline_of(panel), true, AMONG_SAME_LANE, &window_of(panel)->cursor)) continue;
        break;
    default: {
        /* With only one band, up and down move along it, since the list under the axis then
         * looks vertical. */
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
        draw_timeline(grid, panel->page, &panel->viewport, window_of(panel), focused);
}

static int rows_wanted(const Panel *panel)
{
    return timeline_rows_wanted(timeline_of(panel)) + 1;
}

static void describe(const Panel *panel, Text *text)
{
    const Lanes *lanes = timeline_of(panel)->lanes;
    if (state_of(panel)->zoomed) text_printf(text, "%s of ", label_duration(window_of(panel)->span).text);
    text_add(text, label_duration(lanes->end - lanes->start).text);
    if (!is_in_view(panel, state_of(panel)->measured)) return;
    const Value busy = state_of(panel)->busy_percent;
    const int64_t unrecorded = state_of(panel)->unrecorded;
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

static bool draw_own_status(const Panel *panel, Pen *pen)
{
    if (!window_of(panel)->has_cursor) return true;
    if (state_of(panel)->lacks_counterpart) {
        pen_write(pen, INK_WARNING,
                  lane_is_gpu_work(timeline_band(timeline_of(panel), window_of(panel)->cursor.band))
                      ? "The trace has no launch for this"
                      : "This launched no work");
        return true;
    }
    write_detail(panel, pen, standard_name(COLUMN_LAUNCH_DELAY), "queued ", UNIT_NANOSECONDS);
    write_detail(panel, pen, standard_name(COLUMN_LAG), "lag ", UNIT_NANOSECONDS);
    write_detail(panel, pen, standard_name(COLUMN_WAIT), "waited ", UNIT_NANOSECONDS);
    write_detail(panel, pen, standard_name(COLUMN_BYTES), "", UNIT_BYTES);
    write_detail(panel, pen, standard_name(COLUMN_DISPATCH), "dispatch ", UNIT_LABEL);
    const char *owner = panel_text(panel, standard_name(COLUMN_OPERATOR));
    if (owner && owner != timeline_kernel(timeline_of(panel), cursor_activity(panel)))
        pen_printf(pen, INK_TEXT, "%s › ", owner);
    if (!timeline_is_of_intervals(timeline_of(panel)))
        pen_write(pen, INK_FAINT, timeline_kernel(timeline_of(panel), cursor_activity(panel)));
    return true;
}

/* A condition that holds for what starts in the marked range. */
static const char *range_condition(const Panel *panel, StringPool *strings)
{
    Text text = {0};
    text_add(&text, "time >= ");
    append_time_literal(&text, panel->viewport.marked_from - timeline_of(panel)->origin);
    text_add(&text, " && time < ");
    append_time_literal(&text, panel->viewport.marked_to - timeline_of(panel)->origin);
    const char *condition = strings_intern(strings, text_span(&text));
    text_done(&text);
    return condition;
}

static void explain(Explorer *explorer, Panel *panel)
{
    if (window_of(panel)->has_cursor) open_dispatch(explorer, cursor_activity(panel)->row);
}

static void open_cursor(Explorer *explorer, Panel *panel)
{
    Error error = {0};
    const Query before = panel_choices(panel);
    if (!has_range(panel)) {
        explain(explorer, panel);
    } else if (try_condition(explorer, range_condition(panel, explorer->setup.engine->strings), &error)) {
        workspace_remember(explorer_workspace(explorer), panel, &before);
        clear_range(panel);
        explorer_say(explorer, INK_SUCCESS, "Every pane now shows that range; undo takes it back");
    } else {
        explorer_say(explorer, INK_ERROR, "%s", error.message);
    }
}

static const char *cursor_kernel(const Panel *panel)
{
    const bool on_kernel =
        window_of(panel)->has_cursor && timeline_band(timeline_of(panel), window_of(panel)->cursor.band)->gpu;
    return on_kernel ? timeline_kernel(timeline_of(panel), cursor_activity(panel)) : NULL;
}

static DispatchKey cursor_dispatch(const Panel *panel)
{
    const int64_t origin =
        timeline_band(timeline_of(panel), window_of(panel)->cursor.band)->recording->clock_origin;
    return (DispatchKey){cursor_kernel(panel), cursor_activity(panel)->row,
                         panel_value(panel, standard_name(COLUMN_DISPATCH)),
                         value_integer((Integer)cursor_activity(panel)->start + origin)};
}

static void follow_dispatch(Panel *panel, const DispatchKey *key)
{
    const Lanes *lanes = timeline_of(panel)->lanes;
    for (const Recording *own = lanes->recordings.items; own < ARRAY_END(&lanes->recordings); own++) {
        const int64_t start = (int64_t)(key->start.integer - own->clock_origin);
        if (key->row >= own->first_row && key->row < own->end_row)
            seek_row(panel, key->row, start, start, true);
    }
}

/* The band's first selected call of the kernel between two times. The search is bounded, as a key waits for
 * it. */
static bool find_call(const Timeline *timeline, uint32_t kernel, TimeRange span, Spot *spot)
{
    enum { MOST_SEARCHED = 100000 };
    const Lane *lane = timeline_band(timeline, spot->band);
    const size_t first_call = lane_first_call(lane, kernel);
    if (first_call == NO_INDEX) return false;
    const size_t first = MAX(first_call, lane_count_before(lane, span.from));
    const size_t end = MIN(lane_count_before(lane, span.to), first + MOST_SEARCHED);
    for (spot->index = first; spot->index < end; spot->index++)
        if (lane->activities.items[spot->index].kernel == kernel && timeline_is_chosen(timeline, *spot))
            return true;
    return false;
}

static bool follow_kernel(Panel *panel, const char *kernel, TimeRange span)
{
    const Timeline *timeline = timeline_of(panel);
    const size_t bands = timeline->lanes->bands.count;
    const size_t start = window_of(panel)->cursor.band / SEARCHED_BANDS * SEARCHED_BANDS;
    bool found = false;
    for (size_t i = 0; i < bands; i++) {
        Spot spot = {(start + i) % bands};
        if (found && spot.band % SEARCHED_BANDS == 0) break;
        if (!find_call(timeline, string_id(kernel), span, &spot)) continue;
        window_of(panel)->cursor = spot;
        span.to = cursor_activity(panel)->start;
        found = true;
    }
    return found;
}

/* Goes to the dispatch, or else to the kernel's first call in view, or else to its first of all. */
static void follow(Panel *panel, const DispatchKey *key)
{
    const TimeWindow *window = window_of(panel);
    const bool exact = key->start.tag == VALUE_INTEGER;
    if (state_of(panel)->jump == JUMP_AFTER_FOLLOWING) state_of(panel)->jump = JUMP_READY;
    if (!window->has_cursor || (!exact && cursor_kernel(panel) == key->kernel)) return;
    if (exact)
        follow_dispatch(panel, key);
    else if (!follow_kernel(panel, key->kernel, (TimeRange){window->from, window->from + window->span}))
        follow_kernel(panel, key->kernel, (TimeRange){0, INT64_MAX});
    reveal_cursor(panel);
}

/* The focused timeline, or NULL if it has no activity to act on. */
static Panel *with_cursor(const Explorer *explorer)
{
    Panel *panel = explorer_panel(explorer);
    return panel->result && window_of(panel)->has_cursor ? panel : NULL;
}

void act_zoom(Explorer *explorer, int inward)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    const TimeWindow window = *window_of(panel);
    const Integer anchor = cursor_is_in_view(panel) ? MAX(cursor_activity(panel)->start, window.from)
                                                    : window.from + window.span / 2;
    const int cells = timeline_axis_width(timeline_of(panel), panel->viewport.area);
    const Integer span = inward ? MAX(window.span / 2, cells) : (Integer)window.span * 2;
    set_window(panel, anchor - (anchor - window.from) * span / window.span, span);
}

void act_pan(Explorer *explorer, int direction)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    TimeWindow *window = window_of(panel);
    set_window(panel, (Integer)window->from + (Integer)direction * MAX(window->span / 4, 1), window->span);
    if (cursor_is_in_view(panel)) return;
    const Spot before = window->cursor;
    seek_band(panel, before.band, 1, window->from + window->span / 2);
    if (!cursor_is_in_view(panel)) window->cursor = before;
}

void act_fit(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (panel && has_range(panel))
        fit(panel, panel->viewport.marked_from, panel->viewport.marked_to, 10);
    else if (panel)
        fit(panel, cursor_activity(panel)->start, cursor_activity(panel)->end, 4);
}

void act_reset(Explorer *explorer, int unused)
{
    (void)unused;
    state_of(explorer_panel(explorer))->zoomed = false;
}

static void jump(Explorer *explorer, bool forward, bool same_kernel)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    if (!timeline_step(timeline_of(panel), forward, same_kernel ? AMONG_SAME_NAME : AMONG_ALL,
                       &window_of(panel)->cursor))
        explorer_say(explorer, INK_FAINT, "This is the %s %s", forward ? "last" : "first",
                     same_kernel ? "call of its name" : "match");
    reveal_cursor(panel);
    workspace_note_cursor(explorer_workspace(explorer));
}

void act_next_match(Explorer *explorer, int forward)
{
    jump(explorer, forward, false);
}

void act_next_call(Explorer *explorer, int forward)
{
    jump(explorer, forward, true);
}

bool has_launches(const Panel *panel)
{
    return panel->result && profile_has_host_events(panel->result->profile) &&
           profile_has_kernels(panel->result->profile);
}

void act_launch(Explorer *explorer, int unused)
{
    (void)unused;
    Workspace *workspace = explorer_workspace(explorer);
    Panel *panel = explorer_panel(explorer);
    const bool is_here = panel->class->surface == ON_TIMELINE;
    if (!has_launches(panel) || !view_fits(view_find(timeline_panel.view), workspace->profile)) {
        explorer_say(explorer, INK_FAINT, "That needs a trace with the host's API calls");
    } else if (is_here) {
        state_of(panel)->jump = JUMP_READY;
    } else if (!panel->class->kernel || !panel->class->kernel(panel)) {
        explorer_say(explorer, INK_FAINT, "The cursor is on no kernel or dispatch");
    } else {
        panel = workspace_go_to_view(workspace, timeline_panel.view);
        panel->followed.kernel = NULL;
        state_of(panel)->jump = JUMP_AFTER_FOLLOWING;
    }
}

void act_next_gap(Explorer *explorer, int step)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    const Lanes *lanes = timeline_of(panel)->lanes;
    const size_t count = lanes->idles.count;
    if (count == 0) {
        explorer_say(explorer, INK_FAINT, "No GPU is idle between its first kernel and its last");
        return;
    }
    state_of(panel)->gap_number = step > 0 ? state_of(panel)->gap_number % count + 1
                                  : state_of(panel)->gap_number > 1
                                      ? MIN(state_of(panel)->gap_number - 1, count)
                                      : count;
    const Idle *idle = &lanes->idles.items[state_of(panel)->gap_number - 1];
    size_t band = 0;
    while (lanes->bands.items[band].whole != idle->lane) band++;
    seek_band(panel, band, 1, idle->end);
    fit(panel, idle->start, idle->end, 1);
    explorer_say(explorer, INK_TEXT, "Gap %zu of the %zu longest: %s ran no kernel for %s",
                 state_of(panel)->gap_number, count, idle->lane->gpu,
                 label_duration(idle->end - idle->start).text);
}

/* The first press anchors a range that then follows the cursor. The second press fixes the range. */
void act_mark_range(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    state_of(panel)->is_marking = !state_of(panel)->is_marking;
    state_of(panel)->anchor = *cursor_activity(panel);
}

void act_mark_window(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    state_of(panel)->is_marking = false;
    panel->viewport.marked_from = window_of(panel)->from;
    panel->viewport.marked_to = window_of(panel)->from + window_of(panel)->span;
}

/* Where the parts of the timeline lie on screen. They shift with what they show, so the mouse finds them in a
 * drawing of the panel. */
typedef struct TimeMap {
    Rect axis;     /* its width is 0 if there is no room for it */
    size_t band;   /* the band on the pointer's line; SIZE_MAX for none */
    int list_step; /* in the list under the axis, the lines from the cursor to the pointer */
} TimeMap;

static bool is_blank(const Grid *grid, int x, int y, int width)
{
    for (int i = 0; i < width; i++)
        if (grid_at(grid, x + i, y).character != ' ') return false;
    return true;
}

/* The axis is the first line that is a rule. It may start with the mark of the cursor or of a range. */
static Rect find_axis(const Grid *grid, Rect area, int width)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x + width <= area.x + area.width; x++) {
            const uint32_t character = grid_at(grid, x, y).character;
            if (character != 0 && wcschr(L"─┬━▲‹", (wchar_t)character)) return (Rect){x, y, width, 1};
        }
    }
    return (Rect){0};
}

/* Each band has a label on its last line, and the cursor's band has it in the cursor's ink. */
static size_t find_band(const Grid *grid, const Panel *panel, Rect axis, int pointer_y)
{
    const Rect area = panel->viewport.area;
    long labels = 0;
    long above_cursor = 0;
    long above_pointer = 0;
    for (int y = area.y; y < axis.y; y++) {
        if (y == pointer_y) above_pointer = labels;
        if (grid_at(grid, area.x + 1, y).ink == INK_CURSOR) above_cursor = labels;
        labels += !is_blank(grid, area.x + 1, y, axis.x - area.x - 2);
    }
    const size_t band = window_of(panel)->cursor.band + (size_t)(above_pointer - above_cursor);
    const bool beside = pointer_y >= area.y && pointer_y < axis.y;
    return beside && band < timeline_of(panel)->lanes->bands.count ? band : SIZE_MAX;
}

static TimeMap map_timeline(const Panel *panel, Pointer pointer)
{
    const Rect area = panel->viewport.area;
    Grid grid = {0};
    grid_reset(&grid, panel->area.x + panel->area.width, panel->area.y + panel->area.height);
    draw(panel, &grid, true);
    TimeMap map = {find_axis(&grid, area, timeline_axis_width(timeline_of(panel), area))};
    map.band = find_band(&grid, panel, map.axis, pointer.y);
    const bool listed = pointer_is_in(pointer, area) && pointer.y > map.axis.y + 1 &&
                        !is_blank(&grid, area.x, pointer.y, area.width) &&
                        grid_at(&grid, area.x + 1, pointer.y).character != U'■';
    for (int y = map.axis.y; listed && y < area.y + area.height; y++)
        if (grid_at(&grid, area.x, y).ink == INK_CURSOR) map.list_step = pointer.y - y;
    grid_done(&grid);
    return map;
}

/* The time at which the axis's cell in column `x` starts, or with `later` at which it ends. */
static int64_t time_at(const Panel *panel, Rect axis, int x, bool later)
{
    const int cell = MAX(MIN(x - axis.x, axis.width - 1), 0) + later;
    return window_of(panel)->from + (int64_t)((Integer)window_of(panel)->span * cell / axis.width);
}

/* Returns whether the press was on a band or the axis, where a drag marks a range. */
static bool click_timeline(Panel *panel, const TimeMap *map, Pointer pointer)
{
    for (int i = 0; i < abs(map->list_step); i++) move(panel, map->list_step > 0 ? MOVE_RIGHT : MOVE_LEFT);
    if (pointer.y > map->axis.y + 1) return false;
    const int64_t from = time_at(panel, map->axis, pointer.x, false);
    state_of(panel)->drag_start = from;
    if (map->band == SIZE_MAX) return true;
    const BandSlice stretch = timeline_slice(timeline_of(panel), map->band, from,
                                             MAX(time_at(panel, map->axis, pointer.x, true), from + 1));
    if (stretch.activity != SIZE_MAX && stretch.chosen)
        window_of(panel)->cursor = (Spot){map->band, stretch.activity};
    else
        seek_band(panel, map->band, 1, from);
    return true;
}

static void drag_range(Panel *panel, Rect axis, int x)
{
    const int64_t start = state_of(panel)->drag_start;
    const int64_t here = time_at(panel, axis, x, false);
    state_of(panel)->is_marking = false;
    panel->viewport.marked_from = MIN(start, here);
    panel->viewport.marked_to =
        here >= start ? time_at(panel, axis, x, true) : start + MAX(window_of(panel)->span / axis.width, 1);
}

static void zoom_at(Panel *panel, Rect axis, Pointer pointer)
{
    const TimeWindow window = *window_of(panel);
    const Integer anchor = time_at(panel, axis, pointer.x, false);
    const Integer span = pointer.gesture == GESTURE_WHEEL_UP ? MAX(window.span * (Integer)2 / 3, axis.width)
                                                             : window.span * (Integer)3 / 2 + 1;
    set_window(panel, anchor - (anchor - window.from) * span / window.span, span);
}

static bool point(Panel *panel, Pointer pointer)
{
    if (!window_of(panel)->has_cursor || !panel->page) return false;
    const TimeMap map = map_timeline(panel, pointer);
    if (map.axis.width == 0) return false;
    if (pointer.gesture == GESTURE_PRESS) return click_timeline(panel, &map, pointer);
    if (pointer.gesture == GESTURE_DRAG)
        drag_range(panel, map.axis, pointer.x);
    else
        zoom_at(panel, map.axis, pointer);
    return false;
}

static bool cursor_cell(const Panel *panel, Value *value)
{
    if (window_of(panel)->has_cursor)
        *value = value_text(timeline_kernel(timeline_of(panel), cursor_activity(panel)));
    return window_of(panel)->has_cursor;
}

static void show_finding(Panel *panel, const FindingTarget *target, Query *choices)
{
    state_of(panel)->is_seeking = true;
    state_of(panel)->sought = *target;
    choices->metric = target->metric;
}

static void prepare_export(const Panel *panel, ExportSetup *setup)
{
    setup->from = window_of(panel)->from;
    setup->span = window_of(panel)->span;
}

static bool zoom_condition(const Panel *panel, Text *condition)
{
    if (!state_of(panel)->zoomed || !panel->result || shows_opening(panel, timeline_of(panel))) return false;
    const Lanes *lanes = timeline_of(panel)->lanes;
    text_printf(condition, "%s >= %" PRId64 " && %s < %" PRId64, lanes_end_formula(lanes),
                window_of(panel)->from, lanes_start_formula(lanes),
                window_of(panel)->from + window_of(panel)->span);
    return true;
}

static void initial_track(const Explorer *explorer, Text *text)
{
    NameArray formulas = {0};
    formula_split_list(explorer->setup.engine->strings, explorer_panel(explorer)->own.metric, &formulas);
    for (size_t i = 0; i < formulas.count; i++) text_printf(text, "%s, ", formulas.items[i]);
    free(formulas.items);
}

const Question track_question = {
    "track",
    "Formulas to plot, such as duration_ns, gap_ns. Commas stack them; empty removes all.",
    .initial = initial_track,
    .candidates = list_formula_names,
    .answer = answer_metric,
    .keeps_initial = true};

static const Hint hints[] = {
    {"zoom-in zoom-out", "zoom"},
    {"pan-left pan-right", "pan"},
    {"launch", "launch", .applies = has_launches},
    {"fit", "fit"},
    {"reset", "all"},
    {"mark-range", "range"},
    {"next-gap", "gaps", true},
    {"next-call", "same", true},
    {"track", "track"},
    {"filter", "filter"},
    {"next-match", "match"},
    {"skip", "skip", true},
    {"open", "every field"},
    {"export", "export"},
    {0},
};

const PanelClass timeline_panel = {"timeline",
                                   "Timeline",
                                   ON_TIMELINE,
                                   PANEL_DRAWS_UNSELECTED | PANEL_COUNTS_ACTIVITIES | PANEL_PARTIAL_SHEET,
                                   .hints = hints,
                                   .state_size = sizeof(TimelineState),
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
                                   .clear_range = clear_range,
                                   .point = point,
                                   .cell = cursor_cell,
                                   .kernel = cursor_kernel,
                                   .dispatch = cursor_dispatch,
                                   .follow = follow,
                                   .show_finding = show_finding,
                                   .prepare_export = prepare_export,
                                   .zoom = zoom_condition};
