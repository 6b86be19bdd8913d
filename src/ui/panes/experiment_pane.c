#include "experiment_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "table_panel.h"

#include <countertop/analysis/model/experiment.h>
#include <countertop/draw/scatter.h>

enum {
    LEAST_PLOT_ROWS = 7,
    MOST_NOTE_ROWS = 4,
    LEAST_WIDTH_SIDE_BY_SIDE = 130,
    LEAST_TABLE_ROWS = 4,
    LEAST_TABLE_WIDTH = 80
};

/* A table with its notes below it, and the plot below those or beside them. */
typedef struct Parts {
    Rect table;
    Rect notes;
    Rect plot;
} Parts;

/* Returns the rows that the notes take. A canvas without a grid only measures. */
static int write_notes(const Result *result, Canvas canvas)
{
    Grid scratch = {0};
    if (!canvas.grid) {
        grid_reset(&scratch, MAX(canvas.area.width, 1), MAX(canvas.area.height, 1));
        canvas = (Canvas){&scratch, {0, 0, canvas.area.width, canvas.area.height}};
    }
    Rect rest = {canvas.area.x + 1, canvas.area.y, canvas.area.width - 2, canvas.area.height};
    if (result->remark)
        rect_take_top(&rest, draw_wrapped((Canvas){canvas.grid, rest}, INK_WARNING, result->remark));
    Text line = {0};
    Span lines = span_of(result->footnote ? result->footnote : "");
    for (Span part; span_next_line(&lines, &part); text_clear(&line)) {
        text_append(&line, part);
        rect_take_top(&rest, draw_wrapped((Canvas){canvas.grid, rest}, INK_TEXT, text_string(&line)));
    }
    text_done(&line);
    grid_done(&scratch);
    return canvas.area.height - rest.height;
}

static Parts parts_of(const Panel *panel)
{
    const Result *result = panel->result;
    Rect rest = panel->area;
    rect_take_top(&rest, 1);
    const bool has_plot = result_scatter(result) && result_scatter(result)->points.count > 0;
    Parts parts = {0};
    if (has_plot && rest.width >= LEAST_WIDTH_SIDE_BY_SIDE) {
        const int width = MAX(rest.width / 2, LEAST_TABLE_WIDTH);
        parts.plot = (Rect){rest.x + width, rest.y, rest.width - width, rest.height};
        rest.width = width;
    }
    const int notes = write_notes(
        result,
        (Canvas){NULL,
                 {0, 0, rest.width, has_plot && parts.plot.width == 0 ? MOST_NOTE_ROWS : rest.height / 2}});
    const bool is_below =
        has_plot && parts.plot.width == 0 && rest.height >= LEAST_TABLE_ROWS + notes + LEAST_PLOT_ROWS;
    const int most =
        is_below ? MAX((rest.height - notes) * 2 / 5, LEAST_TABLE_ROWS) : rest.height - notes - 1;
    parts.table = rect_take_top(&rest, result->sheet.row_count == 0
                                           ? 0
                                           : (int)MIN(result->sheet.row_count + 1, (size_t)MAX(most, 2)));
    rect_take_top(&rest, !is_below);
    parts.notes = is_below ? rect_take_bottom(&rest, notes) : rest;
    if (is_below) parts.plot = rest;
    return parts;
}

static void scroll(Panel *panel)
{
    panel->viewport.area = parts_of(panel).table;
    table_panel_scroll(panel);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    const Parts parts = parts_of(panel);
    const Sheet *sheet = &panel->result->sheet;
    if (panel->result->selected == 0) return;
    if (sheet->row_count > 0) table_panel_draw(panel, grid, focused);
    write_notes(panel->result, (Canvas){grid, parts.notes});
    if (parts.plot.height > 0)
        draw_scatter((Canvas){grid, parts.plot}, result_scatter(panel->result),
                     panel->viewport.cursor < sheet->row_count ? sheet_row(sheet, panel->viewport.cursor)
                                                               : NO_ROW);
}

static int rows_wanted(const Panel *panel)
{
    enum { ROWS_WITH_PLOT = 24 };
    const bool has_plot = result_scatter(panel->result) && result_scatter(panel->result)->points.count > 0;
    return has_plot ? ROWS_WITH_PLOT
                    : (int)MIN(panel->result->sheet.row_count + MOST_NOTE_ROWS + 4, ROWS_WITH_PLOT);
}

#define EXPERIMENT_PANEL_FUNCTIONS                                                                          \
    ON_EXPERIMENT, PANEL_COUNTS_OWN_ROWS, TABLE_PANEL_CURSOR, .adopt = table_panel_adopt, .scroll = scroll, \
                                                              .draw = draw, .rows_wanted = rows_wanted,     \
                                                              .open = open_record

static void describe_points(const Panel *panel, Text *text)
{
    const Scatter *scatter = result_scatter(panel->result);
    text_printf(text, "%s against %s", scatter->y.title, scatter->x.title);
}

static const Hint scaling_hints[] = {{"back", "back"},   {"scaling", "another column"}, {"plot", "plot"},
                                     {"where", "where"}, {"export", "export"},          {0}};

