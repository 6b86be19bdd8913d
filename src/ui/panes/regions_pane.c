/* The regions of a CPU program, in the place of a GPU's kernels. */
#include "explorer_state.h"
#include "runs_pane.h"
#include "table_panel.h"

#include <countertop/view/regions.h>

static void open_region(Explorer *explorer, Panel *panel)
{
    const RegionKeys *regions = result_region_keys(panel->result);
    const Value key = regions->keys[sheet_row(&panel->result->sheet, panel->viewport.cursor)];
    Text scope = {0};
    append_test(&scope, regions->column, key);
    workspace_push(explorer_workspace(explorer), &runs_panel, explorer_intern(explorer, text_span(&scope)),
                   strings_printf(explorer->setup.engine->strings, "of %s",
                                  key.tag == VALUE_TEXT ? key.text : "no region"));
    text_done(&scope);
}

static void describe(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "region", "regions").text);
    if (panel->result->footnote) text_add(text, " · nesting not recorded");
}

static const char *tab(const Profile *profile)
{
    (void)profile;
    return "Regions";
}

static const Hint hints[] = {{"open", "its runs"},
                             {"filter", "filter"},
                             {"sort-ascending sort-descending", "sort"},
                             {"where", "where"},
                             {"derive", "derive"},
                             {"export", "export"},
                             {"explain", "explain"},
                             {0}};

const PanelClass regions_panel = {"regions",
                                  "Regions",
                                  ON_LIST,
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"calls total_ns percent self_ns *"},
                                  .hints = hints,
                                  .describe = describe,
                                  .tab = tab,
                                  .open = open_region};
