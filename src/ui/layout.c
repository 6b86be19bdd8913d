#include <countertop/ui/layout.h>

#include <countertop/base/memory.h>

enum {
    SPLIT_WIDTH = 120,
    SPLIT_HEIGHT = 35,
    LEAST_PANE_ROWS = 6,
    COMPANION_ROWS = 8,
    LEAST_WIDTH_FOR_TWO_LISTS = 76,
    COMPANION_WIDTH = 36
};

static bool is_stacked(const LayoutRequest *request, Pane pane)
{
    return request->has_data[pane] && (request->placements[pane] & PLACE_STACKED);
}

/* Each stacked pane gets the rows that it needs, up to its share of the body; the focused pane has two
 * shares. The rows that are left go to the panes that need more, starting with the focused one. */
static void stack_panes(Layout *layout, const LayoutRequest *request)
{
    int shares = 1;
    int heights[MOST_PANES] = {0};
    int wanted[MOST_PANES] = {0};
    Pane filler = request->focus; /* the pane that takes spare rows, or else the last */
    bool has_filler = false;
    for (Pane pane = 0; pane < MOST_PANES; pane++) {
        if (!is_stacked(request, pane)) continue;
        shares++;
        if (!has_filler) filler = pane;
        has_filler |= (request->placements[pane] & PLACE_TAKES_SPARE_ROWS) != 0;
        wanted[pane] = MAX(request->rows_wanted[pane], LEAST_PANE_ROWS) +
                       (pane == KERNEL_PANE && request->has_companion ? COMPANION_ROWS : 0);
    }
    int left = layout->body.height;
    for (Pane pane = 0; pane < MOST_PANES; pane++)
        left -= heights[pane] =
            MIN(wanted[pane], layout->body.height * (pane == request->focus ? 2 : 1) / shares);
    for (Pane turn = 0; turn < MOST_PANES; turn++) {
        const Pane pane = (request->focus + turn) % MOST_PANES;
        const bool grows = pane == request->focus && (request->placements[pane] & PLACE_GROWS_WITH_FOCUS);
        const int more = grows ? left : MIN(wanted[pane] - heights[pane], left);
        heights[pane] += more;
        left -= more;
    }
    heights[filler] += left;
    Rect rest = layout->body;
    for (Pane pane = 0; pane < MOST_PANES; pane++)
        if (is_stacked(request, pane)) layout->panes[pane] = rect_take_top(&rest, heights[pane]);
}

static bool can_split(const LayoutRequest *request)
{
    const unsigned placement = request->placements[request->focus];
    if (placement & PLACE_BESIDE_COMPANION)
        return request->has_companion && request->width >= LEAST_WIDTH_FOR_TWO_LISTS;
    bool has_neighbour = placement & PLACE_UNDER_KERNELS;
    for (Pane pane = KERNEL_PANE + 1; (placement & PLACE_STACKED) && pane < MOST_PANES; pane++)
        has_neighbour |= is_stacked(request, pane);
    return has_neighbour && request->has_data[request->focus] && request->width >= SPLIT_WIDTH &&
           request->height >= SPLIT_HEIGHT;
}

Layout layout_screen(const LayoutRequest *request)
{
    Layout layout = {.body = {0, 0, request->width, request->height}};
    layout.hints = rect_take_bottom(&layout.body, request->height >= 2);
    layout.status = rect_take_bottom(&layout.body, request->height >= 6);
    layout.header = rect_take_top(&layout.body, request->height >= 8);
    layout.tabs = rect_take_top(&layout.body, request->height >= 10);
    layout.can_split = can_split(request);
    const unsigned placement =
        layout.can_split && !request->maximised ? request->placements[request->focus] : 0;
    Rect rest = layout.body;
    Rect *kernels = &layout.panes[KERNEL_PANE];
    if (placement & PLACE_UNDER_KERNELS)
        *kernels = rect_take_top(&rest, MIN(rest.height / 4, request->rows_wanted[KERNEL_PANE]));
    if (placement & PLACE_BESIDE_COMPANION) {
        rest.width -= COMPANION_WIDTH + 1;
        layout.companion = (Rect){rest.x + rest.width + 1, rest.y, COMPANION_WIDTH, rest.height};
    }
    if (placement & PLACE_STACKED)
        stack_panes(&layout, request);
    else
        layout.panes[request->focus] = rest;
    if (request->has_companion && kernels->height >= COMPANION_ROWS + LEAST_PANE_ROWS)
        layout.companion = rect_take_bottom(kernels, COMPANION_ROWS);
    return layout;
}
