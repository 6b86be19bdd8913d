#include "columns.h"

#include "choices.h"
#include "explorer_state.h"
#include "panel.h"

static const Column *cursor_column(const Panel *panel)
{
    return &panel->result->sheet.table->columns.items[panel_column(panel)];
}

void act_sort(Explorer *explorer, int descending)
{
    const Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    choices.sort = strings_printf(explorer->setup.engine->strings, "%s%s", descending ? "-" : "",
                                  cursor_column(panel)->name);
    change_choices(explorer, &choices);
}

static void append_columns(const Panel *panel, const Column *left_out, Text *text)
{
    const ColumnArray *columns = &panel->result->sheet.table->columns;
    for (size_t i = 0; i < columns->count; i++)
        if (&columns->items[i] != left_out)
            text_printf(text, "%s%s", text->length > 0 ? "," : "", columns->items[i].name);
}

void act_hide(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    if (panel->viewport.column < panel->layout.frozen) {
        explorer_say(explorer, INK_FAINT, "This column says which row is which, so it stays");
        return;
    }
    Text names = {0};
    append_columns(panel, cursor_column(panel), &names);
    Query choices = panel_choices(panel);
    choices.columns = explorer_intern(explorer, text_span(&names));
    change_choices(explorer, &choices);
    text_done(&names);
}

static void initial_columns(const Explorer *explorer, Text *text)
{
    append_columns(explorer_panel(explorer), NULL, text);
}

static bool answer_columns(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.columns = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

const Question columns_question = {
    "columns",
    "Names with commas; Tab completes counters and metrics. Empty restores all.",
    false,
    initial_columns,
    list_column_names,
    answer_columns,
    .keeps_initial = true};

/* A counter with channels is listed once, and without the brackets that a regex would misread. */
static void list_file_columns(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const Result *result = explorer_panel(explorer)->result;
    const Table *table =
        result && result->subject < SUBJECT_COUNT ? result->profile->tables[result->subject] : NULL;
    for (size_t i = 0; table && i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->hidden && column->kind != KIND_ATTRIBUTE && !strchr(column->name, '['))
            ARRAY_PUSH(names, column->name);
    }
    for (size_t i = 0; table && i < table->channel_sets.count; i++)
        ARRAY_PUSH(names, table->channel_sets.items[i].name);
}

static void initial_match_columns(const Explorer *explorer, Text *text)
{
    const char *pattern = explorer_panel(explorer)->own.column_pattern;
    text_add(text, pattern ? pattern : "");
}

static bool answer_match_columns(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.column_pattern = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

const Question match_columns_question = {
    "columns /",
    "A regex over all the file's columns, such as TCC_HIT|total. Tab lists them.",
    true,
    initial_match_columns,
    list_file_columns,
    answer_match_columns};

static void initial_by(const Explorer *explorer, Text *text)
{
    const char *by = explorer_panel(explorer)->own.by;
    text_add(text, by ? by : "");
}

static bool answer_by(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.by = intern_answer(explorer, text);
    choices.columns = choices.sort = NULL; /* they may name keys that are gone */
    return view_accepts(view_find(choices.view), &choices, error) && try_choices(explorer, &choices, error);
}

const Question by_question = {"group by",
                              "Columns, as in kernel,grid; or family, category, or a /regex (capture)/.",
                              false,
                              initial_by,
                              list_column_names,
                              answer_by};
