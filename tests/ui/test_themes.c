/* The built-in themes on terminals of every depth, and the user's own. */
#include "screen.h"

#include "../../src/term/palette.h"
#include "config/themes.h"
#include "prompt/prompt.h"

#include <math.h>

static const char *const names[] = {"default",       "colour-blind", "dark",
                                    "high-contrast", "light",        "monochrome"};
static const int depths[] = {0, 8, 16, 256};

static void open_with_own_folder(Screen *screen)
{
    setenv("XDG_CONFIG_HOME", screen->fixture->folder, true);
    assert_int_equal(system("mkdir -p countertop/themes"), 0);
    screen_open(screen, MIXBENCH);
}

static const Theme *choose(const Screen *screen, const char *name)
{
    Error error = {0};
    if (!explorer_choose_theme(screen->explorer, name, &error)) fail_msg("%s", error.message);
    return explorer_theme(screen->explorer);
}

/* The relative luminance of sRGB, with xterm's values for the palette. */
static double luminance(int colour)
{
    static const double weights[] = {0.2126, 0.7152, 0.0722};
    const int steps[] = {(colour - 16) / 36, (colour - 16) / 6 % 6, (colour - 16) % 6};
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        const int level = colour >= 232  ? 8 + 10 * (colour - 232)
                          : colour >= 16 ? (steps[i] > 0) * 55 + 40 * steps[i]
                                         : (colour >> i & 1) * (colour >= 8 ? 255 : 205);
        sum += weights[i] * pow(level / 255.0, 2.2);
    }
    return sum;
}

/* Lightness goes one way from `first` to `last`, strictly where there are colours enough. */
static void check_ramp(const Theme *theme, const char *name, int depth, int first, int last)
{
    const int step = last > first ? 1 : -1;
    const double sign = strcmp(name, "light") == 0 ? -1 : 1;
    for (int ink = first; ink != last; ink += step) {
        const int from = palette_paint(theme, (Ink)ink, depth).foreground;
        const int to = palette_paint(theme, (Ink)(ink + step), depth).foreground;
        const double rise = sign * (luminance(to) - luminance(from));
        if (from < 0 || to < 0 || rise < 0 || (rise == 0 && depth == 256))
            fail_msg("%s with %d colours: %d, then %d", name, depth, from, to);
    }
}

static void ramps_stay_in_order_at_every_depth(void **state)
{
    const int middle = INK_DIVERGING + DIVERGING_STEPS / 2;
    open_with_own_folder(*state);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Theme *theme = choose(*state, names[i]);
        assert_int_equal(theme_has_ramps(theme), strcmp(names[i], "monochrome") != 0);
        for (size_t k = 1; theme_has_ramps(theme) && k < COUNT_OF(depths); k++) {
            check_ramp(theme, names[i], depths[k], INK_HEAT, INK_HEAT + HEAT_STEPS - 1);
            check_ramp(theme, names[i], depths[k], middle - 1, INK_DIVERGING);
            check_ramp(theme, names[i], depths[k], middle + 1, INK_KERNEL - 1);
        }
    }
}

static bool stand_apart(Paint a, Paint b)
{
    return a.background != b.background ||
           ((a.attributes ^ b.attributes) & (ATTRIBUTE_REVERSE | ATTRIBUTE_UNDERLINE));
}

static void the_cursor_and_all_text_stay_visible_at_every_depth(void **state)
{
    static const Ink distinct[] = {INK_TEXT, INK_CURSOR, INK_CURSOR_CELL, INK_CURSOR_IDLE};
    open_with_own_folder(*state);
    for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(depths); i++) {
        const char *name = names[i / COUNT_OF(depths)];
        const int depth = depths[i % COUNT_OF(depths)];
        const Theme *theme = choose(*state, name);
        for (size_t a = 0; a < COUNT_OF(distinct); a++)
            for (size_t b = 0; b < a; b++)
                if (!stand_apart(palette_paint(theme, distinct[a], depth),
                                 palette_paint(theme, distinct[b], depth)))
                    fail_msg("%s with %d colours: inks %d and %d", name, depth, distinct[a], distinct[b]);
        for (Ink ink = 0; ink < INK_COUNT; ink++) {
            const Paint paint = palette_paint(theme, ink, depth);
            assert_true(paint.foreground < depth && paint.background < depth);
            assert_true(paint.foreground != paint.background || paint.foreground == DEFAULT_COLOUR);
        }
    }
}

