#include "opened.h"

Opened opened_new(size_t threads, size_t cache_bytes)
{
    Engine *engine = engine_new(threads, cache_bytes);
    return (Opened){engine, engine_task(engine, NULL), notices_new(engine->strings)};
}

Opened opened_at_random(Generated *generated)
{
    const size_t threads = 1 + pick(generated, 5);
    return opened_new(threads, pick(generated, (size_t)1 << (12 + pick(generated, 16))));
}

void opened_done(Opened *opened)
{
    profiles_done(&opened->profiles);
    notices_release(opened->skipped);
    engine_delete(opened->engine);
}

static void keep(void *listener, size_t index, Profile *profile)
{
    Opened *opened = listener;
    profiles_keep(&opened->profiles, index, profile);
    opened->snapshots++;
}

bool try_load(Opened *opened, const char *path, bool progressive, Task *task)
{
    profiles_done(&opened->profiles);
    const LoadRequest request = {opened->engine,  &path, 1,     {.progressive = progressive},
                                 opened->skipped, keep,  opened};
    return load_profiles(&request, task);
}

bool try_export(const Opened *opened, const Query *query, const char *path, Task *task)
{
    const ExportSetup setup = export_setup(export_format_for_path(path), true);
    Result *result = export_query(&setup, opened->engine, opened->profiles.items[0], query, task);
    if (!result) return false;
    Output output;
    bool done = output_open(&output, path, &task->error);
    if (done) {
        const bool written = export_result(result, NULL, &setup, &output, task);
        done = output_close(&output, written, &task->error) && written;
    }
    result_release(result);
    return done;
}

void must_load(Opened *opened, const char *path)
{
    if (!try_load(opened, path, false, &opened->task)) fail_msg("%s", opened->task.error.message);
    assert_int_equal(opened->profiles.count, 1);
    assert_int_equal(opened->profiles.items[0]->rows_left_out, 0);
}

Result *must_run(Opened *opened, const Query *query, Shape shape)
{
    Result *result = view_run(opened->engine, opened->profiles.items[0], query, shape, &opened->task);
    if (!result) fail_msg("%s", opened->task.error.message);
    return result;
}

void must_export(Opened *opened, const Query *query, const char *path)
{
    if (!try_export(opened, query, path, &opened->task)) fail_msg("%s", opened->task.error.message);
}

Block *must_read(Opened *opened, const Result *result, const char *column)
{
    const Column *found = table_find(result->sheet.table, column);
    if (!found) fail_msg("no column %s", column);
    Block *block = NULL;
    if (!sheet_read(&result->sheet, &opened->task, found, 1, 0, result->sheet.row_count, &block))
        fail_msg("%s", opened->task.error.message);
    return block;
}
