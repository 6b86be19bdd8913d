/* No size of screen and no sequence of keys may crash the explorer or spoil the grid.
 * COUNTERTOP_RANDOM_KEYS sets the length of the random sequences, for a longer run. */
#include "screen.h"

#include "panes/pane_table.h"

#include <countertop/ui/actions.h>
#include <countertop/ui/layout.h>
#include <countertop/view/view.h>

static bool overlap(Rect a, Rect b)
{
    return a.height > 0 && b.height > 0 && a.y < b.y + b.height && b.y < a.y + a.height;
}

static void check_layout(const LayoutRequest *request)
{
    const Layout layout = layout_screen(request);
    Rect parts[MOST_PANES + 4] = {layout.header, layout.tabs, layout.status, layout.hints};
    memcpy(parts + 4, layout.panes, sizeof layout.panes);
    bool sound = layout.panes[request->focus].height > 0;
    int covered = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].height == 0) continue;
        covered += parts[i].height;
        sound &= parts[i].height > 0 && parts[i].x == 0 && parts[i].width == request->width &&
                 parts[i].y >= 0 && parts[i].y + parts[i].height <= request->height;
        for (size_t j = 0; j < i; j++) sound &= !overlap(parts[i], parts[j]);
    }
    if (!sound || covered != request->height) fail_msg("at %dx%d", request->width, request->height);
}

static void the_parts_tile_a_screen_of_any_size(void **state)
{
    uint64_t seed = 1;
    for (int width = 1; width <= 160; width++) {
        for (int height = 1; height <= 70; height++) {
            for (Pane focus = 0; focus < pane_count(); focus++) {
                LayoutRequest request = {width, height, focus, random_below(&seed, 4) == 0};
                for (Pane pane = 0; pane < pane_count(); pane++) {
                    request.placements[pane] = pane_info(pane)->placement;
                    request.has_data[pane] = random_below(&seed, 4) > 0;
                    request.rows_wanted[pane] = (int)random_below(&seed, 60);
                }
                check_layout(&request);
            }
        }
    }
}

/* The samples and the keys are ASCII, so any other character is one that the explorer chose. */
static void check_grid(const Screen *screen)
{
    const Grid *grid = &screen->grid;
    assert_true(grid->caret_x < grid->width && grid->caret_y < grid->height);
    for (int i = 0; i < grid->width * grid->height; i++) {
        const Glyph glyph = grid->glyphs[i];
        const bool is_dots = !grid->ascii && glyph.character >= U'⠀' && glyph.character <= U'⣿';
        if (glyph.ink >= INK_COUNT || glyph.character < ' ' ||
            (glyph.character != '?' && !is_dots && ascii_for(glyph.character) == '?'))
            fail_msg("U+%04X in ink %d:\n%s", glyph.character, glyph.ink, screen_text(screen));
    }
}

static void every_pane_prompt_and_page_draws_at_small_sizes(void **state)
{
    static const char *const scenes[] = {"1",
                                         "1{Enter}",
                                         "1{Enter}{Enter}",
                                         "2",
                                         "2vv",
                                         "2c",
                                         "2fx",
                                         "2vvo]",
                                         "3v.",
                                         "3wwV",
                                         "3o",
                                         "3Fduration_ns{Enter}ww",
                                         "3S",
                                         "pp3",
                                         "pp3www",
                                         "4",
                                         "4v",
                                         "4{Enter}",
                                         "5",
                                         "5{Enter}",
                                         "5pbfrequency{Enter}",
                                         "?",
                                         "!",
                                         "1i",
                                         "p/(",
                                         "p/no such name",
                                         "=",
                                         "&TCC{Tab}",
                                         "e",
                                         "2/no such name",
                                         ":nonsense{Enter}"};
    static const int widths[] = {1, 2, 3, 7, 12, 21, 40};
    static const int heights[] = {1, 2, 3, 4, 6, 8, 10, 13};
    Screen *screen = *state;
    for (size_t scene = 0; scene < COUNT_OF(scenes); scene++) {
        screen_open(screen, ALL_SAMPLES); /* at the size that the last scene ended with */
        press(screen, scenes[scene]);
        for (size_t i = 0; i < COUNT_OF(widths) * COUNT_OF(heights); i++) {
            screen->grid.few_colours = i % 2 == 0;
            screen->grid.ascii = i % 4 == 0;
            screen_resize(screen, widths[i / COUNT_OF(heights)], heights[i % COUNT_OF(heights)]);
            check_grid(screen);
        }
    }
}

/* No slash is ever typed, so that every export lands in the scratch folder. The bar opens the filter. */
static const char *const phrases[] = {
    "|double{Enter}",
    "|!vec{Enter}",
    "|L1{Enter}",
    "|(",
    "|zzz{Enter}",
    "&{Ctrl-U}duration_ns > 20us{Enter}",
    "&{Ctrl-U}ipc > 1.3{Enter}",
    "&{Ctrl-U}0{Enter}",
    "=x = duration_ns * 2{Enter}",
    "=y = x + 1{Enter}",
    "=x ={Enter}",
    "=z = {Tab}{Tab}{Enter}",
    "b{Ctrl-U}grid{Enter}",
    "b{Ctrl-U}kernel,dispatch{Enter}",
    "b{Ctrl-U}frequency{Enter}",
    "b{Ctrl-U}{Shift-Tab}{Enter}",
    "c{Ctrl-U}{Tab}{Tab}{Enter}",
    "c{Ctrl-U}calls,kernel{Enter}",
    "c{Ctrl-W}{Backspace}{Enter}",
    "*HIT{Enter}",
    "*zzz{Enter}",
    "F{Ctrl-U}TCC_HIT[*] - 50{Enter}",
    "F{Ctrl-U}duration_ns{Enter}",
    "2c{Enter}",
    "2fo]x",
    "3v>>n{Enter}",
    "3wwVf{Enter}",
    "3ooO<N",
    "S{Enter}",
    "S1{Enter}",
    "Cmine=vec|stencil{Enter}",
    "b{Ctrl-U}family,category{Enter}",
    "b{Ctrl-U}capture(kernel, \"<(.)\"){Enter}",
    ":kind grid = count{Enter}",
    ":{Tab}{Tab}{Enter}",
    ":{Up}{Enter}",
    "e{Tab}{Enter}{Enter}",
    "{Enter}",
    "{Esc}",
    "{Esc}{Esc}",
    "{Space}{Space}",
};

