#include <countertop/draw/breakdown.h>

#include <math.h>

enum { LEAST_BAR = 10, WIDEST_BAR = 60, BAR_GAP = 2 };

static void draw_shares_bar(Canvas row, int x, int width, const Swatch *swatches, size_t count)
{
    double before = 0;
    for (size_t i = 0; i < count; i++) {
        const int from = (int)lround(before / 100 * width);
        before += swatches[i].percent;
        canvas_fill(row, x + from, 0, (int)lround(before / 100 * width) - from,
                    (Glyph){swatches[i].ink == INK_RULE ? U'─' : U'━', (uint8_t)swatches[i].ink});
    }
}

size_t time_swatches(const TimeShares *shares, bool briefly, Swatch *swatches)
{
    const struct {
        Ink ink;
        const char *names[2];
    } parts[PART_COUNT] = {
        [PART_COMPUTE] = {INK_TEXT, {"compute", "compute"}},
        [PART_COMMUNICATION] = {legend_ink(LEGEND_COMMUNICATION), {"exposed communication", "comm."}},
        [PART_COPY] = {legend_ink(LEGEND_COPY), {"exposed copies", "copies"}},
        [PART_IDLE] = {INK_RULE, {shares->is_serialised ? "idle while counters were read" : "idle", "idle"}},
        [PART_UNRECORDED] = {INK_RULE, {"not recorded", "unrecorded"}}};
    size_t count = 0;
    for (TimePart part = 0; part < PART_COUNT; part++)
        if (shares->percents[part] > 0)
            swatches[count++] = (Swatch){parts[part].ink, parts[part].names[briefly], shares->percents[part]};
    return count;
}

void draw_time_shares(Canvas row, const TimeShares *shares)
{
    Swatch swatches[PART_COUNT];
    size_t count = time_swatches(shares, false, swatches);
    if (swatches_width(swatches, count) > row.area.width) count = time_swatches(shares, true, swatches);
    const int room = row.area.width - draw_swatches(row, swatches, count) - BAR_GAP;
    if (count > 0 && room >= LEAST_BAR)
        draw_shares_bar(row, row.area.width - MIN(room, WIDEST_BAR), MIN(room, WIDEST_BAR), swatches, count);
}
