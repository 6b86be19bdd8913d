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
    int width;     /* 0 for one that is left out */
    bool has_data; /* in any open profile */
} Tab;

enum { MOST_TAB_NAMES = 16 };

/* What a pane's tab says in the open profiles. */
typedef struct TabNames {
    const char *items[MOST_TAB_NAMES];
    size_t count;
    bool has_data; /* in any of them */
} TabNames;

static void list_names(const Explorer *explorer, TabNames *names)
{
    const Pane panes = (Pane)pane_count();
    for (size_t i = 0; i < MAX(explorer->workspaces.count, 1); i++) {
        for (Pane pane = 0; pane < panes; pane++) {
            TabNames *own = &names[pane];
            const char *name =
                i < explorer->workspaces.count ? workspace_tab(explorer->workspaces.items[i], pane) : NULL;
            own->has_data |= name != NULL;
            if (own->count < MOST_TAB_NAMES && !names_have(&(NameArray){own->items, own->count}, name))
                own->items[own->count++] = name;
        }
    }
}

/* `name` is NULL for a pane without data. */
static const char *tab_name(const char *name, Pane pane, Omission omission)
{
    const PaneInfo *info = pane_info(pane);
    if (!name) name = info->title;
    return omission == OMIT_NAMES                                                    ? ""
           : omission == OMIT_LONG_NAMES && info->short_title && name == info->title ? info->short_title
                                                                                     : name;
}

/* Each tab has room for its name in every open profile. Returns the width of them all. */
static int place_tabs(const Explorer *explorer, const TabNames *names, Omission omission, Tab *tabs)
{
    Text key = {0};
    int end = 0;
    for (Pane pane = 0; pane < pane_count(); pane++) {
        tabs[pane] = (Tab){end - (end > 0 && omission >= OMIT_SPACES && omission != OMIT_PANES_WITHOUT_DATA)};
        if (omission >= OMIT_PANES_WITHOUT_DATA && !names[pane].has_data) continue;
        int name = 0;
        for (size_t i = 0; i < names[pane].count; i++)
            name = MAX(name, text_width(tab_name(names[pane].items[i], pane, omission)));
        text_clear(&key);
        keymap_append_keys(&explorer->keymap, &pane_info(pane)->action, 1, &key);
        tabs[pane].width = text_width(text_string(&key)) + (name > 0 ? name + 3 : 2);
        tabs[pane].has_data = names[pane].has_data;
        end = tabs[pane].x + tabs[pane].width;
    }
    text_done(&key);
    return end;
}

static Omission fit_tabs(const Explorer *explorer, Tab *tabs)
{
    TabNames names[MOST_PANES] = {0};
    list_names(explorer, names);
    Omission omission = OMIT_NOTHING;
    while (place_tabs(explorer, names, omission, tabs) > explorer->layout.tabs.width && omission < OMIT_NAMES)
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
        const bool anywhere = tabs[pane].has_data;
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
                  tab_name(here ? workspace_tab(workspace, pane) : NULL, pane, omission));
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