static void press_an_action(Screen *screen, uint64_t *seed)
{
    size_t count = 0;
    while (action_at(count)) count++;
    Span names = span_of(action_at(random_below(seed, count))->keys);
    Span name;
    Key key = 0;
    if (span_next_word(&names, &name) && key_parse(name, &key) && key != '/' && key != 'q')
        explorer_press(screen->explorer, key);
}

static void open_for_random_keys(Screen *screen, const char *path)
{
    Error error = {0};
    screen_open(screen, path);
    assert_true(explorer_run_script(screen->explorer, "keys", span_of("bind | filter"), &error));
}

static void press_random_keys(Screen *screen, const char *path, JobMode mode, uint64_t seed)
{
    const char *wanted = getenv("COUNTERTOP_RANDOM_KEYS");
    screen->setup.jobs = mode;
    for (size_t i = 0; i < (wanted ? strtoul(wanted, NULL, 10) : 1500); i++) {
        Error error = {0};
        if (i % 500 == 0 || explorer_has_ended(screen->explorer, &error)) open_for_random_keys(screen, path);
        assert_string_equal(error.message, "");
        const uint64_t choice = random_below(&seed, 100);
        if (choice < 4)
            screen_resize(screen, 1 + (int)random_below(&seed, 160), 1 + (int)random_below(&seed, 50));
        else if (choice < 8)
            explorer_press(screen->explorer, '1' + (Key)random_below(&seed, pane_count()));
        else if (choice < 20)
            explorer_press(screen->explorer, choice < 14 ? PRESS_ESCAPE : PRESS_ENTER);
        else if (choice < 40)
            press_at_once(screen, phrases[random_below(&seed, COUNT_OF(phrases))]);
        else
            press_an_action(screen, &seed);
        if (mode == JOBS_HELD && random_below(&seed, 2) == 0) explorer_run_held_jobs(screen->explorer);
        if (random_below(&seed, 3) == 0) continue;
        screen_refresh(screen);
        check_grid(screen);
    }
}

static void random_keys_with_inline_jobs(void **state)
{
    press_random_keys(*state, ALL_SAMPLES, JOBS_INLINE, 1);
}

static void random_keys_with_late_jobs(void **state)
{
    press_random_keys(*state, ALL_SAMPLES, JOBS_HELD, 2);
}

static void random_keys_with_background_jobs(void **state)
{
    press_random_keys(*state, ALL_SAMPLES, JOBS_IN_BACKGROUND, 3);
}

/* Under UndefinedBehaviorSanitizer, no sum of times may overflow. */
static void random_keys_at_the_end_of_time(void **state)
{
    static const char *const rows[] = {
        "a,1,5\nb,7,9223372036854775807\na,9223372036854775000,9223372036854775800\n",
        "a,9223372036854775000,9223372036854775400\nb,9223372036854775500,9223372036854775807\n",
        "a,9223372036854775807,9223372036854775807\n",
    };
    Screen *screen = *state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *text = strings_printf(screen->fixture->engine->strings,
                                          "Kernel_Name,Start_Timestamp,End_Timestamp\n%s", rows[i]);
        press_random_keys(screen, scratch_write(screen->fixture, "late.csv", text), JOBS_INLINE, 4 + i);
    }
}

static void a_group_of_a_column_that_the_file_lacks_can_be_marked(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "bare.csv", "KernelName,BeginNs,EndNs\na,1,5\n"));
    press(screen, "b{Ctrl-U}grid{Enter} ");
    assert_line(screen, TITLE, "1 marked");
}

static void every_view_has_a_pane(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "rank0.csv", "KernelName,BeginNs,EndNs\na,1,5\n");
    scratch_write(screen->fixture, "rank1.csv", "KernelName,BeginNs,EndNs\na,2,7\n");
    const char *const paths[] = {SAMPLE("synthetic-mi300x"), SPMZ, GROUPS, screen->fixture->folder};
    for (size_t i = 0; view_at(i); i++) {
        const char *name = view_at(i)->name;
        screen->setup.query.view = name;
        screen->setup.query.plan = strcmp(name, "plan") == 0 ? "PM_CYC" : NULL;
        for (size_t path = 0; path < COUNT_OF(paths); path++) {
            screen_open(screen, paths[path]);
            Error error = {0};
            explorer_has_ended(screen->explorer, &error);
            assert_lacks(error.message, "no pane shows");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_tile_a_screen_of_any_size),
        SCREEN_TEST(every_pane_prompt_and_page_draws_at_small_sizes),
        SCREEN_TEST(random_keys_with_inline_jobs),
        SCREEN_TEST(random_keys_with_late_jobs),
        SCREEN_TEST(random_keys_with_background_jobs),
        SCREEN_TEST(random_keys_at_the_end_of_time),
        SCREEN_TEST(a_group_of_a_column_that_the_file_lacks_can_be_marked),
        SCREEN_TEST(every_view_has_a_pane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
