#include <countertop/ui/actions.h>

#include "baseline_actions.h"
#include "choices.h"
#include "columns.h"
#include "commands.h"
#include "config/themes.h"
#include "config/view_loading.h"
#include "config/view_saving.h"
#include "editing.h"
#include "export/copying.h"
#include "export/exporting.h"
#include "inspection.h"
#include "navigation.h"
#include "panes/channels_pane.h"
#include "panes/correlate_pane.h"
#include "panes/experiment_pane.h"
#include "panes/metrics_pane.h"
#include "panes/operators_pane.h"
#include "panes/pane_table.h"
#include "panes/plan_pane.h"
#include "panes/roofline_pane.h"
#include "panes/runs_pane.h"
#include "panes/steps_pane.h"
#include "panes/table_panel.h"
#include "panes/timeline_pane.h"
#include "panes/value_names.h"
#include "profile_list.h"
#include "profile_page.h"
#include "stacking.h"

/* The actions that show the panes come from the table of panes, and are listed between these two. */
static const Action before_panes[] = {
    {"down", "j Down", "down a row; on the timeline, a lane", ON_CONTENT, act_move, MOVE_DOWN,
     .section = "Moving"},
    {"up", "k Up", "up a row or a lane", ON_CONTENT, act_move, MOVE_UP},
    {"left", "h Left", "left a column, a channel or a dispatch", ON_ROWS, act_move, MOVE_LEFT},
    {"right", "l Right", "right a column, a channel or a dispatch", ON_ROWS, act_move, MOVE_RIGHT},
    {"page-down", "PgDn Ctrl-F", "down a page", ON_CONTENT, act_move, MOVE_PAGE_DOWN},
    {"page-up", "PgUp Ctrl-B", "up a page", ON_CONTENT, act_move, MOVE_PAGE_UP},
    {"half-down", "Ctrl-D", "down half a page", ON_CONTENT, act_move, MOVE_HALF_DOWN},
    {"half-up", "Ctrl-U", "up half a page", ON_CONTENT, act_move, MOVE_HALF_UP},
    {"first", "g Home", "to the first row or dispatch", ON_CONTENT, act_move, MOVE_FIRST},
    {"last", "G End", "to the last row or dispatch", ON_CONTENT, act_move, MOVE_LAST},
    {"leftmost", "^", "to the first column or channel", ON_ROWS, act_move, MOVE_LEFTMOST},
    {"rightmost", "$", "to the last column or channel", ON_ROWS, act_move, MOVE_RIGHTMOST},
};

