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

/* Of text it is only noted whether it varies, and names mostly differ in the first two rows. */
static bool survey_start(const Column *column, const RowSet *rows, ColumnSurvey *survey, Task *task)
{
    uint32_t first[2];
    size_t count = 0;
    for (uint32_t row = 0; count < COUNT_OF(first) && row < column->source->row_count; row++)
        if (!rows || row_set_has(rows, row)) first[count++] = row;
    Block *block = NULL;
    if (!columns_gather(task, column, 1, first, count, &block)) return false;
    for (size_t i = 0; i < count; i++) survey_add(survey, block_get(block, i));
    block_release(block);
    return true;
}

ColumnSurvey *sheet_survey(const Sheet *sheet, const RowSet *rows, ColumnTest *is_wanted, Task *task)
{
    const ColumnArray *all = &sheet->table->columns;
    Surveying surveying = {rows, memory_zeroed(all->count, sizeof(ColumnSurvey))};
    ColumnArray columns = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < all->count; i++) {
        if (is_wanted && !is_wanted(&all->items[i])) continue;
        done = all->items[i].type != COLUMN_TEXT ||
               survey_start(&all->items[i], rows, &surveying.surveys[i], task);
        if (surveying.surveys[i].varies) continue;
        ARRAY_PUSH(&columns, all->items[i]);
        ARRAY_PUSH(&surveying.wanted, i);
    }
    done = done && (columns.count == 0 || columns_scan(task, &(Scan){columns.items, columns.count, rows, true,
                                                                     &surveying, survey_blocks}));
    free(columns.items);
    free(surveying.wanted.items);
    if (done) return surveying.surveys;
    free(surveying.surveys);
    return NULL;
}
