/* What is drawn names a role, its ink; a theme says how each ink looks. */
#pragma once

#include <countertop/base/text.h>

enum { HEAT_STEPS = 12, DIVERGING_STEPS = 11, KERNEL_INKS = 8 };

typedef enum Ink {
    INK_TEXT,
    INK_FAINT,
    INK_RULE,
    INK_ACCENT,
    INK_HEADING,
    INK_BRAND,
    INK_TAB,
    INK_KEY,
    INK_FILTER,
    INK_DERIVED,
    INK_WARNING,
    INK_ERROR,
    INK_SUCCESS,
    INK_MARK,
    INK_CURSOR,
    INK_CURSOR_CELL,
    INK_CURSOR_IDLE,
    INK_CURSOR_ROW,
    INK_BAR,
    INK_HEAT,
    INK_DIVERGING = INK_HEAT + HEAT_STEPS,
    INK_KERNEL = INK_DIVERGING + DIVERGING_STEPS,
    INK_COUNT = INK_KERNEL + KERNEL_INKS,
} Ink;

/* That of the text, or else the terminal's own. */
enum { DEFAULT_COLOUR = -1 };

/* A colour for a terminal with 8 or 16. Where none is given, it shows the nearest hue. */
typedef struct Fallback {
    short colour;
    short given;
} Fallback;

typedef enum Attribute {
    ATTRIBUTE_BOLD = 1,
    ATTRIBUTE_DIM = 2,
    ATTRIBUTE_UNDERLINE = 4,
    ATTRIBUTE_REVERSE = 8
} Attribute;

typedef struct Look {
    short foreground; /* of the 256-colour palette */
    short background;
    unsigned attributes;
    Fallback foreground_fallback;
    Fallback background_fallback;
} Look;

typedef struct Theme {
    Look looks[INK_COUNT];
} Theme;

/* Applies "ROLE COLOUR [on COLOUR] [ATTRIBUTE]...". */
bool theme_set(Theme *theme, Span words, Error *error);
/* Whether the ends of each ramp differ in colour. If not, heat must be drawn by glyph. */
bool theme_has_ramps(const Theme *theme);
void ink_append_name(Text *text, Ink ink);

/* The text of themes/default.theme. */
extern const char built_in_theme[];
/* The name and the text of each file in themes/, and then NULL. */
extern const char *const built_in_themes[];
