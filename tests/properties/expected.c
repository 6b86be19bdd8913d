#include "expected.h"

static const char *const leading[] = {"dispatch", "kernel", "gpu",        "queue",
                                      "start_ns", "end_ns", "duration_ns"};

static Value duration_of(const Dispatch *row)
{
    return row->timed ? value_integer(row->end - row->start) : value_missing();
}

/* SIZE_MAX if the column is no counter. */
static size_t counter_named(const Generated *generated, const char *column)
{
    static const char channel[] = "TCC_REQ[";
    if (strncmp(column, channel, strlen(channel)) == 0)
        return FIRST_CHANNEL + strtoul(column + strlen(channel), NULL, 10);
    for (size_t i = 0; i < MIN(generated->counters.count, FIRST_CHANNEL); i++)
        if (strcmp(column, generated->counters.items[i]) == 0) return i;
    return SIZE_MAX;
}

Value expected_cell(const Generated *generated, const Dispatch *row, const char *column)
{
    const size_t counter = counter_named(generated, column);
    if (counter != SIZE_MAX) return row->counters[counter];
    if (strcmp(column, "dispatch") == 0) return value_integer(row->id);
    if (strcmp(column, "kernel") == 0) return value_text(generated->kernels.items[row->kernel]);
    if (strcmp(column, "gpu") == 0) return value_integer(row->gpu);
    if (strcmp(column, "queue") == 0) return value_integer(row->queue);
    if (strcmp(column, "rank") == 0) return value_integer(row->rank);
    if (strcmp(column, "Note") == 0) return value_text(row->note);
    if (!row->timed) return value_missing();
    if (strcmp(column, "start_ns") == 0) return value_integer(row->start);
    if (strcmp(column, "end_ns") == 0) return value_integer(row->end);
    if (strcmp(column, "duration_ns") == 0) return duration_of(row);
    assert_string_equal(column, "product");
    return value_integer((Integer)row->start * (row->queue + 2));
}

Question whole_question(const Generated *generated)
{
    Question question = {{"dispatches", .limit = SIZE_MAX}};
    for (size_t i = 0; i < generated->rows.count; i++) ARRAY_PUSH(&question.rows, (uint32_t)i);
    return question;
}

typedef struct Ordering {
    const Generated *generated;
    const char *column;
    int sign;
} Ordering;

/* Missing values come last, and ties keep the files' order. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const Ordering *ordering = context;
    const uint32_t rows[] = {*(const uint32_t *)left, *(const uint32_t *)right};
    const Value a =
        expected_cell(ordering->generated, &ordering->generated->rows.items[rows[0]], ordering->column);
    const Value b =
        expected_cell(ordering->generated, &ordering->generated->rows.items[rows[1]], ordering->column);
    if (a.tag != b.tag) return a.tag == VALUE_MISSING ? 1 : -1;
    if (a.tag == VALUE_INTEGER && a.integer != b.integer)
        return a.integer < b.integer ? -ordering->sign : ordering->sign;
    if (a.tag == VALUE_REAL && a.real != b.real) return a.real < b.real ? -ordering->sign : ordering->sign;
    return rows[0] < rows[1] ? -1 : 1;
}

static void sort_at_random(Generated *generated, Question *question)
{
    static const char *const sorts[] = {"-duration_ns", "-start_ns", "-queue",
                                        "-SQ_WAVES",    "-SQ_INSTS", "-FetchSize"};
    const char *sort = sorts[pick(generated, generated->form == FORM_TRACE ? 3 : COUNT_OF(sorts))];
    const bool descending = pick(generated, 2);
    question->query.sort = sort + !descending;
    if (question->rows.count > 0)
        qsort_r(question->rows.items, question->rows.count, sizeof *question->rows.items, compare_rows,
                &(Ordering){generated, sort + 1, descending ? -1 : 1});
}

Question random_question(Generated *generated, bool may_sort)
{
    Question question = {{"dispatches", .limit = SIZE_MAX}};
    Criteria *criteria = &question.query.criteria;
    const bool by_name = pick(generated, 3) == 0;
    const bool by_condition = pick(generated, 2) == 0;
    const char *column = generated->form == FORM_TRACE || pick(generated, 3) == 0 ? "dispatch" : "SQ_WAVES";
    const size_t least = pick(generated, column[0] == 'S' ? 100 : generated->rows.count / 2 + 1);
    if (by_name) criteria->patterns = (TextList){1, {"!x[0-9]*[13579]_"}};
    if (by_condition)
        criteria->conditions =
            (TextList){1, {strings_printf(generated->fixture->engine->strings, "%s >= %zu", column, least)}};
    for (size_t i = 0; i < generated->rows.count; i++) {
        const Dispatch *row = &generated->rows.items[i];
        const Value value = expected_cell(generated, row, column);
        if (by_name && row->kernel % 2 == 1) continue;
        if (by_condition && (value.tag == VALUE_MISSING || value.integer < least)) continue;
        ARRAY_PUSH(&question.rows, (uint32_t)i);
    }
    if (may_sort && pick(generated, 3) > 0) sort_at_random(generated, &question);
    return question;
}

static bool is_same(Value actual, Value expected)
{
    if (expected.tag == VALUE_REAL) return value_is_number(actual) && value_to_real(actual) == expected.real;
    if (actual.tag != expected.tag) return false;
    if (expected.tag == VALUE_TEXT) return strcmp(actual.text, expected.text) == 0;
    return expected.tag == VALUE_MISSING || actual.integer == expected.integer;
}

void check_value(Value actual, Value expected, const char *column, size_t position)
{
    if (is_same(actual, expected)) return;
    Text both = {0};
    value_append_exact(&both, actual);
    text_add(&both, "' and not '");
    value_append_exact(&both, expected);
    fail_msg("%s of row %zu is '%s'", column, position, text_string(&both));
}

void check_block(const Generated *generated, const Block *block, const char *column, const uint32_t *rows)
{
    for (size_t i = 0; i < block->rows; i++)
        check_value(block_get(block, i), expected_cell(generated, &generated->rows.items[rows[i]], column),
                    column, rows[i]);
}

void check_dispatches(const Generated *generated, Opened *opened, const Result *result,
                      const IndexArray *rows)
{
    assert_int_equal(result->sheet.row_count, rows->count);
    NameArray names = {0};
    for (size_t i = 0; i < COUNT_OF(leading); i++) ARRAY_PUSH(&names, leading[i]);
    for (size_t i = 0; i < generated->counters.count; i++) ARRAY_PUSH(&names, generated->counters.items[i]);
    if (generated->form == FORM_WIDE) ARRAY_PUSH(&names, "Note");
    if (generated->rank_count > 0) ARRAY_PUSH(&names, "rank");
    Column *columns = memory_new(names.count, sizeof *columns);
    Block **blocks = memory_new(names.count, sizeof *blocks);
    for (size_t i = 0; i < names.count; i++) {
        const Column *found = table_find(result->sheet.table, names.items[i]);
        if (!found) fail_msg("no column %s", names.items[i]);
        columns[i] = *found;
    }
    assert_true(sheet_read(&result->sheet, &opened->task, columns, names.count, 0, rows->count, blocks));
    for (size_t i = 0; i < names.count; i++) check_block(generated, blocks[i], names.items[i], rows->items);
    blocks_release(blocks, names.count);
    free(blocks);
    free(columns);
    free(names.items);
}
