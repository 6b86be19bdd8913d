/* The mouse. The tabs and the timeline shift with what they show, so a click on them is looked up in a
 * drawing of them. */
#include "panes/timeline_pane.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/pointing.h>

#include <wchar.h>

enum { WHEEL_ROWS = 3 };

static bool rect_has(Rect rect, Pointer pointer)
{
    return pointer.x >= rect.x && pointer.x < rect.x + rect.width && pointer.y >= rect.y &&
           pointer.y < rect.y + rect.height;
}

static Grid blank_grid(const Explorer *explorer)
{
    Grid grid = {0};
    grid_reset(&grid, explorer->width, explorer->height);
    return grid;
}

static void append_word_at(const Grid *grid, Pointer pointer, Text *word)
{
    int x = pointer.x;
    while (x > 0 && grid_at(grid, x - 1, pointer.y).character != ' ') x--;
    for (; x < grid->width && grid_at(grid, x, pointer.y).character != ' '; x++)
        utf8_append(word, grid_at(grid, x, pointer.y).character);
}

/* A tab is a key and perhaps a name, and either stands for its action. */
static void click_tab(Explorer *explorer, Pointer pointer)
{
    Grid grid = blank_grid(explorer);
    draw_tabs(explorer, &grid);
    Text word = {0};
    append_word_at(&grid, pointer, &word);
    Key key = 0;
    const Action *action = key_parse(text_span(&word), &key)
                               ? keymap_find(&explorer->keymap, key, explorer_surface(explorer))
                               : action_named(text_span(&word));
    if (action && (action->run == act_show_pane || action->run == act_cycle_profile))
        run_action(explorer, action);
    text_done(&word);
    grid_done(&grid);
}

/* Where the parts of a timeline lie on screen. */
typedef struct TimeMap {
    Rect axis;     /* its rule; of no width if there is no room for it */
    size_t band;   /* beside the pointer; SIZE_MAX for none */
    int list_step; /* from the cursor's line of the list under the axis to the pointer's */
} TimeMap;

static bool is_blank(const Grid *grid, int x, int y, int width)
{
    for (int i = 0; i < width; i++)
        if (grid_at(grid, x + i, y).character != ' ') return false;
    return true;
}

/* The first line that is a rule, which may start with a mark of the cursor or of a range. */
static Rect find_axis(const Grid *grid, Rect area, int width)
{
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x + width <= area.x + area.width; x++) {
            const uint32_t character = grid_at(grid, x, y).character;
            if (character != 0 && wcschr(L"─┬━▲‹", (wchar_t)character)) return (Rect){x, y, width, 1};
        }
    }
    return (Rect){0};
}

/* Each band has a label on its last line, and the cursor's band has it in the cursor's ink. */
static size_t find_band(const Grid *grid, const Panel *panel, Rect axis, int pointer_y)
{
    const Rect area = panel->viewport.area;
    long labels = 0;
    long above_cursor = 0;
    long above_pointer = 0;
    for (int y = area.y; y < axis.y; y++) {
        if (y == pointer_y) above_pointer = labels;
        if (grid_at(grid, area.x + 1, y).ink == INK_CURSOR) above_cursor = labels;
        labels += !is_blank(grid, area.x + 1, y, axis.x - area.x - 2);
    }
    const size_t band = panel->window.cursor.band + (size_t)(above_pointer - above_cursor);
    const bool beside = pointer_y >= area.y && pointer_y < axis.y;
    return beside && band < timeline_of(panel)->lanes->bands.count ? band : SIZE_MAX;
}

static TimeMap map_timeline(const Explorer *explorer, const Panel *panel, Pointer pointer)
{
    const Rect area = panel->viewport.area;
    Grid grid = blank_grid(explorer);
    panel->class->draw(panel, &grid, true);
    TimeMap map = {find_axis(&grid, area, timeline_axis_width(timeline_of(panel), area))};
    map.band = find_band(&grid, panel, map.axis, pointer.y);
    const bool listed = rect_has(area, pointer) && pointer.y > map.axis.y + 1 &&
                        !is_blank(&grid, area.x, pointer.y, area.width);
    for (int y = map.axis.y; listed && y < area.y + area.height; y++)
        if (grid_at(&grid, area.x, y).ink == INK_CURSOR) map.list_step = pointer.y - y;
    grid_done(&grid);
    return map;
}

/* Where the cell of the axis starts, or with `later` where it ends. */
static int64_t time_at(const Panel *panel, Rect axis, int x, bool later)
{
    const int cell = MAX(MIN(x - axis.x, axis.width - 1), 0) + later;
    return panel->window.from + (int64_t)((Integer)panel->window.span * cell / axis.width);
}

