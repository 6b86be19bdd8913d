#include "description.h"

#include <countertop/base/memory.h>

#include <curses.h>
#include <term.h>

enum { MAGIC = 0432, ABSENT = 0xFFFF };

typedef enum Level { LEVEL_VT100, LEVEL_8_COLOURS, LEVEL_256_COLOURS } Level;

/* A description has only the capabilities that all imitators of its terminal share. Where a capability is
 * listed twice, the later one counts. */
static const struct {
    Level level;
    const char *name;
    const char *value;
} controls[] = {
    {LEVEL_VT100, "cr", "\r"},
    {LEVEL_VT100, "ind", "\n"},
    {LEVEL_VT100, "ri", "\033M"},
    {LEVEL_VT100, "csr", "\033[%i%p1%d;%p2%dr"},
    {LEVEL_VT100, "cup", "\033[%i%p1%d;%p2%dH"},
    {LEVEL_VT100, "cub1", "\b"},
    {LEVEL_VT100, "cud1", "\n"},
    {LEVEL_VT100, "cuu", "\033[%p1%dA"},
    {LEVEL_VT100, "cud", "\033[%p1%dB"},
    {LEVEL_VT100, "cuf", "\033[%p1%dC"},
    {LEVEL_VT100, "cub", "\033[%p1%dD"},
    {LEVEL_VT100, "home", "\033[H"},
    {LEVEL_VT100, "clear", "\033[H\033[J"},
    {LEVEL_VT100, "ed", "\033[J"},
    {LEVEL_VT100, "el", "\033[K"},
    {LEVEL_VT100, "sgr0", "\033[m"},
    {LEVEL_VT100, "bold", "\033[1m"},
    {LEVEL_VT100, "smul", "\033[4m"},
    {LEVEL_VT100, "rev", "\033[7m"},
    {LEVEL_VT100, "smam", "\033[?7h"},
    {LEVEL_VT100, "rmam", "\033[?7l"},
    {LEVEL_8_COLOURS, "dim", "\033[2m"},
    {LEVEL_8_COLOURS, "civis", "\033[?25l"},
    {LEVEL_8_COLOURS, "cnorm", "\033[?25h"},
    {LEVEL_8_COLOURS, "smcup", "\033[?1049h"},
    {LEVEL_8_COLOURS, "rmcup", "\033[?1049l"},
    {LEVEL_8_COLOURS, "op", "\033[39;49m"},
    {LEVEL_8_COLOURS, "setaf", "\033[3%p1%dm"},
    {LEVEL_8_COLOURS, "setab", "\033[4%p1%dm"},
    {LEVEL_256_COLOURS, "setaf", "\033[38;5;%p1%dm"},
    {LEVEL_256_COLOURS, "setab", "\033[48;5;%p1%dm"},
};

static const char *const level_names[] = {"vt100", "xterm", "xterm-256color"};

const char *description_nearest(const char *term)
{
    const Span name = span_of(term);
    if (span_starts_with(name, "vt") && is_digit(term[2])) return level_names[LEVEL_VT100];
    if (span_is_among(name, "xterm xterm-color screen tmux ansi rxvt")) return level_names[LEVEL_8_COLOURS];
    return level_names[span_starts_with(name, "linux") ? LEVEL_8_COLOURS : LEVEL_256_COLOURS];
}

static void append_short(Text *entry, size_t number)
{
    text_add_char(entry, (char)(number & 0xFF));
    text_add_char(entry, (char)(number >> 8));
}

static void append_string(Text *text, const char *string)
{
    text_append(text, (Span){string, strlen(string) + 1});
}

static size_t number_named(const char *name, Level level)
{
    const size_t colours = level == LEVEL_256_COLOURS ? 256 : 8;
    if (strcmp(name, "cols") == 0) return 80;
    if (strcmp(name, "lines") == 0) return 24;
    if (strcmp(name, "colors") == 0 && level > LEVEL_VT100) return colours;
    if (strcmp(name, "pairs") == 0 && level > LEVEL_VT100) return MIN(colours * colours, INT16_MAX);
    return ABSENT;
}

static const char *control_named(const char *name, Level level)
{
    for (size_t i = COUNT_OF(controls); i-- > 0;)
        if (controls[i].level <= level && strcmp(controls[i].name, name) == 0) return controls[i].value;
    return NULL;
}

/* The layout is that of term(5): a header, the name, then flags, numbers and strings in curses' order. */
void description_append(Text *text, const char *name)
{
    Level level = LEVEL_VT100;
    while (level < LEVEL_256_COLOURS && strcmp(level_names[level], name) != 0) level++;
    Text body = {0};
    Text strings = {0};
    append_string(&body, name);
    for (size_t i = 0; i < BOOLCOUNT; i++)
        text_add_char(&body, (char)(strcmp(boolnames[i], "am") == 0 || strcmp(boolnames[i], "xenl") == 0));
    text_repeat(&body, '\0', body.length % 2);
    for (size_t i = 0; i < NUMCOUNT; i++) append_short(&body, number_named(numnames[i], level));
    for (size_t i = 0; i < STRCOUNT; i++) {
        const char *control = control_named(strnames[i], level);
        append_short(&body, control ? strings.length : ABSENT);
        if (control) append_string(&strings, control);
    }
    const size_t header[] = {MAGIC, strlen(name) + 1, BOOLCOUNT, NUMCOUNT, STRCOUNT, strings.length};
    Text entry = {0};
    for (size_t i = 0; i < COUNT_OF(header); i++) append_short(&entry, header[i]);
    text_append(&entry, text_span(&body));
    text_append(&entry, text_span(&strings));
    text_add(text, "hex:");
    for (size_t i = 0; i < entry.length; i++) text_printf(text, "%02X", (unsigned char)entry.bytes[i]);
    text_done(&entry);
    text_done(&strings);
    text_done(&body);
}
