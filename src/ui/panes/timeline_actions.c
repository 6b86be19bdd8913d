/* Zooming, jumping and marking on the timeline. */
#include "timeline_pane.h"

/* The focused panel, if it has something to act on. */
static Panel *with_cursor(const Explorer *explorer)
{
    Panel *panel = explorer_panel(explorer);
    return panel->result && panel->window.has_cursor ? panel : NULL;
}

void act_zoom(Explorer *explorer, int inward)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    const TimeWindow window = panel->window;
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
    TimeWindow *window = &panel->window;
    set_window(panel, (Integer)window->from + (Integer)direction * MAX(window->span / 4, 1), window->span);
    if (cursor_is_in_view(panel)) return;
    const Spot before = window->cursor;
    seek_band(panel, before.band, 1, window->from + window->span / 2);
    if (!cursor_is_in_view(panel)) window->cursor = before;
}

static void fit(Panel *panel, int64_t from, int64_t to, int margins_in_it)
{
    const Integer margin = ((Integer)to - from) / margins_in_it;
    set_window(panel, from - margin, to - from + 2 * margin);
}

void act_fit(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (panel && panel_has_range(panel))
        fit(panel, panel->viewport.marked_from, panel->viewport.marked_to, 10);
    else if (panel)
        fit(panel, cursor_activity(panel)->start, cursor_activity(panel)->end, 4);
}

void act_reset(Explorer *explorer, int unused)
{
    (void)unused;
    explorer_panel(explorer)->zoomed = false;
}

static void jump(Explorer *explorer, bool forward, bool same_kernel)
{
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    if (!timeline_seek_anywhere(timeline_of(panel), forward, same_kernel, &panel->window.cursor))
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
    panel->gap_number = step > 0                ? panel->gap_number % count + 1
                        : panel->gap_number > 1 ? MIN(panel->gap_number - 1, count)
                                                : count;
    const Idle *idle = &lanes->idles.items[panel->gap_number - 1];
    size_t band = 0;
    while (lanes->bands.items[band].whole != idle->lane) band++;
    seek_band(panel, band, 1, idle->end);
    fit(panel, idle->start, idle->end, 1);
    explorer_say(explorer, INK_TEXT, "Gap %zu of the %zu longest: %s ran no kernel for %s", panel->gap_number,
                 count, idle->lane->gpu, label_duration(idle->end - idle->start).text);
}

/* The first press anchors a range that follows the cursor, the second leaves it as it is. */
void act_mark_range(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    panel->is_marking = !panel->is_marking;
    panel->anchor = *cursor_activity(panel);
}

void act_mark_window(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = with_cursor(explorer);
    if (!panel) return;
    panel->is_marking = false;
    panel->viewport.marked_from = panel->window.from;
    panel->viewport.marked_to = panel->window.from + panel->window.span;
}

const char *range_condition(const Panel *panel, StringPool *strings)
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

bool filter_by_time(Explorer *explorer, const char *condition, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return text_list_add(&choices.criteria.conditions, condition, error) &&
           try_choices(explorer, &choices, error);
}

static void initial_skip(const Explorer *explorer, Text *text)
{
    (void)explorer;
    text_add(text, "startup");
}

static bool answer_skip(Explorer *explorer, const char *text, Error *error)
{
    const Span what = span_trim(span_of(text));
    if (what.length == 0) return true;
    if (!span_is(what, "startup") && !is_digit(what.bytes[0]))
        return error_usage(error, "write startup, a number of calls, or a time such as 2s");
    const char *lead = span_is(what, "startup")                ? "!"
                       : is_digit(what.bytes[what.length - 1]) ? "occurrence > "
                                                               : "time >= ";
    return filter_by_time(
        explorer,
        strings_printf(explorer->setup.engine->strings, "%s%.*s", lead, (int)what.length, what.bytes), error);
}

const Question skip_question = {
    "skip", "startup, until the main kernels have each run; 3, each one's first calls; or 2s.",
    .initial = initial_skip, .answer = answer_skip};
