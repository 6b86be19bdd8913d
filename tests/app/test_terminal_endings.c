/* However the program ends or stops, the terminal is as it was found. */
#include "pseudo_terminal.h"

#include <countertop/base/drafts.h>
#include <countertop/term/terminal.h>

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOUSE_ON "\033[?1000h"
#define MOUSE_OFF "\033[?1000l"
#define ENTER_SCREEN "\033[?1049h"
#define LEAVE_SCREEN "\033[?1049l"
#define SHOW_CURSOR "\033[?25h"

static void assert_killed_by(Link *link, int number)
{
    const int status = link_await_status(link);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), number);
}

static void assert_restored(Link *link)
{
    link_await(link, LEAVE_SCREEN);
    const char *shown = strstr(text_string(&link->output), SHOW_CURSOR);
    assert_non_null(shown);
    assert_true(link_has_first_modes(link));
}

static void start_explorer(Link *link)
{
    link_start(link, "", "'" MIXBENCH "'");
    link_await(link, "167 kernels");
    assert_false(link_has_first_modes(link));
}

static void every_fatal_signal_restores_the_terminal(void **state)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP,  SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,
                                  SIGFPE, SIGILL,  SIGXCPU, SIGALRM, SIGUSR1, SIGUSR2};
    Link *link = *state;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        start_explorer(link);
        kill(link->child, numbers[i]);
        assert_killed_by(link, numbers[i]);
        assert_restored(link);
    }
}

/* The session's leader ignores the signal, so none reaches the program. */
static void a_hang_up_ends_it_without_a_signal(void **state)
{
    start_explorer(*state);
    link_hang_up(*state);
    assert_killed_by(*state, SIGHUP);
}

static void run_deaf(const char *path)
{
    signal(SIGHUP, SIG_IGN);
    execl(COUNTERTOP_PROGRAM, "countertop", path, NULL);
}

static void and_with_the_signal_ignored(void **state)
{
    link_run(*state, "", run_deaf, MIXBENCH);
    link_await(*state, "167 kernels");
    link_hang_up(*state);
    assert_killed_by(*state, SIGHUP);
}

static void stalled_output_does_not_outlast_a_signal(void **state)
{
    Link *link = *state;
    start_explorer(link);
    link_type(link, "\023"
                    "3"); /* Ctrl-S, and a key that draws */
    kill(link->child, SIGTERM);
    assert_killed_by(link, SIGTERM);
    assert_true(link_has_first_modes(link));
}

/* Gives the reader of a pipe that an export has begun to fill, and has no room to finish in. */
static int stall_export(Link *link, const char *name)
{
    const char *path = scratch_path(link->fixture, name);
    assert_int_equal(mkfifo(path, 0600), 0);
    const int reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_true(fcntl(reader, F_SETPIPE_SZ, 1) > 0);
    link_type(link, strings_printf(link->fixture->engine->strings, ":export %s\r", name));
    assert_int_equal(poll(&(struct pollfd){reader, POLLIN, 0}, 1, 60000), 1);
    return reader;
}

static void an_export_to_a_stalled_pipe_yields_to_escape_and_to_quitting(void **state)
{
    Link *link = *state;
    Text calls = {0};
    text_add(&calls, "Kernel_Name,Start_Timestamp,End_Timestamp\n");
    for (int i = 1; i <= 5000; i++) text_printf(&calls, "gemm,%d000,%d500\n", i, i);
    scratch_write(link->fixture, "calls.csv", text_string(&calls));
    text_done(&calls);
    link_start(link, "", "calls.csv --view dispatches");
    link_await(link, "1/5,000");
    const int first = stall_export(link, "first");
    link_type(link, "\033");
    link_await(link, "Not exported: cancelled");
    const int second = stall_export(link, "second");
    link_type(link, "q");
    assert_int_equal(link_await_status(link), 0);
    assert_restored(link);
    close(first);
    close(second);
}

static void an_export_never_lands_on_the_screen(void **state)
{
    static const char *const commands[] = {":export /dev/stdout\r", ":export /dev/tty\r"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        start_explorer(*state);
        link_type(*state, commands[i]);
        assert_lacks(link_await(*state, "that is this screen"), "total_ns");
    }
}

