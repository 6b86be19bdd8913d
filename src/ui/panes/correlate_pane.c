#include "correlate_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "navigation.h"
#include "table_panel.h"

static void describe_correlation(const Panel *panel, Text *text)
{
    text_printf(text, "with %s", panel->result->metric);
    panel_describe_divisor(panel, text);
}

static const Hint correlate_hints[] = {{"back", "back"},
                                       {"correlate", "another metric"},
                                       {"sort-ascending sort-descending", "sort"},
                                       {"where", "where"},
                                       {"export", "export"},
                                       {0}};

const PanelClass correlate_panel = {"correlate",
                                    "Correlation",
                                    ON_LIST,
                                    PANEL_CORRELATES,
                                    TABLE_PANEL_FUNCTIONS,
                                    .style = {"*"},
                                    .hints = correlate_hints,
                                    .describe = describe_correlation,
                                    .open = open_record};

const PanelClass balance_panel = {"balance",
                                  "Balance",
                                  ON_LIST,
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"imbalance verdict"},
                                  .hints = correlate_hints,
                                  .describe = panel_describe_divisor,
                                  .switch_rows = close_panel,
                                  .open = open_record};

/* If the list divides its counts, the formula for a count includes that division. A time is never divided,
 * since it is what the counts are to explain. */
static void append_as_shown(Text *text, const Result *result, const char *name)
{
    formula_append_name(text, name);
    if (!result->query.per || result->subject != SUBJECT_RUNS) return;
    const Column *own = table_find(result->profile->tables[SUBJECT_RUNS], name);
    if (own && own->kind == KIND_COUNT && !own->is_time)
        text_add(text, strcmp(result->query.per, "cycle") == 0 ? " / cpu_cycles" : " / cpu_seconds");
}

static void initial_correlate(const Explorer *explorer, Text *text)
{
    const Panel *panel = explorer_panel(explorer);
    if (!panel->result) return;
    const Column *column = &panel->result->sheet.table->columns.items[panel_column(panel)];
    if (panel->result->metric)
        text_add(text, panel->result->metric);
    else if (column->kind == KIND_COUNT || column->kind == KIND_LEVEL)
        append_as_shown(text, panel->result, column->name);
}

static bool answer_correlate(Explorer *explorer, const char *text, Error *error)
{
    Workspace *workspace = explorer_workspace(explorer);
    const Panel *origin = explorer_panel(explorer);
    if (!shares_criteria(origin->class->view))
        return error_usage(error, "only dispatches and runs can be correlated");
    const bool pushes = !panel_has_flag(origin, PANEL_CORRELATES);
    if (pushes) workspace_push(workspace, &correlate_panel, origin->scope, origin->scope_title);
    Query choices = panel_choices(explorer_panel(explorer));
    choices.metric = intern_answer(explorer, text);
    const bool done = try_choices(explorer, &choices, error);
    if (!done && pushes) workspace_pop(workspace);
    if (done && pushes && origin->own.by &&
        view_divides_runs(view_find(origin->class->view), workspace->profile))
        explorer_say(explorer, INK_FAINT, "This ranks single runs, not their groups");
    return done;
}

const Question correlate_question = {"correlate with",
                                     "A column or a formula; empty for the time. Tab completes names.",
                                     false,
                                     initial_correlate,
                                     list_formula_names,
                                     answer_correlate};