static void next_theme_goes_round_them_all_and_past_a_broken_one(void **state)
{
    static const char *const said[] = {
        "2 of 8: colour-blind",  "3 of 8: dark",   "faulty.theme:2: 'pink' is not",
        "5 of 8: high-contrast", "6 of 8: light",  "7 of 8: mine",
        "8 of 8: monochrome",    "1 of 8: default"};
    Screen *screen = *state;
    screen_resize(screen, 200, 24);
    open_with_own_folder(screen);
    const Theme first = *explorer_theme(screen->explorer);
    scratch_write(screen->fixture, "countertop/themes/mine.theme", "version 1\ncolor bar red\n");
    scratch_write(screen->fixture, "countertop/themes/faulty.theme", "color bar red\ncolor key pink\n");
    scratch_write(screen->fixture, "countertop/themes/notes.txt", "");
    for (size_t i = 0; i < COUNT_OF(said); i++) {
        act_next_theme(screen->explorer, 0);
        screen_refresh(screen);
        assert_line(screen, STATUS, said[i]);
    }
    assert_memory_equal(explorer_theme(screen->explorer), &first, sizeof first);
}

static void the_prompt_completes_names_and_the_users_own_comes_first(void **state)
{
    Screen *screen = *state;
    open_with_own_folder(screen);
    scratch_write(screen->fixture, "countertop/themes/light.theme", "color bar 99\n");
    choose(screen, "dark");
    prompt_open(screen->explorer, &theme_question);
    press(screen, "li{Tab}{Enter}");
    assert_int_equal(explorer_theme(screen->explorer)->looks[INK_BAR].foreground, 99);
    assert_int_equal(explorer_theme(screen->explorer)->looks[INK_TEXT].background, DEFAULT_COLOUR);
}

static void a_bad_theme_names_its_line_and_changes_nothing(void **state)
{
    static const char *const cases[][2] = {
        {"color bar red\nversion 2\n", "a.theme:2: this program reads themes of version 1 only"},
        {"bind j quit\nexport out.csv\n", "a.theme:2: a theme has color, bind and version, not 'export'"},
        {"color bar 20/200\n", "a.theme:1: the colour after / is for terminals with few"},
        {"color bar 20/\n", "a.theme:1: '' is not a colour"}};
    Screen *screen = *state;
    open_with_own_folder(screen);
    const Theme before = *choose(screen, "dark");
    Error error = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write(screen->fixture, "a.theme", cases[i][0]);
        assert_false(explorer_choose_theme(screen->explorer, "a.theme", &error));
        assert_contains(error.message, cases[i][1]);
    }
    assert_false(explorer_choose_theme(screen->explorer, "drak", &error));
    assert_contains(error.message, "no theme 'drak': choose default, colour-blind, dark,");
    assert_memory_equal(explorer_theme(screen->explorer), &before, sizeof before);
    press(screen, "j");
    assert_line(screen, STATUS, "2/167");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(ramps_stay_in_order_at_every_depth),
        SCREEN_TEST(the_cursor_and_all_text_stay_visible_at_every_depth),
        SCREEN_TEST(next_theme_goes_round_them_all_and_past_a_broken_one),
        SCREEN_TEST(the_prompt_completes_names_and_the_users_own_comes_first),
        SCREEN_TEST(a_bad_theme_names_its_line_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
