#include "text_picture.h"

#include "text_fit.h"

#include <countertop/base/utf8.h>

enum { CAPTION_LINES = 4 };

Grid blank_grid(const Writer *writer, int height)
{
    Grid grid = {.few_colours = true, .ascii = writer->setup->ascii};
    grid_reset(&grid, (int)text_columns(writer), height);
    return grid;
}

Rect whole_of(const Grid *grid)
{
    return (Rect){0, 0, grid->width, grid->height};
}

/* Inverse video fills a cell from the right, which plain text can do only by halves. */
static uint32_t plain_character(Glyph glyph)
{
    if (!glyph.inverse || glyph.character <= U'█' || glyph.character > U'▏') return glyph.character;
    return glyph.character >= U'▎' ? U'█' : U'▐';
}

static int used_width(const Grid *grid, int y)
{
    int width = grid->width;
    while (width > 0 && grid_at(grid, width - 1, y).character == ' ') width--;
    return width;
}

void print_grid(Writer *writer, Grid *grid)
{
    int top = 0;
    int bottom = grid->height;
    while (top < bottom && used_width(grid, top) == 0) top++;
    while (top < bottom && used_width(grid, bottom - 1) == 0) bottom--;
    for (int y = top; y < bottom; y++) {
        for (int x = 0, width = used_width(grid, y); x < width; x++) {
            const uint32_t character = plain_character(grid_at(grid, x, y));
            if (grid->ascii)
                text_add_char(&writer->out, ascii_for(character ? character : ' '));
            else if (character)
                utf8_append(&writer->out, character);
        }
        text_add_char(&writer->out, '\n');
    }
    grid_done(grid);
}

void print_words(Writer *writer, const char *words)
{
    Grid grid = blank_grid(writer, CAPTION_LINES);
    draw_wrapped((Canvas){&grid, {1, 0, grid.width - 1, grid.height}}, INK_TEXT, words);
    print_grid(writer, &grid);
}

bool print_caption(Writer *writer, Result *result, Describer *describe, Task *task)
{
    Caption caption;
    const bool done = caption_init(&caption, result, writer->setup, describe, task);
    print_words(writer, text_string(&caption.title));
    print_words(writer, text_string(&caption.details));
    print_words(writer, text_string(&caption.filter));
    print_words(writer, text_string(&caption.doubt));
    text_add_char(&writer->out, '\n');
    caption_done(&caption);
    return done;
}
