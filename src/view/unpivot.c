#include "unpivot.h"

#include <countertop/model/reading.h>

#include <stdatomic.h>

typedef enum BlockDoubts { DOUBTS_UNKNOWN, DOUBTS_NONE, DOUBTS_SOME } BlockDoubts;

/* Its fields are the keys, the channel, the value, the row's margins, and the doubts of the value and the
 * margins. */
typedef struct UnpivotSource {
    ColumnSource base;
    Sheet wide;
    size_t first_column;
    uint32_t *channels;
    size_t channel_count;
    _Atomic BlockDoubts *block_doubts; /* one for each BLOCK_ROWS positions of the wide sheet */
} UnpivotSource;

enum { CHANNEL, VALUE, FIRST_MARGIN, VALUE_DOUBT = FIRST_MARGIN + MARGIN_COUNT, MARGIN_DOUBT };

/* The first reason among the cells of a row. */
static const char *row_doubt(Block *const *doubts, size_t width, size_t row)
{
    for (size_t i = 0; i < width; i++)
        if (doubt_at(doubts[i], row)) return doubt_at(doubts[i], row);
    return NULL;
}

/* `blocks` has the wide sheet's values, and `doubts` those of its cells. */
static Value unpivoted_cell(const UnpivotSource *source, Block *const *blocks, Block *const *doubts,
                            size_t field, size_t row, size_t channel)
{
    if (field < source->wide.key_count) return block_get(blocks[field], row);
    Block *const *cells = blocks + source->first_column;
    switch (field -= source->wide.key_count) {
    case CHANNEL: return value_integer(source->channels[channel]);
    case VALUE: return block_get(cells[channel], row);
    case VALUE_DOUBT: return value_text(doubt_at(doubts[channel], row));
    case MARGIN_DOUBT: return value_text(row_doubt(doubts, source->channel_count, row));
    default: return block_get(cells[source->channel_count + field - FIRST_MARGIN], row);
    }
}

/* Many blocks of cells come from one block of rows, and nearly all have no doubts. So each block of rows is
 * checked only once. */
static bool find_doubts(const UnpivotSource *source, Task *task, size_t block, bool *has_doubts)
{
    const Sheet *wide = &source->wide;
    const size_t width = source->channel_count;
    bool done = true;
    if (source->block_doubts[block] == DOUBTS_UNKNOWN) {
        const size_t first = block * BLOCK_ROWS;
        Block **blocks = memory_zeroed(2 * width, sizeof *blocks);
        done = sheet_read_with_doubts(wide, task, wide->table->columns.items + source->first_column, width,
                                      first, MIN(wide->row_count - first, BLOCK_ROWS), blocks);
        bool any = false;
        for (size_t i = 0; i < width; i++) any |= blocks[width + i] != NULL;
        if (done) source->block_doubts[block] = any ? DOUBTS_SOME : DOUBTS_NONE;
        blocks_release(blocks, 2 * width);
        free(blocks);
    }
    *has_doubts |= source->block_doubts[block] == DOUBTS_SOME;
    return done;
}

static bool read_unpivoted(ColumnSource *base, Task *task, const BlockRequest *request)
{
    const UnpivotSource *source = (UnpivotSource *)base;
    const Sheet *wide = &source->wide;
    const size_t width = source->channel_count;
    const size_t first = request->first_row / width;
    const size_t count = (request->first_row + request->rows - 1) / width - first + 1;
    bool has_margins = false;
    for (size_t i = 0; i < request->field_count; i++)
        has_margins |= request->fields[i] >= wide->key_count + FIRST_MARGIN &&
                       request->fields[i] < wide->key_count + VALUE_DOUBT;
    const bool wants_doubts = request->fields[request->field_count - 1] >= wide->key_count + VALUE_DOUBT;
    const size_t column_count = wide->table->columns.count - (has_margins ? 0 : MARGIN_COUNT);
    Block **blocks = memory_zeroed(2 * column_count, sizeof *blocks);
    Block *const *doubts = blocks + column_count + source->first_column;
    Task caching = *task; /* the next block of cells comes from the same block of rows */
    caching.streaming = false;
    bool has_doubts = false;
    bool done = true;
    for (size_t i = first / BLOCK_ROWS; done && wants_doubts && i * BLOCK_ROWS < first + count; i++)
        done = find_doubts(source, &caching, i, &has_doubts);
    done = done && (has_doubts ? sheet_read_with_doubts : sheet_read)(
                       wide, &caching, wide->table->columns.items, column_count, first, count, blocks);
    task->error = caching.error;
    for (size_t i = 0; done && i < request->field_count; i++) {
        Block *output = request->outputs[i] = block_new(request->rows);
        if (!has_doubts && request->fields[i] >= wide->key_count + VALUE_DOUBT) continue;
        for (size_t row = 0, cell = request->first_row; row < request->rows; row++, cell++)
            block_set(output, row,
                      unpivoted_cell(source, blocks, doubts, request->fields[i], cell / width - first,
                                     cell % width));
    }
    blocks_release(blocks, 2 * column_count);
    free(blocks);
    return done;
}

static void unpivot_done(ColumnSource *base)
{
    sheet_done(&((UnpivotSource *)base)->wide);
    free(((UnpivotSource *)base)->channels);
    free(((UnpivotSource *)base)->block_doubts);
}

static const SourceClass unpivot_class = {.read = read_unpivoted, .done = unpivot_done};

Table *unpivot_channels(Sheet *sheet, const Heatmap *heatmap)
{
    UnpivotSource *source =
        source_new(sizeof *source, &unpivot_class, sheet->row_count * heatmap->channels.count);
    source->wide = *sheet;
    *sheet = (Sheet){0};
    source->block_doubts =
        memory_zeroed(source->wide.row_count / BLOCK_ROWS + 1, sizeof *source->block_doubts);
    source->first_column = heatmap->first_column;
    source->channel_count = heatmap->channels.count;
    source->channels = memory_copy(heatmap->channels.items, source->channel_count, sizeof *source->channels);

    Table *table = table_new(source->base.row_count);
    const Column last[] = {
        {heatmap->axis     ? heatmap->axis
         : heatmap->folded ? "xcd"
                           : "channel",
         .unit = UNIT_LABEL},
        {heatmap->is_change ? "change_percent" : "value", .unit = heatmap->unit, .meaning = heatmap->metric}};
    const size_t keys = source->wide.key_count;
    for (uint32_t field = 0; field < keys + COUNT_OF(last) + MARGIN_COUNT; field++) {
        const Column *wide = source->wide.table->columns.items;
        const bool is_margin = field >= keys + COUNT_OF(last);
        Column column =
            is_margin ? wide[source->first_column + source->channel_count + field - keys - COUNT_OF(last)]
            : field < keys ? wide[field]
                           : last[field - keys];
        column.hidden = is_margin;
        column.source = &source->base;
        column.field = field;
        column.doubt = field > keys
                           ? (Doubt){&source->base, (uint32_t)keys + (is_margin ? MARGIN_DOUBT : VALUE_DOUBT)}
                           : (Doubt){0};
        table_add(table, column);
    }
    source_release(&source->base);
    return table;
}
