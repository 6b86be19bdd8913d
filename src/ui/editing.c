#include "editing.h"

#include "choices.h"
#include "explorer_state.h"

#include <countertop/analysis/names/categories.h>
#include <countertop/view/kernels.h>

/* A prompt edits only the last entry of a list. Earlier ones come from the command line, a saved view or
 * another action. */
static void append_last(const TextList *list, Text *text)
{
    if (list->count > 0) text_add(text, list->items[list->count - 1]);
}

static bool replace_last(TextList *list, const char *text, Error *error)
{
    if (list->count > 0) text_list_remove(list, list->count - 1);
    return !text || text_list_add(list, text, error);
}

static void initial_filter(const Explorer *explorer, Text *text)
{
    const Panel *panel = explorer_panel(explorer);
    const char *own = explorer->pager.title ? explorer->pager.filter : panel->own.metric_pattern;
    if (own) text_add(text, own);
    if (!explorer->pager.title && !panel_has_flag(panel, PANEL_FILTERS_METRICS))
        append_last(&panel->criteria->patterns, text);
}

static bool answer_filter(Explorer *explorer, const char *text, Error *error)
{
    const char *pattern = text[0] ? explorer_intern(explorer, span_of(text)) : NULL;
    if (explorer->pager.title)
        return pager_filter(&explorer->pager, explorer->setup.engine->strings, pattern, error);
    Query choices = panel_choices(explorer_panel(explorer));
    if (panel_has_flag(explorer_panel(explorer), PANEL_FILTERS_METRICS))
        choices.metric_pattern = pattern;
    else if (!replace_last(&choices.criteria.patterns, pattern, error))
        return false;
    return try_choices(explorer, &choices, error);
}

const Question filter_question = {
    "filter /", "A regex; ! inverts, capitals make case matter. Enter keeps it, Esc cancels.",
    true,       initial_filter,
    NULL,       answer_filter};

static void initial_where(const Explorer *explorer, Text *text)
{
    append_last(&explorer_panel(explorer)->criteria->conditions, text);
}

static bool answer_where(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return replace_last(&choices.criteria.conditions, intern_answer(explorer, text), error) &&
           try_choices(explorer, &choices, error);
}

const Question where_question = {"where",
                                 "A formula, such as duration_ns > 50us or ipc < 1. Tab completes names.",
                                 false,
                                 initial_where,
                                 list_formula_names,
                                 answer_where};

/* Removes a column that no longer exists from the sort and from the list of columns. */
static void forget_column(const Explorer *explorer, Query *choices, const char *name)
{
    if (choices->sort && span_is(span_of(choices->sort + (choices->sort[0] == '-')), name))
        choices->sort = NULL;
    if (!choices->columns) return;
    Text kept = {0};
    Span rest = span_of(choices->columns);
    for (Span part; span_next_part(&rest, ',', &part);)
        if (!span_is(span_trim(part), name))
            text_printf(&kept, "%s%.*s", kept.length > 0 ? "," : "", (int)part.length, part.bytes);
    choices->columns = intern_answer(explorer, text_string(&kept));
    text_done(&kept);
}

static bool answer_derive(Explorer *explorer, const char *text, Error *error)
{
    if (!intern_answer(explorer, text)) return true;
    Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    const size_t before = choices.criteria.derived.count;
    if (!assign_in_list(explorer, &choices.criteria.derived, text, error)) return false;
    const char *name = explorer_intern(explorer, assigned_name(text));
    if (choices.columns && choices.criteria.derived.count > before)
        choices.columns = strings_printf(explorer->setup.engine->strings, "%s,%s", choices.columns, name);
    const bool removed = choices.criteria.derived.count < before;
    if (removed) forget_column(explorer, &choices, name);
    if (!try_choices(explorer, &choices, error)) return false;
    if (removed)
        panel->column_name = NULL;
    else if (panel_is_table(panel))
        panel->column_name = name;
    else
        explorer_say(explorer, INK_FAINT, "%s is in the tables now, and formulas can use it", name);
    return true;
}

const Question derive_question = {"derive",
                                  "NAME = FORMULA, such as hits = sum(TCC_HIT[*]). Tab completes names.",
                                  false,
                                  NULL,
                                  list_formula_names,
                                  answer_derive};

static bool answer_kind(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return !intern_answer(explorer, text) ||
           (assign_in_list(explorer, &choices.criteria.kinds, text, error) &&
            try_choices(explorer, &choices, error));
}

const Question kind_question = {
    "kind",
    "NAME = count to sum it, level to average it, or attribute for a common value.",
    false,
    NULL,
    list_formula_names,
    answer_kind};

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
    return try_condition(
        explorer,
        strings_printf(explorer->setup.engine->strings, "%s%.*s", lead, (int)what.length, what.bytes), error);
}

const Question skip_question = {
    "skip", "startup, until the main kernels have each run; 3, each one's first calls; or 2s.",
    .initial = initial_skip, .answer = answer_skip};

static void list_categories(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const TextList *own = &explorer_workspace(explorer)->criteria.categories;
    for (size_t i = 0; i < own->count; i++) ARRAY_PUSH(names, own->items[i]);
    for (size_t i = 0; built_in_category(i); i++) ARRAY_PUSH(names, built_in_category(i));
}

static bool answer_category(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return !intern_answer(explorer, text) ||
           (assign_in_list(explorer, &choices.criteria.categories, text, error) &&
            try_choices(explorer, &choices, error));
}

const Question category_question = {
    "category", "NAME=REGEX, such as attention=flash|attn. Tab brings each rule up to edit.",
    .candidates = list_categories, .answer = answer_category, .completes_all = true};
