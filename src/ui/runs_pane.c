#include "panes.h"

static void open_run(Explorer *explorer, Panel *panel)
{
    if (panel->own.by)
        open_members(explorer, panel, &runs_panel);
    else
        open_record(explorer, panel);
}

static const Hint hints[] = {
    {"open", "open"},       {"sort-ascending sort-descending", "sort"},
    {"where", "where"},     {"derive", "derive"},
    {"export", "export"},   {"by", "group"},
    {"explain", "explain"}, {"filter", "filter"},
    {"mark", "mark"},       {0},
};

const PanelClass runs_panel = {
    "runs",
    "Runs",
    TABLE_PANEL_FUNCTIONS,
    .style =
        {"runs ipc * runtime_s power_sys energy_j frequency papi_tot_cyc papi_tot_ins power_cpu power_mem +"},
    .hints = hints,
    .open = open_run};
