/* The program itself on a real terminal, which a tmux server of the test's own provides. */
#include "support/support.h"

#include <countertop/base/host.h>
#include <countertop/base/utf8.h>

#include <unistd.h>
#include <wchar.h>

#define PROGRAM "'" COUNTERTOP_PROGRAM "'"
#define MIXBENCH "'" SAMPLE("mi200-mixbench-timestamps.txt") "'"
#define VCOPY "'" SAMPLE("mi100-vcopy-channels.txt") "'"

enum { GIVE_UP_SECONDS = 60, POLL_MICROSECONDS = 20000 };

static bool try_tmux(Fixture *fixture, const char *words)
{
    return system(strings_printf(fixture->engine->strings,
                                 "cd '%s' && tmux -u -f /dev/null -S socket %s >tmux.out 2>&1",
                                 fixture->folder, words)) == 0;
}

static const char *tmux(Fixture *fixture, const char *words)
{
    const bool done = try_tmux(fixture, words);
    const char *output = file_content(fixture, scratch_path(fixture, "tmux.out"));
    if (!done) fail_msg("tmux %s: %s", words, output);
    return output;
}

/* Runs a shell command at 80x24, and then prints its status and whether the terminal's modes came back. */
static void start(Fixture *fixture, const char *command)
{
    if (!try_tmux(fixture, "-V")) skip();
    scratch_write(fixture, "script",
                  strings_printf(fixture->engine->strings,
                                 "export LC_ALL=C.UTF-8; trap : INT; modes=$(stty -g)\n%s\nstatus=$?\n"
                                 "[ \"$modes\" = \"$(stty -g)\" ] && echo \"status $status, restored\"\n"
                                 "read line\n",
                                 command));
    tmux(fixture, "new-session -d -x 80 -y 24 sh script");
}

static int stop(void **state)
{
    try_tmux(*state, "kill-server");
    return fixture_teardown(state);
}

/* The screen, once it has the part. */
static const char *await(Fixture *fixture, const char *part)
{
    const int64_t deadline = host_clock() + GIVE_UP_SECONDS * INT64_C(1000000000);
    const char *screen = "";
    for (; !strstr(screen, part) && host_clock() < deadline; usleep(POLL_MICROSECONDS))
        screen = tmux(fixture, "capture-pane -p");
    assert_contains(screen, part);
    return screen;
}

/* The screen, once no pane is waiting for its rows. */
static const char *await_settled(Fixture *fixture)
{
    const int64_t deadline = host_clock() + GIVE_UP_SECONDS * INT64_C(1000000000);
    const char *screen = "waiting";
    for (; (strstr(screen, "working") || strstr(screen, "waiting")) && host_clock() < deadline;
         usleep(POLL_MICROSECONDS))
        screen = tmux(fixture, "capture-pane -p");
    return screen;
}

static void it_starts_filters_and_quits_cleanly(void **state)
{
    start(*state, PROGRAM " " MIXBENCH);
    await(*state, "167 kernels · 42.8 ms");
    tmux(*state, "send-keys / '<double' Enter");
    await(*state, "33 kernels · 8.93 ms");
    tmux(*state, "send-keys Down NPage");
    await(*state, "16/33");
    tmux(*state, "send-keys Escape");
    await(*state, "Filters cleared");
    tmux(*state, "send-keys q");
    assert_lacks(await(*state, "status 0, restored"), "Kernels");
    assert_string_equal(tmux(*state, "display -p '#{alternate_on} #{cursor_flag}'"), "0 1\n");
}

static void an_interrupt_restores_the_terminal(void **state)
{
    start(*state, PROGRAM " " MIXBENCH);
    await(*state, "167 kernels");
    tmux(*state, "send-keys C-c");
    await(*state, "status 130, restored");
}

