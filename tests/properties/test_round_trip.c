/* What is exported as CSV or TSV reads back as the values that the profile was generated from. */
#include "expected.h"

static const char *const names[] = {"copy.csv", "copy.tsv"};

static void check_copy(Generated *generated, Opened *original, const Question *question, const char *name)
{
    const char *path = scratch_path(generated->fixture, name);
    must_export(original, &question->query, path);
    Opened copy = opened_at_random(generated);
    must_load(&copy, path);
    Result *result = must_run(&copy, &(Query){"dispatches", .limit = SIZE_MAX}, SHAPE_ROWS);
    check_dispatches(generated, &copy, result, &question->rows);
    result_release(result);
    opened_done(&copy);
}

static void dispatches_read_back(Generated *generated)
{
    Opened original = opened_at_random(generated);
    must_load(&original, generated->path);
    const size_t whole = pick(generated, COUNT_OF(names));
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const Question question = i == whole ? whole_question(generated) : random_question(generated, true);
        if (question.rows.count > 0) check_copy(generated, &original, &question, names[i]);
        free(question.rows.items);
    }
    opened_done(&original);
}

int main(void)
{
    return run_seeds("dispatches read back", dispatches_read_back, 12) > 0;
}