static void it_suspends_and_repaints_on_resuming(void **state)
{
    Link *link = *state;
    start_explorer(link);
    for (int round = 0; round < 2; round++) {
        link_type(link, "\032");
        assert_true(WIFSTOPPED(link_await_status(link)));
        assert_restored(link);
        kill(link->child, SIGCONT);
        link_await(link, ENTER_SCREEN);
        link_await(link, "167 kernels");
        assert_false(link_has_first_modes(link));
    }
    link_type(link, "q");
    assert_int_equal(link_await_status(link), 0);
    assert_restored(link);
}

static void it_can_be_killed_while_suspended(void **state)
{
    Link *link = *state;
    start_explorer(link);
    link_type(link, "\032");
    assert_true(WIFSTOPPED(link_await_status(link)));
    kill(link->child, SIGTERM);
    kill(link->child, SIGCONT);
    assert_killed_by(link, SIGTERM);
    assert_restored(link);
}

/* Shows a blank screen with the mouse on. q ends it, and m takes more memory than there is. */
static void hold_mouse(const char *unused)
{
    Terminal *terminal = terminal_open(false, &(Error){0});
    Grid grid = {0};
    Event event = {0};
    do {
        terminal_prepare(terminal, &grid);
        terminal_show(terminal, &grid, &(Theme){0});
        terminal_report_mouse(terminal, true);
        if (terminal_read(terminal, &event) && event.key == 'm') memory_exhausted();
    } while (event.key != 'q' && terminal_wait(terminal, -1, -1));
    terminal_close(terminal);
    terminal_pass_signal_on();
}

static void the_mouse_is_always_switched_off_again(void **state)
{
    /* Quitting, running out of memory, Ctrl-C, Ctrl-\ and Ctrl-Z. */
    static const char *const keys[] = {"q", "m", "\003", "\034", "\032"};
    Link *link = *state;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        link_run(link, "", hold_mouse, NULL);
        link_await(link, MOUSE_ON);
        link_type(link, keys[i]);
        link_await_status(link);
        link_await(link, MOUSE_OFF);
        assert_restored(link);
    }
    kill(link->child, SIGCONT);
    link_await(link, MOUSE_ON);
}

static void hold_draft(const char *path)
{
    if (draft_create(path, 0600) >= 0) hold_mouse(NULL);
}

static void every_fatal_signal_removes_a_half_written_file(void **state)
{
    const int numbers[] = {SIGTERM, SIGQUIT, SIGUSR1, SIGALRM, SIGXCPU, SIGABRT, SIGRTMIN};
    Link *link = *state;
    const char *path = scratch_path(link->fixture, "out.csv.part");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        link_run(link, "", hold_draft, path);
        link_await(link, MOUSE_ON);
        assert_int_equal(access(path, F_OK), 0);
        kill(link->child, numbers[i]);
        assert_killed_by(link, numbers[i]);
        assert_restored(link);
        assert_int_equal(access(path, F_OK), -1);
    }
}

static void the_mouse_is_left_alone_unless_asked_for(void **state)
{
    Link *link = *state;
    start_explorer(link);
    link_type(link, "q");
    link_await(link, LEAVE_SCREEN);
    assert_lacks(text_string(&link->output), "\033[?100");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINK_TEST(every_fatal_signal_restores_the_terminal),
        LINK_TEST(a_hang_up_ends_it_without_a_signal),
        LINK_TEST(and_with_the_signal_ignored),
        LINK_TEST(stalled_output_does_not_outlast_a_signal),
        LINK_TEST(an_export_to_a_stalled_pipe_yields_to_escape_and_to_quitting),
        LINK_TEST(an_export_never_lands_on_the_screen),
        LINK_TEST(it_suspends_and_repaints_on_resuming),
        LINK_TEST(it_can_be_killed_while_suspended),
        LINK_TEST(the_mouse_is_always_switched_off_again),
        LINK_TEST(every_fatal_signal_removes_a_half_written_file),
        LINK_TEST(the_mouse_is_left_alone_unless_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