static void data_comes_from_a_pipe_and_keys_from_the_terminal(void **state)
{
    start(*state, "cat " MIXBENCH " | " PROGRAM " -");
    await(*state, "167 kernels");
    tmux(*state, "send-keys 3");
    await(*state, "Timeline 53.3 ms");
    tmux(*state, "send-keys q");
    await(*state, "status 0, restored");
}

static void bad_input_gives_one_line_and_status_1(void **state)
{
    scratch_write(*state, "empty.csv", "");
    start(*state, PROGRAM " empty.csv");
    assert_true(span_is(span_trim(span_of(await(*state, "restored"))),
                        "countertop: empty.csv: the file is empty\nstatus 1, restored"));
}

static void a_bad_filter_gives_status_2(void **state)
{
    start(*state, PROGRAM " --filter '(' " MIXBENCH);
    assert_contains(await(*state, "status 2, restored"), "missing closing parenthesis");
}

static void the_screen_follows_a_resize(void **state)
{
    start(*state, PROGRAM " " MIXBENCH);
    assert_lacks(await(*state, "167 kernels"), "─ Timeline");
    tmux(*state, "resize-window -x 140 -y 40");
    await(*state, "─ Timeline 53.3 ms");
}

static void check_ascii(Fixture *fixture, const char *command)
{
    start(fixture, command);
    const char *screen = await(fixture, "885.1 us    2.1 % ##");
    for (const char *c = screen; *c; c++) assert_in_range(*c, '\n', '~');
}

static void the_ascii_option_draws_in_ascii(void **state)
{
    check_ascii(*state, PROGRAM " --ascii " MIXBENCH);
}

static void so_do_the_c_locale_and_an_unknown_terminal(void **state)
{
    check_ascii(*state, "LC_ALL=C TERM=no-such-terminal " PROGRAM " " MIXBENCH);
}

static void restart(Fixture *fixture, const char *settings, const char *arguments)
{
    /* The server stays, since a new one could meet the old one's socket. */
    if (try_tmux(fixture, "has-session")) tmux(fixture, "set -s exit-empty off \\; kill-session");
    start(fixture, strings_printf(fixture->engine->strings, "%s " PROGRAM " %s", settings, arguments));
}

static void it_is_usable_on_every_common_terminal(void **state)
{
    static const char *const settings[] = {
        "TERM=xterm-256color", "TERM=tmux-256color", "TERM=screen", "TERM=linux",       "TERM=vt100",
        "TERM=xterm-direct",   "TERM=xterm-kitty",   "TERM=",       "LINES=9 COLUMNS=9"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        restart(*state, settings[i], MIXBENCH);
        await(*state, "167 kernels");
        tmux(*state, "send-keys End Up");
        await(*state, "166/167");
        tmux(*state, "send-keys Home NPage Down");
        await(*state, " 16/167");
        tmux(*state, "send-keys / '<doublex' BSpace Enter");
        await(*state, "33 kernels");
        tmux(*state, "send-keys q");
        await(*state, "status 0, restored");
    }
}

static void an_unknown_terminal_is_named_on_screen(void **state)
{
    restart(*state, "TERM=no-such-terminal", MIXBENCH);
    assert_contains(await(*state, "167 kernels"),
                    "TERM=no-such-terminal is unknown here; drawing as for xterm-256color");
}

static void a_terminal_that_cannot_move_its_cursor_is_refused(void **state)
{
    restart(*state, "TERM=dumb", MIXBENCH);
    assert_contains(await(*state, "status 1, restored"), "TERM=dumb cannot show the explorer; --format text");
}

static void a_locale_that_the_host_lacks_gives_ascii(void **state)
{
    check_ascii(*state, "LC_ALL=xx_XX.UTF-8 " PROGRAM " " MIXBENCH);
}

static void the_terminal_is_refused_as_data(void **state)
{
    start(*state, PROGRAM " -");
    assert_contains(await(*state, "status 2, restored"), "standard input is the terminal");
}

