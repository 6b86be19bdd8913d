/* The copy key. A copied command line is run by sh, and must print what the export dialog writes. */
#include "screen.h"

#include <stdio.h>
#include <sys/stat.h>

#define FORMAT(screen, ...) strings_printf((screen)->fixture->engine->strings, __VA_ARGS__)
#define SYNTHETIC SAMPLE("synthetic-mi300x")
#define HEADER_OF_CALLS "Kernel_Name,Start_Timestamp,End_Timestamp\n"

static const char *copied(Screen *screen, const char *keys)
{
    press(screen, keys);
    Text text = explorer_take_copied(screen->explorer);
    const char *kept = FORMAT(screen, "%s", text_string(&text));
    text_done(&text);
    return kept;
}

static const char *printed_by(Screen *screen, const char *command, const char *format)
{
    const char *script = FORMAT(screen, "countertop() { '%s' \"$@\"; }\n%s --format %s >sh.out 2>sh.err\n",
                                COUNTERTOP_PROGRAM, command, format);
    scratch_write(screen->fixture, "copied.sh", script);
    if (system("sh copied.sh") != 0) fail_msg("%s: %s", command, file_content(screen->fixture, "sh.err"));
    return file_content(screen->fixture, "sh.out");
}

/* Gives the command. */
static const char *check_command(Screen *screen, const char *view)
{
    const char *command = copied(screen, "yc");
    assert_contains(command, FORMAT(screen, " --view %s", view));
    remove("out.csv");
    press(screen, "e");
    assert_shows(screen, strcmp(view, "plan") == 0 ? "[script]" : "[csv]");
    press(screen, "out.csv{Enter}");
    const char *exported = file_content(screen->fixture, "out.csv");
    assert_true(strchr(exported, '\n')[1] != '\0');
    assert_string_equal(printed_by(screen, command, "csv"), exported);
    return command;
}

static void every_pane_exports_what_its_command_prints(void **state)
{
    static const char *const panes[][3] = {
        {MIXBENCH, "/<(double|int), \\d+{Enter}[=twice = duration_ns * 2{Enter}", "kernels"},
        {SYNTHETIC, "1Cmine=a|e{Enter}b{Ctrl-U}category{Enter}*_ns${Enter}", "kernels"},
        {VCOPY, "{Enter}&dispatch > 0{Enter}:kind grid=level{Enter}", "dispatches"},
        {VCOPY, "2Mx:fold-xcds{Enter}", "channels"},
        {MIXBENCH, "3gw", "timeline"},
        {GROUPS, "", "groups"},
        {GROUPS, "v/MISS{Enter}", "events"},
        {GROUPS, "vv", "presets"},
        {GROUPS, "LPM_LD_MISS_L1,PM_CYC{Enter}", "plan"},
        {SPMZ, "l]", "runs"},
        {SPMZ, "v", "balance"},
        {SPMZ, "%{Ctrl-U}ipc{Enter}", "correlate"},
        {SYNTHETIC, "1j6:per{Enter}/l2{Enter}:set cu_count = 100{Enter}", "metrics"},
        {SYNTHETIC, "7:machine mi300a{Enter}", "roofline"},
        {SYNTHETIC, "8", "findings"},
        {ALL_SAMPLES, "ppp1", "kernels"},
    };
    Screen *screen = *state;
    for (size_t i = 0; i < COUNT_OF(panes); i++) {
        screen_open(screen, panes[i][0]);
        press(screen, panes[i][1]);
        const char *command = check_command(screen, panes[i][2]);
        assert_string_equal(copied(screen, "yv"), printed_by(screen, command, "tsv"));
        if (strcmp(panes[i][2], "channels") == 0) continue; /* whose row on screen is many of the view's */
        const char *view = file_content(screen->fixture, "sh.out");
        const char *row = copied(screen, "yr");
        const size_t header = strcspn(view, "\n");
        assert_string_equal(FORMAT(screen, "%.*s", (int)header, row),
                            FORMAT(screen, "%.*s", (int)header, view));
        assert_contains(view, row + header);
    }
}

static void the_ranks_of_a_job_do_too(void **state)
{
    Screen *screen = *state;
    assert_int_equal(mkdir("job", 0700), 0);
    scratch_write(screen->fixture, "job/rank0_kernel_trace.csv", HEADER_OF_CALLS "a,100,200\n");
    scratch_write(screen->fixture, "job/rank1_kernel_trace.csv", HEADER_OF_CALLS "a,100,400\n");
    screen_open(screen, "job");
    press(screen, "5");
    check_command(screen, "ranks");
}

