/* A group's figures are those of its rows, whatever the keys and the filter. */
#include "expected.h"

#include <math.h>

typedef struct Keys {
    const char *list;
    const char *names[2];
} Keys;

/* A column of the kernel list, and how it comes from a column of the group's rows. */
typedef struct Figure {
    const char *name;
    const char *input;
    Value (*fold)(const Generated *generated, const IndexArray *rows, const char *input);
} Figure;

static Value input_at(const Generated *generated, const IndexArray *rows, size_t index, const char *input)
{
    return expected_cell(generated, &generated->rows.items[rows->items[index]], input);
}

static Value count_of(const Generated *generated, const IndexArray *rows, const char *input)
{
    return value_integer(rows->count);
}

static Value sum_of(const Generated *generated, const IndexArray *rows, const char *input)
{
    Value sum = value_missing();
    Integer whole = 0;
    long double real = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Value value = input_at(generated, rows, i, input);
        if (value.tag == VALUE_INTEGER) sum = value_integer(whole += value.integer);
        if (value.tag == VALUE_REAL) sum = (Value){VALUE_REAL, .real = (double)(real += value.real)};
    }
    return sum;
}

static Value greatest_of(const Generated *generated, const IndexArray *rows, const char *input)
{
    Value greatest = value_missing();
    for (size_t i = 0; i < rows->count; i++) {
        const Value value = input_at(generated, rows, i, input);
        if (value.tag != VALUE_MISSING && (greatest.tag == VALUE_MISSING || value.integer > greatest.integer))
            greatest = value;
    }
    return greatest;
}

static int compare_integers(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static Value median_of(const Generated *generated, const IndexArray *rows, const char *input)
{
    ARRAY(int64_t) values = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const Value value = input_at(generated, rows, i, input);
        if (value.tag != VALUE_MISSING) ARRAY_PUSH(&values, (int64_t)value.integer);
    }
    if (values.count == 0) return value_missing();
    qsort(values.items, values.count, sizeof *values.items, compare_integers);
    const int64_t twice = values.items[values.count / 2] + values.items[(values.count - 1) / 2];
    free(values.items);
    return (Value){VALUE_REAL, .real = (double)twice / 2};
}

/* Of the rows that have both. */
static Value ratio_to_waves(const Generated *generated, const IndexArray *rows, const char *input)
{
    Integer above = 0;
    Integer below = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Value value = input_at(generated, rows, i, input);
        const Value waves = input_at(generated, rows, i, "SQ_WAVES");
        if (value.tag == VALUE_MISSING || waves.tag == VALUE_MISSING) continue;
        above += value.integer;
        below += waves.integer;
    }
    return below == 0 ? value_missing() : (Value){VALUE_REAL, .real = (double)above / (double)below};
}

/* Weighted by duration, unless a value has none or no time passed. */
static Value mean_of(const Generated *generated, const IndexArray *rows, const char *input)
{
    long double plain = 0;
    long double weighted = 0;
    long double time = 0;
    size_t count = 0;
    bool all_timed = true;
    for (size_t i = 0; i < rows->count; i++) {
        const Dispatch *row = &generated->rows.items[rows->items[i]];
        const Value value = expected_cell(generated, row, input);
        if (value.tag == VALUE_MISSING) continue;
        count++;
        all_timed &= row->timed;
        plain += value.real;
        weighted += value.real * (long double)(row->end - row->start);
        time += row->end - row->start;
    }
    if (count == 0) return value_missing();
    return (Value){VALUE_REAL, .real = (double)(all_timed && time > 0 ? weighted / time : plain / count)};
}

enum { TRACE_FIGURES = 4 };

static const Figure figures[] = {
    {"calls", NULL, count_of},
    {"total_ns", "duration_ns", sum_of},
    {"max_ns", "duration_ns", greatest_of},
    {"median_ns", "duration_ns", median_of},
    {"SQ_WAVES", "SQ_WAVES", sum_of},
    {"SQ_INSTS", "SQ_INSTS", sum_of},
    {"FetchSize", "FetchSize", sum_of},
    {"TCC_REQ[1]", "TCC_REQ[1]", sum_of},
    {"MemUnitBusy", "MemUnitBusy", mean_of},
    {"ratio", "SQ_INSTS", ratio_to_waves},
};

static void check_figure(Value actual, Value expected, const char *name, size_t group)
{
    if (expected.tag != VALUE_REAL || !value_is_number(actual) ||
        fabs(value_to_real(actual) - expected.real) > 1e-12 * expected.real)
        check_value(actual, expected, name, group);
}

