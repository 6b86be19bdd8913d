/* Blocks and lines are drawn as shapes, because a font's own leave seams between the cells. */
#include "grid_svg.h"

#include "palette.h"

#include <countertop/base/memory.h>
#include <countertop/base/utf8.h>

enum { CELL_WIDTH = 8, CELL_HEIGHT = 16, BASELINE = 12, MARGIN = 12 };
enum { TERMINAL_TEXT = 0xD4D4D4, TERMINAL_BACKGROUND = 0x14161A, DIRECT_COLOURS = 1 << 24 };

typedef struct Cell {
    uint32_t character;
    int colour;
    int background;
    bool is_bold;
} Cell;

static Cell cell_at(const Grid *grid, const Theme *theme, int x, int y)
{
    const Glyph glyph = grid_at(grid, x, y);
    Paint paint = palette_paint(theme, glyph.ink, DIRECT_COLOURS);
    if (glyph.paper) paint.background = palette_paint(theme, glyph.paper, DIRECT_COLOURS).foreground;
    const int front = paint.foreground == DEFAULT_COLOUR ? TERMINAL_TEXT : paint.foreground;
    const int back = paint.background == DEFAULT_COLOUR ? TERMINAL_BACKGROUND : paint.background;
    const bool swaps = glyph.inverse != ((paint.attributes & ATTRIBUTE_REVERSE) != 0);
    return (Cell){glyph.character, swaps ? back : front, swaps ? front : back,
                  (paint.attributes & ATTRIBUTE_BOLD) != 0};
}

/* The part of its cell that a character fills; one without width for a character that the font draws. */
static Rect shape_of(uint32_t character)
{
    static const struct {
        uint32_t character;
        Rect shape;
    } shapes[] = {{U'─', {0, 8, 8, 1}},  {U'┬', {0, 8, 8, 1}},  {U'━', {0, 7, 8, 3}}, {U'╸', {0, 7, 4, 3}},
                  {U'│', {3, 0, 1, 16}}, {U'▐', {4, 0, 4, 16}}, {U'■', {0, 4, 7, 8}}};
    const int eighths_high = (int)character - (int)U'▁' + 1;
    const int eighths_wide = (int)U'▏' - (int)character + 1;
    if (eighths_high >= 1 && eighths_high <= 8)
        return (Rect){0, CELL_HEIGHT - eighths_high * CELL_HEIGHT / 8, CELL_WIDTH,
                      eighths_high * CELL_HEIGHT / 8};
    if (eighths_wide >= 1 && eighths_wide <= 8)
        return (Rect){0, 0, eighths_wide * CELL_WIDTH / 8, CELL_HEIGHT};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        if (shapes[i].character == character) return shapes[i].shape;
    return (Rect){0};
}

/* The shape lies in the cell at `x` and `y`. */
static void append_shape(Text *out, int x, int y, Rect shape, int colour)
{
    text_printf(out, "<path d=\"M%d %dh%dv%dh-%dz\" fill=\"#%06x\"/>", x * CELL_WIDTH + shape.x,
                y * CELL_HEIGHT + shape.y, shape.width, shape.height, shape.width, (unsigned)colour);
}

static void append_backgrounds(Text *out, const Cell *row, int width, int y)
{
    for (int x = 0, end = 1; x < width; x = end++) {
        while (end < width && row[end].background == row[x].background) end++;
        if (row[x].background != TERMINAL_BACKGROUND)
            append_shape(out, x, y, (Rect){0, 0, (end - x) * CELL_WIDTH, CELL_HEIGHT}, row[x].background);
    }
}

static bool is_text(Cell cell)
{
    return cell.character != ' ' && shape_of(cell.character).width == 0;
}

/* Whether `next` can be drawn in one element with `first`. */
static bool continues(Cell first, Cell next)
{
    if (next.colour != first.colour || next.is_bold != first.is_bold) return false;
    if (is_text(first)) return is_text(next);
    return next.character == first.character && shape_of(first.character).width == CELL_WIDTH;
}

/* The word's length is given, so that the columns line up in any font. */
static void append_word(Text *out, const Cell *row, int x, int end, int y)
{
    text_printf(out, "<text x=\"%d\" y=\"%d\" textLength=\"%d\" fill=\"#%06x\"%s>", x * CELL_WIDTH,
                y * CELL_HEIGHT + BASELINE, (end - x) * CELL_WIDTH, (unsigned)row[x].colour,
                row[x].is_bold ? " font-weight=\"bold\"" : "");
    for (; x < end; x++) {
        const uint32_t character = row[x].character;
        if (character == '<' || character == '>' || character == '&')
            text_printf(out, "&#%u;", character);
        else if (character != 0)
            utf8_append(out, character);
    }
    text_add(out, "</text>");
}

static void append_characters(Text *out, const Cell *row, int width, int y)
{
    for (int x = 0, end = 1; x < width; x = end++) {
        while (end < width && continues(row[x], row[end])) end++;
        Rect shape = shape_of(row[x].character);
        shape.width *= end - x;
        if (shape.width > 0) append_shape(out, x, y, shape, row[x].colour);
        for (int tick = x; row[x].character == U'┬' && tick < end; tick++)
            append_shape(out, tick, y, (Rect){3, CELL_HEIGHT / 2, 1, CELL_HEIGHT / 2}, row[x].colour);
        if (is_text(row[x])) append_word(out, row, x, end, y);
    }
}

void grid_append_svg(Text *out, const Grid *grid, const Theme *theme)
{
    const int width = grid->width * CELL_WIDTH + 2 * MARGIN;
    const int height = grid->height * CELL_HEIGHT + 2 * MARGIN;
    text_printf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
        "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#%06x\"/>\n"
        "<g transform=\"translate(%d %d)\" shape-rendering=\"crispEdges\" font-size=\"13.3\" "
        "font-family=\"'DejaVu Sans Mono',Menlo,Consolas,monospace\">\n",
        width, height, width, height, TERMINAL_BACKGROUND, MARGIN, MARGIN);
    Cell *row = memory_new((size_t)grid->width, sizeof *row);
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) row[x] = cell_at(grid, theme, x, y);
        append_backgrounds(out, row, grid->width, y);
        append_characters(out, row, grid->width, y);
        text_add_char(out, '\n');
    }
    free(row);
    text_add(out, "</g>\n</svg>\n");
}
