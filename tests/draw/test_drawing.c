/* The grid, pens, bars, the time axis and themes. */
#include "support/support.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/time_axis.h>
#include <countertop/draw/timeline.h>
#include <countertop/draw/viewport.h>

#include <locale.h>

static Canvas blank(Grid *grid, int width, int height)
{
    grid_reset(grid, width, height);
    return (Canvas){grid, {0, 0, width, height}};
}

static void check_row(const Grid *grid, int y, const char *expected)
{
    Text row = {0};
    for (int x = 0; x < grid->width; x++)
        if (grid_at(grid, x, y).character != 0) utf8_append(&row, grid_at(grid, x, y).character);
    assert_string_equal(text_string(&row), expected);
    text_done(&row);
}

static void a_canvas_drops_what_falls_outside(void **state)
{
    Grid grid = {0};
    blank(&grid, 6, 3);
    for (int y = -1; y < 3; y++) canvas_fill((Canvas){&grid, {2, 1, 3, 1}}, -2, y, 9, (Glyph){'x', INK_BAR});
    canvas_fill((Canvas){&grid, {4, 2, 9, 9}}, 0, 0, 9, (Glyph){'y'});
    check_row(&grid, 0, "      ");
    check_row(&grid, 1, "  xxx ");
    check_row(&grid, 2, "    yy");
    assert_int_equal(grid_at(&grid, 2, 1).ink, INK_BAR);
    grid_done(&grid);
}

static void a_rectangle_gives_no_more_rows_than_it_has(void **state)
{
    Rect rest = {1, 2, 10, 5};
    assert_int_equal(rect_take_top(&rest, 2).y, 2);
    assert_int_equal(rect_take_bottom(&rest, 1).y, 6);
    assert_int_equal(rect_take_top(&rest, -1).height, 0);
    assert_int_equal(rect_take_bottom(&rest, 9).height, 2);
    assert_int_equal(rest.height, 0);
}

static void text_is_cut_with_an_ellipsis_but_numbers_never_are(void **state)
{
    Grid grid = {0};
    const Canvas canvas = blank(&grid, 8, 2);
    Pen pen = pen_within(canvas, 1, 0, 5);
    pen_write(&pen, INK_TEXT, "kernel");
    pen_write(&pen, INK_TEXT, "more");
    check_row(&grid, 0, " kern…  ");
    pen = pen_at(canvas, 0, 1);
    assert_true(pen_write_last(&pen, INK_TEXT, "12 µs"));
    assert_false(pen_write_whole(&pen, INK_TEXT, "1234"));
    assert_false(pen_write_last(&pen, INK_TEXT, "1234"));
    assert_true(pen_write_whole(&pen, INK_TEXT, "ab "));
    check_row(&grid, 1, "ab 12 µs");
    grid_done(&grid);
}

static void a_wide_character_is_never_left_in_half(void **state)
{
    Grid grid = {0};
    const Canvas canvas = blank(&grid, 6, 1);
    Pen pen = pen_at(canvas, 0, 0);
    pen_write(&pen, INK_TEXT, "計算機械");
    check_row(&grid, 0, "計算… ");
    canvas_put(canvas, 1, 0, (Glyph){'a'});
    canvas_put(canvas, 2, 0, (Glyph){'b'});
    check_row(&grid, 0, " ab … ");
    grid_done(&grid);
}

static void a_wide_character_can_overwrite_another(void **state)
{
    Grid grid = {0};
    const Canvas canvas = blank(&grid, 5, 1);
    Pen pen = pen_at(canvas, 0, 0);
    pen_write(&pen, INK_TEXT, "計算");
    pen = pen_at(canvas, 1, 0);
    pen_write(&pen, INK_TEXT, "機");
    check_row(&grid, 0, " 機  ");
    grid_done(&grid);
}

static void control_characters_never_reach_the_grid(void **state)
{
    Grid grid = {0};
    Pen pen = pen_at(blank(&grid, 8, 1), 0, 0);
    pen_write(&pen, INK_TEXT, "\033[2J\n\x7F\xC2\x9B");
    for (int x = 0; x < grid.width; x++) {
        const uint32_t character = grid_at(&grid, x, 0).character;
        assert_true(character >= ' ' && (character < 0x7F || character >= 0xA0));
    }
    grid_done(&grid);
}

