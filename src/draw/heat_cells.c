/* The ramps: by colour, and by glyph where colour cannot carry them. */
#include "heatmap_layout.h"

#include <math.h>

static int step_at(double place, int steps)
{
    return MIN((int)(place * steps), steps - 1);
}

static Ink ink_at(ScaleKind kind, double place)
{
    return (Ink)(scale_diverges(kind) ? INK_DIVERGING + step_at(place, DIVERGING_STEPS)
                                      : INK_HEAT + step_at(place, HEAT_STEPS));
}

static Ink heat_ink(const Scale *scale, double score)
{
    return ink_at(scale->kind, scale_place(scale, score));
}

/* More ink is more. The ramps have an odd length, so that the median has the middle to itself. */
static Glyph glyph_at(const Grid *grid, ScaleKind kind, double place)
{
    enum { GLYPHS = 7 };
    const uint32_t *ramp = grid->ascii ? U".:-=+#@" : U"▁▂▃▄▅▆█";
    return (Glyph){grid->few_colours ? ramp[step_at(place, GLYPHS)] : U'█', (uint8_t)ink_at(kind, place)};
}

static const Glyph missing_glyph = {U'×', INK_RULE};

/* The left half is drawn first. Beside a missing one, a half stands on the terminal's own background. */
static void draw_half(Canvas canvas, HeatSpot spot, int y, Ink ink)
{
    Glyph glyph = canvas_get(canvas, spot.x, y);
    if (spot.right_half && glyph.character == U'▌')
        glyph.paper = (uint8_t)ink;
    else
        glyph = (Glyph){spot.right_half ? U'▐' : U'▌', (uint8_t)ink};
    canvas_put(canvas, spot.x, y, glyph);
}

/* The one score to paint a row with if all of it lies within half a step, or else NaN. Such a row may
 * straddle two steps, and would then look uneven. */
static double even_score(const Heatmap *heatmap, const double *scores)
{
    const Spread spread = spread_of(scores, heatmap->channels.count);
    const double width =
        scale_place(&heatmap->scale, spread.most) - scale_place(&heatmap->scale, spread.least);
    return !scale_diverges(heatmap->scale.kind) && spread.count > 0 && width < 0.5 / HEAT_STEPS ? spread.most
                                                                                                : NAN;
}

/* Rows that touch are told apart by a thin line, which only a cell of one colour can have. */
static void rule_off(Canvas canvas, const HeatLayout *layout, int y)
{
    if (canvas.grid->few_colours || layout->pitch > layout->lines ||
        (layout->halves == 1 && layout->lines == 1))
        return;
    for (int x = layout->cells_x; x < layout->cells_x + layout->cells_width; x++) {
        const Glyph glyph = canvas_get(canvas, x, y);
        if (glyph.character == U'█' || (glyph.character == U'▌' && glyph.paper == glyph.ink))
            canvas_put(canvas, x, y, (Glyph){U'▇', glyph.ink});
    }
}

void draw_heat_cells(Canvas canvas, const HeatLayout *layout, int y, const double *scores)
{
    const Scale *scale = &layout->heatmap->scale;
    const double even = even_score(layout->heatmap, scores);
    for (size_t i = 0; i < layout->heatmap->channels.count; i++) {
        const HeatSpot spot = heat_spot(layout, i);
        const double score = isnan(even) ? scores[i] : even;
        if (layout->halves > 1)
            canvas_fill(canvas, spot.x, y + spot.line, layout->halves / 2,
                        isnan(scores[i]) ? missing_glyph
                                         : glyph_at(canvas.grid, scale->kind, scale_place(scale, score)));
        else if (!isnan(scores[i]))
            draw_half(canvas, spot, y + spot.line, heat_ink(scale, score));
        else if (canvas_get(canvas, spot.x, y + spot.line).character == ' ')
            canvas_put(canvas, spot.x, y + spot.line, missing_glyph);
    }
    rule_off(canvas, layout, y);
}

static bool stands_out(uint8_t ink)
{
    if (ink >= INK_DIVERGING && ink < INK_DIVERGING + DIVERGING_STEPS)
        return abs(ink - INK_DIVERGING - DIVERGING_STEPS / 2) > 2;
    return ink >= INK_HEAT + HEAT_STEPS * 3 / 4 && ink < INK_HEAT + HEAT_STEPS;
}

void draw_heat_cursor(Canvas canvas, int x, int y)
{
    const Glyph cell = canvas_get(canvas, x, y);
    const uint8_t ink = stands_out(cell.ink) ? cell.ink : cell.paper;
    canvas_put(canvas, x, y,
               !stands_out(ink)           ? (Glyph){U'◆', INK_CURSOR_CELL}
               : canvas.grid->few_colours ? (Glyph){U'◆', ink, true}
                                          : (Glyph){U'◆', INK_HEAT, .paper = ink});
}

int draw_heat_legend(Canvas canvas, const Heatmap *heatmap, int y)
{
    Pen pen = pen_at(canvas, 1, y);
    if (heatmap->least.tag == VALUE_MISSING) {
        pen_write(&pen, INK_FAINT, "no cell has a value");
        return pen.x;
    }
    const int steps = scale_diverges(heatmap->scale.kind) ? DIVERGING_STEPS : HEAT_STEPS;
    const int width = canvas.area.width >= 100 ? 2 : 1;
    pen_write_whole(&pen, INK_TEXT, heat_label(heatmap, 0).text);
    pen.x++;
    for (int step = 0; step < steps; step++, pen.x += width)
        canvas_fill(canvas, pen.x, y, width,
                    glyph_at(canvas.grid, heatmap->scale.kind, (step + 0.5) / steps));
    pen.x++;
    pen_write_whole(&pen, INK_TEXT, heat_label(heatmap, 1).text);
    pen.x++;
    pen_write(&pen, INK_FAINT, heat_caption(heatmap->scale.kind));
    return pen.x;
}
