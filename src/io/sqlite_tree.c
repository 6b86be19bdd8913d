#include "sqlite_tree.h"

#include <endian.h>

enum {
    /* Places in the file's header, and in a page's. */
    PAGE_SIZE_AT = 16,
    RESERVED_BYTES_AT = 20,
    CELL_COUNT_AT = 3,
    LAST_CHILD_AT = 8,
    LEAF_HEADER_BYTES = 8,
    INTERIOR_HEADER_BYTES = 12,
    /* What a page's first byte says. */
    INTERIOR_PAGE = 5,
    LEAF_PAGE = 13,
    /* The types of a record's cells. From TYPE_BLOB on, even ones are blobs and odd ones texts. */
    TYPE_NULL = 0,
    TYPE_REAL = 7,
    TYPE_ONE = 9,
    TYPE_BLOB = 12,

    LEAST_USABLE_BYTES = 480,
    MOST_DEPTH = 20,
    PAGE_PADDING = 32, /* so that the numbers that start a record can be read before they are checked */
    LEAVES_PER_STEP = 256,
    PAGES_AT_HAND = 4, /* rows that refer to another table come only roughly in its order */
};

typedef struct Leaf {
    int64_t last; /* no rowid in it is greater, and each is greater than this of the leaf before */
    uint32_t page;
} Leaf;

struct Tree {
    ByteSource *bytes;
    size_t page_size;
    size_t usable_size;
    uint32_t page_count;
    ARRAY(Span) names; /* of a record's cells. Column i + 1 is cell i. */
    uint32_t rowid_alias;
    ARRAY(Leaf) leaves;
};

static size_t two_bytes(const uint8_t *at)
{
    return (size_t)at[0] << 8 | at[1];
}

static uint32_t four_bytes(const uint8_t *at)
{
    return (uint32_t)(two_bytes(at) << 16 | two_bytes(at + 2));
}

static inline uint64_t take_varint(const uint8_t **at)
{
    uint64_t value = 0;
    for (int i = 0; i < 8; i++) {
        const uint8_t byte = *(*at)++;
        value = value << 7 | (byte & 0x7F);
        if (byte < 0x80) return value;
    }
    return value << 8 | *(*at)++;
}

static Task quiet_task(const Task *task)
{
    return (Task){task->workers, task->control, .nested = task->nested};
}

/* Reads the start of a page. The first page is the schema's. */
static bool read_page(const Tree *tree, Task *task, uint32_t page, size_t length, uint8_t *bytes)
{
    size_t got = 0;
    return page > 1 && page <= tree->page_count &&
           bytes_read(tree->bytes, task, (uint64_t)(page - 1) * tree->page_size, (char *)bytes, length,
                      &got) &&
           got == length;
}

static size_t cell_count(const uint8_t *page)
{
    return two_bytes(page + CELL_COUNT_AT);
}

static bool is_page_of(const Tree *tree, const uint8_t *page, uint8_t kind)
{
    enum { LEAST_CELL_BYTES = 6 };
    return page[0] == kind && cell_count(page) * LEAST_CELL_BYTES <= tree->usable_size - LEAF_HEADER_BYTES;
}

/* NULL if it lies outside the page. */
static inline const uint8_t *cell_at(const Tree *tree, const uint8_t *page, size_t header_bytes, size_t index)
{
    const size_t offset = two_bytes(page + header_bytes + 2 * index);
    return offset > header_bytes && offset < tree->usable_size ? page + offset : NULL;
}

/* Finding the leaves. They all have one depth, so only the first is read. */

static bool add_leaves(Tree *tree, Task *task, Leaf node, size_t depth, size_t *leaf_depth)
{
    if (depth == *leaf_depth) {
        if (tree->leaves.count > 0 && node.last <= tree->leaves.items[tree->leaves.count - 1].last)
            return false;
        ARRAY_PUSH(&tree->leaves, node);
        return tree->leaves.count <= tree->page_count;
    }
    uint8_t *page = memory_zeroed(tree->page_size + PAGE_PADDING, 1);
    bool done = depth < MOST_DEPTH && read_page(tree, task, node.page, tree->page_size, page);
    if (done && tree->leaves.count == 0 && page[0] == LEAF_PAGE) {
        *leaf_depth = depth;
        ARRAY_PUSH(&tree->leaves, node);
    } else {
        done = done && is_page_of(tree, page, INTERIOR_PAGE);
        for (size_t i = 0; done && i < cell_count(page); i++) {
            const uint8_t *cell = cell_at(tree, page, INTERIOR_HEADER_BYTES, i);
            const uint8_t *key = cell ? cell + sizeof(uint32_t) : NULL;
            done = cell && add_leaves(tree, task, (Leaf){(int64_t)take_varint(&key), four_bytes(cell)},
                                      depth + 1, leaf_depth);
        }
        done = done && add_leaves(tree, task, (Leaf){node.last, four_bytes(page + LAST_CHILD_AT)}, depth + 1,
                                  leaf_depth);
    }
    free(page);
    return done;
}