static bool has_key(const Generated *generated, uint32_t row, const char *name, Value key)
{
    const Value own = expected_cell(generated, &generated->rows.items[row], name);
    if (own.tag != key.tag) return false;
    return own.tag == VALUE_TEXT ? strcmp(own.text, key.text) == 0
                                 : own.tag == VALUE_MISSING || own.integer == key.integer;
}

/* Gives the rows of each of the result's groups. Every row must be in exactly one. */
static IndexArray *find_members(const Generated *generated, Opened *opened, const Result *result,
                                const Keys *keys, IndexArray *rows)
{
    IndexArray *members = memory_zeroed(result->sheet.row_count + 1, sizeof *members);
    Block *blocks[] = {must_read(opened, result, keys->names[0]), must_read(opened, result, keys->names[1])};
    for (size_t group = 0; group < result->sheet.row_count; group++) {
        const Value own[] = {block_get(blocks[0], group), block_get(blocks[1], group)};
        for (size_t i = rows->count; i-- > 0;) {
            const uint32_t row = rows->items[i];
            if (!has_key(generated, row, keys->names[0], own[0]) ||
                !has_key(generated, row, keys->names[1], own[1]))
                continue;
            ARRAY_PUSH(&members[group], row);
            rows->items[i] = rows->items[--rows->count];
        }
        assert_true(members[group].count > 0);
    }
    assert_int_equal(rows->count, 0);
    blocks_release(blocks, COUNT_OF(blocks));
    return members;
}

static void check_groups(Generated *generated, Opened *opened, const Keys *keys)
{
    const size_t figure_count = generated->form == FORM_TRACE ? TRACE_FIGURES : COUNT_OF(figures);
    Text columns = {0};
    text_add(&columns, keys->list);
    for (size_t i = 0; i < figure_count; i++) text_printf(&columns, ",%s", figures[i].name);
    Question question = random_question(generated, false);
    Query *query = &question.query;
    *query =
        (Query){"kernels", query->criteria, keys->list, .columns = text_string(&columns), .limit = SIZE_MAX};
    if (generated->form != FORM_TRACE) query->criteria.derived = (TextList){1, {"ratio=SQ_INSTS / SQ_WAVES"}};
    Result *result = must_run(opened, query, SHAPE_ROWS);
    IndexArray *members = find_members(generated, opened, result, keys, &question.rows);
    for (const Figure *figure = figures; figure < figures + figure_count; figure++) {
        Block *block = must_read(opened, result, figure->name);
        for (size_t group = 0; group < block->rows; group++)
            check_figure(block_get(block, group), figure->fold(generated, &members[group], figure->input),
                         figure->name, group);
        block_release(block);
    }
    for (size_t group = 0; group < result->sheet.row_count; group++) free(members[group].items);
    free(members);
    result_release(result);
    free(question.rows.items);
    text_done(&columns);
}

static void check_channels(Generated *generated, Opened *opened)
{
    Question question = random_question(generated, false);
    question.query.view = "channels";
    question.query.metric = "TCC_REQ[*]";
    Result *result = must_run(opened, &question.query, SHAPE_ROWS);
    Block *values = must_read(opened, result, "value");
    if (question.rows.count > 0) assert_int_equal(values->rows, generated->counters.count - FIRST_CHANNEL);
    for (size_t i = 0; i < values->rows; i++) {
        const char *name = generated->counters.items[FIRST_CHANNEL + i];
        check_value(block_get(values, i), sum_of(generated, &question.rows, name), name, 0);
    }
    block_release(values);
    result_release(result);
    free(question.rows.items);
}

static void totals_are_sums_of_rows(Generated *generated)
{
    Opened opened = opened_at_random(generated);
    must_load(&opened, generated->path);
    check_groups(generated, &opened, &(Keys){"kernel", {"kernel", "kernel"}});
    check_groups(generated, &opened, &(Keys){"gpu,queue", {"gpu", "queue"}});
    if (generated->rank_count > 0) check_groups(generated, &opened, &(Keys){"rank,queue", {"rank", "queue"}});
    if (generated->form == FORM_WIDE)
        check_groups(generated, &opened, &(Keys){"queue,Note", {"queue", "Note"}});
    if (generated->form != FORM_TRACE) check_channels(generated, &opened);
    opened_done(&opened);
}

int main(void)
{
    return run_seeds("totals are sums of rows", totals_are_sums_of_rows, 12) > 0;
}
