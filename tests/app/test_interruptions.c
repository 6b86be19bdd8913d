/* A signal in the middle of writing a file. */
#include "support/support.h"

#include "../../src/app/interruptions.h"

#include <countertop/base/drafts.h>
#include <countertop/export/export.h>

#include <glob.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives the status of a child that gets the signal while it replaces the file. `draft` may name one more,
 * as it is on a file system without unnamed files. */
static int interrupt_writing(const char *path, const char *draft, int number, void (*disposition)(int))
{
    const pid_t child = fork();
    if (child == 0) {
        Interruptions interruptions;
        Output output;
        Error error;
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(number, disposition);
        interruptions_watch(&interruptions);
        if (!output_open(&output, path, &error) || (draft && draft_create(draft, 0600) < 0)) _exit(1);
        fputs("new\n", output.stream);
        kill(getpid(), number);
        while (disposition == SIG_DFL) pause();
        const bool done = output_close(&output, true, &error);
        interruptions_done(&interruptions);
        _exit(done ? 0 : 1);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static void check_ending(Fixture *fixture, const char *draft, int number)
{
    const char *path = scratch_write(fixture, "out.csv", "old\n");
    const int status = interrupt_writing(path, draft, number, SIG_DFL);
    assert_true(WIFSIGNALED(status));
    assert_int_equal(WTERMSIG(status), number);
    assert_string_equal(file_content(fixture, path), "old\n");
    glob_t found;
    assert_int_equal(glob(scratch_path(fixture, "out.csv.*"), 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

static void the_old_file_stays_and_nothing_is_left_beside_it(void **state)
{
    const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGXCPU, SIGUSR1,   SIGUSR2,  SIGALRM, SIGABRT,
                           SIGSEGV, SIGBUS,  SIGPROF, SIGPWR,  SIGIO,   SIGVTALRM, SIGRTMIN, SIGRTMAX};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        check_ending(*state, scratch_path(*state, "out.csv.part"), numbers[i]);
}

static void not_even_a_kill_leaves_an_unnamed_file(void **state)
{
    const int file = draft_create_unnamed(((Fixture *)*state)->folder, 0600);
    if (file < 0) skip();
    close(file);
    check_ending(*state, NULL, SIGKILL);
}

static void an_ignored_signal_lets_the_writing_finish(void **state)
{
    const char *path = scratch_write(*state, "out.csv", "old\n");
    assert_int_equal(interrupt_writing(path, NULL, SIGHUP, SIG_IGN), 0);
    assert_string_equal(file_content(*state, path), "new\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_old_file_stays_and_nothing_is_left_beside_it),
        FIXTURE_TEST(an_ignored_signal_lets_the_writing_finish),
        FIXTURE_TEST(not_even_a_kill_leaves_an_unnamed_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