static void click_timeline(Explorer *explorer, Panel *panel, const TimeMap *map, Pointer pointer)
{
    for (int i = 0; i < abs(map->list_step); i++)
        panel->class->move(panel, map->list_step > 0 ? MOVE_RIGHT : MOVE_LEFT);
    if (pointer.y > map->axis.y + 1) return;
    const int64_t from = time_at(panel, map->axis, pointer.x, false);
    explorer->dragging = true;
    explorer->drag_start = from;
    if (map->band == SIZE_MAX) return;
    const Stretch stretch = timeline_stretch(timeline_of(panel), map->band, from,
                                             MAX(time_at(panel, map->axis, pointer.x, true), from + 1));
    if (stretch.activity != SIZE_MAX && stretch.chosen)
        panel->window.cursor = (Spot){map->band, stretch.activity};
    else
        seek_band(panel, map->band, 1, from);
}

static void drag_range(const Explorer *explorer, Panel *panel, Rect axis, int x)
{
    const int64_t start = explorer->drag_start;
    const int64_t here = time_at(panel, axis, x, false);
    panel->is_marking = false;
    panel->viewport.marked_from = MIN(start, here);
    panel->viewport.marked_to =
        here >= start ? time_at(panel, axis, x, true) : start + MAX(panel->window.span / axis.width, 1);
}

static void zoom_at(Panel *panel, Rect axis, Pointer pointer)
{
    const TimeWindow window = panel->window;
    const Integer anchor = time_at(panel, axis, pointer.x, false);
    const Integer span = pointer.gesture == GESTURE_WHEEL_UP ? MAX(window.span * (Integer)2 / 3, axis.width)
                                                             : window.span * (Integer)3 / 2 + 1;
    set_window(panel, anchor - (anchor - window.from) * span / window.span, span);
}

static void point_at_timeline(Explorer *explorer, Panel *panel, Pointer pointer)
{
    if (!panel->window.has_cursor || !panel->page) return;
    const TimeMap map = map_timeline(explorer, panel, pointer);
    if (map.axis.width == 0) return;
    if (pointer.gesture == GESTURE_PRESS)
        click_timeline(explorer, panel, &map, pointer);
    else if (pointer.gesture == GESTURE_DRAG)
        drag_range(explorer, panel, map.axis, pointer.x);
    else
        zoom_at(panel, map.axis, pointer);
}

static void click_rows(Panel *panel, Pointer pointer)
{
    Viewport *viewport = &panel->viewport;
    if (!rect_has(viewport->area, pointer)) return;
    const int x = pointer.x - viewport->area.x;
    const int y = pointer.y - viewport->area.y;
    if (panel->class->surface == ON_TABLE) {
        const Sheet *sheet = &panel->result->sheet;
        table_point(viewport, sheet, &panel->layout, x, y);
        panel->column_name = sheet->table->columns.items[panel->layout.order.items[viewport->column]].name;
    } else if (panel->class->surface == ON_HEATMAP) {
        heatmap_point(viewport, panel->result, x, y);
    } else if (panel->class->surface == ON_METRICS && viewport->top + (size_t)y < panel->outline.count) {
        viewport->cursor = viewport->top + (size_t)y;
    }
}

static void scroll_rows(Explorer *explorer, Pointer pointer)
{
    for (int i = 0; i < WHEEL_ROWS; i++)
        act_move(explorer, pointer.gesture == GESTURE_WHEEL_UP ? MOVE_UP : MOVE_DOWN);
}

/* The pane under the pointer takes the keyboard. */
static void point_at_pane(Explorer *explorer, Workspace *workspace, Pointer pointer)
{
    for (Pane pane = 0; pointer.gesture != GESTURE_DRAG && pane < PANE_COUNT; pane++)
        if (rect_has(explorer->layout.panes[pane], pointer)) workspace->focus = pane;
    Panel *panel = explorer_panel(explorer);
    if (!panel || !panel->result || panel_is_outdated(panel)) return;
    if (panel->class->surface == ON_TIMELINE)
        point_at_timeline(explorer, panel, pointer);
    else if (pointer.gesture == GESTURE_PRESS)
        click_rows(panel, pointer);
    else if (pointer.gesture != GESTURE_DRAG)
        scroll_rows(explorer, pointer);
    if (pointer.gesture == GESTURE_PRESS) workspace_note_cursor(workspace);
}

void explorer_point(Explorer *explorer, Pointer pointer)
{
    const bool wheel = pointer.gesture == GESTURE_WHEEL_UP || pointer.gesture == GESTURE_WHEEL_DOWN;
    explorer->dragging &= pointer.gesture == GESTURE_DRAG;
    explorer_update(explorer, 0); /* keys that came since the last frame may have moved things */
    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace || explorer->prompt.question || pointer.gesture == GESTURE_RELEASE ||
        (pointer.gesture == GESTURE_DRAG && !explorer->dragging))
        return;
    text_clear(&explorer->message);
    explorer->placed = true;
    if (pointer.gesture == GESTURE_PRESS && rect_has(explorer->layout.tabs, pointer))
        click_tab(explorer, pointer);
    else if (explorer->pager.title && wheel)
        scroll_rows(explorer, pointer);
    else if (!explorer->pager.title && (explorer->dragging || rect_has(explorer->layout.body, pointer)))
        point_at_pane(explorer, workspace, pointer);
}
