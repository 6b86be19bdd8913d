/* A signal in the middle of writing a file. */
#include "support/support.h"

#include "../../src/app/interruptions.h"

#include <countertop/export/export.h>

#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>

/* Gives the status of a child that gets the signal while it replaces the file. */
static int interrupt_writing(const char *path, int number, void (*disposition)(int))
{
    const pid_t child = fork();
    if (child == 0) {
        Interruptions interruptions;
        Output output;
        Error error;
        signal(number, disposition);
        interruptions_watch(&interruptions);
        if (!output_open(&output, path, &error)) _exit(1);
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

static void the_old_file_stays_and_nothing_is_left_beside_it(void **state)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    Fixture *fixture = *state;
    const char *path = scratch_write(fixture, "out.csv", "old\n");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const int status = interrupt_writing(path, numbers[i], SIG_DFL);
        assert_true(WIFSIGNALED(status));
        assert_int_equal(WTERMSIG(status), numbers[i]);
        assert_string_equal(file_content(fixture, path), "old\n");
        glob_t found;
        assert_int_equal(glob(scratch_path(fixture, "out.csv.*"), 0, NULL, &found), GLOB_NOMATCH);
        globfree(&found);
    }
}

static void an_ignored_signal_lets_the_writing_finish(void **state)
{
    const char *path = scratch_write(*state, "out.csv", "old\n");
    assert_int_equal(interrupt_writing(path, SIGHUP, SIG_IGN), 0);
    assert_string_equal(file_content(*state, path), "new\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_old_file_stays_and_nothing_is_left_beside_it),
        FIXTURE_TEST(an_ignored_signal_lets_the_writing_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
