/* What the screen does while work is under way, and when files change. */
#include "screen.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GIVE_UP_MS = 120000, LONG_FILE_ROWS = 60 * BLOCK_ROWS };

static const char two_calls[] = "KernelName,BeginNs,EndNs\nold,1000,1100\nold,2000,2100\n";

static void open_and_hold(Screen *screen, const char *path)
{
    screen_open(screen, path);
    explorer_set_job_mode(screen->explorer, JOBS_HELD);
}

static void finish_held_jobs(Screen *screen)
{
    while (explorer_is_busy(screen->explorer)) {
        explorer_run_held_jobs(screen->explorer);
        screen_refresh(screen);
    }
}

static void the_previous_result_stays_and_is_marked(void **state)
{
    Screen *screen = *state;
    open_and_hold(screen, MIXBENCH);
    press(screen, "j/<double{Enter}");
    assert_ink(screen, TITLE, "working", INK_WARNING);
    assert_line(screen, FIRST_ROW, "benchmark_func<int, 256, 8u, 512u>");
    assert_line(screen, HINTS, "Esc cancel");
    press(screen, "{Enter}");
    assert_line(screen, STATUS, "The rows are not there yet");
    finish_held_jobs(screen);
    assert_hides(screen, "working");
    assert_cursor(screen, "benchmark_func<double, 256, 8u, 512u>");
}

static void the_metrics_name_their_kernel_once_they_arrive(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, "8{Enter}");
    explorer_set_job_mode(screen->explorer, JOBS_HELD);
    press(screen, "6");
    finish_held_jobs(screen);
    assert_line(screen, TITLE, "Metrics of transpose_naive<float>");
}

static void escape_cancels_and_restores_the_choices(void **state)
{
    static const char *const changes[] = {"[", "bgrid{Enter}", "/{Ctrl-U}<int{Enter}", "&grid < 1{Enter}",
                                          "{Enter}"};
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "/<double{Enter}G");
    explorer_set_job_mode(screen->explorer, JOBS_HELD);
    const char *before = screen_text(screen);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        press(screen, changes[i]);
        assert_line(screen, TITLE, "working");
        press(screen, "{Esc}");
        assert_line(screen, STATUS, "Cancelled");
        assert_false(explorer_is_busy(screen->explorer));
        explorer_run_held_jobs(screen->explorer);
        press(screen, "G");
        assert_string_equal(screen_text(screen), before);
    }
    press(screen, "[{Esc}");
    assert_string_equal(cursor_line(screen), screen_line(screen, STATUS - 1));
}

static void a_cancelled_pane_says_so_and_can_run_again(void **state)
{
    Screen *screen = *state;
    open_and_hold(screen, VCOPY);
    press(screen, "2{Esc}");
    assert_shows(screen, "Reload runs it again.");
    press(screen, "r");
    finish_held_jobs(screen);
    assert_shows(screen, "channel 0: 8,240");
}

static void a_stale_result_is_dropped(void **state)
{
    Screen *screen = *state;
    open_and_hold(screen, MIXBENCH);
    press(screen, "/<double");
    explorer_run_held_jobs(screen->explorer); /* it is ready, but the next keys come before the next frame */
    press_at_once(screen, "{Ctrl-U}short");
    assert_line(screen, TITLE, "167 kernels");
    finish_held_jobs(screen);
    assert_line(screen, TITLE, "/short 1 kernel");
}

static void escape_cancels_an_export(void **state)
{
    Screen *screen = *state;
    open_and_hold(screen, MIXBENCH);
    press(screen, "e{Enter}");
    assert_line(screen, STATUS, "exporting");
    press(screen, "{Esc}");
    finish_held_jobs(screen);
    assert_line(screen, STATUS, "Not exported");
    assert_int_not_equal(access("kernels.csv", F_OK), 0);
}

static void a_prompt_that_opened_before_the_rows_came_still_works(void **state)
{
    Screen *screen = *state;
    screen->setup.jobs = JOBS_HELD;
    screen_open(screen, MIXBENCH);
    assert_shows(screen, "mi200-mixbench-timestamps.txt…");
    press(screen, ":filter <double");
    finish_held_jobs(screen);
    press(screen, "{Enter}");
    finish_held_jobs(screen);
    assert_line(screen, TITLE, "33 kernels");
    press(screen, "u");
    finish_held_jobs(screen);
    assert_line(screen, TITLE, "167 kernels");
}

static void a_prompt_closes_when_a_reload_takes_its_pane_away(void **state)
{
    Screen *screen = *state;
    open_and_hold(screen, scratch_write(screen->fixture, "data", two_calls));
    scratch_write(screen->fixture, "data", file_content(screen->fixture, SPMZ));
    press(screen, "r/o");
    finish_held_jobs(screen);
    assert_line(screen, HINTS, "q quit");
    press(screen, "5");
    finish_held_jobs(screen);
    assert_line(screen, TITLE, " runs");
}

static void reloading_reads_the_file_again_and_keeps_the_filter(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "calls.csv", two_calls));
    press(screen, "/!old{Enter}");
    scratch_write(screen->fixture, "calls.csv", "KernelName,BeginNs,EndNs\nold,1000,1100\nnew,2000,2700\n");
    press(screen, "r");
    assert_ink(screen, STATUS, "read again", INK_SUCCESS);
    assert_line(screen, TITLE, "/!old 1 kernel");
    assert_cursor(screen, "new 1 700 ns");
    assert_int_equal(unlink("calls.csv"), 0);
    press(screen, "r");
    assert_ink(screen, STATUS, screen->fixture->folder, INK_ERROR);
    assert_cursor(screen, "new 1 700 ns");
}

