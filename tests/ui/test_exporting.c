/* The export key, held to the bytes that the program prints in batch mode. */
#include "screen.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT(screen, ...) strings_printf((screen)->fixture->engine->strings, __VA_ARGS__)

/* The lines of the dialog. */
enum { FORMATS = -5, ROWS = -4, PATH = -3 };

/* What the program prints for the screen's file. */
static const char *batch_output(Screen *screen, const char *options, const char *format)
{
    const char *command = FORMAT(screen, "LC_ALL=C.UTF-8 '%s' --format %s %s '%s' >batch.out 2>batch.err",
                                 COUNTERTOP_PROGRAM, format, options, screen->path);
    if (system(command) != 0) fail_msg("%s: %s", command, file_content(screen->fixture, "batch.err"));
    return file_content(screen->fixture, "batch.out");
}

static const char *exported(Screen *screen, const char *extension)
{
    const char *name = FORMAT(screen, "out.%s", extension);
    remove(name);
    press_at_once(screen, FORMAT(screen, "e{Ctrl-U}%s{Enter}", name));
    assert_ink(screen, STATUS, "Wrote", INK_SUCCESS);
    return file_content(screen->fixture, name);
}

/* Markdown's heading spells the explorer's own query, which may say the same in other words. */
static const char *without_heading(const char *output)
{
    return span_starts_with(span_of(output), "###") ? strstr(output, "\n|") : output;
}

static void every_view_and_format_matches_batch_mode(void **state)
{
    static const char *const views[][3] = {
        {MIXBENCH, "/<double{Enter}[=twice = duration_ns * 2{Enter}",
         "--filter '<double' --sort total_ns --derive 'twice = duration_ns * 2'"},
        {VCOPY, "{Enter}&dispatch > 0{Enter}", "--view dispatches --where 'dispatch > 0'"},
        {VCOPY, "2M", "--view channels --by dispatch --metric 'TCC_READ[*]'"},
        {VCOPY, "2v", "--view channels"},
        {MIXBENCH, "3", "--view timeline"},
        {GROUPS, "", "--view groups"},
        {GROUPS, "v/MISS{Enter}", "--view events --filter MISS"},
        {SPMZ, "l]", "--view runs --sort -ipc"},
    };
    static const char *const formats[][2] = {
        {"text", "txt"}, {"csv", "csv"}, {"tsv", "tsv"}, {"json", "json"}, {"markdown", "md"}};
    Screen *screen = *state;
    for (size_t view = 0; view < COUNT_OF(views); view++) {
        screen_open(screen, views[view][0]);
        press(screen, views[view][1]);
        for (size_t i = 0; i < COUNT_OF(formats); i++)
            assert_string_equal(without_heading(exported(screen, formats[i][1])),
                                without_heading(batch_output(screen, views[view][2], formats[i][0])));
    }
}

static void a_zoomed_timeline_exports_its_window(void **state)
{
    static const char *const rows[][2] = {{"csv", "csv"}, {"trace", "trace.json"}};
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "3");
    assert_string_equal(exported(screen, "svg"), batch_output(screen, "--view timeline", "svg"));
    assert_line(screen, STATUS, "Wrote the picture to out.svg");
    press(screen, "gw");
    assert_contains(exported(screen, "svg"), "26.6 ms of 53.3 ms");
    assert_contains(exported(screen, "txt"), "26.6 ms of 53.3 ms");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_string_equal(
            exported(screen, rows[i][1]),
            batch_output(screen, "--view timeline --where 'time < 53267046 / 2'", rows[i][0]));
}

static void the_report_is_of_the_selection_whatever_the_pane(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "/<double{Enter}");
    assert_string_equal(exported(screen, "md"), batch_output(screen, "--filter '<double'", "markdown"));
    press(screen, "{Enter}{Space}");
    assert_string_equal(exported(screen, "html"), batch_output(screen, "--filter '<double'", "html"));
    assert_line(screen, STATUS, "Wrote the report to out.html");
    press(screen, "{Esc}!");
    assert_string_equal(exported(screen, "html"), batch_output(screen, "--filter '<double'", "html"));
}

static void the_report_can_be_of_one_view_or_of_a_zoomed_window(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "eone.html");
    assert_string_equal(screen_line(screen, ROWS), "views [the whole report] only this view");
    press(screen, "{Up}{Right}{Enter}");
    assert_string_equal(file_content(screen->fixture, "one.html"),
                        batch_output(screen, "--view kernels", "html"));
    press(screen, "3gw");
    const char *zoomed = exported(screen, "html");
    assert_contains(zoomed, " of 167 dispatches");
    assert_contains(zoomed, "--where 'end_ns &gt;= ");
    screen_open(
        screen,
        scratch_write(screen->fixture, "intervals.txt",
                      "1.000000000,100,,cycles,1000,100.00,,\n2.000000000,300,,cycles,1000,100.00,,\n"));
    press(screen, "3w");
    assert_string_equal(exported(screen, "html"), batch_output(screen, "", "html"));
}