static bool read_file_header(Tree *tree, Task *task)
{
    enum { LARGEST_PAGE = 65536 }; /* which is written as 1 */
    uint8_t header[RESERVED_BYTES_AT + 1];
    size_t got = 0;
    if (!bytes_read(tree->bytes, task, 0, (char *)header, sizeof header, &got) || got < sizeof header)
        return false;
    tree->page_size = two_bytes(header + PAGE_SIZE_AT) == 1 ? LARGEST_PAGE : two_bytes(header + PAGE_SIZE_AT);
    tree->usable_size = tree->page_size - MIN(header[RESERVED_BYTES_AT], tree->page_size);
    return tree->usable_size >= LEAST_USABLE_BYTES;
}

enum { COLUMN_NAME, IS_ALIAS, IS_GENERATED, DESCRIPTION_WIDTH };

/* A table with generated columns is not plain, since its records may lack their cells. */
typedef struct Description {
    Tree *tree;
    bool is_plain;
} Description;

static void take_column(void *context, const Value *row)
{
    Description *description = context;
    Tree *tree = description->tree;
    const Span bracketed = span_of(row[COLUMN_NAME].tag == VALUE_TEXT ? row[COLUMN_NAME].text : "");
    const Span name = bracketed.length >= 2 ? (Span){bracketed.bytes + 1, bracketed.length - 2} : bracketed;
    description->is_plain &= row[IS_GENERATED].tag == VALUE_MISSING && !span_is(name, "rowid");
    ARRAY_PUSH(&tree->names, name);
    if (row[IS_ALIAS].tag != VALUE_MISSING) tree->rowid_alias = (uint32_t)tree->names.count;
}

/* A primary key is the rowid unless it has an index. Brackets keep the spaces around a name. */
static bool describe(Tree *tree, Database *database, const char *table, uint32_t *root)
{
    Text name = {0};
    text_add_quoted(&name, table, '\'');
    Text columns = {0};
    text_printf(&columns,
                "SELECT '[' || name || ']', CASE WHEN pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(%s)"
                " WHERE origin = 'pk') THEN 1 END, nullif(hidden, 0) FROM pragma_table_xinfo(%s)",
                text_string(&name), text_string(&name));
    Text root_page = {0};
    text_printf(&root_page,
                "SELECT rootpage FROM sqlite_master WHERE type = 'table' AND name = %s COLLATE NOCASE",
                text_string(&name));
    static const FieldType types[DESCRIPTION_WIDTH] = {FIELD_TEXT, FIELD_WHOLE, FIELD_WHOLE};
    Description description = {tree, true};
    Value page = value_missing();
    const bool done =
        database_accepts(database, "%s", text_string(&columns)) &&
        database_query(database, &(DatabaseQuery){text_string(&columns), types, DESCRIPTION_WIDTH,
                                                  take_column, &description}) &&
        database_get(database, text_string(&root_page), (FieldType[]){FIELD_WHOLE}, 1, &page);
    text_done(&name);
    text_done(&columns);
    text_done(&root_page);
    *root = page.tag == VALUE_INTEGER ? (uint32_t)page.integer : 0;
    return done && description.is_plain;
}

Tree *tree_open(Database *database, const Input *input, const char *table)
{
    Tree *tree =
        memory_copy(&(Tree){input->bytes, .page_count = database_page_count(database)}, 1, sizeof *tree);
    Task task = quiet_task(database_task(database));
    Leaf root = {INT64_MAX};
    if (describe(tree, database, table, &root.page) && read_file_header(tree, &task) &&
        add_leaves(tree, &task, root, 0, &(size_t){SIZE_MAX}))
        return tree;
    tree_delete(tree);
    return NULL;
}

