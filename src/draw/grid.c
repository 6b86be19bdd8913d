#include <countertop/draw/grid.h>

#include <countertop/base/memory.h>
#include <countertop/base/utf8.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void grid_reset(Grid *grid, int width, int height)
{
    const size_t count = (size_t)width * (size_t)height;
    grid->glyphs = memory_resize(grid->glyphs, count, sizeof *grid->glyphs);
    for (size_t i = 0; i < count; i++) grid->glyphs[i] = (Glyph){' '};
    grid->width = width;
    grid->height = height;
    grid->caret_x = grid->caret_y = -1;
}

void grid_done(Grid *grid)
{
    free(grid->glyphs);
    *grid = (Grid){0};
}

char ascii_for(uint32_t character)
{
    static const uint32_t drawn[] = U"µ…·–×─━│┬▲▼‹›●◆█▉▊▋▌▍▎▏▇▆▅▄▃▂▁░▒▓←→↑↓╭╮╰╯└┤◀▶▸▾•╸╱↳■▐▮";
    static const char plain[] = "u~--x-=|+^v<>*X#####|||###==__:+%<>^v++++++<>>vo-/+#|#";
    _Static_assert(COUNT_OF(drawn) == COUNT_OF(plain), "each drawn character has a plain one");
    if (character < 0x80) return (char)character;
    for (size_t i = 0; drawn[i]; i++)
        if (drawn[i] == character) return plain[i];
    return '?';
}

uint32_t small_font_for(uint32_t character)
{
    static const uint32_t drawn[] = U"µ·─│┬└┤←→↑↓░▒■█▉▊▋▌▍▎▏▐▇▆▅▄▃╭╮╰╯";
    static const uint32_t plain[] = U"µ·─│┬└┤←→↑↓░▒■█████││││███▒▒┌┐└┘";
    _Static_assert(COUNT_OF(drawn) == COUNT_OF(plain), "each drawn character has a plain one");
    for (size_t i = 0; drawn[i]; i++)
        if (drawn[i] == character) return plain[i];
    return ascii_for(character) == '?' ? character : (uint32_t)ascii_for(character);
}

Rect rect_take_top(Rect *rect, int rows)
{
    const Rect taken = {rect->x, rect->y, rect->width, MAX(MIN(rows, rect->height), 0)};
    rect->y += taken.height;
    rect->height -= taken.height;
    return taken;
}

Rect rect_take_bottom(Rect *rect, int rows)
{
    rows = MAX(MIN(rows, rect->height), 0);
    rect->height -= rows;
    return (Rect){rect->x, rect->y + rect->height, rect->width, rows};
}

void canvas_put(Canvas canvas, int x, int y, Glyph glyph)
{
    if (x < 0 || y < 0 || x >= canvas.area.width || y >= canvas.area.height) return;
    x += canvas.area.x;
    y += canvas.area.y;
    const Grid *grid = canvas.grid;
    if (x >= grid->width || y >= grid->height) return;
    Glyph *cell = &grid->glyphs[(size_t)y * (size_t)grid->width + (size_t)x];
    /* Overwriting half of a wide character takes the other half with it. */
    if (cell->character == 0 && x > 0) cell[-1] = (Glyph){' ', cell[-1].ink, cell[-1].inverse};
    if (x + 1 < grid->width && cell[1].character == 0) cell[1].character = ' ';
    *cell = glyph;
}

Glyph canvas_get(Canvas canvas, int x, int y)
{
    const bool inside = x >= 0 && y >= 0 && x < canvas.area.width && y < canvas.area.height &&
                        canvas.area.x + x < canvas.grid->width && canvas.area.y + y < canvas.grid->height;
    return inside ? grid_at(canvas.grid, canvas.area.x + x, canvas.area.y + y) : (Glyph){0};
}

void canvas_fill(Canvas canvas, int x, int y, int width, Glyph glyph)
{
    for (int i = 0; i < width; i++) canvas_put(canvas, x + i, y, glyph);
}

Pen pen_at(Canvas canvas, int x, int y)
{
    return (Pen){canvas, x, y, canvas.area.width};
}

Pen pen_within(Canvas canvas, int x, int y, int width)
{
    return (Pen){canvas, x, y, MIN(x + width, canvas.area.width)};
}

/* Whether the character combines with the one before. Joiners, direction marks and variation selectors are
 * left out, because terminals disagree on the width of the result, and some would reorder the line. */
static bool is_accent(uint32_t character)
{
    return character < 0xFE00 && character != 0x61C && (character < 0x180B || character > 0x180F) &&
           (character < 0x2000 || character > 0x206F);
}

static void add_accent(Glyph *glyph, uint32_t character)
{
    const size_t place = glyph->accents[0] != 0;
    if (is_accent(character) && glyph->accents[place] == 0) glyph->accents[place] = (uint16_t)character;
}

