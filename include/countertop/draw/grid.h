/* A screen in memory. All drawing fills one, and only the terminal layer copies it out. */
#pragma once

#include <countertop/draw/theme.h>

typedef struct Glyph {
    uint32_t character; /* 0 in the second cell of a wide one */
    uint8_t ink;
    bool inverse;
    uint8_t paper;       /* an ink of the ramps whose colour is the background; 0 for the ink's own */
    uint16_t accents[2]; /* combining characters over it; 0 for none */
} Glyph;

typedef struct Grid {
    int width;
    int height;
    Glyph *glyphs;
    bool few_colours; /* the heat ramp must then work by glyph */
    bool ascii;       /* it will be shown through ascii_for or small_font_for */
    int caret_x;      /* where typing goes; -1 for nowhere */
    int caret_y;
} Grid;

/* Blanks a grid, which may be zeroed, at a new size. */
void grid_reset(Grid *grid, int width, int height);
void grid_done(Grid *grid);

static inline Glyph grid_at(const Grid *grid, int x, int y)
{
    return grid->glyphs[(size_t)y * (size_t)grid->width + (size_t)x];
}

/* The nearest that ASCII has, for a terminal without UTF-8. */
char ascii_for(uint32_t character);
/* The same for the Linux console, whose fonts have only a few of the lines and blocks. */
uint32_t small_font_for(uint32_t character);

typedef struct Rect {
    int x;
    int y;
    int width;
    int height;
} Rect;

/* Take rows off the top or the bottom, as many as there are. */
Rect rect_take_top(Rect *rect, int rows);
Rect rect_take_bottom(Rect *rect, int rows);

/* Part of a grid, with its own coordinates. What falls outside is dropped. */
typedef struct Canvas {
    Grid *grid;
    Rect area;
} Canvas;

void canvas_put(Canvas canvas, int x, int y, Glyph glyph);
/* A zeroed one outside. */
Glyph canvas_get(Canvas canvas, int x, int y);
void canvas_fill(Canvas canvas, int x, int y, int width, Glyph glyph);

/* Writes along one row, up to `end`. Text that does not fit ends in an ellipsis. */
typedef struct Pen {
    Canvas canvas;
    int x;
    int y;
    int end;
    bool inverse;
} Pen;

Pen pen_at(Canvas canvas, int x, int y);
/* A pen that may use `width` cells. */
Pen pen_within(Canvas canvas, int x, int y, int width);
void pen_span(Pen *pen, Ink ink, Span text);
void pen_write(Pen *pen, Ink ink, const char *text);
void pen_printf(Pen *pen, Ink ink, const char *format, ...) PRINTF_LIKE(3);
/* Writes all of the text or none: a number that was cut short would be a wrong one. */
bool pen_write_whole(Pen *pen, Ink ink, const char *text);
/* The same, against the pen's end, which then moves before it. */
bool pen_write_last(Pen *pen, Ink ink, const char *text);

/* Fills the canvas with text, broken between words. Gives the rows that it took. */
int draw_wrapped(Canvas canvas, Ink ink, const char *text);
/* The rows that it would take for all of the text. */
int wrapped_height(const char *text, int width);
int text_width(const char *text);

/* A horizontal bar, `share` of `width` cells long, to an eighth of a cell. Only zero is invisible. */
void draw_bar(Canvas canvas, int x, int y, int width, double share, Ink ink);
/* The same upward, in `area`. */
void draw_column(Canvas canvas, Rect area, double share, Ink ink);
/* A thin bar on a track, to half a cell, so that those of neighbouring rows stay apart. */
void draw_meter(Canvas canvas, Rect row, double share, Ink ink, Ink track);