static void the_dialog_offers_the_formats_that_suit_the_view(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, "1ea.md");
    assert_string_equal(screen_line(screen, FORMATS), "format text csv tsv json [markdown] html");
    press(screen, "{Up}{Right}");
    assert_string_equal(screen_line(screen, PATH), "export to a.html");
    press(screen, "{Right}");
    assert_string_equal(screen_line(screen, PATH), "export to a.txt");
    press(screen, "{Ctrl-U}a.svg{Enter}");
    assert_line(screen, STATUS, "not for kernels");
    press(screen, "{Esc}3ea.svg{Up}{Right}");
    assert_string_equal(screen_line(screen, FORMATS), "format text csv tsv json markdown html svg [trace]");
    assert_string_equal(screen_line(screen, PATH), "export to a.trace.json");
    press(screen, "{Left}{Left}{Left}");
    assert_string_equal(screen_line(screen, PATH), "export to a.md");
    press(screen, "{Esc}7m");
    assert_contains(exported(screen, "svg"), "roofline against L2");
}

static void the_whole_view_can_be_chosen_in_spite_of_marks(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "{Enter}c{Ctrl-U}dispatch{Enter}{Space}e");
    assert_string_equal(screen_line(screen, ROWS), "rows [1 marked row] the whole view");
    press(screen, "{Up}{Right}");
    assert_string_equal(screen_line(screen, ROWS), "rows 1 marked row [the whole view]");
    press(screen, "{Enter}");
    assert_string_equal(file_content(screen->fixture, "dispatches.csv"), "dispatch\n0\n1\n2\n");
    assert_string_equal(exported(screen, "csv"), "dispatch\n0\n");
}

static void tab_completes_folders_and_files(void **state)
{
    Screen *screen = *state;
    assert_true(mkdir("my results", 0700) == 0 && mkdir("my results/old", 0700) == 0);
    scratch_write(screen->fixture, "my results/a.json", "");
    scratch_write(screen->fixture, "my results/.hidden", "");
    screen_open(screen, VCOPY);
    press(screen, "em{Tab}");
    assert_string_equal(screen_line(screen, PATH), "export to my results/");
    press(screen, "{Tab}");
    assert_string_equal(screen_line(screen, STATUS), "old/ a.json");
    press(screen, "{Tab}");
    assert_string_equal(screen_line(screen, PATH), "export to my results/a.json");
    assert_line(screen, FORMATS, "[json]");
    press(screen, "{Tab}{Enter}");
    assert_line(screen, STATUS, "that is a folder");
    press(screen, "{Up}{Right}{Enter}");
    assert_line(screen, STATUS, "Wrote 1 row to my results/old/kernels.tsv");
}

static void a_failed_write_leaves_the_old_file_whole(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "kernels.csv", "precious");
    screen_open(screen, MIXBENCH);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1024, usual.rlim_max}), 0);
    press(screen, "e{Enter}{Enter}");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_line(screen, STATUS, "Not exported: kernels.csv: cannot write: File too large");
    assert_string_equal(file_content(screen->fixture, "kernels.csv"), "precious");
}

static void pipes_and_devices_are_written_in_place(void **state)
{
    Screen *screen = *state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    screen_open(screen, VCOPY);
    press(screen, "c{Ctrl-U}calls,total_ns{Enter}epipe{Enter}");
    assert_line(screen, STATUS, "nothing is reading that pipe");
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    press(screen, "epipe{Up}{Right}{Enter}");
    char received[64] = "";
    assert_true(read(reader, received, sizeof received - 1) > 0);
    close(reader);
    assert_string_equal(received, "calls\ttotal_ns\n3\t61760\n");
    press(screen, "e/dev/null{Enter}");
    assert_line(screen, STATUS, "Wrote 1 row to /dev/null");
}

