#include <countertop/draw/theme.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

void ink_append_name(Text *text, Ink ink)
{
    static const char *const names[INK_HEAT] = {
        "text",   "faint",       "rule",        "accent",     "heading", "brand",   "tab",
        "key",    "filter",      "derived",     "warning",    "error",   "success", "mark",
        "cursor", "cursor-cell", "cursor-idle", "cursor-row", "bar"};
    if (ink < INK_HEAT)
        text_add(text, names[ink]);
    else if (ink < INK_DIVERGING)
        text_printf(text, "heat%u", ink - INK_HEAT + 1);
    else if (ink < INK_KERNEL)
        text_printf(text, "diverging%u", ink - INK_DIVERGING + 1);
    else
        text_printf(text, "kernel%u", ink - INK_KERNEL + 1);
}

static Ink find_ink(Span name)
{
    Text own = {0};
    Ink ink = INK_TEXT;
    for (; ink < INK_COUNT; ink++) {
        text_clear(&own);
        ink_append_name(&own, ink);
        if (span_is(name, text_string(&own))) break;
    }
    text_done(&own);
    return ink;
}

static bool read_number(Span word, short *colour, Error *error)
{
    static const char *const names[] = {"default", "black",   "red",  "green", "yellow",
                                        "blue",    "magenta", "cyan", "white"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *colour = (short)(DEFAULT_COLOUR + (int)i);
        if (span_is(word, names[i])) return true;
    }
    const Value number = number_parse_whole(word, DECIMAL_POINT);
    if (number.tag != VALUE_INTEGER || number.integer < 0 || number.integer > UINT8_MAX)
        return error_usage(error, "'%.*s' is not a colour: write default, a name such as cyan, or 0 to 255",
                           (int)word.length, word.bytes);
    *colour = (short)number.integer;
    return true;
}

static bool read_colour(Span *words, short *colour, Fallback *fallback, Error *error)
{
    enum { LAST_FALLBACK = 15 };
    Span word = span_of("");
    span_next_word(words, &word);
    const char *slash = memchr(word.bytes, '/', word.length);
    *fallback = (Fallback){.given = (short)(slash != NULL)};
    if (!slash) return read_number(word, colour, error);
    return read_number(span_between(word.bytes, slash), colour, error) &&
           read_number(span_between(slash + 1, word.bytes + word.length), &fallback->colour, error) &&
           (fallback->colour <= LAST_FALLBACK ||
            error_usage(error, "the colour after / is for terminals with few: write a name, or 0 to 15"));
}

static bool read_attribute(Span word, Look *look, Error *error)
{
    static const char *const names[] = {"bold", "dim", "underline", "reverse"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!span_is(word, names[i])) continue;
        look->attributes |= 1U << i;
        return true;
    }
    return error_usage(error, "expected on, bold, dim, underline or reverse, not '%.*s'", (int)word.length,
                       word.bytes);
}

bool theme_set(Theme *theme, Span words, Error *error)
{
    Span word = span_of("");
    span_next_word(&words, &word);
    const Ink ink = find_ink(word);
    if (ink == INK_COUNT) return error_usage(error, "there is no role '%.*s'", (int)word.length, word.bytes);
    Look look = {.background = DEFAULT_COLOUR};
    bool done = read_colour(&words, &look.foreground, &look.foreground_fallback, error);
    while (done && span_next_word(&words, &word))
        done = span_is(word, "on") ? read_colour(&words, &look.background, &look.background_fallback, error)
                                   : read_attribute(word, &look, error);
    if (done) theme->looks[ink] = look;
    return done;
}

static bool colours_differ(const Theme *theme, Ink first, int steps)
{
    return theme->looks[first].foreground != theme->looks[(int)first + steps - 1].foreground;
}

bool theme_has_ramps(const Theme *theme)
{
    return colours_differ(theme, INK_HEAT, HEAT_STEPS) &&
           colours_differ(theme, INK_DIVERGING, DIVERGING_STEPS);
}
