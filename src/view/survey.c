#include <countertop/view/survey.h>

#include <countertop/model/reading.h>

typedef struct Surveying {
    const RowSet *rows;
    ColumnSurvey *surveys;
    IndexArray wanted; /* the sheet's column for each that is scanned */
} Surveying;

static void survey_add(ColumnSurvey *survey, Value value)
{
    if (!survey->is_done) *survey = (ColumnSurvey){.first = value, .is_done = true};
    survey->varies = survey->varies || value_compare(value, survey->first) != 0;
    magnitudes_add(&survey->magnitudes, value);
}

static bool survey_blocks(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Surveying *surveying = context;
    for (size_t i = 0; i < surveying->wanted.count; i++)
        for (size_t row = 0; row < blocks[i]->rows; row++)
            if (!surveying->rows || row_set_has(surveying->rows, first_row + row))
                survey_add(&surveying->surveys[surveying->wanted.items[i]], block_get(blocks[i], row));
    return true;
}

ColumnSurvey *sheet_survey(const Sheet *sheet, const RowSet *rows, ColumnTest *is_wanted, Task *task)
{
    const ColumnArray *all = &sheet->table->columns;
    Surveying surveying = {rows, memory_zeroed(all->count, sizeof(ColumnSurvey))};
    ColumnArray columns = {0};
    for (uint32_t i = 0; i < all->count; i++) {
        if (is_wanted && !is_wanted(&all->items[i])) continue;
        ARRAY_PUSH(&columns, all->items[i]);
        ARRAY_PUSH(&surveying.wanted, i);
    }
    const bool done = columns.count == 0 || columns_scan(task, &(Scan){columns.items, columns.count, rows,
                                                                       true, &surveying, survey_blocks});
    free(columns.items);
    free(surveying.wanted.items);
    if (done) return surveying.surveys;
    free(surveying.surveys);
    return NULL;
}
