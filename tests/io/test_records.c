/* Every scan path gives the records that libcsv gives. */
#include "csv_sample.h"

#include "csv/records.h"

static const char delimiters[] = ",\t;|";

static void check_record(const Record *record, const Definition *definition, size_t index)
{
    assert_true(index < definition->record_ends.count);
    const size_t first = index == 0 ? 0 : definition->record_ends.items[index - 1];
    assert_int_equal(record->field_count, definition->record_ends.items[index] - first);
    for (size_t i = 0; i < record->field_count; i++) {
        const Span field = record_field(record, i);
        const char *expected = definition->fields.items[first + i];
        if (!span_equals(field, span_of(expected)))
            fail_msg("record %zu, field %zu is [%.*s], not [%s]", index, i, (int)field.length, field.bytes,
                     expected);
    }
}

/* Any choice of fields, located together, lies where each does alone. */
static void check_together(const Record *record, uint64_t seed)
{
    uint32_t fields[40];
    Span extents[COUNT_OF(fields)];
    size_t count = 0;
    const size_t longest_step = 1 + random_below(&seed, record->field_count);
    for (size_t field = random_below(&seed, 2); field < record->field_count && count < COUNT_OF(fields);
         field += 1 + random_below(&seed, longest_step))
        fields[count++] = (uint32_t)field;
    record_locate(record, fields, count, extents);
    for (size_t i = 0; i < count; i++)
        assert_true(span_equals(record_content(record, extents[i]), record_field(record, fields[i])));
}

typedef struct Outcome {
    RecordStatus status; /* that ended the reading */
    size_t records;
    size_t scanned; /* by the fast path */
} Outcome;

/* `lines` may be NULL. */
static Outcome check_records(RecordReader *reader, const Definition *definition, const uint64_t *lines)
{
    Outcome outcome = {0};
    uint64_t line = 1;
    for (Record record; (outcome.status = records_next(reader, &record)) == RECORD_READ;
         line += record.line_ends) {
        if (record.field_count == 0) continue;
        check_record(&record, definition, outcome.records);
        check_together(&record, outcome.records + record.field_count);
        if (lines) assert_int_equal(line, lines[outcome.records]);
        outcome.records++;
        outcome.scanned += record.separators != NULL;
    }
    return outcome;
}

/* Gives the fewest records that any path scanned without the help of libcsv. */
static size_t check_recipe(Fixture *fixture, const Recipe *recipe, uint64_t *seed)
{
    CsvSample sample = csv_sample_new(recipe, seed);
    const Span text = text_span(&sample.text);
    Definition definition = definition_of(text, recipe->delimiter, fixture->engine->strings);
    assert_int_equal(definition.record_ends.count, recipe->rows + 1);
    RecordReader reader = {0};
    size_t scanned = SIZE_MAX;
    for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
        records_start(&reader, (Dialect){recipe->delimiter, path}, text, 0, true);
        const Outcome outcome = check_records(&reader, &definition, sample.lines.items);
        assert_int_equal(outcome.status, RECORD_NONE);
        assert_int_equal(outcome.records, recipe->rows + 1);
        scanned = MIN(scanned, outcome.scanned);
    }
    records_done(&reader);
    definition_done(&definition);
    csv_sample_done(&sample);
    return scanned;
}

static void well_formed_text_gives_the_same_fields_and_lines(void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < 120; round++) {
        const Recipe recipe = {delimiters[round % 4], 1 + random_below(&seed, 12), random_below(&seed, 80),
                               1 + random_below(&seed, 30)};
        check_recipe(*state, &recipe, &seed);
    }
}

static void regular_records_all_take_the_fast_path(void **state)
{
    uint64_t seed = 2;
    for (size_t i = 0; delimiters[i]; i++)
        assert_in_range(check_recipe(*state, &(Recipe){delimiters[i], 9, 1000}, &seed), 1000, 1001);
}

static void records_may_be_longer_than_the_scan_looks_ahead(void **state)
{
    static const size_t lengths[] = {16300, 16384, 70000, 262100, 262144, 300000};
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        check_recipe(*state, &(Recipe){',', 4, 9, .long_field = lengths[i]}, &seed);
    check_recipe(*state, &(Recipe){',', 6000, 4}, &seed);
}

static void a_window_may_hold_nothing_but_separators(void **state)
{
    Fixture *fixture = *state;
    Text text = {0};
    text_repeat(&text, '\n', 40000);
    text_repeat(&text, ',', 262143);
    text_repeat(&text, '\n', 100);
    pad_for_scanning(&text);
    Definition definition = definition_of(text_span(&text), ',', fixture->engine->strings);
    RecordReader reader = {0};
    for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
        records_start(&reader, (Dialect){',', path}, text_span(&text), 0, true);
        assert_int_equal(check_records(&reader, &definition, (uint64_t[]){40001}).records, 1);
    }
    records_done(&reader);
    definition_done(&definition);
    text_done(&text);
}

/* The letters bring the special bytes to either side of the scan's 64-byte words. */
static void any_bytes_agree_up_to_the_first_fault(void **state)
{
    static const char *const pieces[] = {",",     ",",  ",",  "\"", "\"", "\"\"",
                                         "\"a\"", "\n", "\r", " ",  "\t", "a"};
    Fixture *fixture = *state;
    uint64_t seed = 4;
    RecordReader reader = {0};
    for (size_t round = 0; round < 20000; round++) {
        const char delimiter = round % 3 == 0 ? '\t' : ',';
        Text text = {0};
        text_repeat(&text, '"', random_below(&seed, 2));
        text_repeat(&text, 'x', round % 4 == 0 ? 0 : 56 + random_below(&seed, 9));
        for (size_t i = random_below(&seed, 9); i > 0; i--)
            text_add(&text, pieces[random_below(&seed, COUNT_OF(pieces))]);
        text_repeat(&text, '\n', random_below(&seed, 4) > 0);
        pad_for_scanning(&text);
        Definition definition = definition_of(text_span(&text), delimiter, fixture->engine->strings);
        for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
            records_start(&reader, (Dialect){delimiter, path}, text_span(&text), 0, true);
            const Outcome outcome = check_records(&reader, &definition, NULL);
            assert_int_equal(outcome.records, definition.record_ends.count);
            assert_int_equal(outcome.status, definition.stopped_at_a_fault ? RECORD_BAD_QUOTE : RECORD_NONE);
        }
        definition_done(&definition);
        text_done(&text);
    }
    records_done(&reader);
}

