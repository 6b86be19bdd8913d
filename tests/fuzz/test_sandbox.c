/* A fuzzed command cannot reach a file outside its sandbox. The fixture's folder stands for the outside. */
#include "sandbox.h"
#include "support/support.h"
#include "targets.h"

#include <countertop/ui/explorer.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

static int setup(void **state)
{
    fixture_setup(state);
    const Fixture *fixture = *state;
    setenv("TMPDIR", fixture->folder, true);
    sandbox_create();
    return 0;
}

static bool run(Explorer *explorer, const char *command)
{
    explorer_update(explorer, 0);
    const bool done = explorer_run_script(explorer, "typed", span_of(command), &(Error){0});
    explorer_update(explorer, 0);
    return done;
}

static void commands_reach_only_files_inside(void **state)
{
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    scratch_write(fixture, "outer.theme", "color cursor red\n");
    const char *path = "run.csv";
    sandbox_enter();
    sandbox_write(path, span_of("Kernel_Name,Start_Timestamp,End_Timestamp\na,1,5\n"));
    sandbox_write("inner.theme", span_of("color cursor red\n"));
    Explorer *explorer = explorer_new(
        &(ExplorerSetup){fixture->engine, &path, 1, .query.limit = SIZE_MAX, .jobs = JOBS_INLINE});
    Grid grid = {0};
    grid_reset(&grid, 80, 24);
    explorer_fit(explorer, &grid);

    assert_true(run(explorer, "theme ./inner.theme"));
    run(explorer, "export ./out.csv");
    run(explorer, "save-view ./out.view");
    assert_int_equal(access("out.csv", F_OK) | access("out.view", F_OK), 0);
    const char *const ways_out[] = {"..", "~/..", fixture->folder};
    for (size_t i = 0; i < COUNT_OF(ways_out); i++) {
        assert_false(run(explorer, strings_printf(strings, "theme %s/outer.theme", ways_out[i])));
        run(explorer, strings_printf(strings, "export %s/out.csv", ways_out[i]));
        run(explorer, strings_printf(strings, "save-view %s/out.view", ways_out[i]));
    }
    explorer_delete(explorer);
    grid_done(&grid);
    sandbox_leave();
    assert_int_equal(access(scratch_path(fixture, "out.csv"), F_OK), -1);
    assert_int_equal(access(scratch_path(fixture, "out.view"), F_OK), -1);
}

static void the_lock_stops_calls_that_are_not_wrapped(void **state)
{
    enum { REFUSED, WRITTEN, NO_LANDLOCK };
    const char *outside = scratch_path(*state, "out.csv");
    const pid_t child = fork();
    if (child == 0) {
        sandbox_enter();
        if (!sandbox_lock()) _exit(NO_LANDLOCK);
        _exit(creat(outside, S_IRUSR) < 0 && errno == EACCES ? REFUSED : WRITTEN);
    }
    int status = 0;
    assert_true(waitpid(child, &status, 0) == child && WIFEXITED(status));
    if (WEXITSTATUS(status) == NO_LANDLOCK) skip();
    assert_int_equal(WEXITSTATUS(status), REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(commands_reach_only_files_inside, setup, fixture_teardown),
        cmocka_unit_test_setup_teardown(the_lock_stops_calls_that_are_not_wrapped, setup, fixture_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
