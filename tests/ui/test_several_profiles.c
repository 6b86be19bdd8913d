/* Joining and parting files, comparing their metrics, and refusing them under --strict. */
#include "screen.h"

#define HEADER_LINE "Dispatch_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp"

static void files_are_joined_and_parted_by_command(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "hits.csv", HEADER_LINE ",TCC_HIT_sum\n1,a,64,100,110,30\n");
    scratch_write(screen->fixture, "misses.csv", HEADER_LINE ",TCC_MISS_sum\n1,a,64,900,910,10\n");
    screen_open(screen, screen->fixture->folder);
    assert_hides(screen, "files joined");
    press(screen, ":join csv{Enter}");
    assert_line(screen, HEADER, "2 files joined");
    press(screen, "6/^l2_hit_rate${Enter}");
    assert_cursor(screen, "l2_hit_rate 75.0 %");
    press(screen, ":join{Enter}{Enter}");
    assert_hides(screen, "files joined");
    assert_hides(screen, "75.0 %");
}

static void ranks_are_chosen_by_command(void **state)
{
    Screen *screen = *state;
    screen_open(screen, CASE("joins/repeats"));
    assert_line(screen, HEADER, "10 dispatches");
    press(screen, ":ranks (\\d)/kernel{Enter}");
    assert_line(screen, HEADER, "30 dispatches");
    press(screen, ":ranks{Enter}{Enter}");
    assert_line(screen, HEADER, "10 dispatches");
}

/* Hits go from 50 to 60 and misses from 50 to 20, so the rate goes from 50 % to 75 %. */
static void the_metrics_that_moved_most_come_first(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "a.csv", HEADER_LINE ",TCC_HIT_sum,TCC_MISS_sum\n1,k,64,100,110,50,50\n");
    scratch_write(screen->fixture, "b.csv", HEADER_LINE ",TCC_HIT_sum,TCC_MISS_sum\n1,k,64,100,110,60,20\n");
    screen_open(screen, screen->fixture->folder);
    press(screen, "B6");
    assert_line(screen, HEADINGS, "Moved most");
    assert_line(screen, FIRST_ROW, "l2_misses 20");
    assert_line(screen, FIRST_ROW, "-60.0 % from 50");
    assert_line(screen, FIRST_ROW + 1, "l2_hit_rate 75.0 %");
    assert_line(screen, FIRST_ROW + 1, "from 50.0 %");
}

static void strict_finds_a_bad_cell_that_no_pane_shows(void **state)
{
    Screen *screen = *state;
    Text content = {0};
    text_add(&content, HEADER_LINE ",UNSHOWN\n");
    for (int row = 1; row <= 300; row++)
        text_printf(&content, "%d,k,64,%d,%d,%s\n", row, 10 * row, 10 * row + 5, row == 299 ? "oops" : "1");
    const char *path = scratch_write(screen->fixture, "late.csv", text_string(&content));
    text_done(&content);
    Error error = {0};
    screen_open(screen, path);
    assert_false(explorer_has_ended(screen->explorer, &error));
    screen->setup.strict = true;
    screen_open(screen, path);
    assert_true(explorer_has_ended(screen->explorer, &error));
    assert_contains(error.message, "late.csv:300: UNSHOWN is 'oops'");
    assert_contains(error.message, "an error under --strict");
}

static void write_three_profiles(Screen *screen)
{
    scratch_write(screen->fixture, "a_counted.csv", HEADER_LINE ",SQ_WAVES\n1,a,64,100,110,30\n");
    scratch_write(screen->fixture, "b_traced.csv",
                  HEADER_LINE "\n1,a,64,10,20\n2,a,64,30,40\n3,a,64,50,60\n");
    scratch_write(screen->fixture, "c_table.csv",
                  "threads,cycles,instructions\n1,20,9\n2,11,9\n4,6,9\n8,4,9\n");
}

static void a_folder_opens_on_its_most_informative_profile(void **state)
{
    Screen *screen = *state;
    write_three_profiles(screen);
    screen_open(screen, screen->fixture->folder);
    assert_line(screen, HEADER, "b_traced");
    screen->setup.query.columns = "kernel,SQ_WAVES";
    screen_open(screen, screen->fixture->folder);
    assert_line(screen, HEADER, "a_counted");
}

static void a_profile_is_chosen_from_a_list(void **state)
{
    Screen *screen = *state;
    write_three_profiles(screen);
    screen_open(screen, screen->fixture->folder);
    press(screen, "{Ctrl-P}");
    assert_shows(screen, "1 dispatch · 1 counter");
    assert_cursor(screen, "b_traced 3 dispatches");
    press(screen, "{Down}{Esc}");
    assert_line(screen, HEADER, "b_traced");
    press(screen, "{Ctrl-P}{Down}{Enter}");
    assert_line(screen, HEADER, "c_table");
    press(screen, "{Ctrl-P}COUNT");
    assert_hides(screen, "b_traced");
    press(screen, "x{Enter}");
    assert_line(screen, STATUS, "no profile's name has 'COUNTx'");
    press(screen, "{Backspace}{Enter}");
    assert_line(screen, HEADER, "a_counted");
    press(screen, ":profiles traced{Enter}");
    assert_line(screen, HEADER, "b_traced");
}

static void a_profile_that_is_shown_later_starts_at_the_command_lines_query(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "a.csv", HEADER_LINE "\n1,first,64,100,110\n2,other,64,200,210\n");
    scratch_write(screen->fixture, "b.csv", HEADER_LINE "\n1,second,64,100,110\n2,other,64,200,210\n");
    screen->setup.query.view = "dispatches";
    assert_true(text_list_add(&screen->setup.query.criteria.patterns,
                              strings_intern_text(screen->fixture->engine->strings, "!other"), &(Error){0}));
    screen_open(screen, screen->fixture->folder);
    press(screen, ":next-profile{Enter}");
    assert_line(screen, TITLE, "Dispatches");
    assert_shows(screen, "second");
    assert_lacks(screen_line(screen, FIRST_ROW + 1), "other");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_folder_opens_on_its_most_informative_profile),
        SCREEN_TEST(a_profile_is_chosen_from_a_list),
        SCREEN_TEST(files_are_joined_and_parted_by_command),
        SCREEN_TEST(ranks_are_chosen_by_command),
        SCREEN_TEST(the_metrics_that_moved_most_come_first),
        SCREEN_TEST(strict_finds_a_bad_cell_that_no_pane_shows),
        SCREEN_TEST(a_profile_that_is_shown_later_starts_at_the_command_lines_query),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
