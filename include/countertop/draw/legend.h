/* The legend's colours on screen, and lines that explain them. */
#pragma once

#include <countertop/analysis/names/legend.h>
#include <countertop/base/units.h>
#include <countertop/draw/grid.h>

Ink legend_ink(LegendEntry entry);
/* `kernel` is interned. Without a legend it is the ink of plain bars. */
Ink kernel_ink(const Legend *legend, const char *kernel);

/* A colour with its name, and perhaps its share of some whole. */
typedef struct Swatch {
    Ink ink;
    const char *name;
    double percent; /* NaN for none */
} Swatch;

/* With one decimal, and empty for NaN. Only none at all reads as zero. */
Label share_label(double percent);
/* The width of the swatches in one row, with nothing cut but very long names. */
int swatches_width(const Swatch *swatches, size_t count);
/* The rows that they need in a width. */
int swatch_rows(const Swatch *swatches, size_t count, int width);
/* Draws them in order. If the rows are too few, long names are cut, and then the last shares are left out.
 * Returns the column after the last one. */
int draw_swatches(Canvas canvas, const Swatch *swatches, size_t count);
/* Sets a swatch without a share for each entry that is `shown`, and gives their number. */
size_t legend_swatches(const Legend *legend, const bool *shown, Swatch *swatches);
