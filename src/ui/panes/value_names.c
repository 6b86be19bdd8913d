#include "value_names.h"

#include "explorer_state.h"
#include "loading.h"
#include "panel.h"

/* The part of a list at `index`; empty past its end. */
static Span part_at(const char *list, char separator, size_t index)
{
    Span rest = span_of(list ? list : "");
    Span part = rest;
    for (size_t i = 0; i <= index; i++)
        if (!span_next_part(&rest, separator, &part)) return span_of("");
    return span_trim(part);
}

static size_t count_values(const Profile *profile)
{
    size_t count = 0;
    for (const char *c = profile->value_choices; c && *c; c++) count += *c == '\n';
    return count;
}

/* The value under the cursor, or else the first without a name, or else the first. */
static size_t chosen_value(const Explorer *explorer)
{
    static const char lead[] = "unplaced_";
    const Panel *panel = explorer_panel(explorer);
    const char *given = explorer->setup.reading.value_names;
    const char *column =
        panel->result ? panel->result->sheet.table->columns.items[panel_column(panel)].name : "";
    if (span_starts_with(span_of(column), lead)) return strtoul(column + strlen(lead), NULL, 10) - 1;
    const size_t count = count_values(explorer_workspace(explorer)->profile);
    for (size_t i = 0; i < count; i++)
        if (column[0] && span_is(part_at(given, ',', i), column)) return i;
    for (size_t i = 0; i < count; i++)
        if (part_at(given, ',', i).length == 0) return i;
    return 0;
}

static void list_choices(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    Span rest = part_at(explorer_workspace(explorer)->profile->value_choices, '\n', chosen_value(explorer));
    for (Span name; span_next_part(&rest, ',', &name) && name.length > 0;)
        ARRAY_PUSH(names, explorer_intern(explorer, name));
}

static void initial_name(const Explorer *explorer, Text *text)
{
    text_append(text, part_at(explorer->setup.reading.value_names, ',', chosen_value(explorer)));
}

static bool is_allowed(const Explorer *explorer, Span name)
{
    NameArray choices = {0};
    list_choices(explorer, "", &choices);
    bool allowed = name.length == 0;
    for (size_t i = 0; i < choices.count; i++) allowed |= span_is(name, choices.items[i]);
    free(choices.items);
    return allowed;
}

static bool answer_name(Explorer *explorer, const char *text, Error *error)
{
    const size_t count = count_values(explorer_workspace(explorer)->profile);
    const size_t chosen = chosen_value(explorer);
    const Span name = span_trim(span_of(text));
    if (chosen >= count) return error_usage(error, "every value here has its place");
    if (!is_allowed(explorer, name))
        return error_usage(error,
                           "the header's order does not allow that for value %zu; Tab shows what it does",
                           chosen + 1);
    Text names = {0};
    for (size_t i = 0; i < count; i++) {
        text_add(&names, i > 0 ? "," : "");
        text_append(&names, i == chosen ? name : part_at(explorer->setup.reading.value_names, ',', i));
    }
    explorer->setup.reading.value_names = explorer_intern(explorer, text_span(&names));
    explorer->setup.reading.named_page = explorer_workspace(explorer)->profile->path;
    text_done(&names);
    Panel *panel = explorer_panel(explorer);
    panel->own.columns = panel->own.sort = NULL; /* they may have the old name */
    panel->column_name = name.length > 0 ? explorer_intern(explorer, name) : NULL;
    if (chosen + 1 < count && part_at(explorer->setup.reading.value_names, ',', chosen + 1).length == 0)
        panel->column_name = strings_printf(explorer->setup.engine->strings, "unplaced_%zu", chosen + 2);
    explorer->reload_message =
        strings_printf(explorer->setup.engine->strings, "Value %zu is now %s", chosen + 1,
                       name.length > 0 ? explorer_intern(explorer, name) : "unnamed");
    reload_files(explorer);
    return true;
}

const Question name_value_question = {
    "name", "For this unplaced value, or else the first. Tab offers what the header's order allows.",
    .initial = initial_name, .candidates = list_choices, .answer = answer_name};