static void awkward_names_reach_the_program_as_they_are(void **state)
{
    static const char name[] = "-it's $HOME `pwd` *\t\xff.csv";
    Screen *screen = *state;
    scratch_write(screen->fixture, name,
                  HEADER_OF_CALLS "\"f'(\"\"$(echo x)\"\") \\ ; é\033[1m\n!\",100,900\nplain,1000,1001\n");
    screen_open(screen, name);
    assert_string_equal(
        copied(screen, "/!^p'$|\\s\\*{Enter}yc"),
        "countertop './-it'\\''s $HOME `pwd` *'\"$(printf '\\011')\"''\"$(printf '\\377')\"'.csv' "
        "--view kernels --filter '!^p'\\''$|\\s\\*'");
    press(screen, "{Enter}");
    assert_lacks(check_command(screen, "dispatches"), "\033");
    assert_contains(file_content(screen->fixture, "out.csv"), "$(echo x)");
    assert_lacks(file_content(screen->fixture, "out.csv"), "plain");
    assert_contains(copied(screen, "yv"), "é?[1m");
    assert_string_equal(copied(screen, "{Esc}^y{Enter}"), "f'(\"$(echo x)\") \\ ; é?[1m !");
}

static void the_command_names_the_baseline(void **state)
{
    Screen *screen = *state;
    assert_int_equal(mkdir("runs", 0700), 0);
    scratch_write(screen->fixture, "runs/before.csv", HEADER_OF_CALLS "a,100,200\nb,300,350\n");
    scratch_write(screen->fixture, "runs/later.csv", HEADER_OF_CALLS "a,1100,1400\nb,1500,1550\n");
    screen_open(screen, "runs");
    assert_contains((press(screen, "B"), check_command(screen, "kernels")), "--baseline runs/before.csv");
    press(screen, "v");
    check_command(screen, "compare");
    assert_contains(file_content(screen->fixture, "out.csv"), "a,100,300,200,");

    screen->setup.baseline = "runs/before.csv";
    screen_open(screen, "runs/later.csv");
    check_command(screen, "compare");
    assert_string_equal(copied(screen, "v{Space}Byc"), "");
    assert_ink(screen, STATUS, "this view has no command line, since no option makes a kernel the baseline",
               INK_ERROR);
}

static void a_baseline_that_no_path_names_is_said_to_have_no_command(void **state)
{
    Screen *screen = *state;
    assert_int_equal(system("mkdir runs && cp '" SYNTHETIC "'/* runs"), 0);
    scratch_write(screen->fixture, "runs/zz.csv", HEADER_OF_CALLS "a,100,200\n");
    screen_open(screen, "runs");
    assert_string_equal(copied(screen, "Byc"), "");
    assert_line(screen, STATUS, "this view has no command line, since its baseline has no folder of its own");
}

static void the_notices_are_exported_and_copied_as_batch_mode_prints_them(void **state)
{
    Screen *screen = *state;
    assert_int_equal(mkdir("run", 0700), 0);
    scratch_write(screen->fixture, "run/calls.csv", HEADER_OF_CALLS "a,100,200\nb,300\nc,400,500\n");
    scratch_write(screen->fixture, "run/other.csv", "nothing that can be read\n");
    screen_open(screen, "run");
    press(screen, "{Space}!");
    assert_line(screen, HINTS, "e export");
    assert_string_equal(check_command(screen, "notices"), "countertop run --view notices");
    assert_contains(file_content(screen->fixture, "out.csv"), "file,line,message\nrun/calls.csv,3,");
    assert_contains(file_content(screen->fixture, "out.csv"), "\nrun/other.csv,");
    press(screen, "q4!e"); /* over a pane with no data */
    assert_shows(screen, "Export Notices");
    assert_shows(screen, "[every notice]");
    assert_contains(copied(screen, "{Esc}yv"), "run/calls.csv\t3\t");
    press(screen, "/format{Enter}");
    assert_string_equal(check_command(screen, "notices"), "countertop run --view notices --filter format");
    assert_contains(file_content(screen->fixture, "out.csv"), "file,line,message\nrun/other.csv,");
}

