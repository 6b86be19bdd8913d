/* Decoded text that is read in passing has the same bytes and faults as with a temporary file. */
#include "support/dispatch_text.h"
#include "support/packing.h"

#include <countertop/io/bytes.h>

enum { LINES = 700000, READ_BYTES = 100003, REACH = 4 * READ_BYTES };

typedef struct Passage {
    Workers workers;
    Text plain;
    ByteSource *original;
    ByteSource *passing;
} Passage;

/* Several times what the ring holds. */
static void write_lines(Text *plain)
{
    for (size_t i = 0; i < LINES; i++) text_printf(plain, "line \xE2\x82\xAC %zu\n", i * 7919);
}

static void open_passage(Fixture *fixture, Passage *passage, Span packed, size_t threads)
{
    const char *path = scratch_write_bytes(fixture, "run", packed);
    workers_init(&passage->workers, threads);
    passage->original = bytes_open(&fixture->task, path, "run", NULL);
    assert_non_null(passage->original);
    passage->passing = bytes_in_passing(passage->original, &passage->workers, REACH);
}

static void open_gzipped(Fixture *fixture, Passage *passage, size_t threads, size_t cut_bytes)
{
    Text packed = {0};
    pack_gzip_at(&packed, span_of(""), 1); /* may skip the test, so nothing else is held yet */
    write_lines(&passage->plain);
    pack_gzip_at(&packed, text_span(&passage->plain), 1);
    open_passage(fixture, passage, (Span){packed.bytes, packed.length - cut_bytes}, threads);
    text_done(&packed);
}

static void close_passage(Passage *passage)
{
    bytes_release(passage->passing);
    bytes_release(passage->original);
    text_done(&passage->plain);
    assert_int_equal(passage->workers.idle, passage->workers.threads - 1);
}

static bool read_and_compare(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const Passage *passage = context;
    const Span rest = span_after(text_span(&passage->plain), MIN(step * READ_BYTES, passage->plain.length));
    Span got = {0};
    char *buffer = memory_new(READ_BYTES, 1);
    got.bytes = buffer;
    const bool done =
        bytes_read(passage->passing, task, step * READ_BYTES, buffer, READ_BYTES, &got.length) &&
        (span_equals(got, (Span){rest.bytes, MIN(rest.length, READ_BYTES)}) ||
         error_input(&task->error, "run", step, "other bytes"));
    free(buffer);
    return done;
}

/* It goes on past the end. */
static bool read_through(Passage *passage, Task *task)
{
    return task_run(task, &(Pipeline){passage->plain.length / READ_BYTES + 3, passage, read_and_compare});
}

static void what_is_read_in_order_is_decoded_once(void **state)
{
    Passage passage = {0};
    open_gzipped(*state, &passage, 2, 0);
    assert_true(read_through(&passage, &(Task){0}));
    assert_int_equal(bytes_percent(passage.passing, 0), 100);
    assert_in_range(bytes_percent(passage.original, 0), 0, 10);
    close_passage(&passage);
}

static void what_has_passed_is_decoded_again(void **state)
{
    Passage passage = {0};
    open_gzipped(*state, &passage, 5, 0);
    for (size_t i = 0; i < 2; i++) assert_true(read_through(&passage, &(Task){&passage.workers}));
    assert_in_range(bytes_percent(passage.original, 0), 50, 100);
    close_passage(&passage);
}

static void a_character_may_lie_across_the_rings_end(void **state)
{
    enum { CHARACTERS = 4000000 };
    Passage passage = {0};
    Text packed = {0};
    text_add(&packed, "\xFF\xFE");
    for (size_t i = 0; i < CHARACTERS; i++) {
        text_append(&packed, (Span){i % 5 ? "\xAC\x20" : "a", 2});
        text_add(&passage.plain, i % 5 ? "\xE2\x82\xAC" : "a");
    }
    open_passage(*state, &passage, text_span(&packed), 2);
    assert_true(read_through(&passage, &(Task){0}));
    assert_in_range(bytes_percent(passage.original, 0), 0, 10);
    text_done(&packed);
    close_passage(&passage);
}

static void input_that_ends_early_is_refused(void **state)
{
    Passage passage = {0};
    open_gzipped(*state, &passage, 2, 1);
    Task task = {0};
    assert_false(read_through(&passage, &task));
    assert_contains(task.error.message, "ends early, so it cannot be verified");
    close_passage(&passage);
}

static void a_reader_may_stop_early(void **state)
{
    Passage passage = {0};
    open_gzipped(*state, &passage, 2, 0);
    assert_true(read_and_compare(&(Task){0}, &passage, 0, NULL));
    assert_int_equal(passage.workers.idle, 0);
    close_passage(&passage);
}

static void one_thread_borrows_no_second(void **state)
{
    Passage passage = {0};
    open_gzipped(*state, &passage, 1, 0);
    assert_ptr_equal(passage.passing, passage.original);
    close_passage(&passage);
}

static void columns_can_be_read_though_only_kernels_were_wanted(void **state)
{
    enum { ROWS = 30000, NAME_PADDING = 1500 };
    Fixture *fixture = *state;
    Text packed = {0};
    pack_gzip_at(&packed, span_of(numbered_dispatches(fixture, ROWS, NAME_PADDING)), 1);
    fixture->options.wants_only_kernels = true;
    const Profile *profile = load(fixture, scratch_write_bytes(fixture, "run.csv.gz", text_span(&packed)));
    check_numbered(fixture, profile->tables[SUBJECT_DISPATCHES], ROWS);
    text_done(&packed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(what_is_read_in_order_is_decoded_once),
        FIXTURE_TEST(what_has_passed_is_decoded_again),
        FIXTURE_TEST(a_character_may_lie_across_the_rings_end),
        FIXTURE_TEST(input_that_ends_early_is_refused),
        FIXTURE_TEST(a_reader_may_stop_early),
        FIXTURE_TEST(one_thread_borrows_no_second),
        FIXTURE_TEST(columns_can_be_read_though_only_kernels_were_wanted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
