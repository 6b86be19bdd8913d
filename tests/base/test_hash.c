#include "support/support.h"

#include <countertop/base/id_table.h>

static void an_index_finds_every_item_of_a_hash(void **state)
{
    enum { HASHES = 5000, ITEMS_PER_HASH = 3 };
    HashIndex table = {0};
    HashProbe probe = hash_probe(&table, 1);
    assert_false(hash_probe_next(&probe, &(uint32_t){0}));
    for (uint32_t i = 0; i < HASHES * ITEMS_PER_HASH; i++) hash_index_add(&table, hash_mix(0, i % HASHES), i);
    for (uint32_t key = 0; key < 2 * HASHES; key++) {
        size_t found = 0;
        probe = hash_probe(&table, hash_mix(0, key));
        for (uint32_t i = 0; hash_probe_next(&probe, &i); found++) assert_int_equal(i % HASHES, key);
        assert_int_equal(found, key < HASHES ? ITEMS_PER_HASH : 0);
    }
    hash_index_done(&table);
}

static void every_byte_of_a_span_counts_and_no_other(void **state)
{
    for (size_t length = 1; length < 40; length++) {
        char *bytes = memory_zeroed(length, 1); /* of the exact size, for the sanitizer */
        const uint64_t plain = hash_span((Span){bytes, length});
        assert_int_not_equal(hash_span((Span){bytes, length - 1}), plain);
        for (size_t place = 0; place < length; place++) {
            bytes[place] = 'x';
            assert_int_not_equal((uint32_t)hash_span((Span){bytes, length}), (uint32_t)plain);
            bytes[place] = '\0';
        }
        free(bytes);
    }
}

static void case_can_be_ignored(void **state)
{
    assert_int_equal(hash_span_ignoring_case(span_of("TCC_Hit")),
                     hash_span_ignoring_case(span_of("tcc_hit")));
}

static void items_by_id_start_zeroed_and_stay_in_place(void **state)
{
    IdTable table = {0};
    int *first = id_table_at(&table, 3, sizeof(int));
    *first = 7;
    *(int *)id_table_at(&table, 1000000, sizeof(int)) = 8;
    assert_ptr_equal(id_table_find(&table, 3, sizeof(int)), first);
    assert_int_equal(*(int *)id_table_find(&table, 1000000, sizeof(int)), 8);
    assert_int_equal(*(int *)id_table_at(&table, 1000001, sizeof(int)), 0);
    assert_null(id_table_find(&table, 500000, sizeof(int)));
    assert_null(id_table_find(&table, UINT32_MAX, sizeof(int)));
    id_table_done(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_finds_every_item_of_a_hash),
        cmocka_unit_test(every_byte_of_a_span_counts_and_no_other),
        cmocka_unit_test(case_can_be_ignored),
        cmocka_unit_test(items_by_id_start_zeroed_and_stay_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
