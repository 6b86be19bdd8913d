/* Repeats, batches, kept numbers and numbers read by fours change nothing in what a CsvFile holds. */
#include "opened_csv.h"

/* Each field mostly stays as it was, as in a file with a row per dispatch and counter. */
static void append_repetitive_rows(Text *text, size_t rows, uint64_t *seed)
{
    static const char *const cells[] = {"1", "12", "\"a,b\"", " c ", "\"d\"\"\"", "\"e\nf\"", "\"12\"", ""};
    static const char *const ends[] = {"\n", "\r\n", "\r", "\n\n"};
    size_t chosen[5] = {0};
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < COUNT_OF(chosen); i++) {
            if (i == 2 || i == 3 || random_below(seed, 12) == 0)
                chosen[i] = random_below(seed, COUNT_OF(cells) - (i == NAME_FIELD));
            text_printf(text, "%s%s", i > 0 ? "," : "", cells[chosen[i]]);
        }
        text_add(text, ends[random_below(seed, COUNT_OF(ends))]);
    }
}

/* Runs whose names mostly come in one order, with fields of every length around that of a comparison. */
static void append_runs(Text *text, size_t rows, uint64_t *seed)
{
    static const char *const names[] = {
        "A", "AB", "\"A\"", "\"A,B\"", "", "SQ_INSTS_VALU_ADD", "SQ_INSTS_VALU_ADE", "\"q\"\"\""};
    static const char *const wrappers[][2] = {{"", ""},   {"", ""},      {"", ""},         {"\"", "\""},
                                              {" ", " "}, {"\"", ",\""}, {"\"", "\"\"\""}, {"\"", "\nx\""}};
    static const char digits[] = "0.1234567890123456789012345678901e+02";
    char shared[3][40] = {"0123456789012", "kernel<float>(int)", "123456789012345"};
    const char *end = random_below(seed, 3) ? "\n" : "\r\n";
    const size_t run = 1 + random_below(seed, random_below(seed, 4) ? 20 : 600);
    for (size_t row = 0; row < rows; row++) {
        char *changed = shared[random_below(seed, COUNT_OF(shared))];
        if (row % run == 0)
            changed[random_below(seed, MIN(strlen(changed) + 1, sizeof *shared - 1))] =
                "abc"[random_below(seed, 3)];
        const size_t name = random_below(seed, 30) ? row % run : random_below(seed, 100);
        text_printf(text, "%s,%s,%s,", shared[0], shared[1], names[name % COUNT_OF(names)]);
        const char *const *wrapper = wrappers[random_below(seed, row % 9 ? 4 : COUNT_OF(wrappers))];
        text_printf(text, "%s%s%s", wrapper[0], digits + random_below(seed, sizeof digits), wrapper[1]);
        text_printf(text, ",%s%s", shared[2], end);
    }
}

static void repeated_records_give_the_same_fields_and_lines(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 9;
    for (size_t round = 0; round < 48; round++) {
        const size_t rows = round < 12 ? 400 : 2500;
        Text text = {0};
        text_add(&text, "f0,f1,f2,f3,f4\n");
        (round < 12 ? append_repetitive_rows : append_runs)(&text, rows, &seed);
        Definition definition = definition_of(text_span(&text), ',', fixture->engine->strings);
        const char *path = scratch_write_bytes(fixture, "sample.csv", text_span(&text));
        Setting setting = setting_for(round, text.length, &seed);
        Opened plain = open_with(path, setting);
        setting.with_repeats = true;
        Opened opened = open_with(path, setting);
        assert_int_equal(opened.table->row_count, rows);
        check_columns(&opened, &definition, 0, opened.table->columns.count);
        for (size_t row = 0; row < rows; row++)
            assert_int_equal(source_line_of(opened.table->columns.items[0].source, row),
                             source_line_of(plain.table->columns.items[0].source, row));
        opened_done(&plain);
        opened_done(&opened);
        definition_done(&definition);
        text_done(&text);
    }
}

/* Usual rows, among which are a few of each kind that a batch has to stop at or to report. */
static void append_timed_rows(Text *text, const char *end, uint64_t *seed)
{
    static const char *const others[] = {"f0,f1,f2", "5,f1,6",           "5,,6",         ",,",        "",
                                         "x,k,6",    "12345678901x,k,6", ",k,6",         "\"7\",k,6", "5,k",
                                         "5,k,6,",   "5,k,6,7",          "5,\"k\"\"\",6"};
    text_printf(text, "%s%s", others[0], end);
    for (size_t row = 0, time = 99999000000; row < 1500; row++, time += random_below(seed, 3000000)) {
        if (random_below(seed, 90) == 0)
            text_printf(text, "%s%s", others[random_below(seed, COUNT_OF(others))], end);
        else
            text_printf(text, "%zu,\"k<%zu>\",%zu%s", time, random_below(seed, 50), row, end);
    }
}

