#include "support/support.h"

#include <pthread.h>

enum { NAMES = 5000, THREADS = 4 };

static void equal_strings_are_one_pointer(void **state)
{
    StringPool *pool = strings_new();
    const char *gemm = strings_intern(pool, (Span){"gemm_nt", 4});
    assert_string_equal(gemm, "gemm");
    assert_ptr_equal(strings_intern_text(pool, "gemm"), gemm);
    assert_ptr_equal(strings_printf(pool, "ge%s", "mm"), gemm);
    assert_ptr_equal(strings_intern_repaired(pool, span_of("gemm")), gemm);
    assert_ptr_not_equal(strings_intern_text(pool, "GEMM"), gemm);
    assert_string_equal(strings_intern_text(pool, ""), "");
    strings_delete(pool);
}

static void text_from_a_file_is_repaired(void **state)
{
    StringPool *pool = strings_new();
    assert_ptr_equal(strings_intern_repaired(pool, span_of("caf\xE9")), strings_intern_text(pool, "café"));
    assert_string_equal(strings_intern_repaired(pool, (Span){"a\0b", 3}), "a\uFFFDb");
    strings_delete(pool);
}

static void strings_and_id_tables_outlive_growth(void **state)
{
    StringPool *pool = strings_new();
    const char *first = strings_intern_text(pool, "first");
    const char *const *early_table = strings_by_id(pool);
    const char *huge = strings_printf(pool, "%200000s", "huge");
    for (uint32_t i = 0; i < NAMES; i++)
        assert_int_equal(string_id(strings_printf(pool, "kernel %u", i)), i + 2);
    assert_ptr_equal(early_table[string_id(first)], first);
    assert_string_equal(first, "first");
    assert_int_equal(strlen(huge), 200000);
    assert_string_equal(strings_by_id(pool)[4001], "kernel 3999");
    strings_delete(pool);
}

typedef struct Interner {
    pthread_t thread;
    StringPool *pool;
    size_t start;
    const char *names[NAMES];
    bool ids_hold;
} Interner;

static void *intern_names(void *argument)
{
    Interner *interner = argument;
    interner->ids_hold = true;
    for (size_t i = 0; i < NAMES; i++) {
        const size_t number = (interner->start + i) % NAMES;
        const char *name = interner->names[number] = strings_printf(interner->pool, "%zu", number);
        interner->ids_hold &= strings_by_id(interner->pool)[string_id(name)] == name;
    }
    return NULL;
}

static void threads_get_the_same_pointers(void **state)
{
    StringPool *pool = strings_new();
    Interner *interners = memory_zeroed(THREADS, sizeof *interners);
    for (size_t i = 0; i < THREADS; i++) {
        interners[i].pool = pool;
        interners[i].start = i / 2 * 1777;
        assert_int_equal(pthread_create(&interners[i].thread, NULL, intern_names, &interners[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) pthread_join(interners[i].thread, NULL);
    for (size_t i = 0; i < THREADS; i++) {
        assert_true(interners[i].ids_hold);
        assert_memory_equal(interners[i].names, interners[0].names, sizeof interners[0].names);
    }
    for (size_t i = 0; i < NAMES; i++) assert_int_equal(strtoul(interners[0].names[i], NULL, 10), i);
    assert_int_equal(string_id(strings_intern_text(pool, "one more")), NAMES);
    free(interners);
    strings_delete(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_strings_are_one_pointer),
        cmocka_unit_test(text_from_a_file_is_repaired),
        cmocka_unit_test(strings_and_id_tables_outlive_growth),
        cmocka_unit_test(threads_get_the_same_pointers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
