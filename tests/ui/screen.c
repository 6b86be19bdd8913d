#include "screen.h"

#include <countertop/base/utf8.h>
#include <countertop/ui/keymap.h>

#include <unistd.h>

int screen_setup(void **state)
{
    fixture_setup(state);
    Screen *screen = memory_zeroed(1, sizeof *screen);
    screen->fixture = *state;
    screen->setup = (ExplorerSetup){screen->fixture->engine, &screen->path, 1, .query.limit = SIZE_MAX,
                                    .jobs = JOBS_INLINE};
    grid_reset(&screen->grid, 80, 24);
    *state = screen;
    return chdir(screen->fixture->folder);
}

int screen_teardown(void **state)
{
    Screen *screen = *state;
    screen_close(screen);
    grid_done(&screen->grid);
    *state = screen->fixture;
    free(screen);
    return chdir("/") | fixture_teardown(state);
}

void screen_close(Screen *screen)
{
    if (screen->explorer) explorer_delete(screen->explorer);
    screen->explorer = NULL;
    keep_seed(screen->fixture, "keys", text_span(&screen->transcript));
    text_done(&screen->transcript);
}

void screen_open(Screen *screen, const char *path)
{
    screen_close(screen);
    screen->path = path;
    text_printf(&screen->transcript, "%s\n", basename(path));
    screen->explorer = explorer_new(&screen->setup);
    screen_refresh(screen);
}

void screen_resize(Screen *screen, int width, int height)
{
    grid_reset(&screen->grid, width, height);
    if (screen->explorer) screen_refresh(screen);
}

void screen_refresh(Screen *screen)
{
    grid_reset(&screen->grid, screen->grid.width, screen->grid.height);
    explorer_fit(screen->explorer, &screen->grid);
    explorer_update(screen->explorer, 0);
    explorer_draw(screen->explorer, &screen->grid);
}

static Key next_key(Span *keys)
{
    Key key = utf8_next(keys);
    Span name;
    if (key == '{') assert_true(span_next_part(keys, '}', &name) && key_parse(name, &key));
    return key;
}

void press(Screen *screen, const char *keys)
{
    text_add(&screen->transcript, keys);
    for (Span rest = span_of(keys); rest.length > 0;) {
        explorer_press(screen->explorer, next_key(&rest));
        screen_refresh(screen);
    }
}

void press_at_once(Screen *screen, const char *keys)
{
    for (Span rest = span_of(keys); rest.length > 0;) explorer_press(screen->explorer, next_key(&rest));
    screen_refresh(screen);
}

static const char *keep(const Screen *screen, Text *text, Span part)
{
    const char *kept = strings_intern(screen->fixture->engine->strings, part);
    text_done(text);
    return kept;
}

static void append_cells(const Grid *grid, int first, int y, Text *text)
{
    for (int x = first; x < grid->width; x++)
        if (grid_at(grid, x, y).character != 0) utf8_append(text, grid_at(grid, x, y).character);
}

const char *screen_text(const Screen *screen)
{
    Text text = {0};
    for (int y = 0; y < screen->grid.height; y++) {
        append_cells(&screen->grid, 0, y, &text);
        size_t end = text.length;
        while (end > 0 && text.bytes[end - 1] == ' ') end--;
        text_splice(&text, end, text.length - end, span_of("\n"));
    }
    return keep(screen, &text, text_span(&text));
}

static bool line_starts_with(const Screen *screen, int y, const char *text)
{
    Text cells = {0};
    if (y < screen->grid.height) append_cells(&screen->grid, 0, y, &cells);
    const bool starts = span_starts_with(text_span(&cells), text);
    text_done(&cells);
    return starts;
}

int screen_y(const Screen *screen, int y)
{
    static const char *const preambles[] = {" GPU time  ",        " kernels   ", " finding   ",
                                            " No channel is hot", " Hot: ",      " Too light"};
    if (y < HEADINGS) return y < 0 ? screen->grid.height + y : y;
    int skipped = 0;
    for (size_t i = 0; i < COUNT_OF(preambles); i++) {
        if (!line_starts_with(screen, HEADINGS + skipped, preambles[i])) continue;
        skipped++;
        skipped +=
            strstr(preambles[i], "finding") && line_starts_with(screen, HEADINGS + skipped, "           ");
    }
    return y + skipped;
}

static const char *line_at(const Screen *screen, int y)
{
    Text cells = {0};
    append_cells(&screen->grid, 0, y, &cells);
    Text words = {0};
    Span rest = text_span(&cells);
    for (Span word; span_next_word(&rest, &word);) text_printf(&words, "%.*s ", (int)word.length, word.bytes);
    text_done(&cells);
    return keep(screen, &words, span_trim(text_span(&words)));
}

const char *screen_line(const Screen *screen, int y)
{
    return screen_y(screen, y) < screen->grid.height ? line_at(screen, screen_y(screen, y)) : "";
}

const char *cursor_line(const Screen *screen)
{
    for (int y = 0; y < screen->grid.height; y++)
        if (grid_at(&screen->grid, 0, y).ink == INK_CURSOR) return line_at(screen, y);
    return "no line has the cursor";
}

const char *cursor_cell(const Screen *screen)
{
    Text text = {0};
    for (int y = 0; y < screen->grid.height; y++)
        for (int x = 0; x < screen->grid.width; x++)
            if (grid_at(&screen->grid, x, y).ink == INK_CURSOR_CELL)
                utf8_append(&text, grid_at(&screen->grid, x, y).character);
    return keep(screen, &text, span_trim(text_span(&text)));
}

Glyph glyph_of(const Screen *screen, int y, const char *text)
{
    y = screen_y(screen, y);
    for (int x = 0; x < screen->grid.width; x++) {
        Text rest = {0};
        append_cells(&screen->grid, x, y, &rest);
        const bool found = strncmp(text_string(&rest), text, strlen(text)) == 0;
        text_done(&rest);
        if (found) return grid_at(&screen->grid, x, y);
    }
    fail_msg("\"%s\" is not in: %s", text, line_at(screen, y));
    return (Glyph){0};
}
