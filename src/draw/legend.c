#include <countertop/draw/legend.h>

#include <math.h>

enum { SWATCH_GAP = 2, WIDEST_NAME = 32, NARROWEST_NAME = 13 };

_Static_assert((int)LEGEND_OTHER == (int)KERNEL_INKS, "each entry before the last has a kernel ink");

Ink legend_ink(LegendEntry entry)
{
    return entry == LEGEND_OTHER ? INK_FAINT : (Ink)(INK_KERNEL + (int)entry);
}

Ink kernel_ink(const Legend *legend, const char *kernel)
{
    return legend ? legend_ink(legend_entry(legend, string_id(kernel))) : INK_BAR;
}

/* How much of each swatch is written. */
typedef struct Wording {
    int name_width;
    size_t shares; /* so many of the first swatches have theirs */
} Wording;

Label share_label(double percent)
{
    if (isnan(percent)) return (Label){""};
    if (percent > 0 && percent < 0.1) return (Label){"<0.1 %"};
    return label_number(value_real(percent), UNIT_PERCENT, EVERY_DIGIT);
}

/* Returns the rows that the swatches take, and sets the column after the last. A canvas with no height only
 * measures. */
static int write_swatches(Canvas canvas, const Swatch *swatches, size_t count, Wording wording, int *end)
{
    int y = 0;
    *end = 0;
    for (size_t i = 0; i < count; i++) {
        const Label share = share_label(i < wording.shares ? swatches[i].percent : NAN);
        const int name_width = MIN(text_width(swatches[i].name), wording.name_width);
        const int width = 2 + name_width + (share.text[0] ? 1 + text_width(share.text) : 0);
        int x = i == 0 ? 0 : *end + SWATCH_GAP;
        if (i > 0 && x + width > canvas.area.width) x = 0, y++;
        canvas_put(canvas, x, y, (Glyph){U'■', (uint8_t)swatches[i].ink});
        Pen pen = pen_within(canvas, x + 2, y, name_width);
        pen_write(&pen, INK_TEXT, swatches[i].name);
        pen = pen_at(canvas, x + 3 + name_width, y);
        pen_write_whole(&pen, INK_TEXT, share.text);
        *end = x + width;
    }
    return y + (count > 0);
}

static int rows_with(const Swatch *swatches, size_t count, int width, Wording wording)
{
    int end = 0;
    return write_swatches((Canvas){&(Grid){0}, {.width = width}}, swatches, count, wording, &end);
}

int swatches_width(const Swatch *swatches, size_t count)
{
    int end = 0;
    write_swatches((Canvas){&(Grid){0}, {.width = INT16_MAX}}, swatches, count, (Wording){WIDEST_NAME, count},
                   &end);
    return end;
}

int swatch_rows(const Swatch *swatches, size_t count, int width)
{
    return rows_with(swatches, count, width, (Wording){NARROWEST_NAME, count});
}

int draw_swatches(Canvas canvas, const Swatch *swatches, size_t count)
{
    Wording wording = {WIDEST_NAME, count};
    while (wording.shares > 0 &&
           rows_with(swatches, count, canvas.area.width, wording) > canvas.area.height) {
        if (wording.name_width > NARROWEST_NAME)
            wording.name_width--;
        else
            wording.shares--;
    }
    int end = 0;
    write_swatches(canvas, swatches, count, wording, &end);
    return end;
}

size_t legend_swatches(const Legend *legend, const bool *shown, Swatch *swatches)
{
    size_t count = 0;
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++)
        if (shown[entry]) swatches[count++] = (Swatch){legend_ink(entry), legend->names[entry], NAN};
    return count;
}
