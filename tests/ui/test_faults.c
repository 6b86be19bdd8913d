/* The explorer when its files change, its disk is full, or a regex would never end. */
#include "screen.h"

#include "support/changes.h"

#include <glob.h>
#include <sys/resource.h>
#include <unistd.h>

#define STALE "changed on disk: r reloads"
#define ENDLESS "^(.|.)+[@#][@#]"

static void check_change(Screen *screen, const Storage *storage, Change change, bool by_folder)
{
    const char *path = storage_write(screen->fixture, storage);
    screen_open(screen, by_folder ? "run" : path);
    press(screen, "j");
    assert_hides(screen, STALE);
    storage_change(screen->fixture, storage, change);
    press(screen, "j");
    assert_line(screen, STATUS, "has changed or gone; this is the earlier data");
    press(screen, "=waves = SQ_WAVES{Enter}");
    assert_line(screen, HEADER, STALE);
    assert_hides(screen, "222");
    press(screen, "r");
    if (change == CHANGE_REWRITE || change == CHANGE_RENAME_OVER) {
        assert_hides(screen, STALE);
        assert_shows(screen, "latest");
    } else {
        assert_line(screen, HEADER, STALE);
    }
}

static void rows_of_a_changed_file_are_marked_until_it_is_read_again(void **state)
{
    for (size_t i = 0; storage_at(i); i++) {
        for (Change change = 0; change < CHANGE_COUNT; change++) {
            check_change(*state, storage_at(i), change, false);
            check_change(*state, storage_at(i), change, true);
        }
    }
}

static void a_change_to_any_rank_is_found(void **state)
{
    enum { RANKS = 150 };
    Screen *screen = *state;
    for (int rank = 0; rank < RANKS; rank++)
        scratch_write(screen->fixture,
                      strings_printf(screen->fixture->engine->strings, "rank%d_kernel_trace.csv", rank),
                      "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,fill,1000,1500\n");
    screen_open(screen, ".");
    press(screen, "jjj");
    assert_hides(screen, STALE);
    assert_int_equal(unlink("rank149_kernel_trace.csv"), 0);
    press(screen, "jjj");
    assert_line(screen, HEADER, STALE);
}

static void a_change_to_the_baseline_is_found(void **state)
{
    Screen *screen = *state;
    screen->setup.baseline = storage_write(screen->fixture, storage_at(0));
    screen_open(screen, MIXBENCH);
    storage_change(screen->fixture, storage_at(0), CHANGE_REWRITE);
    press(screen, "j");
    assert_line(screen, STATUS, "calls.csv has changed");
}

static void press_on_full_disk(Screen *screen, const char *keys)
{
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){8, usual.rlim_max}), 0);
    press(screen, keys);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
}

static void a_full_disk_leaves_exports_views_and_history_whole(void **state)
{
    static const char *const paths[] = {"out.csv", ".config/countertop/views/mine.view",
                                        ".state/countertop/history"};
    Screen *screen = *state;
    const Configuration configuration = {0};
    screen_resize(screen, 160, 24);
    screen_open(screen, MIXBENCH);
    explorer_configure(screen->explorer, &configuration);
    press(screen, ":export out.csv{Enter}:save-view mine{Enter}");
    const char *before[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) before[i] = file_content(screen->fixture, paths[i]);

    press_on_full_disk(screen, "/double{Enter}");
    assert_line(screen, TITLE, "/double");
    press_on_full_disk(screen, ":export out.csv{Enter}{Enter}");
    assert_shows(screen, "out.csv: cannot write: File too large");
    press_on_full_disk(screen, ":save-view mine{Enter}");
    assert_shows(screen, "mine.view: cannot write: File too large");
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_string_equal(file_content(screen->fixture, paths[i]), before[i]);
        glob_t leftovers;
        assert_int_equal(
            glob(strings_printf(screen->fixture->engine->strings, "%s?*", paths[i]), 0, NULL, &leftovers),
            GLOB_NOMATCH);
        globfree(&leftovers);
    }
}

static void a_catastrophic_regex_is_stopped_at_every_prompt(void **state)
{
    static const char *const answers[] = {"/" ENDLESS,      "*" ENDLESS,  "&kernel ~ \"" ENDLESS "\"",
                                          "b/" ENDLESS "/", "?/" ENDLESS, "Cslow=" ENDLESS};
    Screen *screen = *state;
    const char *path = scratch_write(screen->fixture, "calls.csv",
                                     "KernelName,A_COUNTER_WITH_A_NAME_THAT_IS_LONG_ENOUGH,BeginNs,EndNs\n"
                                     "a_kernel_with_a_name_that_is_long_enough,1,1000,1500\n");
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        screen_open(screen, path);
        press_at_once(screen, answers[i]);
        press(screen, "{Enter}");
        assert_shows(screen, "the regex was stopped");
        press(screen, "{Esc}{Esc}/kernel{Enter}");
        assert_line(screen, TITLE, "/kernel");
        assert_cursor(screen, "500 ns");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(rows_of_a_changed_file_are_marked_until_it_is_read_again),
        SCREEN_TEST(a_change_to_any_rank_is_found),
        SCREEN_TEST(a_change_to_the_baseline_is_found),
        SCREEN_TEST(a_full_disk_leaves_exports_views_and_history_whole),
        SCREEN_TEST(a_catastrophic_regex_is_stopped_at_every_prompt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
