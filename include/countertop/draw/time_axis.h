/* Round times along an axis, and their spelling. */
#pragma once

#include <countertop/draw/grid.h>

/* Two rows: a rule with ticks at round times, and their labels. Times count from the profile's start. */
void draw_time_axis(Canvas canvas, int64_t from, int64_t span);
/* The least of 1, 2, 5, 10, 20 and so on whose labels do not touch on an axis of so many cells. */
int64_t round_time_step(int64_t latest, int64_t span, int width);
/* Spells a time in the unit that suits `latest`, with the decimals that tell times `step` apart. */
void append_time(Text *text, int64_t time, int64_t latest, int64_t step);
/* The same exactly, as a formula spells it: 1.5ms. */
void append_time_literal(Text *text, int64_t time);