const PanelClass scaling_panel = {"scaling",
                                  "Scaling",
                                  EXPERIMENT_PANEL_FUNCTIONS,
                                  .style = {"*"},
                                  .hints = scaling_hints,
                                  .describe = describe_points};

static const Hint plot_hints[] = {{"back", "back"},   {"plot", "other columns"}, {"by", "group"},
                                  {"where", "where"}, {"export", "export"},      {0}};

const PanelClass plot_panel = {"plot",
                               "Plot",
                               EXPERIMENT_PANEL_FUNCTIONS,
                               .style = {"*", 40},
                               .hints = plot_hints,
                               .describe = describe_points};

static void describe_model(const Panel *panel, Text *text)
{
    text_printf(text, "of %s", panel->result->metric ? panel->result->metric : "the runtime");
}

static const Hint model_hints[] = {
    {"back", "back"}, {"what-if", "what if"},   {"model", "target"},  {"terms", "terms"},
    {"by", "group"},  {"hold-out", "hold out"}, {"export", "export"}, {0}};

const PanelClass model_panel = {"model",
                                "Model",
                                EXPERIMENT_PANEL_FUNCTIONS,
                                .style = {"share coefficient held_out_error_percent *", .reads_all = true},
                                .hints = model_hints,
                                .describe = describe_model};

static void describe_changes(const Panel *panel, Text *text)
{
    const TextList *changes = &panel->result->query.changes;
    for (size_t i = 0; i < changes->count; i++)
        text_printf(text, "%s%s%s", i > 0 ? ", " : "", changes->items[i],
                    span_ends_with(span_of(changes->items[i]), "%") ? "" : " %");
}

static const Hint what_if_hints[] = {
    {"back", "back"}, {"what-if", "another change"}, {"export", "export"}, {0}};

const PanelClass what_if_panel = {"what-if",
                                  "What if",
                                  EXPERIMENT_PANEL_FUNCTIONS,
                                  .style = {"change_percent *"},
                                  .hints = what_if_hints,
                                  .describe = describe_changes};

bool has_parameters(const Panel *panel)
{
    return panel->result && panel->result->profile->first_parameter;
}

static bool shows(const Panel *panel, const PanelClass *class)
{
    return strcmp(panel->class->view, class->view) == 0;
}

/* Gives the choices to a panel of that class, which it first pushes unless the focus is on one. */
static bool show(Explorer *explorer, const PanelClass *class, Query choices, Error *error)
{
    Workspace *workspace = explorer_workspace(explorer);
    const Panel *origin = explorer_panel(explorer);
    if (!shares_criteria(origin->class->view) || !view_fits(view_find(class->view), workspace->profile))
        return error_usage(error, "that needs dispatches or runs");
    const bool pushes = !shows(origin, class);
    if (pushes) workspace_push(workspace, class, origin->scope, origin->scope_title);
    choices.view = class->view;
    choices.criteria = workspace->criteria;
    choices.limit = SIZE_MAX;
    const bool done = try_choices(explorer, &choices, error);
    if (pushes && done) explorer_panel(explorer)->settled = choices;
    if (pushes && !done) workspace_pop(workspace);
    return done;
}

/* The focused panel's choices if it is of that class, and otherwise none. */
static Query choices_for(const Explorer *explorer, const PanelClass *class)
{
    return shows(explorer_panel(explorer), class) ? panel_choices(explorer_panel(explorer)) : (Query){0};
}

static void initial_scaling(const Explorer *explorer, Text *text)
{
    const char *by = choices_for(explorer, &scaling_panel).by;
    const char *first = explorer_workspace(explorer)->profile->first_parameter;
    text_add(text, by ? by : first ? first : "");
}

static bool answer_scaling(Explorer *explorer, const char *text, Error *error)
{
    Query choices = choices_for(explorer, &scaling_panel);
    choices.by = intern_answer(explorer, text);
    return !choices.by || show(explorer, &scaling_panel, choices, error);
}

const Question scaling_question = {
    "scaling by", "A column such as threads. Columns before it, with commas, part the series.",
    .initial = initial_scaling, .candidates = list_column_names, .answer = answer_scaling};

/* The name of the cursor's column, if it holds measurements of the file's. */
static const char *cursor_number(const Explorer *explorer)
{
    const Panel *panel = explorer_panel(explorer);
    if (!panel->result || !panel_is_table(panel) || (panel->class->surface & ON_EXPERIMENT)) return NULL;
    const Column *column = &panel->result->sheet.table->columns.items[panel_column(panel)];
    return column->type == COLUMN_NUMBER && column->unit != UNIT_LABEL ? column->name : NULL;
}

static void initial_plot(const Explorer *explorer, Text *text)
{
    const Query own = choices_for(explorer, &plot_panel);
    const char *parameter = explorer_workspace(explorer)->profile->first_parameter;
    if (own.metric && own.across) {
        text_printf(text, "%s, %s", own.metric, own.across);
    } else if (cursor_number(explorer)) {
        formula_append_name(text, cursor_number(explorer));
        text_printf(text, ", %s", parameter ? parameter : "");
    }
}

