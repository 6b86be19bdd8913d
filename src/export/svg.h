/* What the SVG pictures are made of. They are for a white page, whatever the terminal's theme. */
#pragma once

#include "caption.h"

enum { SVG_WIDTH = 1280, SVG_MARGIN = 24, SVG_LINE = 18 };

/* Names are set in a fixed-width font, so that it is known how many characters fit. */
#define SVG_NAME_ADVANCE 6.65

typedef uint32_t Colour; /* 0xRRGGBB */

enum {
    COLOUR_GRID = 0xE4E7EB,
    COLOUR_AXIS = 0x9AA3AE,
    COLOUR_OTHER = 0x8296AD,
    COLOUR_HATCHED = 0x1000000, /* stripes, for what is not known */
};

typedef struct Box {
    double x;
    double y;
    double width;
    double height;
} Box;

typedef struct Svg {
    Text body;
    double y;                   /* how far down the page is used */
    Text tip;                   /* the tooltip of the next shape, which clears it */
    const Placement *placement; /* in the report; NULL for a file of its own */
    size_t coarseness;          /* what a picture divides its greatest number of shapes by */
    bool omits_tips;
    size_t rows_left_out; /* of the sheet, to keep to the placement */
} Svg;

void svg_box(Svg *svg, Box box, Colour fill);
void svg_dot(Svg *svg, double x, double y, double radius, Colour fill);
/* From the box's corner to the opposite one. `classes` are among bold and dashed. */
void svg_line(Svg *svg, Box box, Colour stroke, const char *classes);
/* `y` is the middle of the line. `classes` are among name, faint, warning, bold, middle and end. */
void svg_text(Svg *svg, double x, double y, const char *classes, const char *text);
/* The same in the font of names, cut to a width with an ellipsis. */
void svg_name(Svg *svg, double x, double y, double width, const char *classes, const char *text);
/* Text that is turned anticlockwise about its anchor. */
void svg_turned_text(Svg *svg, double x, double y, double degrees, const char *classes, const char *text);

Colour svg_legend_colour(LegendEntry entry);
/* From one colour at 0 to the other at 1. */
Colour svg_blend(Colour from, Colour to, double share);

/* Draws from `y` down, and moves it past what it drew. */
typedef bool SvgDrawer(Svg *svg, const Writer *writer, Task *task);
/* Writes the caption and the picture under it, as a whole document or as a figure in the report. */
bool svg_write(Writer *writer, Describer *describe, SvgDrawer *draw, Task *task);

/* The CSS for the classes above. The report has it once, for all its pictures. */
extern const char svg_style[];
