#include "choices.h"

#include "explorer_state.h"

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
    bool changed =
        false; /* a record changes nothing if the user cancelled its query, and is then passed over */
    while (workspace->undo.count > 0) {
        const Undo *undo = &workspace->undo.items[--workspace->undo.count];
        const Query now = panel_choices(undo->panel);
        panel_choose(undo->panel, &undo->choices);
        changed |= !query_equals(&now, &undo->choices);
        if (changed && !undo->joins_previous) return;
    }
    if (!changed) explorer_say(explorer, INK_FAINT, "Nothing to undo");
}

bool try_condition(Explorer *explorer, const char *condition, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    return text_list_add(&choices.criteria.conditions, condition, error) &&
           try_choices(explorer, &choices, error);
}

bool answer_metric(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.metric = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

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

void list_column_names(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const Query query = panel_choices(explorer_panel(explorer));
    view_list_names(explorer->setup.engine, explorer_workspace(explorer)->profile, &query, false, names);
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
