#include <countertop/view/page.h>

static bool equal_but_for_rows(const PageRequest *a, const PageRequest *b)
{
    return a->name_width == b->name_width && a->from == b->from && a->to == b->to &&
           a->shown.from == b->shown.from && a->shown.to == b->shown.to &&
           a->columns.count == b->columns.count &&
           (a->columns.count == 0 ||
            memcmp(a->columns.items, b->columns.items, a->columns.count * sizeof(uint32_t)) == 0);
}

bool page_requests_equal(const PageRequest *a, const PageRequest *b)
{
    return a->first == b->first && a->rows == b->rows && equal_but_for_rows(a, b);
}

bool page_suffices(const Page *page, const PageRequest *request)
{
    const PageRequest *held = &page->request;
    return equal_but_for_rows(held, request) && held->first <= request->first + request->spare_above &&
           held->first + held->rows >= request->first + request->rows - request->spare_below;
}

static PageRequest page_request_copy(const PageRequest *request)
{
    PageRequest copy = *request;
    copy.columns.items = memory_copy(request->columns.items, request->columns.count, sizeof(uint32_t));
    copy.columns.capacity = copy.columns.count;
    return copy;
}

/* A column of one block is read whole in any case, so its scale need not depend on the rows in view. */
static bool find_magnitudes(Page *page, const Column *columns, Task *task)
{
    const Result *result = page->result;
    const Sheet *sheet = &result->sheet;
    const IndexArray *wanted = &page->request.columns;
    const bool reads_whole = sheet->table->row_count <= BLOCK_ROWS && page->request.rows < sheet->row_count;
    for (size_t i = 0; i < sheet->table->columns.count; i++)
        if (result_survey(result, i)) page->magnitudes[i] = result_survey(result, i)->magnitudes;
    Block **whole = memory_zeroed(wanted->count, sizeof *whole);
    const bool done =
        !reads_whole || sheet_read(sheet, task, columns, wanted->count, 0, sheet->row_count, whole);
    for (size_t i = 0; done && i < wanted->count; i++) {
        const size_t column = wanted->items[i];
        Magnitudes *magnitudes = &page->magnitudes[column];
        if (result->totals && result->totals[column])
            magnitudes_add_block(magnitudes, result->totals[column]);
        magnitudes_add_block(magnitudes, reads_whole ? whole[i] : page->blocks[column]);
    }
    blocks_release(whole, wanted->count);
    free(whole);
    return done;
}

Page *page_read(Result *result, const PageRequest *request, Task *task)
{
    const ColumnArray *all = &result->sheet.table->columns;
    Page *page = memory_new(1, sizeof *page);
    *page =
        (Page){result_retain(result), page_request_copy(request), memory_zeroed(all->count, sizeof(Block *)),
               memory_zeroed(all->count, sizeof(Block *)), memory_zeroed(all->count, sizeof(Magnitudes))};
    const size_t count = request->columns.count;
    Column *columns = memory_new(count, sizeof *columns);
    Block **blocks = memory_new(2 * count, sizeof *blocks);
    for (size_t i = 0; i < count; i++) columns[i] = all->items[request->columns.items[i]];
    bool done =
        sheet_read_with_doubts(&result->sheet, task, columns, count, request->first, request->rows, blocks);
    for (size_t i = 0; done && i < count; i++) {
        const size_t column = request->columns.items[i];
        block_release(page->blocks[column]);
        block_release(page->doubts[column]);
        page->blocks[column] = blocks[i];
        page->doubts[column] = blocks[count + i];
    }
    done = done && find_magnitudes(page, columns, task);
    free(columns);
    free(blocks);
    if (done && request->name_width > 0) {
        page->names = profile_abbreviations(result->profile, task, request->name_width);
        done = page->names != NULL;
    }
    if (done && request->from < request->to)
        page->range = timeline_summarise(result_timeline(result), request->from, request->to);
    if (done && request->shown.from < request->shown.to) {
        const Lanes *lanes = result_timeline(result)->lanes;
        page->busy_percent = lanes_busy_percent(lanes, request->shown.from, request->shown.to);
        page->unrecorded = lanes_unrecorded_between(lanes, request->shown.from, request->shown.to);
    }
    if (done) return page;
    page_delete(page);
    return NULL;
}

void page_delete(Page *page)
{
    if (!page) return;
    blocks_release(page->blocks, page->result->sheet.table->columns.count);
    blocks_release(page->doubts, page->result->sheet.table->columns.count);
    free(page->blocks);
    free(page->doubts);
    free(page->magnitudes);
    free(page->request.columns.items);
    result_release(page->result);
    free(page);
}

bool page_value(const Page *page, size_t position, size_t column, Value *value)
{
    if (!page || !page->blocks[column] || position - page->request.first >= page->request.rows) return false;
    *value = block_get(page->blocks[column], position - page->request.first);
    return true;
}

const char *page_doubt(const Page *page, size_t position, size_t column)
{
    if (!page || position - page->request.first >= page->request.rows) return NULL;
    return doubt_at(page->doubts[column], position - page->request.first);
}