/* No record fits in a chunk of two bytes, so there each is taken alone. */
static void batches_have_the_effect_of_single_records(void **state)
{
    Fixture *fixture = *state;
    uint64_t seed = 10;
    for (size_t round = 0; round < 6; round++) {
        Text text = {0};
        append_timed_rows(&text, round < 3 ? "\n" : "\r\n", &seed);
        const char *path = scratch_write_bytes(fixture, "sample.csv", text_span(&text));
        size_t expected_left_out = 0;
        size_t left_out = 0;
        const char *expected = describe(fixture, path, (Setting){SCAN_PORTABLE, 1, 2}, &expected_left_out);
        assert_string_equal(describe(fixture, path, setting_for(round, text.length, &seed), &left_out),
                            expected);
        assert_int_equal(left_out, expected_left_out);
        text_done(&text);
    }
}

/* Mostly short digits, among longer ones, empty cells and cells with a byte on either side of the digits. */
static void append_number(Text *text, bool is_clean, uint64_t *seed)
{
    const size_t length =
        random_below(seed, 12) ? 1 + random_below(seed, 8) : is_clean + random_below(seed, 19 - is_clean);
    for (size_t i = 0; i < length; i++)
        text_add_char(text, "0123456789/:"[random_below(seed, is_clean || random_below(seed, 30) ? 10 : 12)]);
}

static void check_number(Value value, const char *cell)
{
    char *end = NULL;
    const long long expected = strtoll(cell, &end, 10);
    if (end == cell || *end)
        assert_int_equal(value.tag, VALUE_MISSING);
    else
        assert_true(value.tag == VALUE_INTEGER && value.integer == expected);
}

static void numbers_are_those_of_strtoll(void **state)
{
    enum { ROWS = 300 };
    Fixture *fixture = *state;
    uint64_t seed = 11;
    for (size_t round = 0; round < 24; round++) {
        const size_t width = 4 + round * round / 6;
        Text text = {0};
        for (size_t i = 0; i < width; i++) text_printf(&text, "f%zu%c", i, i + 1 < width ? ',' : '\n');
        for (size_t i = 0; i < ROWS * width; i++) {
            if (i % width == NAME_FIELD) text_add_char(&text, 'k');
            append_number(&text, round % 2 && i / width != ROWS / 2, &seed);
            text_add_char(&text, (i + 1) % width ? ',' : '\n');
        }
        Definition definition = definition_of(text_span(&text), ',', fixture->engine->strings);
        Setting setting = setting_for(round / 2, text.length, &seed);
        setting.all_numbers = true;
        setting.wants_all = round % 4 > 0;
        setting.cache_bytes = round % 5 == 0 ? 8000 : 1 << 20;
        Opened opened = open_with(scratch_write_bytes(fixture, "sample.csv", text_span(&text)), setting);
        Block **blocks = read_columns(&opened, 0, width);
        for (size_t i = 0; i < ROWS * width; i++) {
            const char *cell = definition.fields.items[width + i];
            const Value value = block_get(blocks[i % width], i / width);
            if (i % width <= NAME_FIELD || (i + 1) % width == 0)
                assert_string_equal(value.tag == VALUE_TEXT ? value.text : "", cell);
            else
                check_number(value, cell);
        }
        blocks_release(blocks, width);
        free(blocks);
        opened_done(&opened);
        definition_done(&definition);
        text_done(&text);
    }
}

/* Of every length around that at which the starts of texts are compared, and differing in one byte anywhere.
 */
static void names_that_are_nearly_alike_stay_apart(void **state)
{
    enum { ROWS = 6000, LONGEST = 140 };
    Fixture *fixture = *state;
    uint64_t seed = 12;
    Text text = {0};
    text_add(&text, "f0,f1,f2\n");
    for (size_t row = 0; row < ROWS; row++) {
        char name[LONGEST + 1] = {0};
        const size_t length = row % 2 ? LONGEST - random_below(&seed, 20) : 1 + random_below(&seed, LONGEST);
        memset(name, 'k', length);
        name[row % 3 ? length - 1 : random_below(&seed, length)] = "ab"[random_below(&seed, 2)];
        text_printf(&text, row % 5 ? "x,%s,%zu\n" : "x,\"%s\",%zu\n", name, row);
    }
    Definition definition = definition_of(text_span(&text), ',', fixture->engine->strings);
    const char *path = scratch_write_bytes(fixture, "sample.csv", text_span(&text));
    for (ScanPath scan = SCAN_PORTABLE; scan <= scan_path_best(); scan++) {
        Opened opened = open_with(path, (Setting){scan, 2, 100000});
        assert_int_equal(opened.table->row_count, ROWS);
        check_columns(&opened, &definition, 0, 3);
        opened_done(&opened);
    }
    definition_done(&definition);
    text_done(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(names_that_are_nearly_alike_stay_apart),
        FIXTURE_TEST(repeated_records_give_the_same_fields_and_lines),
        FIXTURE_TEST(batches_have_the_effect_of_single_records),
        FIXTURE_TEST(numbers_are_those_of_strtoll),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
