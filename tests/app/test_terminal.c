/* The program itself on a real terminal, which a tmux server of the test's own provides. */
#include "support/support.h"

#include <countertop/base/host.h>

#include <unistd.h>

#define PROGRAM "'" COUNTERTOP_PROGRAM "'"
#define MIXBENCH "'" SAMPLE("mi200-mixbench-timestamps.txt") "'"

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

static void it_starts_filters_and_quits_cleanly(void **state)
{
    start(*state, PROGRAM " " MIXBENCH);
    await(*state, "167 kernels · 42.8 ms");
    tmux(*state, "send-keys / '<double' Enter");
    await(*state, "33 kernels · 8.93 ms");
    tmux(*state, "send-keys Down NPage");
    await(*state, "20/33");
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
    const char *screen = await(fixture, "885 us    2.1 % ##");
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
