/* Reads figures from a command's CSV. */
#pragma once

/* The number in that place, counted from 0, of those after `lead` on the line that begins with it. It is NaN
 * for an empty cell, and the test fails if there is no such line. */
double figure_after(const char *csv, const char *lead, int place);
