#include "handlers.h"
#include "panes.h"

#include <countertop/draw/kernel_summary.h>

static void open_kernel(Explorer *explorer, Panel *panel)
{
    if (panel->result->subject == SUBJECT_DISPATCHES)
        open_members(explorer, panel, &dispatches_panel);
    else
        explorer_say(explorer, INK_FAINT, "A statistics file has no single calls");
}

static bool has_split(const Panel *panel)
{
    enum { LEAST_HEIGHT = 6 };
    return panel->result->summary->categories.count > 0 && panel->area.height >= LEAST_HEIGHT;
}

static void scroll_kernels(Panel *panel)
{
    rect_take_top(&panel->viewport.area, has_split(panel));
    table_panel_scroll(panel);
}

static void draw_kernels(const Panel *panel, Grid *grid, bool focused)
{
    if (has_split(panel))
        draw_category_split((Canvas){grid, {panel->area.x, panel->area.y + 1, panel->area.width, 1}},
                            panel->result->summary);
    table_panel_draw(panel, grid, focused);
}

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

static const Hint kernel_hints[] = {
    {"filter", "filter"}, {"open", "calls"},        {"sort-ascending sort-descending", "sort"},
    {"explain", "name"},  {"export", "export"},     {"match-columns", "counters"},
    {"derive", "derive"}, {"where", "where"},       {"by", "group"},
    {"mark", "mark"},     {"maximise", "maximise"}, {0},
};

const PanelClass kernels_panel = {"kernels",
                                  "Kernels",
                                  ON_TABLE,
                                  .request = table_panel_request,
                                  .adopt = table_panel_adopt,
                                  .scroll = scroll_kernels,
                                  .move = table_panel_move,
                                  .draw = draw_kernels,
                                  .style = {"calls total_ns change_percent verdict percent * ? baseline_ns "
                                            "mean_ns median_ns min_ns max_ns stddev_ns",
                                            47},
                                  .hints = kernel_hints,
                                  .open = open_kernel,
                                  .kernel = panel_kernel,
                                  .follow = panel_follow};

static Companion detail_of(const Panel *panel, StringPool *strings)
{
    (void)strings;
    return (Companion){panel->scope ? &detail_panel : NULL, panel->scope};
}

static const Hint dispatch_hints[] = {
    {"open", "every field"},
    {"back", "back"},
    {"sort-ascending sort-descending", "sort"},
    {"where", "where"},
    {"export", "export"},
    {"derive", "derive"},
    {"match-columns", "columns"},
    {"explain", "explain"},
    {"filter", "filter"},
    {"mark", "mark"},
    {0},
};

const PanelClass dispatches_panel = {"dispatches",
                                     "Dispatches",
                                     TABLE_PANEL_FUNCTIONS,
                                     .style = {"duration_ns *", 40},
                                     .hints = dispatch_hints,
                                     .open = open_record,
                                     .dispatch = panel_dispatch,
                                     .companion = detail_of,
                                     .follow = panel_follow,
                                     .kernel = panel_kernel};
