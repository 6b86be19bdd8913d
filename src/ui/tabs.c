#include "tabs.h"

#include "explorer_state.h"
#include "panes/pane_table.h"

/* What the tabs leave out on a narrow screen. The third has the spaces again. */
typedef enum Omission {
    OMIT_NOTHING,
    OMIT_SPACES,
    OMIT_PANES_WITHOUT_DATA,
    OMIT_THOSE_AND_SPACES,
    OMIT_LONG_NAMES,
    OMIT_NAMES
} Omission;

/* A tab reaches from the space before its key to the space after its name. Neighbours may share a space. */
typedef struct Tab {
    int x;
    int width; /* 0 for one that is left out */
} Tab;

static bool any_workspace_has(const Explorer *explorer, Pane pane)
{
    for (size_t i = 0; i < explorer->workspaces.count; i++)
        if (workspace_panel(explorer->workspaces.items[i], pane)) return true;
    return false;
}

/* The workspace may be NULL. */
static const char *tab_name(const Workspace *workspace, Pane pane, Omission omission)
{
    const char *name = workspace_pane_name(workspace, pane);
    const PaneInfo *info = pane_info(pane);
    return omission == OMIT_NAMES                                                    ? ""
           : omission == OMIT_LONG_NAMES && info->short_title && name == info->title ? info->short_title
                                                                                     : name;
}

/* Each tab has room for its name in every open profile. Returns the width of them all. */
static int place_tabs(const Explorer *explorer, Omission omission, Tab *tabs)
{
    Text key = {0};
    int end = 0;
    for (Pane pane = 0; pane < pane_count(); pane++) {
        tabs[pane] = (Tab){end - (end > 0 && omission >= OMIT_SPACES && omission != OMIT_PANES_WITHOUT_DATA)};
        if (omission >= OMIT_PANES_WITHOUT_DATA && !any_workspace_has(explorer, pane)) continue;
        int name = explorer->workspaces.count > 0 ? 0 : text_width(tab_name(NULL, pane, omission));
        for (size_t i = 0; i < explorer->workspaces.count; i++)
            name = MAX(name, text_width(tab_name(explorer->workspaces.items[i], pane, omission)));
        text_clear(&key);
        keymap_append_keys(&explorer->keymap, &pane_info(pane)->action, 1, &key);
        tabs[pane].width = text_width(text_string(&key)) + (name > 0 ? name + 3 : 2);
        end = tabs[pane].x + tabs[pane].width;
    }
    text_done(&key);
    return end;
}

static Omission fit_tabs(const Explorer *explorer, Tab *tabs)
{
    Omission omission = OMIT_NOTHING;
    while (place_tabs(explorer, omission, tabs) > explorer->layout.tabs.width && omission < OMIT_NAMES)
        omission++;
    return omission;
}

void draw_tabs(const Explorer *explorer, Grid *grid)
{
    const Canvas canvas = {grid, explorer->layout.tabs};
    const Workspace *workspace = explorer_workspace(explorer);
    Tab tabs[MOST_PANES] = {0};
    const Omission omission = fit_tabs(explorer, tabs);
    Text key = {0};
    for (Pane pane = 0; pane < pane_count(); pane++) {
        if (tabs[pane].width == 0) continue;
        const bool active = workspace && workspace->focus == pane;
        const bool here = workspace && workspace_panel(workspace, pane);
        const bool anywhere = any_workspace_has(explorer, pane);
        if (active) canvas_fill(canvas, tabs[pane].x, 0, tabs[pane].width, (Glyph){' ', INK_TAB});
        text_clear(&key);
        keymap_append_keys(&explorer->keymap, &pane_info(pane)->action, 1, &key);
        Pen pen = pen_at(canvas, tabs[pane].x + 1, 0);
        pen_span(&pen, active ? INK_TAB : anywhere ? INK_KEY : INK_RULE, text_span(&key));
        pen.x++;
        pen_write(&pen,
                  active     ? INK_TAB
                  : here     ? INK_TEXT
                  : anywhere ? INK_FAINT
                             : INK_RULE,
                  tab_name(workspace, pane, omission));
    }
    text_done(&key);
}

const Action *tab_action_at(const Explorer *explorer, int x)
{
    Tab tabs[MOST_PANES] = {0};
    fit_tabs(explorer, tabs);
    for (Pane pane = 0; pane < pane_count(); pane++)
        if (tabs[pane].width > 0 && x < tabs[pane].x + tabs[pane].width) return &pane_info(pane)->action;
    return NULL;
}