/* From a list of groups, it plots those. */
static bool answer_plot(Explorer *explorer, const char *text, Error *error)
{
    const Panel *origin = explorer_panel(explorer);
    Query choices = choices_for(explorer, &plot_panel);
    if (!(origin->class->surface & ON_EXPERIMENT) && origin->result && result_is_grouped(origin->result))
        choices.by = origin->own.by ? origin->own.by : standard_name(COLUMN_KERNEL);
    NameArray parts = {0};
    formula_split_list(explorer->setup.engine->strings, text, &parts);
    const size_t count = parts.count;
    choices.metric = count == 2 ? parts.items[0] : NULL;
    choices.across = count == 2 ? parts.items[1] : NULL;
    free(parts.items);
    return count == 0 || (count == 2 ? show(explorer, &plot_panel, choices, error)
                                     : error_usage(error, "write two columns or formulas, with a comma"));
}

const Question plot_question = {
    "plot",
    "What goes up, and what goes to the right: ipc, threads. Tab completes names.",
    .initial = initial_plot,
    .candidates = list_formula_names,
    .answer = answer_plot,
    .keeps_initial = true};

static void initial_model(const Explorer *explorer, Text *text)
{
    const char *own = choices_for(explorer, &model_panel).metric;
    const Panel *panel = explorer_panel(explorer);
    const Table *table = panel->result ? panel->result->profile->tables[panel->result->subject] : NULL;
    const Column *column =
        table && cursor_number(explorer) ? table_find(table, cursor_number(explorer)) : NULL;
    if (own) text_add(text, own);
    if (column && column->outcome != OUTCOME_NONE) formula_append_name(text, column->name);
}

static bool answer_model(Explorer *explorer, const char *text, Error *error)
{
    Query choices = choices_for(explorer, &model_panel);
    choices.metric = intern_answer(explorer, text);
    return show(explorer, &model_panel, choices, error);
}

const Question model_question = {
    "model", "What to explain by the counters, such as power_sys; empty for the time.",
    .initial = initial_model, .candidates = list_formula_names, .answer = answer_model};

static bool is_model(const Explorer *explorer)
{
    return (view_find(explorer_panel(explorer)->class->view)->takes & TAKES(QUERY_TERMS)) != 0;
}

static void initial_terms(const Explorer *explorer, Text *text)
{
    const char *terms = explorer_panel(explorer)->own.terms;
    text_add(text, terms ? terms : "");
}

static bool answer_terms(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.terms = intern_answer(explorer, text);
    return is_model(explorer) ? try_choices(explorer, &choices, error)
                              : error_usage(error, "only a model has terms");
}

const Question terms_question = {
    "terms", "Columns or formulas with commas, or a /regex/. Empty has them chosen.",
    .initial = initial_terms, .candidates = list_formula_names, .answer = answer_terms};

static void initial_hold_out(const Explorer *explorer, Text *text)
{
    const char *column = explorer_panel(explorer)->own.hold_out;
    text_add(text, column ? column : "");
}

static bool answer_hold_out(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.hold_out = intern_answer(explorer, text);
    return is_model(explorer) ? try_choices(explorer, &choices, error)
                              : error_usage(error, "only a model holds rows out");
}

const Question hold_out_question = {
    "hold out", "A column, whose values are left out one at a time to test the model.",
    .initial = initial_hold_out, .candidates = list_column_names, .answer = answer_hold_out};

/* On a model, it proposes a tenth less of the cursor's term. */
static void initial_what_if(const Explorer *explorer, Text *text)
{
    const Panel *panel = explorer_panel(explorer);
    for (size_t i = 0; i < panel->own.changes.count; i++)
        text_printf(text, "%s%s", i > 0 ? ", " : "", panel->own.changes.items[i]);

    const char *term = shows(panel, &model_panel) ? panel_text(panel, "term") : NULL;
    const char *input = term ? experiment_input_of(term) : cursor_number(explorer);
    if (input) text_printf(text, "%s=-10", input);
}

/* It keeps what was chosen for the model that it opens from. */
static bool answer_what_if(Explorer *explorer, const char *text, Error *error)
{
    const Query origin = is_model(explorer) ? panel_choices(explorer_panel(explorer)) : (Query){0};
    Query choices = {.by = origin.by,
                     .metric = origin.metric,
                     .per = origin.per,
                     .terms = origin.terms,
                     .hold_out = origin.hold_out};
    NameArray parts = {0};
    formula_split_list(explorer->setup.engine->strings, text, &parts);
    bool done = true;
    for (size_t i = 0; done && i < parts.count; i++)
        done = text_list_add(&choices.changes, parts.items[i], error);
    free(parts.items);
    return done && (choices.changes.count == 0 || show(explorer, &what_if_panel, choices, error));
}

const Question what_if_question = {
    "what if", "NAME=PERCENT, such as papi_l2_tcm=-20 for a fifth fewer. Commas part several.",
    .initial = initial_what_if, .candidates = list_column_names, .answer = answer_what_if};
