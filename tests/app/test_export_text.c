/* Text from files stays text, in a spreadsheet and on a terminal. */
#include "command.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define FORMAT(fixture, ...) strings_printf((fixture)->engine->strings, __VA_ARGS__)

static const char formulas[] = "Kernel_Name,Start_Timestamp,End_Timestamp,=odd\n"
                               "=1+2,1,2,-3\n"
                               "+A1,1,2,-0.5\n"
                               "-A1,1,2,4\n"
                               "\"@SUM(1,2)\",1,2,4\n"
                               "''=x,1,2,4\n"
                               "'quoted',1,2,4\n"
                               "-7,1,2,4\n"
                               "a=b,1,2,4\n";

/* Escape, bell, and the one-character form of "escape [". */
static const char controls[] = "Kernel_Name,Start_Timestamp,End_Timestamp,n\033[1m,TCC_REQ[0],TCC_REQ[1]\n"
                               "k\033[1m\a\302\2331m,1,20,1,2,3\n"
                               "k,30,40,2,3,4\n"
                               "k,50,\033[1m\302\2331m,2,3,4\n";

static void formulas_are_defused_and_numbers_are_not(void **state)
{
    const char *path = scratch_write(*state, "formulas.csv", formulas);
    assert_string_equal(COMMAND_CSV(*state, path, "--view=dispatches", "--match-columns=^kernel|odd"),
                        "dispatch,kernel,'=odd\n,'=1+2,-3\n,'+A1,-0.5\n,'-A1,4\n,\"'@SUM(1,2)\",4\n"
                        ",''=x,4\n,'quoted',4\n,-7,4\n,a=b,4\n");
    assert_string_equal(COMMAND_OUTPUT(*state, path, "--format=tsv", "--derive=a='\tx'", "--derive=b='\rx'",
                                       "--filter=^=", "--columns=kernel,a,b"),
                        "kernel\ta\tb\n'=1+2\t\"'\tx\"\t\"'\rx\"\n");
}

static void reading_an_export_undoes_that(void **state)
{
    static const char *const names[] = {"=1+2", "+A1", "-A1", "@SUM(1,2)", "'=x", "'quoted'", "-7", "a=b"};
    static const char *const copies[] = {"copy.csv", "copy.tsv"};
    const char *path = scratch_write(*state, "formulas.csv", formulas);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        const char *copy = scratch_path(*state, copies[i]);
        COMMAND_OUTPUT(*state, path, "--view=dispatches", "--output", copy);
        const Table *table = load(*state, copy)->tables[SUBJECT_DISPATCHES];
        for (size_t row = 0; row < COUNT_OF(names); row++)
            assert_string_equal(cell_text(*state, table, "kernel", row), names[row]);
        assert_string_equal(cell_text(*state, table, "=odd", 0), "-3");
    }
    const char *runs = scratch_write(*state, "runs.csv", "run,cycles,'@n\n'-O2,10,1\n'-O3,20,2\n");
    assert_string_equal(cell_text(*state, load(*state, runs)->tables[SUBJECT_RUNS], "run", 1), "-O3");
}

static void assert_harmless(const char *text)
{
    assert_true(text[0] != '\0');
    assert_null(strpbrk(text, "\033\a\x9b"));
}

static void no_format_for_reading_has_control_characters(void **state)
{
    static const char *const outputs[][2] = {
        {"kernels", "text"}, {"dispatches", "text"},     {"channels", "text"},   {"timeline", "text"},
        {"notices", "text"}, {"dispatches", "markdown"}, {"dispatches", "json"}, {"channels", "svg"},
        {"timeline", "svg"}, {"timeline", "trace"},      {"dispatches", "html"}, {"notices", "html"}};
    const char *path = scratch_write(*state, "c\033[1m\302\233.csv", controls);
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_harmless(COMMAND_OUTPUT(*state, path, "--filter=k|\033", "--view", outputs[i][0], "--format",
                                       outputs[i][1]));
    assert_harmless(COMMAND_OUTPUT(*state, path, "--filter=k|\033", "--baseline", path, "--format=html"));
    assert_contains(COMMAND_OUTPUT(*state, path, "--format=json"), "\"k\\u001b[1m\\u0007\\u009b1m\"");
    assert_harmless(COMMAND_OUTPUT(*state, path, SAMPLE("mi100-vcopy-channels.txt"), "--format=text"));
}