static void a_buffer_that_ends_early_gives_no_part_of_a_record(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 5;
    CsvSample sample = csv_sample_new(&(Recipe){',', 5, 20, 4}, &seed);
    Definition definition = definition_of(text_span(&sample.text), ',', fixture->engine->strings);
    RecordReader reader = {0};
    for (size_t length = 0; length < sample.text.length; length++) {
        for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
            records_start(&reader, (Dialect){',', path}, (Span){sample.text.bytes, length}, 0, false);
            const Outcome outcome = check_records(&reader, &definition, sample.lines.items);
            assert_int_equal(outcome.status, reader.position == length ? RECORD_NONE : RECORD_INCOMPLETE);
        }
    }
    records_done(&reader);
    definition_done(&definition);
    csv_sample_done(&sample);
}

/* Reads by batches wherever they take anything. Gives how many records they took. */
static size_t check_batches(RecordReader *reader, const Definition *definition, size_t width, uint64_t *seed)
{
    size_t batched = 0;
    size_t index = 0;
    for (Record record;;) {
        reader->singles = 0; /* the lines end in many ways, so batches are short and would soon be given up */
        const Batch batch =
            records_find_batch(reader, width, reader->position + 2000 + random_below(seed, 90000));
        for (size_t row = 0; row < batch.rows; row++, index++, batched++) {
            assert_true(index < definition->record_ends.count);
            const size_t first = index == 0 ? 0 : definition->record_ends.items[index - 1];
            assert_int_equal(definition->record_ends.items[index] - first, width);
            for (size_t i = 0; i < width; i++)
                assert_true(span_equals(regular_content(batch_extent(&batch, row, i)),
                                        span_of(definition->fields.items[first + i])));
        }
        if (batch.rows > 0) reader->position += batch_row_start(&batch, batch.rows);
        if (batch.rows > 0) continue;
        if (records_next(reader, &record) != RECORD_READ) break;
        if (record.field_count > 0) check_record(&record, definition, index++);
    }
    assert_int_equal(index, definition->record_ends.count);
    return batched;
}

static void batches_give_the_same_fields_up_to_the_first_fault(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 6;
    RecordReader reader = {0};
    for (size_t round = 0; round < 300; round++) {
        const bool regular = round % 3 == 0;
        const Recipe recipe = {delimiters[round % 4],
                               (round % 20 < 2 ? 60 : 2) + random_below(&seed, 11),
                               300,
                               regular ? 0 : 100,
                               round % 3 == 1 ? 60 : 0,
                               (size_t)1 << random_below(&seed, 16)};
        CsvSample sample = csv_sample_new(&recipe, &seed);
        const Span text = text_span(&sample.text);
        Definition definition = definition_of(text, recipe.delimiter, fixture->engine->strings);
        for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
            records_start(&reader, (Dialect){recipe.delimiter, path}, text, 0, true);
            const size_t batched = check_batches(&reader, &definition, recipe.width, &seed);
            if (regular) assert_true(batched > 100);
        }
        definition_done(&definition);
        csv_sample_done(&sample);
    }
    records_done(&reader);
}

/* Two short lines have as many separators as one row. */
static void lines_of_other_widths_make_no_row_of_a_batch(void **state)
{
    static const struct {
        const char *text;
        size_t rows;
    } cases[] = {{"a,b,c\nd,e,f\n", 2},     {"a,b,c\r\nd,e,f\r\n", 2}, {"a,b,c\rd,e,f\r", 2},
                 {"a,b\nc\nd,e,f\n", 0},    {"a,b,c\n\nd,e\n", 0},     {"a,b,c\r\nd,e,f,g\n", 1},
                 {"a,b,c\r\nd,e\n\r\n", 0}, {"a,b,c,d\n", 0},          {"a,b,c\nd,e,f", 1},
                 {"a,b,c\nd,e,f\r\n", 1}};
    RecordReader reader = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        text_add(&text, cases[i].text);
        text_repeat(&text, ' ', SCAN_PADDING);
        text.length -= SCAN_PADDING;
        for (ScanPath path = SCAN_PORTABLE; path <= scan_path_best(); path++) {
            records_start(&reader, (Dialect){',', path}, text_span(&text), 0, true);
            assert_int_equal(records_find_batch(&reader, 3, SIZE_MAX).rows, cases[i].rows);
        }
        text_done(&text);
    }
    records_done(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(lines_of_other_widths_make_no_row_of_a_batch),
        FIXTURE_TEST(well_formed_text_gives_the_same_fields_and_lines),
        FIXTURE_TEST(regular_records_all_take_the_fast_path),
        FIXTURE_TEST(records_may_be_longer_than_the_scan_looks_ahead),
        FIXTURE_TEST(a_window_may_hold_nothing_but_separators),
        FIXTURE_TEST(any_bytes_agree_up_to_the_first_fault),
        FIXTURE_TEST(a_buffer_that_ends_early_gives_no_part_of_a_record),
        FIXTURE_TEST(batches_give_the_same_fields_up_to_the_first_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
