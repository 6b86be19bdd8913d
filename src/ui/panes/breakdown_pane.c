/* How each GPU's time divides. */
#include "inspection.h"
#include "table_panel.h"

#include <countertop/draw/breakdown.h>

static void draw_detail(const Panel *panel, Canvas canvas)
{
    draw_time_shares((Canvas){canvas.grid, {canvas.area.x + 1, canvas.area.y, canvas.area.width - 2, 1}},
                     result_time_shares(panel->result));
    if (panel->result->footnote)
        draw_wrapped((Canvas){canvas.grid, {canvas.area.x + 1, canvas.area.y + 1, canvas.area.width - 2, 2}},
                     INK_FAINT, panel->result->footnote);
}

static void describe(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "GPU", "GPUs").text);
}

static const Hint hints[] = {
    {"open", "every field"}, {"where", "where"}, {"skip", "skip start-up"}, {"export", "export"}, {0}};

const PanelClass breakdown_panel = {
    "breakdown",          "Breakdown",        ON_LIST,          TABLE_PANEL_FUNCTIONS,
    .style = {"*"},       .hints = hints,     .detail_rows = 3, .draw_detail = draw_detail,
    .describe = describe, .open = open_record};