static void marks_outlast_sorting_and_filtering(void **state)
{
    static const char slowest[] = "\"void benchmark_func<int, 256, 8u, 512u>(int, int*)\",3358850\n";
    static const char third[] = "\"void benchmark_func<double, 256, 8u, 512u>(double, double*)\",1716784\n";
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "c{Ctrl-U}kernel,total_ns{Enter}{Space}{Space}{Space}kk{Space}");
    assert_ink(screen, TITLE, "2 marked", INK_MARK);
    assert_ink(screen, FIRST_ROW, "●", INK_MARK);
    assert_string_equal(exported(screen, "csv"), FORMAT(screen, "kernel,total_ns\n%s%s", slowest, third));
    press(screen, "$[");
    assert_string_equal(exported(screen, "csv"), FORMAT(screen, "kernel,total_ns\n%s%s", third, slowest));
    press(screen, "/<double{Enter}G");
    assert_cursor(screen, "●benchmark_func<double, 256, 8u, 512u>");
    assert_string_equal(exported(screen, "csv"), FORMAT(screen, "kernel,total_ns\n%s", third));
    press(screen, "/{Ctrl-U}short{Enter}e{Enter}");
    assert_line(screen, STATUS, "Not exported: the filter hides every marked row");
    assert_int_not_equal(access("kernels.csv", F_OK), 0);
    press(screen, "{Esc}");
    assert_hides(screen, "marked");
}

static void marks_go_when_the_column_that_names_them_does(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "{Space}c{Ctrl-U}calls,total_ns{Enter}");
    assert_hides(screen, "marked");
}

static void marked_dispatches_are_exported(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "{Enter}c{Ctrl-U}dispatch,duration_ns{Enter}{Space}{Space}$[");
    assert_string_equal(exported(screen, "csv"), "dispatch,duration_ns\n1,18720\n0,24160\n");
}

static void the_page_of_a_dispatch_exports_it_from_any_pane(void **state)
{
    static const char *const ways[] = {"{Enter}j{Enter}", "2j{Enter}", "3.{Enter}"};
    Screen *screen = *state;
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        screen_open(screen, VCOPY);
        press(screen, ways[i]);
        assert_string_equal(exported(screen, "csv"),
                            batch_output(screen, "--view dispatches --where 'dispatch == 1'", "csv"));
        press(screen, "e");
        assert_line(screen, PATH, "dispatches.csv");
    }
}

static void overwriting_needs_a_second_enter(void **state)
{
    Screen *screen = *state;
    scratch_write(screen->fixture, "kernels.csv", "precious");
    screen_open(screen, VCOPY);
    press(screen, "e{Enter}");
    assert_line(screen, STATUS, "that file exists");
    press(screen, "{Esc}e{Enter}");
    assert_string_equal(file_content(screen->fixture, "kernels.csv"), "precious");
    press(screen, "{Enter}");
    assert_line(screen, STATUS, "Wrote 1 row to kernels.csv");
    assert_contains(file_content(screen->fixture, "kernels.csv"), ",3,61760,");
}

static void an_input_is_never_overwritten(void **state)
{
    static const char calls[] = "KernelName,BeginNs,EndNs\na,100,200\n";
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "kernels.csv", calls));
    assert_int_equal(symlink("kernels.csv", "link.csv"), 0);
    press(screen, "e{Enter}{Enter}{Ctrl-U}link.csv{Enter}{Enter}");
    assert_ink(screen, STATUS, "input", INK_ERROR);
    assert_string_equal(file_content(screen->fixture, "kernels.csv"), calls);
}

static void a_bad_name_is_refused(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "e{End}x{Enter}");
    assert_line(screen, STATUS, "end the name in");
    press(screen, "{Ctrl-U}absent/out.csv{Enter}");
    assert_ink(screen, STATUS, "Not exported: absent/out.csv", INK_ERROR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(every_view_and_format_matches_batch_mode),
        SCREEN_TEST(a_zoomed_timeline_exports_its_window),
        SCREEN_TEST(the_report_is_of_the_selection_whatever_the_pane),
        SCREEN_TEST(the_report_can_be_of_one_view_or_of_a_zoomed_window),
        SCREEN_TEST(the_dialog_offers_the_formats_that_suit_the_view),
        SCREEN_TEST(the_whole_view_can_be_chosen_in_spite_of_marks),
        SCREEN_TEST(tab_completes_folders_and_files),
        SCREEN_TEST(a_failed_write_leaves_the_old_file_whole),
        SCREEN_TEST(pipes_and_devices_are_written_in_place),
        SCREEN_TEST(marks_outlast_sorting_and_filtering),
        SCREEN_TEST(marks_go_when_the_column_that_names_them_does),
        SCREEN_TEST(marked_dispatches_are_exported),
        SCREEN_TEST(the_page_of_a_dispatch_exports_it_from_any_pane),
        SCREEN_TEST(overwriting_needs_a_second_enter),
        SCREEN_TEST(an_input_is_never_overwritten),
        SCREEN_TEST(a_bad_name_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
