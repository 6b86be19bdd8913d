#include "mouse.h"

#include "commands.h"
#include "explorer_state.h"
#include "navigation.h"
#include "tabs.h"

enum { WHEEL_ROWS = 3 };

static void click_tab(Explorer *explorer, Pointer pointer)
{
    const Action *action = tab_action_at(explorer, pointer.x - explorer->layout.tabs.x);
    if (action) run_action(explorer, action);
}

/* The profile's number is at the right end. */
static void click_header(Explorer *explorer, Pointer pointer)
{
    enum { NUMBER_WIDTH = 18 };
    if (explorer->workspaces.count > 1 && pointer.x >= explorer->width - NUMBER_WIDTH)
        run_action(explorer, action_named(span_of("next-profile")));
}

static void click_rows(Panel *panel, Pointer pointer)
{
    const Rect area = panel->viewport.area;
    if (panel->class->click && pointer_is_in(pointer, area))
        panel->class->click(panel, pointer.x - area.x, pointer.y - area.y);
}

static void scroll_rows(Explorer *explorer, Pointer pointer)
{
    for (int i = 0; i < WHEEL_ROWS; i++)
        act_move(explorer, pointer.gesture == GESTURE_WHEEL_UP ? MOVE_UP : MOVE_DOWN);
}

/* The pane under the pointer takes the keyboard. */
static void point_at_pane(Explorer *explorer, Workspace *workspace, Pointer pointer)
{
    for (Pane pane = 0; pointer.gesture != GESTURE_DRAG && pane < MOST_PANES; pane++)
        if (pointer_is_in(pointer, explorer->layout.panes[pane])) workspace->focus = pane;
    Panel *panel = explorer_panel(explorer);
    if (!panel || !panel->result || panel_is_outdated(panel)) return;
    if (panel->class->point)
        explorer->dragging |= panel->class->point(panel, pointer);
    else if (pointer.gesture == GESTURE_PRESS)
        click_rows(panel, pointer);
    else if (pointer.gesture != GESTURE_DRAG)
        scroll_rows(explorer, pointer);
    if (pointer.gesture == GESTURE_PRESS) workspace_note_cursor(workspace);
}

void mouse_point(Explorer *explorer, Pointer pointer)
{
    const bool wheel = pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN;

    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace || explorer->prompt.question || pointer.gesture == GESTURE_RELEASE ||
        (pointer.gesture == GESTURE_DRAG && !explorer->dragging))
        return;
    text_clear(&explorer->message);
    explorer->has_chosen_profile = explorer->keeps_profile = true;
    if (pointer.gesture == GESTURE_PRESS && pointer_is_in(pointer, explorer->layout.tabs))
        click_tab(explorer, pointer);
    else if (pointer.gesture == GESTURE_PRESS && pointer_is_in(pointer, explorer->layout.header))
        click_header(explorer, pointer);
    else if (explorer->pager.title && wheel)
        scroll_rows(explorer, pointer);
    else if (!explorer->pager.title && (explorer->dragging || pointer_is_in(pointer, explorer->layout.body)))
        point_at_pane(explorer, workspace, pointer);
}
