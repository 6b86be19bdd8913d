/* Fits a theme's 256 colours to what a terminal has. */
#pragma once

/* The terminal's number for a colour; -1, the default, stays. `available` is at least 8. */
int palette_fit(int colour, int available);