static void cells_and_rows_are_exact(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "calls.csv",
                                      HEADER_OF_CALLS "a,1000,1234568891\nb,2000000000,2000000007\n"));
    press(screen, "c{Ctrl-U}kernel,total_ns,stddev_ns{Enter}");
    assert_string_equal(copied(screen, "^ly{Enter}"), "1234567891");
    assert_line(screen, STATUS, "Sent 1234567891 to the clipboard");
    assert_string_equal(copied(screen, "ly{Enter}"), "");
    assert_line(screen, STATUS, "the cell has no value");
    assert_string_equal(copied(screen, "{Esc}jyr"), "kernel\ttotal_ns\tstddev_ns\nb\t7\t\n");
    assert_string_equal(copied(screen, "k{Space}ym"), "kernel\ttotal_ns\tstddev_ns\na\t1234567891\t\n");
    assert_string_equal(copied(screen, ":copy view{Enter}"),
                        "kernel\ttotal_ns\tstddev_ns\na\t1234567891\t\nb\t7\t\n");
    assert_string_equal(copied(screen, "3g.y{Enter}"), "b");
    assert_contains(copied(screen, "yr"), "\t2000000000\t2000000007\t7\t");
    assert_contains(copied(screen, "{Enter}yr"), "\t2000000000\t2000000007\t7");
    assert_contains(copied(screen, "y{Enter}"), "kernel\tb\n");
    assert_string_equal(copied(screen, "{Esc}1/nothing{Enter}yr"), "");
    assert_line(screen, STATUS, "the cursor is on no row");
}

static void pictures_have_cells_and_rows(void **state)
{
    Screen *screen = *state;
    screen_open(screen,
                scratch_write(screen->fixture, "counters.csv",
                              "KernelName,BeginNs,EndNs,TCC_HIT[0],TCC_HIT[1],TCC_MISS[0],TCC_MISS[1]\n"
                              "a,100,200,1000001,2000003,600000,399996\n"));
    assert_string_equal(copied(screen, "2:metric TCC_HIT[*]{Enter}ly{Enter}"), "2000003");
    assert_contains(copied(screen, "yr"), "\t1000001\t2000003\t");
    assert_string_equal(copied(screen, "6/^l2_hit_rate${Enter}y{Enter}"), "75.0001");
    assert_contains(copied(screen, "yr"), "\tl2_hit_rate\tpercent\t75.0001\t");
    screen_open(screen, SYNTHETIC);
    const char *kernel = copied(screen, "7jy{Enter}");
    assert_contains(copied(screen, "yr"), FORMAT(screen, "\n%s\t", kernel));
    press(screen, "3");
    for (int lane = 0; lane < 7; lane++) {
        const char *name = copied(screen, "j.y{Enter}");
        assert_true(name[0] != '\0');
        assert_contains(copied(screen, "yr"), FORMAT(screen, "\t%s", name));
    }
}

static void a_view_that_is_too_long_is_refused_whole(void **state)
{
    Screen *screen = *state;
    Text calls = {0};
    text_add(&calls, HEADER_OF_CALLS);
    for (int i = 1; i < 5000; i++) text_printf(&calls, "a,%d0,%d5\n", i, i);
    screen_open(screen, scratch_write(screen->fixture, "calls.csv", text_string(&calls)));
    text_done(&calls);
    assert_string_equal(copied(screen, "{Enter}yv"), "");
    assert_line(screen, STATUS, "Too long for the clipboard");
}

static void only_what_can_be_copied_is_offered(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    assert_string_equal(copied(screen, "ymx{Up}"), "");
    assert_string_equal(screen_line(screen, PROMPT), "copy Enter cell r row v view c command line");
    press(screen, "{Esc}?y");
    assert_string_equal(screen_line(screen, PROMPT), "copy Enter page");
    press(screen, "{Esc}:copy row{Enter}");
    assert_line(screen, STATUS, "there is no 'row' to copy here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(every_pane_exports_what_its_command_prints),
        SCREEN_TEST(the_ranks_of_a_job_do_too),
        SCREEN_TEST(awkward_names_reach_the_program_as_they_are),
        SCREEN_TEST(the_command_names_the_baseline),
        SCREEN_TEST(a_baseline_that_no_path_names_is_said_to_have_no_command),
        SCREEN_TEST(the_notices_are_exported_and_copied_as_batch_mode_prints_them),
        SCREEN_TEST(cells_and_rows_are_exact),
        SCREEN_TEST(pictures_have_cells_and_rows),
        SCREEN_TEST(a_view_that_is_too_long_is_refused_whole),
        SCREEN_TEST(only_what_can_be_copied_is_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
