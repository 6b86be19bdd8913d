/* A CsvFile holds what libcsv reads, whatever the scan path, thread count, chunk size and cache budget. */
#include "opened_csv.h"

static void check_recipe(Fixture *fixture, const Recipe *recipe, size_t round, uint64_t *seed)
{
    CsvSample sample = csv_sample_new(recipe, seed);
    const Span text = text_span(&sample.text);
    Definition definition = definition_of(text, recipe->delimiter, fixture->engine->strings);
    const Setting setting = setting_for(round, text.length, seed);
    Opened opened = open_with(scratch_write_bytes(fixture, "sample.csv", text), setting);
    assert_int_equal(opened.table->row_count, recipe->rows);
    assert_int_equal(opened.table->columns.count, recipe->width);
    assert_int_equal(opened.rows_left_out, 0);
    for (size_t row = 0; row < recipe->rows; row++)
        assert_int_equal(source_line_of(opened.table->columns.items[0].source, row),
                         sample.lines.items[row + 1]);

    check_columns(&opened, &definition, recipe->width - 1, 1);
    check_columns(&opened, &definition, 0, 1);
    for (size_t field = 63; field + 2 <= recipe->width; field += 64) {
        check_columns(&opened, &definition, field + random_below(seed, 2), 1);
        check_columns(&opened, &definition, field - 1, 3);
    }
    check_columns(&opened, &definition, 0, recipe->width);
    assert_true(cache_bytes(opened.engine->cache) <= setting.cache_bytes);
    opened_done(&opened);
    definition_done(&definition);
    csv_sample_done(&sample);
}

static void tiny_chunks_give_the_same_fields_and_lines(void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 90; round++) {
        const Recipe recipe = {",\t;|"[random_below(&seed, 4)], 3 + random_below(&seed, 4),
                               random_below(&seed, round % 5 == 0 ? 40 : 6), 1 + random_below(&seed, 6)};
        check_recipe(*state, &recipe, round, &seed);
    }
}

static void blocks_may_span_chunks(void **state)
{
    uint64_t seed = 2;
    for (size_t round = 0; round < 6; round++)
        check_recipe(*state, &(Recipe){',', 4, 2 * BLOCK_ROWS - 2 + round, 20}, round, &seed);
}

static void a_chunk_may_hold_many_blocks(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 3;
    CsvSample sample = csv_sample_new(&(Recipe){',', 3, 9000, 100}, &seed);
    Definition definition = definition_of(text_span(&sample.text), ',', fixture->engine->strings);
    Opened opened = open_with(scratch_write_bytes(fixture, "sample.csv", text_span(&sample.text)),
                              (Setting){scan_path_best(), 2, ONE_CHUNK});
    assert_int_equal(opened.table->row_count, 9000);
    check_columns(&opened, &definition, 0, 3);
    opened_done(&opened);
    definition_done(&definition);
    csv_sample_done(&sample);
}

static void records_may_span_many_chunks(void **state)
{
    uint64_t seed = 4;
    for (size_t round = 0; round < 6; round++)
        check_recipe(*state, &(Recipe){',', 4, 7, 3, .long_field = (size_t)9000 << round}, round, &seed);
}

static void wide_rows_give_the_same_by_marks_as_whole(void **state)
{
    static const size_t widths[] = {193, 256, 257, 258, 320, 513, 600};
    uint64_t seed = 5;
    for (size_t round = 0; round < 2 * COUNT_OF(widths); round++) {
        const size_t width = widths[round % COUNT_OF(widths)];
        check_recipe(*state, &(Recipe){round % 4 ? ',' : '\t', width, 20, width}, round, &seed);
    }
}

static void malformed_records_have_the_same_effect_in_any_setting(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 6;
    size_t most_left_out = 0;
    for (size_t round = 0; round < 18; round++) {
        const bool wide = round % 9 == 8;
        const Recipe recipe = {',', wide ? 260 : 4, wide ? 12 : 2 + 6 * round, wide ? 200 : 5, 3};
        CsvSample sample = csv_sample_new(&recipe, &seed);
        const char *path = scratch_write_bytes(fixture, "sample.csv", text_span(&sample.text));
        size_t expected_left_out = 0;
        const char *expected =
            describe(fixture, path, (Setting){SCAN_PORTABLE, 1, ONE_CHUNK}, &expected_left_out);
        for (size_t i = 0; i < 3; i++) {
            size_t left_out = 0;
            const Setting setting = setting_for(3 * round + i, sample.text.length, &seed);
            assert_string_equal(describe(fixture, path, setting, &left_out), expected);
            assert_int_equal(left_out, expected_left_out);
        }
        most_left_out = MAX(most_left_out, expected_left_out);
        csv_sample_done(&sample);
    }
    assert_true(most_left_out > 20); /* more than get a notice each */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(tiny_chunks_give_the_same_fields_and_lines),
        FIXTURE_TEST(blocks_may_span_chunks),
        FIXTURE_TEST(a_chunk_may_hold_many_blocks),
        FIXTURE_TEST(records_may_span_many_chunks),
        FIXTURE_TEST(wide_rows_give_the_same_by_marks_as_whole),
        FIXTURE_TEST(malformed_records_have_the_same_effect_in_any_setting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
