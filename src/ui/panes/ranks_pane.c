/* The ranks of a GPU job. */
#include "channels_pane.h"
#include "kernels_pane.h"
#include "table_panel.h"

static void open_rank(Explorer *explorer, Panel *panel)
{
    open_members(explorer, panel, &kernels_panel);
}

static void describe_ranks(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "rank", "ranks").text);
}

static const char *tab(const Profile *profile)
{
    (void)profile;
    return "Ranks";
}

/* A finding about a rank opens the heatmap, which shows in which kernels the rank loses its time. */
static void redirect(FindingTarget *target, const Profile *profile)
{
    if (!profile->tables[SUBJECT_DISPATCHES]) return;
    target->view = channels_panel.view;
    target->metric = NULL;
    target->across = standard_name(COLUMN_RANK);
}

static const Hint rank_hints[] = {{"open", "its kernels"},
                                  {"switch-rows"},
                                  {"sort-ascending sort-descending", "sort"},
                                  {"filter", "kernels"},
                                  {"where", "where"},
                                  {"export", "export"},
                                  {0}};

const PanelClass ranks_panel = {"ranks",
                                "Ranks",
                                ON_LIST,
                                TABLE_PANEL_FUNCTIONS,
                                .style = {"*", .bars = "compute_ns total_ns"},
                                .hints = rank_hints,
                                .describe = describe_ranks,
                                .tab = tab,
                                .open = open_rank,
                                .switch_rows = table_panel_next_root,
                                .redirect = redirect};
