/* Follows the tables of docs/tour.md: presses each row's keys, and looks for what it says to read. */
#include "screen.h"

/* Takes the next `quoted` text or bare word off the cell. */
static bool next_token(Span *cell, Span *token, bool *is_quoted)
{
    *cell = span_trim(*cell);
    *is_quoted = span_starts_with(*cell, "`");
    if (!*is_quoted) return span_next_word(cell, token);
    *cell = span_after(*cell, 1);
    return span_next_part(cell, '`', token);
}

static void press_keys(Screen *screen, Span cell)
{
    bool is_quoted = false;
    for (Span token; cell.length > 0 && next_token(&cell, &token, &is_quoted);)
        press(screen, strings_printf(screen->fixture->engine->strings, is_quoted ? "%.*s" : "{%.*s}",
                                     (int)token.length, token.bytes));
}

static size_t look_for_texts(const Screen *screen, Span cell)
{
    Text lines = {0};
    for (int y = 0; y < screen->grid.height; y++) text_printf(&lines, "%s\n", screen_line(screen, y));
    const char *shown = strings_intern(screen->fixture->engine->strings, text_span(&lines));
    text_done(&lines);
    size_t count = 0;
    bool is_quoted = false;
    for (Span token; cell.length > 0 && next_token(&cell, &token, &is_quoted); count += is_quoted)
        if (is_quoted) assert_contains(shown, strings_intern(screen->fixture->engine->strings, token));
    return count;
}

static void the_tour_shows_what_it_says(void **state)
{
    static const char command[] = "countertop ";
    Screen *screen = *state;
    Span rest = span_of(file_content(screen->fixture, PROJECT_FOLDER "/docs/tour.md"));
    size_t steps = 0;
    for (Span line; span_next_line(&rest, &line);) {
        if (span_starts_with(line, command)) {
            const Span path = span_after(line, strlen(command));
            screen_open(screen, strings_printf(screen->fixture->engine->strings, PROJECT_FOLDER "/%.*s",
                                               (int)path.length, path.bytes));
        }
        if (!span_starts_with(line, "| ") || span_starts_with(line, "| to |")) continue;
        Span cells[4];
        for (size_t i = 0; i < COUNT_OF(cells); i++) assert_true(span_next_part(&line, '|', &cells[i]));
        press_keys(screen, cells[2]);
        assert_true(look_for_texts(screen, cells[3]) > 0);
        steps++;
    }
    assert_true(steps >= 10);
    assert_contains(file_content(screen->fixture, scratch_path(screen->fixture, "types.csv")), "\nint,33,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCREEN_TEST(the_tour_shows_what_it_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
