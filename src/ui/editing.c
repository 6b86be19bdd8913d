/* The actions that edit criteria: filters, derived columns and kinds. */
#include "handlers.h"

const char *intern_answer(const Explorer *explorer, const char *text)
{
    return span_trim(span_of(text)).length > 0 ? explorer_intern(explorer, span_of(text)) : NULL;
}

static bool check_choices(Explorer *explorer, const Query *choices, const char **faulty, Error *error)
{
    if (choices->criteria.conditions.count == TEXT_LIST_LIMIT)
        return error_usage(error, "there are too many conditions");
    return view_check(explorer->setup.engine, explorer_workspace(explorer)->profile, choices, faulty, error);
}

bool try_choices(Explorer *explorer, const Query *choices, Error *error)
{
    const char *faulty = NULL;
    if (!check_choices(explorer, choices, &faulty, error)) {
        /* The change broke some other formula, such as one that used a column that it removed. */
        if (faulty && strcmp(faulty, text_string(&explorer->prompt.editor.text)) != 0)
            error_quote(error, "in", faulty);
        return false;
    }
    panel_choose(explorer_panel(explorer), choices);
    return true;
}

void change_choices(Explorer *explorer, const Query *choices)
{
    Panel *panel = explorer_panel(explorer);
    const Query before = panel_choices(panel);
    Error error = {0};
    if (try_choices(explorer, choices, &error))
        workspace_remember(explorer_workspace(explorer), panel, &before);
    else
        explorer_say(explorer, INK_ERROR, "%s", error.message);
}

void act_undo(Explorer *explorer, int unused)
{
    (void)unused;
    Workspace *workspace = explorer_workspace(explorer);
    bool changed = false; /* a change may have been cancelled already */
    while (workspace->undo.count > 0) {
        const Undo *undo = &workspace->undo.items[--workspace->undo.count];
        const Query now = panel_choices(undo->panel);
        panel_choose(undo->panel, &undo->choices);
        changed |= !query_equals(&now, &undo->choices);
        if (changed && !undo->joins_previous) return;
    }
    if (!changed) explorer_say(explorer, INK_FAINT, "Nothing to undo");
}

void list_formula_names(const Explorer *explorer, const char *text, NameArray *names)
{
    list_column_names(explorer, text, names);
    for (size_t i = 0; i < names->count; i++) {
        if (span_ends_with(span_of(names->items[i]), "[*]")) continue;
        Text quoted = {0};
        formula_append_name(&quoted, names->items[i]);
        names->items[i] = explorer_intern(explorer, text_span(&quoted));
        text_done(&quoted);
    }
}

/* A prompt edits the last of a list, so those before it are the command line's. */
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
    if (!(explorer_surface(explorer) & (ON_PAGER | ON_METRICS)))
        append_last(&panel->criteria->patterns, text);
}

static bool answer_filter(Explorer *explorer, const char *text, Error *error)
{
    const char *pattern = text[0] ? explorer_intern(explorer, span_of(text)) : NULL;
    if (explorer->pager.title)
        return pager_filter(&explorer->pager, explorer->setup.engine->strings, pattern, error);
    Query choices = panel_choices(explorer_panel(explorer));
    if (explorer_surface(explorer) == ON_METRICS) choices.metric_pattern = pattern;
    return (explorer_surface(explorer) == ON_METRICS ||
            replace_last(&choices.criteria.patterns, pattern, error)) &&
           try_choices(explorer, &choices, error);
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

Span assigned_name(const char *assignment)
{
    return span_trim((Span){assignment, strcspn(assignment, "=")});
}

bool assign_in_list(const Explorer *explorer, TextList *list, const char *text, Error *error)
{
    const char *name = explorer_intern(explorer, assigned_name(text));
    const bool removes = strchr(text, '=') && !intern_answer(explorer, strchr(text, '=') + 1);
    for (size_t i = 0; i < list->count; i++) {
        if (!span_is(assigned_name(list->items[i]), name)) continue;
        list->items[i] = intern_answer(explorer, text);
        if (removes) text_list_remove(list, i);
        return true;
    }
    return text_list_add(list, intern_answer(explorer, text), error);
}

/* Stops sorting by a column that is gone, and listing it. */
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
    else if (panel->class->surface == ON_TABLE)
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