void tree_delete(Tree *tree)
{
    if (!tree) return;
    free(tree->names.items);
    free(tree->leaves.items);
    free(tree);
}

size_t tree_width(const Tree *tree)
{
    return tree->names.count + 1;
}

uint32_t tree_column(const Tree *tree, Span name)
{
    for (uint32_t column = 1; column <= tree->names.count; column++)
        if (span_equals_ignoring_case(name, tree->names.items[column - 1]))
            return column == tree->rowid_alias ? 0 : column;
    return span_is(name, "rowid") ? 0 : NO_INDEX;
}

static bool read_leaf(const Tree *tree, Task *task, size_t leaf, size_t length, uint8_t *page)
{
    return read_page(tree, task, tree->leaves.items[leaf].page, length, page) &&
           is_page_of(tree, page, LEAF_PAGE) && (cell_count(page) > 0 || tree->leaves.count == 1);
}

typedef struct Record {
    int64_t rowid;
    uint64_t length;
    const uint8_t *bytes;
} Record;

static inline bool record_at(const Tree *tree, const uint8_t *page, size_t index, Record *record)
{
    record->bytes = cell_at(tree, page, LEAF_HEADER_BYTES, index);
    if (!record->bytes) return false;
    record->length = take_varint(&record->bytes);
    record->rowid = (int64_t)take_varint(&record->bytes);
    return true;
}

/* Listing the rowids. */

typedef struct Run {
    int64_t first;
    size_t count;
} Run;

typedef ARRAY(Run) RunArray;

typedef struct Listing {
    const Tree *tree;
    size_t most;
    Rowids *rowids;
} Listing;

/* A leaf with as many cells as its bounds allow has no gaps, which its header is enough to tell. */
static bool list_leaf(const Tree *tree, Task *task, size_t leaf, uint8_t *page, RunArray *runs)
{
    const int64_t last = tree->leaves.items[leaf].last;
    int64_t before = leaf > 0 ? tree->leaves.items[leaf - 1].last : INT64_MIN;
    if (!read_leaf(tree, task, leaf, LEAF_HEADER_BYTES, page)) return false;
    if ((uint64_t)last - (uint64_t)before == cell_count(page)) {
        ARRAY_PUSH(runs, (Run){before + 1, cell_count(page)});
        return true;
    }
    if (!read_leaf(tree, task, leaf, tree->page_size, page)) return false;
    for (size_t i = 0; i < cell_count(page); i++) {
        Record record;
        if (!record_at(tree, page, i, &record) || record.rowid <= before || record.rowid > last) return false;
        ARRAY_PUSH(runs, (Run){record.rowid, 1});
        before = record.rowid;
    }
    return true;
}

static void dispose_runs(void *context, void *runs)
{
    (void)context;
    free(((RunArray *)runs)->items);
    free(runs);
}

static bool list_leaves(Task *task, void *context, size_t step, void **product)
{
    const Tree *tree = ((const Listing *)context)->tree;
    RunArray *runs = memory_zeroed(1, sizeof *runs);
    uint8_t *page = memory_zeroed(tree->page_size + PAGE_PADDING, 1);
    const size_t end = MIN((step + 1) * LEAVES_PER_STEP, tree->leaves.count);
    bool done = true;
    for (size_t leaf = step * LEAVES_PER_STEP; done && leaf < end; leaf++)
        done = list_leaf(tree, task, leaf, page, runs);
    free(page);
    if (done)
        *product = runs;
    else
        dispose_runs(context, runs);
    return done;
}

static bool take_runs(Task *task, void *context, size_t step, void *product)
{
    (void)task, (void)step;
    const Listing *listing = context;
    const RunArray *runs = product;
    for (size_t i = 0; i < runs->count && listing->rowids->count < listing->most; i++)
        rowids_add(listing->rowids, runs->items[i].first, runs->items[i].count);
    return listing->rowids->count < listing->most;
}

bool tree_list(const Tree *tree, const Task *task, size_t most, Rowids *rowids)
{
    Task quiet = quiet_task(task);
    const size_t steps = (tree->leaves.count + LEAVES_PER_STEP - 1) / LEAVES_PER_STEP;
    return task_run(&quiet, &(Pipeline){steps, &(Listing){tree, most, rowids}, list_leaves, take_runs,
                                        dispose_runs}) ||
           rowids->count >= most;
}

/* Reading cells. */