/* Row i is a call of 100 ns whose SQ_WAVES is i. The caller frees the text. */
/* Its counts are no plain digits, so the index does not keep them. */
static Text long_profile(void)
{
    Text text = {0};
    text_add(&text, "Index,KernelName,SQ_WAVES,BeginNs,EndNs\n");
    for (int i = 0; i < LONG_FILE_ROWS; i++)
        text_printf(&text, "%d,a_kernel_with_a_name_that_takes_up_room_%d,%d.0,%d,%d\n", i, i % 2, i,
                    1000 + 200 * i, 1100 + 200 * i);
    return text;
}

static void open_long_file(Screen *screen)
{
    Text text = long_profile();
    screen_open(screen, scratch_write_bytes(screen->fixture, "long.csv", text_span(&text)));
    text_done(&text);
}

static void a_file_that_changes_while_open_gives_no_wrong_number(void **state)
{
    Screen *screen = *state;
    open_long_file(screen);
    scratch_write(screen->fixture, "long.csv", two_calls);
    press(screen, "=waves = SQ_WAVES{Enter}");
    assert_shows(screen, "the file changed");
    assert_hides(screen, "a_kernel");
    press(screen, "ur");
    assert_cursor(screen, "old 2 200 ns");
}

/* To find them again, it would have to read the file. */
static void the_findings_above_the_list_serve_their_pane(void **state)
{
    Screen *screen = *state;
    open_long_file(screen);
    scratch_write(screen->fixture, "long.csv", two_calls);
    press(screen, "8");
    assert_hides(screen, "the file changed");
    press(screen, "/kernel{Enter}");
    assert_shows(screen, "the file changed");
}

static void a_derived_column_parses_only_the_blocks_on_screen(void **state)
{
    enum { ONE_BLOCK = BLOCK_ROWS * sizeof(Cell) };
    Screen *screen = *state;
    BlockCache *cache = screen->fixture->engine->cache;
    screen->setup.query.view = "dispatches";
    screen->setup.query.columns = strings_intern_text(screen->fixture->engine->strings, "duration_ns");
    open_long_file(screen);
    const size_t before = cache_bytes(cache);
    press(screen, "=twice = 2 * SQ_WAVES{Enter}j");
    assert_string_equal(cursor_cell(screen), "2");
    assert_in_range(cache_bytes(cache) - before, ONE_BLOCK, 2 * ONE_BLOCK - 1);
    press(screen, "G");
    assert_string_equal(cursor_cell(screen), "122,878");
    assert_in_range(cache_bytes(cache) - before, 2 * ONE_BLOCK, 3 * ONE_BLOCK - 1);
}

static void wait_for_news(Screen *screen)
{
    struct pollfd news = {explorer_wake_descriptor(screen->explorer), POLLIN, 0};
    if (poll(&news, 1, GIVE_UP_MS) != 1) fail_msg("nothing happens after:\n%s", screen_text(screen));
    screen_refresh(screen);
}

/* Writes all the rows to a FIFO but leaves it open, and waits until some show. */
static int start_feeding(Screen *screen)
{
    assert_int_equal(mkfifo("feed", 0600), 0);
    screen->setup.jobs = JOBS_IN_BACKGROUND;
    screen_open(screen, "feed");
    const int feed = open("feed", O_WRONLY | O_CLOEXEC);
    Text text = long_profile();
    assert_int_equal(write(feed, text.bytes, text.length), text.length);
    text_done(&text);
    while (!strstr(screen_text(screen), "a_kernel")) wait_for_news(screen);
    return feed;
}

static void rows_show_as_partial_while_loading_goes_on(void **state)
{
    Screen *screen = *state;
    const int feed = start_feeding(screen);
    assert_ink(screen, TITLE, "partial", INK_WARNING);
    assert_line(screen, HEADER, "dispatches so far");
    assert_line(screen, HEADER, "loading");
    press(screen, "/_1{Enter}");
    close(feed);
    while (explorer_is_busy(screen->explorer)) wait_for_news(screen);
    assert_string_equal(screen_line(screen, HEADER), "countertop feed · 61,440 dispatches");
    assert_cursor(screen, "1 30,720 3.07 ms");
    assert_hides(screen, "partial");
    press(screen, "r");
    assert_line(screen, STATUS, "A pipe cannot be read again");
}

static void quitting_while_loading_does_not_hang(void **state)
{
    Screen *screen = *state;
    const int feed = start_feeding(screen);
    press(screen, "q");
    assert_true(explorer_has_ended(screen->explorer, &(Error){0}));
    screen_close(screen);
    close(feed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_previous_result_stays_and_is_marked),
        SCREEN_TEST(the_metrics_name_their_kernel_once_they_arrive),
        SCREEN_TEST(escape_cancels_and_restores_the_choices),
        SCREEN_TEST(a_cancelled_pane_says_so_and_can_run_again),
        SCREEN_TEST(a_stale_result_is_dropped),
        SCREEN_TEST(escape_cancels_an_export),
        SCREEN_TEST(a_prompt_that_opened_before_the_rows_came_still_works),
        SCREEN_TEST(a_prompt_closes_when_a_reload_takes_its_pane_away),
        SCREEN_TEST(reloading_reads_the_file_again_and_keeps_the_filter),
        SCREEN_TEST(a_file_that_changes_while_open_gives_no_wrong_number),
        SCREEN_TEST(the_findings_above_the_list_serve_their_pane),
        SCREEN_TEST(a_derived_column_parses_only_the_blocks_on_screen),
        SCREEN_TEST(rows_show_as_partial_while_loading_goes_on),
        SCREEN_TEST(quitting_while_loading_does_not_hang),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
