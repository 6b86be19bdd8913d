#include "support/support.h"

#include <countertop/base/packed.h>

static void values_come_back_from_every_width(void **state)
{
    static const int64_t firsts[] = {0, -5, INT64_C(1) << 62, INT64_MAX, PACKED_MISSING, PACKED_MISSING + 1};
    static const struct {
        int64_t distance;
        size_t width;
    } steps[] = {{0, 0},     {127, 1},       {-128, 1},
                 {128, 2},   {-129, 2},      {32767, 2},
                 {32768, 4}, {INT32_MIN, 4}, {INT32_MAX + INT64_C(1), 8},
                 {1, 1},     {INT64_MIN, 8}};
    for (size_t i = 0; i < COUNT_OF(firsts); i++) {
        for (size_t k = 0; k < COUNT_OF(steps); k++) {
            const int64_t values[] = {firsts[i], (int64_t)((uint64_t)firsts[i] + (uint64_t)steps[k].distance),
                                      firsts[i]};
            Packed packed = packed_from(values, COUNT_OF(values));
            int64_t read[COUNT_OF(values)];
            packed_read(&packed, 0, COUNT_OF(values), read);
            assert_memory_equal(read, values, sizeof values);
            assert_int_equal(packed_at(&packed, 1), values[1]);
            assert_int_equal(packed.has_missing, values[0] == PACKED_MISSING || values[1] == PACKED_MISSING);
            if (i < 2) assert_int_equal(packed.width, steps[k].width);
            packed_done(&packed);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_come_back_from_every_width)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
