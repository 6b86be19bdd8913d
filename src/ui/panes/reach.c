/* How much of the selection the metrics are of: all of it, the cursor's kernel, or the cursor's dispatch. */
#include "handlers.h"
#include "panes.h"

#include <countertop/formula/compile.h>

void workspace_note_cursor(Workspace *workspace)
{
    const Panel *panel = workspace_panel(workspace, workspace->focus);
    if (!panel || !panel->result || !panel->class->kernel) return;
    workspace->reach =
        panel->class->dispatch && panel->class->kernel(panel) && panel->class->dispatch(panel).row != NO_ROW
            ? REACH_DISPATCH
            : REACH_KERNEL;
}

static void append_dispatch_test(const Workspace *workspace, Text *scope, Text *title)
{
    const DispatchKey *key = &workspace->cursor;
    if (key->row == NO_ROW || (key->id.tag == VALUE_MISSING && key->start.tag == VALUE_MISSING)) {
        text_add(scope, " && occurrence == 1");
        text_add(title, "of the first call of");
        return;
    }
    if (key->id.tag != VALUE_MISSING) append_test(scope, standard_name(COLUMN_DISPATCH), key->id);
    if (key->start.tag != VALUE_MISSING) append_test(scope, standard_name(COLUMN_START), key->start);
    text_add(title, key->id.tag == VALUE_MISSING ? "of one call" : "of dispatch ");
    value_append_exact(title, key->id);
    text_add(title, " of");
}

void workspace_apply_reach(const Workspace *workspace, StringPool *strings, Panel *metrics)
{
    Text scope = {0};
    Text title = {0};
    if (workspace->reach != REACH_ALL && workspace->cursor.kernel) {
        append_test(&scope, standard_name(COLUMN_KERNEL), value_text(workspace->cursor.kernel));
        if (workspace->reach == REACH_DISPATCH)
            append_dispatch_test(workspace, &scope, &title);
        else
            text_add(&title, "of");
    }
    if (scope.length > 0)
        text_printf(&title, " %s",
                    metrics->result
                        ? abbreviation_of(metrics->result->metrics->names, workspace->cursor.kernel)
                        : "…");
    metrics->scope = scope.length > 0 ? strings_intern(strings, text_span(&scope)) : NULL;
    metrics->scope_title = scope.length > 0 ? strings_intern(strings, text_span(&title)) : NULL;
    metrics->followed = workspace->cursor;
    text_done(&scope);
    text_done(&title);
}

/* The kernels in the list's order; NULL, with a message, if it does not have them. */
static const Block *listed_kernels(Explorer *explorer)
{
    const PanelStack *stack = &explorer_workspace(explorer)->panes[PANE_KERNELS];
    const Result *list = stack->count > 0 ? stack->items[0]->result : NULL;
    if (list && list->kernels && list->kernels->rows > 0) return list->kernels;
    explorer_say(explorer, INK_FAINT, "Choose a kernel in the kernel list first");
    return NULL;
}

void cycle_reach(Explorer *explorer)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (workspace->cursor.kernel || listed_kernels(explorer))
        workspace->reach = (Reach)((workspace->reach + 1) % REACH_COUNT);
}

void step_kernel(Explorer *explorer, bool forward)
{
    Workspace *workspace = explorer_workspace(explorer);
    const Block *kernels = listed_kernels(explorer);
    if (!kernels) return;
    size_t place = 0;
    while (place < kernels->rows && kernels->cells[place].text != workspace->cursor.kernel) place++;
    if (place == kernels->rows)
        place = 0;
    else if (workspace->reach != REACH_ALL)
        move_vertically(&place, kernels->rows, 1, forward ? MOVE_DOWN : MOVE_UP);
    workspace->cursor = (DispatchKey){kernels->cells[place].text, NO_ROW};
    workspace->reach = REACH_KERNEL;
}