typedef struct Cursor {
    const Tree *tree;
    Task task;
    uint8_t *pages;
    size_t leaves[PAGES_AT_HAND]; /* that those pages hold, each plus 1 */
    const uint8_t *page;
    size_t leaf;
    uint64_t first_rowid; /* of the page, if it has no gaps before the row that was last found */
    size_t count;
} Cursor;

static bool may_hold(const Tree *tree, size_t leaf, int64_t rowid)
{
    return leaf < tree->leaves.count && rowid <= tree->leaves.items[leaf].last &&
           (leaf == 0 || rowid > tree->leaves.items[leaf - 1].last);
}

static size_t leaf_for(const Tree *tree, size_t latest, int64_t rowid)
{
    if (may_hold(tree, latest, rowid)) return latest;
    if (may_hold(tree, latest + 1, rowid)) return latest + 1;
    size_t low = 0;
    for (size_t high = tree->leaves.count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (tree->leaves.items[middle].last < rowid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool turn_to(Cursor *cursor, size_t leaf)
{
    const Tree *tree = cursor->tree;
    const size_t slot = leaf % PAGES_AT_HAND;
    uint8_t *page = cursor->pages + slot * (tree->page_size + PAGE_PADDING);
    if (cursor->leaves[slot] != leaf + 1 && !read_leaf(tree, &cursor->task, leaf, tree->page_size, page))
        return false;
    memset(page + tree->page_size, 0, PAGE_PADDING);
    cursor->leaves[slot] = leaf + 1;
    cursor->page = page;
    cursor->leaf = leaf;
    cursor->count = cell_count(page);
    return true;
}

/* Leaves the record's bytes NULL if there is no such row. */
static bool seek(Cursor *cursor, int64_t rowid, Record *record)
{
    const Tree *tree = cursor->tree;
    const size_t leaf = leaf_for(tree, cursor->leaf, rowid);
    if (!turn_to(cursor, leaf)) return false;
    const uint64_t place_without_gaps =
        leaf > 0 ? (uint64_t)rowid - (uint64_t)tree->leaves.items[leaf - 1].last - 1 : 0;
    size_t low = 0;
    size_t high = cursor->count;
    for (size_t index = MIN(place_without_gaps, high - 1); low < high; index = (low + high) / 2) {
        if (!record_at(tree, cursor->page, index, record)) return false;
        cursor->first_rowid = (uint64_t)record->rowid - index;
        if (record->rowid == rowid) return true;
        if (record->rowid < rowid)
            low = index + 1;
        else
            high = index;
    }
    record->bytes = NULL;
    return true;
}

/* Most rows lie on the same page as the one before, as far from it as their rowids are. */
static inline bool find_record(Cursor *cursor, int64_t rowid, Record *record)
{
    const uint64_t index = (uint64_t)rowid - cursor->first_rowid;
    return (index < cursor->count && record_at(cursor->tree, cursor->page, index, record) &&
            record->rowid == rowid) ||
           seek(cursor, rowid, record);
}

/* A record's cell that is asked for. */
typedef struct Wanted {
    size_t index;
    uint8_t *tags;
    Cell *cells;
} Wanted;

typedef struct Decoder {
    CellReader *texts;
    ARRAY(Wanted) wanted;
    size_t usable_size;
} Decoder;

/* The sizes of the types that take one byte. Types 10 and 11 are reserved, and greater ones are longer, so
 * they get a size that fits no page. */
enum { NO_SIZE = 1 << 20 };

#define TWICE(size) size, size
#define FOUR_SIZES(size) TWICE(size), TWICE((size) + 1), TWICE((size) + 2), TWICE((size) + 3)
#define SIXTEEN_SIZES(size) \
    FOUR_SIZES(size), FOUR_SIZES((size) + 4), FOUR_SIZES((size) + 8), FOUR_SIZES((size) + 12)

static const uint32_t sizes[0x80] = {0,
                                     1,
                                     2,
                                     3,
                                     4,
                                     6,
                                     8,
                                     8,
                                     0,
                                     0,
                                     TWICE(NO_SIZE),
                                     SIXTEEN_SIZES(0),
                                     SIXTEEN_SIZES(16),
                                     SIXTEEN_SIZES(32),
                                     FOUR_SIZES(48),
                                     FOUR_SIZES(52),
                                     TWICE(56),
                                     TWICE(57)};

/* Moves past a cell's type, and gives the cell's size. */
static inline uint64_t take_type(const uint8_t **at, uint64_t *type)
{
    *type = **at;
    if (__builtin_expect(*type < COUNT_OF(sizes), true)) {
        ++*at;
        return sizes[*type];
    }
    *type = take_varint(at);
    return *type < TYPE_BLOB ? NO_SIZE : MIN((*type - TYPE_BLOB) / 2, NO_SIZE);
}

static inline bool set_cell(CellReader *texts, uint64_t type, Span bytes, const Wanted *to, size_t row)
{
    if (type >= TYPE_BLOB) {
        if (type % 2 == 0) return false;
        to->tags[row] = VALUE_TEXT;
        to->cells[row].text = cell_read_text(texts, FIELD_TEXT, bytes)->cell.bytes;
        return true;
    }
    uint64_t word = 0;
    memcpy(&word, bytes.bytes, sizeof word);
    const int64_t number = (int64_t)be64toh(word) >> ((64 - 8 * bytes.length) % 64);
    /* Without branches, since a column's types vary with its values. The integer holds a real's bits too. */
    to->cells[row].integer = (number & -(int64_t)(bytes.length > 0)) | (type == TYPE_ONE);
    to->tags[row] =
        (uint8_t)((type != TYPE_NULL) * VALUE_INTEGER + (type == TYPE_REAL) * (VALUE_REAL - VALUE_INTEGER));
    return true;
}

/* The rest of a long record lies on other pages. */
static uint64_t length_on_page(uint64_t length, size_t usable_size)
{
    const size_t most = usable_size - 35;
    if (length <= most) return length;
    const size_t least = (usable_size - 12) * 32 / 255 - 23;
    const uint64_t filling = least + (length - least) % (usable_size - 4);
    return filling <= most ? filling : least;
}

/* A record lacks the cells of columns that were added after it, and is then refused. */
static inline bool decode(const Decoder *decoder, const uint8_t *page, const Record *record, size_t row)
{
    const uint64_t length = length_on_page(record->length, decoder->usable_size);
    const uint8_t *types = record->bytes;
    uint64_t offset = take_varint(&types);
    if (record->length > INT32_MAX || (size_t)(record->bytes - page) + length > decoder->usable_size ||
        offset > length)
        return false;
    const uint8_t *types_end = record->bytes + offset;
    size_t index = 0;
    for (size_t i = 0; i < decoder->wanted.count; i++) {
        const Wanted wanted = decoder->wanted.items[i];
        uint64_t type = 0;
        for (; index < wanted.index && types < types_end; index++) offset += take_type(&types, &type);
        const uint64_t size = take_type(&types, &type);
        if (types > types_end || offset + size > length ||
            !set_cell(decoder->texts, type, (Span){(const char *)record->bytes + offset, size}, &wanted, row))
            return false;
        offset += size;
        index++;
    }
    return true;
}

static void set_missing(Block *block, size_t row)
{
    block->tags[row] = VALUE_MISSING;
    block->cells[row].integer = 0;
}

bool tree_read(const Tree *tree, const Task *task, CellReader *texts, const Block *rowids, bool may_lack,
               Block *const *cells)
{
    Decoder decoder = {texts, .usable_size = tree->usable_size};
    for (size_t i = 0; i < tree->names.count; i++)
        if (cells[i + 1]) ARRAY_PUSH(&decoder.wanted, (Wanted){i, cells[i + 1]->tags, cells[i + 1]->cells});
    Cursor cursor = {tree, quiet_task(task), memory_new(PAGES_AT_HAND, tree->page_size + PAGE_PADDING)};
    bool done = true;
    for (size_t row = 0, rows = rowids->rows; done && row < rows; row++) {
        Record record = {0};
        done = rowids->tags[row] == VALUE_INTEGER ? find_record(&cursor, rowids->cells[row].integer, &record)
                                                  : rowids->tags[row] == VALUE_MISSING;
        if (done && record.bytes) {
            if (cells[0]) block_set_integer(cells[0], row, record.rowid);
            done = decode(&decoder, cursor.page, &record, row);
            continue;
        }
        done = done && may_lack;
        for (size_t i = 0; i < tree_width(tree); i++)
            if (cells[i]) set_missing(cells[i], row);
    }
    free(cursor.pages);
    free(decoder.wanted.items);
    return done;
}
