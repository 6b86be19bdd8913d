#include "band.h"

#include "explorer_state.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/breakdown.h>
#include <countertop/draw/kernel_summary.h>
#include <countertop/view/findings.h>

#include <math.h>

enum { LABEL_WIDTH = 10, LEAST_LISTED = 6, LEAST_WIDTH = 40, LEAST_WIDTH_FOR_A_SENTENCE = 110 };

static const PanelClass band_classes[BAND_QUERY_COUNT] = {
    [BAND_BREAKDOWN] = {"breakdown"}, [BAND_FINDINGS] = {"findings"}};

typedef struct BandRows {
    int breakdown;
    int legend;
    int finding;
} BandRows;

/* One colour needs no legend. */
static bool needs_legend(const Legend *legend)
{
    size_t colours = 0;
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++) colours += legend->has_kernel[entry];
    return colours > 1;
}

/* A list that was opened for one rank or finding has only the legend. */
static BandRows wanted_rows(const Panel *list)
{
    const bool is_root = !list->scope && list->area.width >= LEAST_WIDTH;
    return (BandRows){is_root &&
                          view_fits(view_find(band_classes[BAND_BREAKDOWN].view), list->result->profile),
                      needs_legend(list->result->legend),
                      !is_root                                        ? 0
                      : list->area.width < LEAST_WIDTH_FOR_A_SENTENCE ? 2
                                                                      : 1};
}

static int sum_of(BandRows rows)
{
    return rows.breakdown + rows.legend + rows.finding;
}

static BandRows given_rows(const Panel *list)
{
    const BandRows rows = wanted_rows(list);
    const int spare = list->area.height - 2 - (int)MIN(list->most_rows, LEAST_LISTED);
    return sum_of(rows) <= spare
               ? rows
               : (BandRows){.legend = spare + LEAST_LISTED / 2 > rows.legend ? rows.legend : 0};
}

int band_rows(const Panel *list)
{
    return sum_of(given_rows(list));
}

int band_rows_wanted(const Panel *list)
{
    return sum_of(wanted_rows(list));
}

/* Writes the label, and gives the rest of the rows. */
static Canvas labelled(Grid *grid, Rect rows, const char *label)
{
    Pen pen = pen_at((Canvas){grid, rows}, 1, 0);
    pen_write(&pen, INK_FAINT, label);
    return (Canvas){grid, {rows.x + LABEL_WIDTH + 1, rows.y, rows.width - LABEL_WIDTH - 2, rows.height}};
}

/* NULL, with a word on why, unless the panel's result is for what the list shows. */
static const Result *answer_of(const Panel *panel, const Workspace *workspace, Canvas row)
{
    if (panel && panel->result && !panel_is_outdated(panel) && panel->result->profile == workspace->profile)
        return panel->result;
    Pen pen = pen_at(row, 0, 0);
    pen_write(&pen, INK_FAINT, panel && panel->failure.kind != ERROR_NONE ? panel->failure.message : "…");
    return NULL;
}

static bool is_family(const Legend *legend, const Swatch *swatch)
{
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++)
        if (legend->is_family[entry] && legend_ink(entry) == swatch->ink) return true;
    return false;
}

/* Families give way first, since the list has their names beside their colours. */
static void draw_legend(Canvas rows, const Result *result)
{
    Swatch swatches[LEGEND_ENTRY_COUNT];
    size_t count = kernel_swatches(result, swatches);
    for (size_t i = count; i-- > 0 && swatch_rows(swatches, count, rows.area.width) > rows.area.height;)
        if (is_family(result->legend, &swatches[i]))
            memmove(swatches + i, swatches + i + 1, (--count - i) * sizeof *swatches);
    draw_swatches(rows, swatches, count);
}

/* Writes as many whole words as fit, and goes on in the next row if there is one. */
static void write_flowing(Pen *pen, Ink ink, const char *text)
{
    Span rest = span_of(text);
    if (pen->y + 1 < pen->canvas.area.height && text_width(text) > pen->end - pen->x) {
        Span head = utf8_head(rest, (size_t)MAX(pen->end - pen->x + 1, 0));
        while (head.length > 0 && head.bytes[head.length - 1] != ' ') head.length--;
        pen_span(pen, ink, span_trim(head));
        rest = span_after(rest, head.length);
        *pen = pen_at(pen->canvas, 0, pen->y + 1);
    }
    pen_span(pen, ink, rest);
}