static void the_linux_console_gets_only_what_its_fonts_have(void **state)
{
    static const char *const panes[][2] = {{"1", "─ Kernels"}, {"2", "─ Channels"}, {"3", "─ Timeline"}};
    restart(*state, "TERM=linux", VCOPY);
    await(*state, "─ Kernels");
    for (size_t i = 0; i < COUNT_OF(panes); i++) {
        tmux(*state, strings_printf(((Fixture *)*state)->engine->strings, "send-keys %s", panes[i][0]));
        await(*state, panes[i][1]);
        for (Span rest = span_of(await_settled(*state)); rest.length > 0;) {
            const uint32_t character = utf8_next(&rest);
            if (character >= 0x80 && !wcschr(L"µ·─│┬┌┐└┘┤←→↑↓░▒■█", (wchar_t)character))
                fail_msg("U+%04X in pane %s", character, panes[i][0]);
        }
    }
}

static void without_colour_the_cursor_is_reversed_and_heat_is_height(void **state)
{
    static const char *const settings[][2] = {
        {"NO_COLOR=1", ""}, {"TERM=vt100", ""}, {"TERM=xterm-256color", "--theme monochrome"}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        restart(*state, settings[i][0],
                strings_printf(((Fixture *)*state)->engine->strings, "--view channels %s " VCOPY,
                               settings[i][1]));
        await(*state, "▁▁▂▃▃▄▅▅▆██");
        const char *screen = tmux(*state, "capture-pane -p -e");
        assert_non_null(strstr(screen, "0;7m") ? screen : strstr(screen, "\033[7m"));
        assert_lacks(screen, "8;5;");
        assert_lacks(screen, "\033[36m");
    }
}

/* Each name is six cells wide, so the same spaces must follow it. */
static void wide_and_combining_characters_keep_columns_aligned(void **state)
{
    scratch_write(*state, "trace.csv",
                  "Index,KernelName,BeginNs,EndNs\n0,abcdef,1000,5000\n1,行列積,6000,9000\n"
                  "2,re\u0301sume\u0301,10000,12000\n3,ab\u200D\u202Ecd\uFE0Fef,13000,14000\n");
    start(*state, PROGRAM " trace.csv");
    const char *row = strstr(await(*state, "10.0 % █"), "\n abcdef") + 2;
    Fixture *fixture = *state;
    const int gap = (int)strspn(row + 6, " ");
    const char *const names[] = {"行列積", "re\u0301sume\u0301", "abcdef"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_contains(
            row + 6, strings_printf(fixture->engine->strings, "%s%*s1  %zu.00 µs", names[i], gap, "", 3 - i));
}

#define TERMINAL_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TERMINAL_TEST(it_starts_filters_and_quits_cleanly),
        TERMINAL_TEST(an_interrupt_restores_the_terminal),
        TERMINAL_TEST(data_comes_from_a_pipe_and_keys_from_the_terminal),
        TERMINAL_TEST(bad_input_gives_one_line_and_status_1),
        TERMINAL_TEST(a_bad_filter_gives_status_2),
        TERMINAL_TEST(the_screen_follows_a_resize),
        TERMINAL_TEST(the_ascii_option_draws_in_ascii),
        TERMINAL_TEST(so_do_the_c_locale_and_an_unknown_terminal),
        TERMINAL_TEST(it_is_usable_on_every_common_terminal),
        TERMINAL_TEST(an_unknown_terminal_is_named_on_screen),
        TERMINAL_TEST(a_terminal_that_cannot_move_its_cursor_is_refused),
        TERMINAL_TEST(a_locale_that_the_host_lacks_gives_ascii),
        TERMINAL_TEST(the_terminal_is_refused_as_data),
        TERMINAL_TEST(the_linux_console_gets_only_what_its_fonts_have),
        TERMINAL_TEST(without_colour_the_cursor_is_reversed_and_heat_is_height),
        TERMINAL_TEST(wide_and_combining_characters_keep_columns_aligned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