static void bars_are_drawn_to_an_eighth_and_only_zero_is_invisible(void **state)
{
    static const double shares[] = {0, 1e-9, 0.375, 1, 7};
    static const char *const bars[] = {"     ", "▏    ", "█▌   ", "████ ", "████ "};
    Grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        draw_bar(blank(&grid, 5, 1), 0, 0, 4, shares[i], INK_BAR);
        check_row(&grid, 0, bars[i]);
    }
    draw_column(blank(&grid, 2, 2), (Rect){0, 0, 2, 2}, 0.75, INK_BAR);
    check_row(&grid, 0, "▄▄");
    check_row(&grid, 1, "██");
    grid_done(&grid);
}

static void time_labels_are_round_and_tell_their_ticks_apart(void **state)
{
    static const struct {
        int64_t from;
        int64_t span;
        const char *labels;
    } axes[] = {
        {0, 40, "0         10 ns     20 ns     30 ns     "},
        {0, 40000000, "0         10 ms     20 ms     30 ms     "},
        {0, 2000000000, "0         0.5 s     1.0 s     1.5 s     "},
        {5050000, 400000, "     5.1 ms    5.2 ms    5.3 ms         "},
        {1000000000, 40, "1.00000000 s        1.00000002 s        "},
    };
    Grid grid = {0};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        draw_time_axis(blank(&grid, 40, 2), axes[i].from, axes[i].span);
        check_row(&grid, 1, axes[i].labels);
    }
    check_row(&grid, 0, "┬───────────────────┬───────────────────");
    draw_time_axis(blank(&grid, 1, 2), 0, INT64_MAX);
    check_row(&grid, 1, "0");
    grid_done(&grid);
}

static void scrolling_moves_as_little_as_shows_the_cursor(void **state)
{
    static const size_t cases[][6] = {
        /* cursor, first, count, visible, and then the cursor and first that are wanted */
        {5, 3, 20, 10, 5, 3},     {13, 3, 20, 10, 13, 4}, {2, 3, 20, 10, 2, 2},
        {30, 25, 20, 10, 19, 10}, {4, 4, 0, 10, 0, 0},    {4, 0, 20, 0, 4, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        size_t place[] = {cases[i][0], cases[i][1]};
        keep_in_view(&place[0], &place[1], cases[i][2], cases[i][3]);
        assert_memory_equal(place, &cases[i][4], sizeof place);
    }
}

static void a_theme_line_sets_one_look(void **state)
{
    Theme theme = {0};
    Error error = {0};
    assert_true(theme_set(&theme, span_of("heat12  cyan on 255 bold underline"), &error));
    assert_memory_equal(&theme.looks[INK_HEAT + 11], (&(Look){6, 255, ATTRIBUTE_BOLD | ATTRIBUTE_UNDERLINE}),
                        sizeof(Look));
    assert_true(theme_set(&theme, span_of("kernel1 default"), &error));
    assert_memory_equal(&theme.looks[INK_KERNEL], (&(Look){DEFAULT_COLOUR, DEFAULT_COLOUR}), sizeof(Look));
}

static void a_bad_theme_line_changes_nothing(void **state)
{
    static const char *const mistakes[][2] = {
        {"heat13 red", "there is no role 'heat13'"},
        {"bar 256", "'256' is not a colour"},
        {"bar -1", "'-1' is not a colour"},
        {"bar red on", "'' is not a colour"},
        {"bar red blink", "not 'blink'"},
        {"", "there is no role"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        Theme theme = {0};
        Error error = {0};
        assert_false(theme_set(&theme, span_of(mistakes[i][0]), &error));
        assert_contains(error.message, mistakes[i][1]);
        assert_memory_equal(&theme, &(Theme){0}, sizeof theme);
    }
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_canvas_drops_what_falls_outside),
        cmocka_unit_test(a_rectangle_gives_no_more_rows_than_it_has),
        cmocka_unit_test(text_is_cut_with_an_ellipsis_but_numbers_never_are),
        cmocka_unit_test(a_wide_character_is_never_left_in_half),
        cmocka_unit_test(a_wide_character_can_overwrite_another),
        cmocka_unit_test(control_characters_never_reach_the_grid),
        cmocka_unit_test(bars_are_drawn_to_an_eighth_and_only_zero_is_invisible),
        cmocka_unit_test(time_labels_are_round_and_tell_their_ticks_apart),
        cmocka_unit_test(scrolling_moves_as_little_as_shows_the_cursor),
        cmocka_unit_test(a_theme_line_sets_one_look),
        cmocka_unit_test(a_bad_theme_line_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