static void write_finding(Pen *pen, const FindingRow *top)
{
    enum { LEAST_SUBJECT = 28 };
    const char *sentence = top->headline ? top->headline : top->evidence;
    const int room = pen->end * pen->canvas.area.height - text_width(sentence) - 2;
    Pen subject = pen_within(pen->canvas, 0, 0, MIN(MAX(room, LEAST_SUBJECT), pen->end / 2));
    pen_span(&subject, INK_HEADING,
             top->kernel == top->subject ? kernel_without_signature(span_of(top->subject))
                                         : span_of(top->subject));
    pen->x = subject.x;
    pen_write(pen, INK_TEXT, ": ");
    write_flowing(pen, INK_TEXT, sentence);
    const Label figure = label_number(value_real(top->stake), UNIT_NANOSECONDS, SHORTEN_LARGE);
    if (isnan(top->stake) || strstr(sentence, figure.text)) return;
    const bool has_own_row = pen->y + 1 < pen->canvas.area.height;
    if (has_own_row) *pen = pen_at(pen->canvas, 0, pen->y + 1);
    Text stake = {0};
    text_printf(&stake, "%s%s at stake", has_own_row ? "" : " · ", figure.text);
    pen_write_whole(pen, INK_FAINT, text_string(&stake));
    text_done(&stake);
}

static void draw_finding(const Explorer *explorer, Canvas rows, const Result *result)
{
    const FindingList *list = result_findings(result);
    Pen pen = pen_at(rows, 0, 0);
    if (list->findings > 0)
        write_finding(&pen, finding_at(result, 0));
    else
        pen_write(&pen, INK_FAINT, list->skipped > 0 ? "none, but not every rule had its data" : "none");
    Text key = {0};
    keymap_append_keys(&explorer->keymap, action_named(span_of("findings")), 1, &key);
    static const char label[] = " Findings";
    if (key.length > 0 && pen.end - pen.x > text_width(text_string(&key)) + text_width(label) + 1) {
        pen_write_last(&pen, INK_FAINT, label);
        pen_write_last(&pen, INK_KEY, text_string(&key));
    }
    text_done(&key);
}

void band_draw(const Explorer *explorer, const Panel *list, Canvas pane)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const BandRows rows = given_rows(list);
    Rect rest = pane.area;
    rect_take_top(&rest, 1);
    if (list->result->selected == 0) return;
    if (rows.breakdown > 0) {
        const Canvas row = labelled(pane.grid, rect_take_top(&rest, 1), "GPU time");
        const Result *result = answer_of(workspace->band[BAND_BREAKDOWN], workspace, row);
        if (result) draw_time_shares(row, result_time_shares(result));
    }
    if (rows.legend > 0)
        draw_legend(labelled(pane.grid, rect_take_top(&rest, rows.legend), "kernels"), list->result);
    if (rows.finding > 0) {
        const Canvas row = labelled(pane.grid, rect_take_top(&rest, rows.finding), "finding");
        const Result *result = answer_of(workspace->band[BAND_FINDINGS], workspace, row);
        if (result) draw_finding(explorer, row, result);
    }
}

/* Findings take long, so their pane takes the band's. The band asks with the pane's own strings, because
 * query_equals compares pointers. */
static void pair_with_pane(Workspace *workspace, Panel *const *band)
{
    Panel *own = workspace_root_of(workspace, (*band)->class->view);
    if (!own) return;
    (*band)->own.view = own->class->view;
    (*band)->own.columns = own->class->columns;
    own->twin = band;
}

void band_update(Workspace *workspace, Jobs *jobs, const Engine *engine, bool is_in_view, bool may_start)
{
    const Panel *list = workspace_panel(workspace, KERNEL_PANE);
    const bool is_shown = is_in_view && list && list == workspace_root(workspace, KERNEL_PANE) &&
                          list->result && list->result->legend &&
                          (!workspace->profile->partial || workspace->profile->following);
    const BandRows rows = is_shown ? given_rows(list) : (BandRows){0};
    for (BandQuery query = 0; query < BAND_QUERY_COUNT; query++) {
        Panel **panel = &workspace->band[query];
        if ((query == BAND_BREAKDOWN ? rows.breakdown : rows.finding) == 0) {
            if (*panel) panel_rest(*panel);
            continue;
        }
        if (!*panel) *panel = panel_new(&band_classes[query], &workspace->criteria);
        if (query == BAND_FINDINGS) pair_with_pane(workspace, panel);
        (*panel)->settled =
            panel_choices(*panel); /* so that a failure here takes back no choice of the user's */
        Error unused;
        panel_update(*panel, jobs, engine, workspace->profile, may_start, &unused);
        may_start &= !(*panel)->query_job;
    }
}
