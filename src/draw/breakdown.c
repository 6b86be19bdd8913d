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

/* Where the idle time is the last part, what the host caused of it follows. */
static void describe_host_share(Text *text, const TimeShares *shares, bool briefly)
{
    text_clear(text);
    if (shares->idle_host_percent >= 1 && shares->percents[PART_UNRECORDED] == 0)
        text_printf(text, briefly ? " (host %s)" : " (%s waiting for the host)",
                    label_number(value_real(shares->idle_host_percent), UNIT_PERCENT, EVERY_DIGIT).text);
}

void draw_time_shares(Canvas row, const TimeShares *shares)
{
    Swatch swatches[PART_COUNT];
    size_t count = 0;
    Text host = {0};
    for (int brevity = 0;
         brevity < 3 &&
         (brevity == 0 || swatches_width(swatches, count) + text_width(text_string(&host)) > row.area.width);
         brevity++) {
        count = time_swatches(shares, brevity > 1, swatches);
        describe_host_share(&host, shares, brevity > 0);
    }
    Pen pen = pen_at(row, draw_swatches(row, swatches, count), 0);
    pen_write_whole(&pen, INK_TEXT, text_string(&host));
    text_done(&host);
    const int room = row.area.width - pen.x - BAR_GAP;
    if (count > 0 && room >= LEAST_BAR)
        draw_shares_bar(row, row.area.width - MIN(room, WIDEST_BAR), MIN(room, WIDEST_BAR), swatches, count);
}