static void nor_have_notices_and_errors(void **state)
{
    const char *path = scratch_write(*state, "c\033[1m\302\233\x9b.csv", controls);
    assert_harmless(COMMAND(*state, path, "--format=csv").messages);
    assert_harmless(COMMAND_ERROR(*state, ERROR_INPUT, path, "--view=groups"));
    assert_harmless(COMMAND_ERROR(*state, ERROR_USAGE, path, "--profile=other"));
}

static void nor_has_csv_on_a_terminal(void **state)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const int held = open(ptsname(terminal), O_RDWR | O_NOCTTY | O_CLOEXEC);
    COMMAND_CSV(*state, scratch_write(*state, "controls.csv", controls), "--columns=kernel", "--limit=1",
                "--output", ptsname(terminal));
    close(held);
    char shown[64] = "";
    size_t length = 0;
    for (ssize_t got; (got = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)got;
    close(terminal);
    assert_string_equal(shown, "kernel\r\nk?[1m??1m\r\n");
}

static void a_closed_pipe_ends_the_program_quietly(void **state)
{
    static const char *const ways[][2] = {
        {"", ""}, {"trap '' PIPE;", ""}, {"trap '' PIPE;", "--output /dev/stdout"}};
    Fixture *fixture = *state;
    Text calls = {0};
    text_add(&calls, "Kernel_Name,Start_Timestamp,End_Timestamp\n");
    for (int i = 1; i < 50000; i++) text_printf(&calls, "a,%d0,%d5\n", i, i);
    scratch_write(fixture, "calls.csv", text_string(&calls));
    text_done(&calls);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *command =
            FORMAT(fixture, "cd '%s'; %s '%s' calls.csv --view timeline --format csv %s 2>err | head -1 >out",
                   fixture->folder, ways[i][0], COUNTERTOP_PROGRAM, ways[i][1]);
        assert_int_equal(system(command), 0);
        assert_contains(file_content(fixture, scratch_path(fixture, "out")), "lane,start_ns,");
        assert_string_equal(file_content(fixture, scratch_path(fixture, "err")), "");
    }
}

/* Each part has the units that suit its own rows, so a short call late in the file keeps its digits. */
static void a_long_table_is_written_in_parts(void **state)
{
    enum { ROWS = 51 * 1024, LONG_ROWS = 50 * 1024 };
    Text csv = {0};
    text_add(&csv, "Dispatch_ID,Kernel_Name,DurationNs\n");
    for (int row = 0; row < ROWS; row++)
        text_printf(&csv, "%d,k,%s\n", row, row < LONG_ROWS ? "2500000000" : "7");
    const char *path = scratch_write(*state, "run.csv", text_string(&csv));
    text_done(&csv);
    Span rest = span_of(COMMAND_OUTPUT(*state, path, "--view=dispatches", "--columns=dispatch,duration_ns"));
    int rows = 0;
    int headings = 0;
    for (Span line; span_next_line(&rest, &line);) {
        headings += span_starts_with(line, "dispatch");
        if (line.length == 0 || span_starts_with(line, "dispatch")) continue;
        assert_int_equal(strtol(line.bytes, NULL, 10), rows);
        assert_true(span_ends_with(line, rows++ < LONG_ROWS ? " 2.50 s" : " 7 ns"));
    }
    assert_true(rows == ROWS && headings == 51);
    const char *shorter =
        COMMAND_OUTPUT(*state, path, "--view=dispatches", "--columns=dispatch", "--limit=3000");
    assert_null(strstr(shorter + 1, "dispatch"));
    const char *markdown = COMMAND_OUTPUT(*state, path, "--view=dispatches", "--columns=dispatch,duration_ns",
                                          "--format=markdown");
    assert_null(strstr(markdown + 1, "###"));
    assert_contains(markdown, "|     1023 |   2.50 s |\n\n| dispatch | duration |\n|-");
    assert_contains(markdown, "|    52223 |     7 ns |\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_long_table_is_written_in_parts),
        FIXTURE_TEST(formulas_are_defused_and_numbers_are_not),
        FIXTURE_TEST(reading_an_export_undoes_that),
        FIXTURE_TEST(no_format_for_reading_has_control_characters),
        FIXTURE_TEST(nor_have_notices_and_errors),
        FIXTURE_TEST(nor_has_csv_on_a_terminal),
        FIXTURE_TEST(a_closed_pipe_ends_the_program_quietly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
