/* Work that another thread cancels at any moment ends cancelled or right, and spoils nothing for the rest. */
#include "expected.h"

#include <pthread.h>
#include <unistd.h>

enum { ROUNDS = 3, EXPORTERS = 4 };

/* No outcome depends on the delay, which only spreads the moments of cancelling. */
static void wait_a_little(Generated *generated)
{
    usleep((useconds_t)pick(generated, (size_t)1 << pick(generated, 15)));
}

/* It asserts nothing, since cmocka is for one thread. */
typedef struct Work {
    Opened *opened;
    const char *path;
    Query query;
    TaskControl control;
    Task task;
    bool done;
    atomic_bool ended;
    pthread_t thread;
} Work;

static void *run_load(void *context)
{
    Work *work = context;
    work->done = try_load(work->opened, work->path, true, &work->task);
    work->ended = true;
    return NULL;
}

static void *run_export(void *context)
{
    Work *work = context;
    work->done = try_export(work->opened, &work->query, work->path, &work->task);
    return NULL;
}

static void work_start(Work *work, void *(*run)(void *))
{
    work->task = engine_task(work->opened->engine, &work->control);
    assert_int_equal(pthread_create(&work->thread, NULL, run, work), 0);
}

static void check_ending(const Work *work)
{
    if (!work->done && (!work->control.cancelled || work->task.error.kind != ERROR_CANCELLED))
        fail_msg("it ended with '%s'", work->task.error.message);
}

/* Where there is one file, a partial snapshot has its first rows; the long form's last may lack counters. */
static void check_snapshot(Generated *generated, Opened *opened)
{
    const Profile *profile = opened->profiles.items[0];
    const Question question = whole_question(generated);
    IndexArray rows = question.rows;
    Result *result = must_run(opened, &question.query, SHAPE_ROWS);
    assert_true(result->sheet.row_count <= rows.count);
    if (profile->partial) rows.count = result->sheet.row_count;
    if (!profile->partial || (generated->rank_count == 0 && generated->form != FORM_LONG))
        check_dispatches(generated, opened, result, &rows);
    result_release(result);
    free(rows.items);
}

/* It is cancelled at any time, on its first snapshot, and some time after that. */
static void a_cancelled_load_is_partial(Generated *generated)
{
    Opened opened = opened_new(4, 1 << 20);
    for (size_t round = 0; round < ROUNDS; round++) {
        Work work = {&opened, generated->path};
        opened.snapshots = 0;
        work_start(&work, run_load);
        while (round > 0 && opened.snapshots == 0 && !work.ended) usleep(10);
        if (round != 1) wait_a_little(generated);
        work.control.cancelled = true;
        pthread_join(work.thread, NULL);
        check_ending(&work);
        if (work.done) assert_true(opened.profiles.count == 1 && !opened.profiles.items[0]->partial);
        if (opened.profiles.count > 0) check_snapshot(generated, &opened);
    }
    opened_done(&opened);
}

/* Those that are not cancelled wait for lanes, names and selections that a cancelled one was building. */
static void export_at_once(Generated *generated, const Query *queries, const char *const *expected)
{
    Fixture *fixture = generated->fixture;
    Opened opened = opened_new(4, 1 << 18);
    must_load(&opened, generated->path);
    Work works[EXPORTERS];
    for (size_t i = 0; i < EXPORTERS; i++) {
        const char *path =
            scratch_write(fixture, strings_printf(fixture->engine->strings, "%zu.csv", i), "old");
        works[i] = (Work){&opened, path, queries[i / 2]};
        work_start(&works[i], run_export);
    }
    for (size_t i = 0; i < EXPORTERS; i += 2) {
        wait_a_little(generated);
        works[i].control.cancelled = true;
    }
    for (size_t i = 0; i < EXPORTERS; i++) pthread_join(works[i].thread, NULL);
    for (size_t i = 0; i < EXPORTERS; i++) {
        check_ending(&works[i]);
        assert_string_equal(file_content(fixture, works[i].path), works[i].done ? expected[i / 2] : "old");
    }
    opened_done(&opened);
}

static void a_cancelled_export_spoils_nothing(Generated *generated)
{
    static const char *const views[] = {"kernels", "timeline", "findings", "dispatches"};
    const char *path = scratch_path(generated->fixture, "alone.csv");
    Opened alone = opened_new(1, SIZE_MAX);
    must_load(&alone, generated->path);
    Query queries[EXPORTERS / 2];
    const char *expected[EXPORTERS / 2];
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        const char *view = views[pick(generated, COUNT_OF(views))];
        const bool lists_dispatches = strcmp(view, "dispatches") == 0;
        const Question question = random_question(generated, lists_dispatches);
        free(question.rows.items);
        queries[i] = question.query;
        queries[i].view = view;
        if (lists_dispatches) queries[i].columns = "kernel,gap_ns,occurrence,exposed_ns";
        must_export(&alone, &queries[i], path);
        expected[i] = file_content(generated->fixture, path);
    }
    opened_done(&alone);
    for (size_t round = 0; round < ROUNDS; round++) export_at_once(generated, queries, expected);
}

int main(void)
{
    const int failures = run_seeds("a cancelled load is partial", a_cancelled_load_is_partial, 12);
    return failures + run_seeds("a cancelled export spoils nothing", a_cancelled_export_spoils_nothing, 6) >
           0;
}