static const Action after_panes[] = {
    {"next-pane", "Tab", "the profile's next pane", ON_ANY, act_cycle_pane, 1},
    {"previous-pane", "Shift-Tab", "its previous pane", ON_ANY, act_cycle_pane, -1},
    {"maximise", "z", "one pane, or all that fit the screen", ON_ROWS, act_maximise},
    {"open", "Enter", "what the row is made of, or every field of it", ON_ROWS, act_open, .needs_rows = true},
    {"back", "Esc Backspace", "cancel, go back, or clear marks and then filters", ON_ANY, act_back},
    {"switch-rows", "v", "the pane's other rows: events, dispatches, changes and so on",
     ON_TABLE | ON_HEATMAP | ON_METRICS, act_switch_rows},
    {"next-profile", "p", "the next profile", ON_ANY, act_cycle_profile, 1},
    {"previous-profile", "P", "the previous profile", ON_ANY, act_cycle_profile, -1},
    {"profiles", "Ctrl-P", "choose a profile from a list", ON_ANY, .question = &profile_list_question},

    {"filter", "/", "keep rows whose name matches a regex; ! inverts", ON_CONTENT,
     .question = &filter_question, .section = "Filters"},
    {"where", "&", "keep rows for which a formula is true", ON_ROWS, .question = &where_question},
    {"match-columns", "*", "show the columns whose name matches a regex", ON_TABLE,
     .question = &match_columns_question},
    {"skip", "S", "leave out the start-up, or each kernel's first calls", ON_ROWS,
     .question = &skip_question},
    {"undo", "u", "take back the last filter, sort or change of columns", ON_ROWS, act_undo},

    {"sort-ascending", "[", "sort by this column, least first", ON_TABLE, act_sort, false, .needs_rows = true,
     .section = "Columns"},
    {"sort-descending", "]", "sort by this column, greatest first", ON_TABLE, act_sort, true,
     .needs_rows = true},
    {"derive", "=", "add a column: NAME = FORMULA", ON_ROWS, .question = &derive_question},
    {"by", "b", "group by other columns, by family or by a /regex/", ON_TABLE | ON_HEATMAP | ON_ROOFLINE,
     .question = &by_question},
    {"columns", "c", "choose the columns", ON_TABLE, .question = &columns_question, .needs_rows = true},
    {"hide", "-", "hide this column", ON_TABLE, act_hide, .needs_rows = true},
    {"category", "C", "put the kernels that match in a category: NAME=REGEX", ON_ROWS,
     .question = &category_question},
    {"steps", "T", "name the range or kernel that begins a step", ON_ROWS, .question = &steps_question},
    {"kind", "", "group a column as a count, a level or an attribute", ON_ROWS, .question = &kind_question},
    {"explain", "i", "the full name, exact value, formula and inputs", ON_ROWS, act_explain,
     .needs_rows = true},

    {"next-metric", "m", "the next per-channel counter or metric", ON_HEATMAP, act_cycle_metric, 1,
     .needs_rows = true, .section = "Heatmap"},
    {"previous-metric", "M", "the previous one", ON_HEATMAP, act_cycle_metric, -1, .needs_rows = true},
    {"metric", "F", "type a per-channel formula", ON_HEATMAP, .question = &metric_question},

    {"scale", "x", "colour against the median, linearly, by logarithm or by share", ON_HEATMAP,
     act_cycle_scale, .needs_rows = true},
    {"most-uneven", "]", "sort by imbalance, greatest first; again, by time", ON_HEATMAP,
     act_sort_by_imbalance, true},
    {"most-even", "[", "the same, least first", ON_HEATMAP, act_sort_by_imbalance, false},
    {"overview", "o", "bin all the rows onto one screen", ON_HEATMAP, act_overview, .needs_rows = true},
    {"counters", "c", "every counter by channel, for this row", ON_HEATMAP, act_every_counter,
     .needs_rows = true},
    {"fold-xcds", "f", "fold each XCD into one cell", ON_HEATMAP, act_fold_xcds, .needs_rows = true},
    {"zoom-in", "w +", "zoom in around the cursor", ON_TIMELINE, act_zoom, true, .section = "Timeline"},
    {"zoom-out", "s", "zoom out", ON_TIMELINE, act_zoom, false},
    {"pan-left", "a", "pan to earlier times", ON_TIMELINE, act_pan, -1},
    {"pan-right", "d", "pan to later times", ON_TIMELINE, act_pan, 1},
    {"fit", "f", "fit the marked range, or the dispatch under the cursor", ON_TIMELINE, act_fit},
    {"reset", "0", "show the whole run", ON_TIMELINE, act_reset},
    {"previous", ",", "the lane's previous dispatch", ON_TIMELINE, act_move, MOVE_LEFT},
    {"next", ".", "the lane's next dispatch", ON_TIMELINE, act_move, MOVE_RIGHT},

    {"next-call", ">", "the next call of this kernel, in any lane", ON_TIMELINE, act_next_call, true},
    {"previous-call", "<", "its previous call", ON_TIMELINE, act_next_call, false},
    {"next-match", "n", "the next that the filter keeps, in any lane", ON_TIMELINE, act_next_match, true},
    {"previous-match", "N", "the previous one", ON_TIMELINE, act_next_match, false},
    {"launch", "J", "jump from a dispatch to the call that launched it, and back",
     ON_TIMELINE | ON_TABLE | ON_HEATMAP, act_launch, .needs_rows = true},
    {"next-gap", "o", "the longest idle time of a GPU, and then the next longest", ON_TIMELINE, act_next_gap,
     1},
    {"previous-gap", "O", "back to a longer one", ON_TIMELINE, act_next_gap, -1},
    {"mark-range", "v", "mark from here to where the cursor goes; Enter filters", ON_TIMELINE,
     act_mark_range},
    {"mark-window", "V", "mark all that is in view", ON_TIMELINE, act_mark_window},
    {"track", "F m", "plot formulas under the lanes", ON_TIMELINE, .question = &track_question},
    {"fold", "Space", "open or close this section", ON_METRICS, act_fold, .needs_rows = true,
     .section = "Metrics and roofline"},
    {"per", "n", "counts per dispatch, wave, cycle or second", ON_METRICS, act_cycle_normalisation},
    {"add-column", "c", "make this metric a column of the kernel list", ON_METRICS, act_add_metric_column,
     .needs_rows = true},
    {"memory-chart", "m", "show or hide the chart of the memory system", ON_METRICS, act_toggle_chart},
    {"next-level", "m", "intensity against HBM, L2 or L1", ON_ROOFLINE, act_cycle_level},
    {"per-cycle", "n", "divide the counts of runs by their cycles", ON_LIST | ON_HEATMAP,
     act_toggle_per_cycle, .section = "CPU counters"},
    {"name-value", "N", "name an unplaced value of a MuMMI page", ON_TABLE, .question = &name_value_question},
    {"correlate", "%", "rank the counters by how they move with a metric", ON_TABLE,
     .question = &correlate_question},
    {"scaling", "X", "speedup and efficiency by a column such as threads", ON_TABLE,
     .question = &scaling_question},
    {"plot", "Y", "plot one column against another", ON_TABLE, .question = &plot_question},
    {"model", "M", "explain the time or the power by the counters", ON_TABLE, .question = &model_question},
    {"terms", "F", "choose a model's terms", ON_EXPERIMENT, .question = &terms_question},
    {"hold-out", "H", "choose the column that a model is tested by", ON_EXPERIMENT,
     .question = &hold_out_question},
    {"what-if", "W", "what the models predict if a rate changed", ON_TABLE, .question = &what_if_question},
    {"changes", "D", "the operators that differ from the baseline", ON_OPERATORS, act_changes},
    {"plan", "L", "the fewest runs and their commands, to count more", ON_ROWS | ON_NOTHING,
     .question = &plan_question},
    {"profile", "I", "the files and the machine behind this profile", ON_ANY, act_show_profile,
     .section = "Profiles"},
    {"stack", "A", "stack the profiles as one experiment, or part them", ON_ROWS, act_stack},
    {"baseline", "B", "compare with this profile, or the marked kernel; again, stop", ON_ROWS, act_baseline},
    {"per-call", "n", "judge by the time of one call, or again by the total", ON_COMPARISON,
     act_toggle_per_call},
    {"machine", "", "take the constants of a known GPU", ON_ROWS, .question = &machine_question},
    {"set", "", "set a constant, NAME = VALUE; or mouse or history on or off", ON_ANY,
     .question = &setting_question},
    {"join", "", "open the files that match a regex as passes of one program", ON_ANY,
     .question = &join_question},
    {"split", "", "open the files that match a regex apart", ON_ANY, .question = &split_question},
    {"ranks", "", "open the files that match a regex as the ranks of one job", ON_ANY,
     .question = &ranks_question},
    {"mark", "Space", "mark the row for export", ON_TABLE, act_mark, .needs_rows = true,
     .section = "General"},
    {"export", "e", "write the view, or its marked rows, to a file", ON_CONTENT,
     .question = &export_question},
    {"copy", "y", "send the cell, row, view or command line to the clipboard", ON_CONTENT,
     .question = &copy_question},
    {"save-view", "", "keep the filters, columns, sort and layout under a name", ON_ROWS,
     .question = &save_view_question},
    {"load-view", "", "apply a saved view to this profile", ON_ROWS | ON_NOTHING,
     .question = &load_view_question},
    {"next-theme", "t", "the next theme", ON_ANY, act_next_theme},
    {"theme", "", "take a theme by name, or from a file", ON_ANY, .question = &theme_question},
    {"notices", "!", "what was odd in the files; checks every column", ON_ANY, act_notices},
    {"reload", "r", "read the files again", ON_ANY, act_reload},
    {"command", ":", "run any of these by name", ON_ANY, .question = &command_question},
    {"color", "", "set a colour: ROLE COLOUR [on COLOUR] [bold]", ON_ANY, .question = &color_question},
    {"bind", "", "give a key an action: KEY ACTION, or KEY none", ON_ANY, .question = &bind_question},
    {"help", "?", "this list", ON_ANY, act_help},
    {"quit", "q", "close this page, or quit", ON_ANY, act_quit},
};

const Action *action_at(size_t index)
{
    if (index < COUNT_OF(before_panes)) return &before_panes[index];
    index -= COUNT_OF(before_panes);
    if (index < pane_count()) return &pane_info(index)->action;
    index -= pane_count();
    return index < COUNT_OF(after_panes) ? &after_panes[index] : NULL;
}

const Action *action_named(Span name)
{
    for (size_t i = 0; action_at(i); i++)
        if (span_is(name, action_at(i)->name)) return action_at(i);
    return NULL;
}
