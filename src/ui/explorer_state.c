#include "explorer_state.h"

#include <countertop/term/clipboard.h>

Workspace *explorer_workspace(const Explorer *explorer)
{
    return explorer->workspaces.count > 0 ? explorer->workspaces.items[explorer->current] : NULL;
}

Panel *explorer_panel(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    return workspace ? workspace_panel(workspace, workspace->focus) : NULL;
}

Surface explorer_surface(const Explorer *explorer)
{
    if (explorer->pager.title) return ON_PAGER;
    const Panel *panel = explorer_panel(explorer);
    return panel ? panel->class->surface : ON_NOTHING;
}

Workspace *explorer_prepare(Explorer *explorer, size_t index)
{
    Workspace *workspace = explorer->workspaces.items[index];
    if (workspace->has_panels) return workspace;
    const ExplorerSetup *setup = &explorer->setup;
    Profile *baseline = workspace->baseline ? profile_retain(workspace->baseline) : NULL;
    if (baseline) workspace_set_baseline(workspace, NULL, NULL);
    workspace_add_panels(workspace);
    /* The query may need the command line's baseline. One that the user has chosen since comes after it. */
    if (baseline && setup->baseline) workspace_set_baseline(workspace, baseline, NULL);
    if (workspace->suits_start) workspace_start_at(workspace, setup->engine, &setup->query, &(Error){0});
    if (baseline && !setup->baseline) workspace_set_baseline(workspace, baseline, NULL);
    profile_release(baseline);
    return workspace;
}

void explorer_show(Explorer *explorer, size_t index)
{
    explorer_prepare(explorer, index);
    explorer->current = index;
}

const char *explorer_intern(const Explorer *explorer, Span text)
{
    return strings_intern(explorer->setup.engine->strings, text);
}

bool explorer_is_following(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    return explorer->loader && workspace && workspace->profile->following;
}

void explorer_say(Explorer *explorer, Ink ink, const char *format, ...)
{
    text_clear(&explorer->message);
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&explorer->message, format, arguments);
    va_end(arguments);
    explorer->message_ink = ink;
}

bool explorer_copy(Explorer *explorer, Span text, const char *what)
{
    if (text.length == 0) {
        explorer_say(explorer, INK_FAINT, "There is nothing to copy");
        return false;
    }
    if (text.length > CLIPBOARD_MOST_BYTES) {
        explorer_say(explorer, INK_WARNING, "Too long for the clipboard, which takes %s bytes: export it",
                     label_count(CLIPBOARD_MOST_BYTES).text);
        return false;
    }
    text_clear(&explorer->copied);
    text_append(&explorer->copied, text);
    explorer_say(explorer, INK_SUCCESS, "Sent %s to the clipboard", what);
    return true;
}

Notices *explorer_gather_notices(const Explorer *explorer)
{
    Notices *all = notices_new(explorer->setup.engine->strings);
    notices_include(all, explorer_workspace(explorer)->profile->notices);
    notices_include(all, explorer->skipped);
    notices_include(all, explorer->faults);
    return all;
}

void explorer_keep_faults(const Explorer *explorer, Notices *faults)
{
    NoticeArray list = {0};
    notices_list(faults, &list);
    for (size_t i = 0; i < list.count; i++)
        notices_add(explorer->faults, list.items[i].file, list.items[i].line, "%s", list.items[i].message);
    free(list.items);
}

void explorer_report(Explorer *explorer, Notices *faults)
{
    explorer_keep_faults(explorer, faults);
    NoticeArray list = {0};
    notices_list(faults, &list);
    Text text = {0};
    if (list.count > 1) {
        text_printf(&text, "1 of %zu, see ", list.count);
        const size_t start = text.length;
        keymap_append_keys(&explorer->keymap, action_named(span_of("notices")), 1, &text);
        text_add(&text, text.length == start ? ":notices · " : " · ");
    }
    if (list.count > 0) {
        Notice first = list.items[0];
        const char *slash = strrchr(first.file, '/');
        if (slash) first.file = slash + 1;
        notice_append(&text, &first);
        /* The fault goes before any other message, since the line is short and a filter that was left out
         * changes the figures. */
        if (explorer->message.length > 0) text_printf(&text, " · %s", text_string(&explorer->message));
        explorer_say(explorer, INK_WARNING, "%s", text_string(&text));
    }
    text_done(&text);
    free(list.items);
}
