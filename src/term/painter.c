#include "painter.h"

#include "palette.h"

#include <countertop/base/memory.h>

#include <wchar.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>

enum { RAMP_COLOURS = 256, RAMP_INKS = INK_KERNEL - INK_HEAT };

struct Painter {
    Font font;
    int colours; /* 0 for none */
    bool default_colours;
    bool has_theme;
    Theme theme; /* from which the members below were made */
    attr_t attributes[INK_COUNT];
    short pairs[INK_COUNT];
};

Painter *painter_new(Font font)
{
    const char *no_colour = getenv("NO_COLOR");
    const bool coloured =
        !(no_colour && no_colour[0]) && has_colors() && start_color() == OK && COLOR_PAIRS > INK_COUNT;
    const Painter painter = {font, coloured ? COLORS : 0, coloured && use_default_colors() == OK};
    return memory_copy(&painter, 1, sizeof painter);
}

void painter_delete(Painter *painter)
{
    free(painter);
}

/* Half cells need a pair for any two colours of the ramps. */
static bool has_ramp_pairs(const Painter *painter)
{
    return painter->colours >= RAMP_COLOURS && COLOR_PAIRS > INK_COUNT + RAMP_INKS * RAMP_INKS;
}

static short ramp_pair(int ink, int paper)
{
    return (short)(INK_COUNT + 1 + (ink - INK_HEAT) * RAMP_INKS + paper - INK_HEAT);
}

void painter_describe(const Painter *painter, Grid *grid)
{
    grid->ascii = painter->font != FONT_FULL;
    grid->few_colours = grid->ascii || !has_ramp_pairs(painter);
}

static void define_pair(const Painter *painter, short pair, int foreground, int background)
{
    if (!painter->default_colours && foreground == DEFAULT_COLOUR) foreground = COLOR_WHITE;
    if (!painter->default_colours && background == DEFAULT_COLOUR) background = COLOR_BLACK;
#if NCURSES_VERSION_PATCH >= 20170401
    init_extended_pair(pair, foreground, background);
#else
    init_pair(pair, (short)foreground, (short)background);
#endif
}

static attr_t attributes_of(Paint paint)
{
    return (paint.attributes & ATTRIBUTE_BOLD ? A_BOLD : 0) | (paint.attributes & ATTRIBUTE_DIM ? A_DIM : 0) |
           (paint.attributes & ATTRIBUTE_UNDERLINE ? A_UNDERLINE : 0) |
           (paint.attributes & ATTRIBUTE_REVERSE ? A_REVERSE : 0);
}

/* Inks with the same colours share a pair, so that a cell which changes between them is not sent again. */
static void take_theme(Painter *painter, const Theme *theme)
{
    Paint paints[INK_COUNT];
    for (Ink ink = 0; ink < INK_COUNT; ink++) {
        const Paint paint = paints[ink] = palette_paint(theme, ink, painter->colours);
        Ink first = 0;
        while (paints[first].foreground != paint.foreground || paints[first].background != paint.background)
            first++;
        /* Pair 0 takes more bytes to go back to, but the Linux console underlines no other. */
        const bool plain = paint.foreground == DEFAULT_COLOUR && paint.background == DEFAULT_COLOUR &&
                           painter->colours < RAMP_COLOURS;
        painter->attributes[ink] = attributes_of(paint);
        painter->pairs[ink] = (short)(plain ? 0 : first + 1);
        if (!plain) define_pair(painter, painter->pairs[ink], paint.foreground, paint.background);
    }
    for (int ink = INK_HEAT; ink < INK_KERNEL && has_ramp_pairs(painter); ink++)
        for (int paper = INK_HEAT; paper < INK_KERNEL; paper++)
            define_pair(painter, ramp_pair(ink, paper), paints[ink].foreground, paints[paper].foreground);
    if (painter->has_theme) clearok(curscr, TRUE);
    painter->theme = *theme;
    painter->has_theme = true;
}

/* Curses would spell out a character that the locale calls unprintable, over the cells beside it. */
static wchar_t character_in(Font font, uint32_t character)
{
    if (character < 0x80) return character ? (wchar_t)character : L' ';
    if (font == FONT_ASCII) return (wchar_t)ascii_for(character);
    if (font == FONT_SMALL) character = small_font_for(character);
    return wcwidth((wchar_t)character) > 0 ? (wchar_t)character : L'?';
}

static void put_glyph(const Painter *painter, int x, int y, Glyph glyph)
{
    if (glyph.character == 0 && painter->font != FONT_ASCII) return;
    const wchar_t text[] = {character_in(painter->font, glyph.character),
                            painter->font == FONT_FULL ? glyph.accents[0] : L'\0', glyph.accents[1], L'\0'};
    short pair = painter->pairs[glyph.ink];
    if (glyph.paper != 0 && has_ramp_pairs(painter)) pair = ramp_pair(glyph.ink, glyph.paper);
    cchar_t cell;
    setcchar(&cell, text, painter->attributes[glyph.ink] ^ (glyph.inverse ? A_REVERSE : 0), pair, NULL);
    mvwadd_wch(stdscr, y, x, &cell);
}

void painter_paint(Painter *painter, const Grid *grid, const Theme *theme)
{
    if (!painter->has_theme || memcmp(theme, &painter->theme, sizeof *theme) != 0) take_theme(painter, theme);
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++) put_glyph(painter, x, y, grid_at(grid, x, y));
}