/* Takes a character off the text, with any that combine with it. */
static Glyph next_glyph(Span *text)
{
    Glyph glyph = {character_printable(utf8_next(text))};
    for (Span rest = *text; rest.length > 0; *text = rest) {
        const uint32_t character = utf8_next(&rest);
        if (character_width(character) > 0) break;
        add_accent(&glyph, character);
    }
    return glyph;
}

void pen_span(Pen *pen, Ink ink, Span text)
{
    if (pen->x >= pen->end) return;
    const size_t room = (size_t)(pen->end - pen->x);
    const bool fits = utf8_head(text, room).length == text.length;
    for (Span rest = fits ? text : utf8_head(text, room - 1); rest.length > 0;) {
        Glyph glyph = next_glyph(&rest);
        glyph.ink = (uint8_t)ink;
        glyph.inverse = pen->inverse;
        const int width = character_width(glyph.character);
        for (int i = 0; i < width; i++)
            canvas_put(pen->canvas, pen->x++, pen->y, i == 0 ? glyph : (Glyph){0, glyph.ink, glyph.inverse});
    }
    if (fits) return;
    canvas_put(pen->canvas, pen->x, pen->y, (Glyph){U'…', (uint8_t)ink, pen->inverse});
    pen->x = pen->end;
}

void pen_write(Pen *pen, Ink ink, const char *text)
{
    pen_span(pen, ink, span_of(text));
}

void pen_printf(Pen *pen, Ink ink, const char *format, ...)
{
    char text[2048]; /* wider than any screen */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_write(pen, ink, text);
}

int text_width(const char *text)
{
    return (int)utf8_width(span_of(text));
}

bool pen_write_whole(Pen *pen, Ink ink, const char *text)
{
    if (text_width(text) > pen->end - pen->x) return false;
    pen_write(pen, ink, text);
    return true;
}

bool pen_write_last(Pen *pen, Ink ink, const char *text)
{
    Pen last = *pen;
    last.x = pen->end - text_width(text);
    if (last.x < pen->x) return false;
    pen->end = last.x;
    pen_write(&last, ink, text);
    return true;
}

static int eighths_of(double share, int cells)
{
    return share > 0 ? MAX((int)lround(MIN(share, 1) * cells * 8), 1) : 0;
}

void draw_bar(Canvas canvas, int x, int y, int width, double share, Ink ink)
{
    for (int left = eighths_of(share, width); left > 0; left -= 8)
        canvas_put(canvas, x++, y, (Glyph){U'█' + 8 - (uint32_t)MIN(left, 8), (uint8_t)ink});
}

void draw_column(Canvas canvas, Rect area, double share, Ink ink)
{
    int y = area.y + area.height - 1;
    for (int left = eighths_of(share, area.height); left > 0; left -= 8)
        canvas_fill(canvas, area.x, y--, area.width,
                    (Glyph){U'▁' - 1 + (uint32_t)MIN(left, 8), (uint8_t)ink});
}

void draw_meter(Canvas canvas, Rect row, double share, Ink ink, Ink track)
{
    const int halves = (eighths_of(share, row.width) + 2) / 4;
    canvas_fill(canvas, row.x, row.y, row.width, (Glyph){U'·', (uint8_t)track});
    canvas_fill(canvas, row.x, row.y, halves / 2, (Glyph){U'━', (uint8_t)ink});
    if (halves % 2 == 1 || (halves == 0 && share > 0))
        canvas_put(canvas, row.x + halves / 2, row.y, (Glyph){U'╸', (uint8_t)ink});
}

/* Whether the space at `place` stands between a number and its unit. */
static bool binds_unit(Span text, size_t place)
{
    Span rest = span_after(text, place);
    Span unit;
    if (!is_digit(text.bytes[place - 1]) || !span_next_word(&rest, &unit)) return false;
    while (unit.length > 0 && strchr(".,;:)", unit.bytes[unit.length - 1])) unit.length--;
    return span_is_among(unit, "% ns µs ms s");
}

/* The words at the start of a text that fit on one line. */
static Span first_line(Span text, int width)
{
    Span line = utf8_head(text, (size_t)width);
    size_t end = line.length;
    while (line.length < text.length && end > 0 && (text.bytes[end] != ' ' || binds_unit(text, end))) end--;
    if (end > 0) line.length = end;
    return line;
}

int wrapped_height(const char *text, int width)
{
    int height = 0;
    for (Span rest = span_of(text); width > 1 && rest.length > 0; height++)
        rest = span_trim(span_after(rest, first_line(rest, width).length));
    return height;
}

int draw_wrapped(Canvas canvas, Ink ink, const char *text)
{
    Span rest = span_of(text);
    int y = 0;
    for (; y < canvas.area.height && canvas.area.width > 0 && rest.length > 0; y++) {
        const Span line = y + 1 < canvas.area.height ? first_line(rest, canvas.area.width) : rest;
        Pen pen = pen_at(canvas, 0, y);
        pen_span(&pen, ink, line);
        rest = span_trim(span_after(rest, line.length));
    }
    return y;
}
