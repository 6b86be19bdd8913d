#include "sqlite_values.h"

#include "sqlite_select.h"

enum { MOST_INPUTS = 12, MOST_ANSWERS = 1 << 16, TAG_BITS = 2 };

/* A column of a tree. */
typedef struct Stored {
    size_t table; /* as in a Mention */
    uint32_t column;
    bool only_presence;
} Stored;

/* An expression, and the stored columns that decide its value. */
typedef struct Term {
    SqlColumn column; /* without `sql` if there is no such term */
    ARRAY(Stored) inputs;
    bool is_plain;   /* it is its one input, a number */
    bool is_refused; /* a tree lacks an input */
} Term;

enum { USUAL, WHEN, THEN, TERMS_PER_COLUMN };

typedef struct Answer {
    Cell cell;
    uint8_t tag;
} Answer;

/* What SQLite has said of a term. A key is a word for each input, and one for their tags. */
typedef struct Answers {
    ARRAY(int64_t) keys;
    ARRAY(Answer) values;
    HashIndex index;
} Answers;

/* What one thread uses at a time. */
typedef struct Memory {
    CellReader texts;
    Answers *answers; /* for each term */
} Memory;

struct Evaluator {
    DatabaseFile *file;
    ByteSource *bytes;
    StringPool *strings;
    const SqlRows *rows;
    const char *key;
    bool may_lack;
    Tree *trees[MOST_JOINS + 1];    /* NULL for a join whose pages are not read */
    uint32_t links[MOST_JOINS + 1]; /* for a join that has a tree, the column of X with its rowids */
    Term *terms;
    size_t term_count;
    pthread_mutex_t lock; /* of `idle` */
    ARRAY(Memory *) idle;
};

static void add_inputs(const Evaluator *evaluator, const char *sql, Term *term)
{
    for (Mention mention; mention_next(evaluator->rows, &sql, &mention);) {
        const Tree *tree = evaluator->trees[mention.table];
        if (!tree && mention.table > 0) {
            add_inputs(evaluator, evaluator->rows->joins[mention.table - 1].value, term);
            continue;
        }
        const Stored input = {mention.table, tree ? tree_column(tree, mention.name) : NO_INDEX,
                              mention.only_presence};
        term->is_refused |= input.column == NO_INDEX;
        size_t i = 0;
        while (i < term->inputs.count &&
               (term->inputs.items[i].table != input.table || term->inputs.items[i].column != input.column))
            i++;
        if (i == term->inputs.count) ARRAY_PUSH(&term->inputs, input);
        term->inputs.items[i].only_presence &= input.only_presence;
    }
}

/* Whether the expression is just the name of a column that a tree has. */
static bool is_stored(const Evaluator *evaluator, const char *sql, Mention *mention)
{
    const char *rest = sql;
    return sql[0] != '\0' && sql[1] == '.' && mention_next(evaluator->rows, &rest, mention) && !*rest &&
           mention->name.bytes <= sql + strlen("X.`") && evaluator->trees[mention->table];
}

static Term term_of(const Evaluator *evaluator, SqlColumn column)
{
    column.when = NULL;
    Term term = {column, .is_refused = !evaluator->trees[0]};
    add_inputs(evaluator, column.sql, &term);
    term.is_plain = !field_is_text(column.type) && is_stored(evaluator, column.sql, &(Mention){0});
    term.is_refused |= term.inputs.count > MOST_INPUTS;
    return term;
}

/* NULL unless the key is the rowid. */
static Tree *open_by_key(Database *database, const Input *input, const char *table, const char *key)
{
    Tree *tree = tree_open(database, input, table);
    if (!tree || tree_column(tree, span_of(key)) == 0) return tree;
    tree_delete(tree);
    return NULL;
}

Evaluator *evaluator_new(Database *database, const Input *input, const SqlRows *rows, const char *key)
{
    Evaluator *evaluator = memory_new(1, sizeof *evaluator);
    *evaluator = (Evaluator){database_file_retain(database),
                             input->bytes,
                             input->engine->strings,
                             rows,
                             key ? key : "rowid",
                             key != NULL,
                             .term_count = rows->column_count * TERMS_PER_COLUMN,
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    evaluator->trees[0] = open_by_key(database, input, rows->table, evaluator->key);
    for (size_t i = 0; i < rows->join_count; i++) {
        const SqlJoin *join = &rows->joins[i];
        Mention link;
        if (!join->is_large || !is_stored(evaluator, join->value, &link) || link.table > 0) continue;
        evaluator->links[i + 1] = tree_column(evaluator->trees[0], link.name);
        if (evaluator->links[i + 1] != NO_INDEX)
            evaluator->trees[i + 1] = open_by_key(database, input, join->table, join->key);
    }
    evaluator->terms = memory_zeroed(evaluator->term_count, sizeof *evaluator->terms);
    for (size_t i = 0; i < rows->column_count; i++) {
        const SqlColumn *column = &rows->columns[i];
        Term *terms = evaluator->terms + i * TERMS_PER_COLUMN;
        if (column->sql) terms[USUAL] = term_of(evaluator, *column);
        if (!column->sql || !column->when) continue;
        const char *when = strings_printf(evaluator->strings, "CASE WHEN %s THEN 1 END", column->when);
        terms[WHEN] = term_of(evaluator, (SqlColumn){when, FIELD_WHOLE, .label = column->label});
        terms[THEN] = term_of(
            evaluator, (SqlColumn){column->then, column->type, .label = column->label, .part = column->part});
    }
    return evaluator;
}

static void answers_done(Answers *answers)
{
    free(answers->keys.items);
    free(answers->values.items);
    hash_index_done(&answers->index);
    *answers = (Answers){0};
}

void evaluator_delete(Evaluator *evaluator)
{
    for (size_t i = 0; i < evaluator->idle.count; i++) {
        Memory *memory = evaluator->idle.items[i];
        for (size_t k = 0; k < evaluator->term_count; k++) answers_done(&memory->answers[k]);
        cell_reader_done(&memory->texts);
        free(memory->answers);
        free(memory);
    }
    free(evaluator->idle.items);
    for (size_t i = 0; i < evaluator->term_count; i++) free(evaluator->terms[i].inputs.items);
    free(evaluator->terms);
    for (size_t i = 0; i < COUNT_OF(evaluator->trees); i++) tree_delete(evaluator->trees[i]);
    pthread_mutex_destroy(&evaluator->lock);
    database_file_release(evaluator->file);
    free(evaluator);
}

const Tree *evaluator_tree(const Evaluator *evaluator)
{
    return evaluator->trees[0];
}

/* One call of evaluator_read. */
typedef struct Reading {
    const Evaluator *evaluator;
    Task *task;
    Memory *memory;
    Database *database; /* NULL until it is needed */
    bool has_failed;    /* the task has the error */
} Reading;

/* Completes the selection with what the evaluator says. */
static bool ask_sqlite(Reading *reading, Select select)
{
    const Evaluator *evaluator = reading->evaluator;
    if (reading->has_failed) return false;
    if (!reading->database) reading->database = database_borrow(evaluator->file, reading->task);
    select.rows = evaluator->rows;
    select.key = evaluator->key;
    select.may_lack = evaluator->may_lack;
    reading->has_failed = !reading->database || !select_run(reading->database, &select);
    return !reading->has_failed;
}

/* The stored cells of some rows. */
typedef struct Cells {
    const Block *ids;
    const Block *found;             /* the rowids of those that exist, if some may not; otherwise NULL */
    Block **blocks[MOST_JOINS + 1]; /* by table and then by column; NULL for those that are not needed */
} Cells;

static const Block *need_column(const Evaluator *evaluator, Cells *cells, size_t table, uint32_t column)
{
    if (!cells->blocks[table])
        cells->blocks[table] = memory_zeroed(tree_width(evaluator->trees[table]), sizeof(Block *));
    if (!cells->blocks[table][column]) cells->blocks[table][column] = block_new(cells->ids->rows);
    return cells->blocks[table][column];
}

static void need_inputs(const Evaluator *evaluator, Cells *cells, const Term *term)
{
    if (!term->column.sql || term->is_refused) return;
    if (evaluator->may_lack) cells->found = need_column(evaluator, cells, 0, 0);
    for (size_t i = 0; i < term->inputs.count; i++) {
        const Stored input = term->inputs.items[i];
        need_column(evaluator, cells, input.table, input.column);
        if (input.table != 0) need_column(evaluator, cells, 0, evaluator->links[input.table]);
    }
}

static bool read_cells(const Reading *reading, const Cells *cells)
{
    const Evaluator *evaluator = reading->evaluator;
    bool done = true;
    for (size_t table = 0; done && table < COUNT_OF(cells->blocks); table++)
        done = !cells->blocks[table] ||
               tree_read(evaluator->trees[table], reading->task, &reading->memory->texts,
                         table == 0 ? cells->ids : cells->blocks[0][evaluator->links[table]],
                         table > 0 || evaluator->may_lack, cells->blocks[table]);
    return done;
}

static void cells_done(const Evaluator *evaluator, Cells *cells)
{
    for (size_t table = 0; table < COUNT_OF(cells->blocks); table++) {
        if (cells->blocks[table]) blocks_release(cells->blocks[table], tree_width(evaluator->trees[table]));
        free(cells->blocks[table]);
    }
}

static const Block *input_of(const Term *term, const Cells *cells, size_t index)
{
    return cells->blocks[term->inputs.items[index].table][term->inputs.items[index].column];
}

/* False at a cell that may not fit the column. */
static bool copy_numbers(const SqlColumn *column, const Block *input, Block *output)
{
    const size_t rows = output->rows;
    memcpy(output->tags, input->tags, rows);
    memcpy(output->cells, input->cells, rows * sizeof(Cell));
    const int64_t offset = column->offset;
    if (!column->zero_is_missing && block_is_all(input, VALUE_INTEGER)) {
        bool overflows = false;
        for (size_t row = 0; offset != 0 && row < rows; row++)
            overflows |=
                __builtin_add_overflow(input->cells[row].integer, offset, &output->cells[row].integer);
        return !overflows;
    }
    for (size_t row = 0; row < rows; row++) {
        Cell *cell = &output->cells[row];
        if (input->tags[row] == VALUE_INTEGER) {
            if (column->zero_is_missing && cell->integer == 0) output->tags[row] = VALUE_MISSING;
            if (__builtin_add_overflow(cell->integer, offset, &cell->integer)) return false;
        } else if (input->tags[row] != VALUE_MISSING) {
            if (input->tags[row] != VALUE_REAL || column->type != FIELD_NUMBER || offset != 0 ||
                column->zero_is_missing)
                return false;
            block_set(output, row, value_real(cell->real));
            if (output->tags[row] == VALUE_MISSING) return false;
        }
    }
    return true;
}

static bool is_constant(const Block *block, bool only_presence)
{
    return block_is_all(block, block->tags[0]) &&
           (only_presence || memcmp(block->cells, block->cells + 1, (block->rows - 1) * sizeof(Cell)) == 0);
}

static bool has_one_key(const Term *term, const Cells *cells)
{
    for (size_t i = 0; i < term->inputs.count; i++)
        if (!is_constant(input_of(term, cells, i), term->inputs.items[i].only_presence)) return false;
    return !cells->found || is_constant(cells->found, true);
}

/* Gives the keys of the first rows. The caller frees them. */
static int64_t *make_keys(const Term *term, const Cells *cells, size_t rows)
{
    const size_t width = term->inputs.count + 1;
    int64_t *keys = memory_zeroed(rows * width, sizeof *keys);
    for (size_t row = 0; cells->found && row < rows; row++) keys[row * width] = cells->found->tags[row];
    for (size_t i = 1; i < width; i++) {
        const Block *input = input_of(term, cells, i - 1);
        const int64_t mask = term->inputs.items[i - 1].only_presence ? 0 : -1;
        for (size_t row = 0; row < rows; row++) {
            keys[row * width] |= (int64_t)input->tags[row] << i * TAG_BITS;
            keys[row * width + i] = input->cells[row].integer & mask;
        }
    }
    return keys;
}

static inline bool keys_equal(const int64_t *a, const int64_t *b, size_t width)
{
    int64_t difference = 0;
    for (size_t i = 0; i < width; i++) difference |= a[i] ^ b[i];
    return difference == 0;
}

static uint32_t add_key(Answers *answers, const int64_t *key, size_t width, uint64_t hash)
{
    hash_index_add(&answers->index, hash, (uint32_t)answers->values.count);
    for (size_t i = 0; i < width; i++) ARRAY_PUSH(&answers->keys, key[i]);
    ARRAY_PUSH(&answers->values, (Answer){0});
    return (uint32_t)answers->values.count - 1;
}

/* A key that is new gets the index after the last. */
static inline uint32_t place_of(Answers *answers, const int64_t *key, size_t width)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++) hash = hash_mix(hash, (uint64_t)key[i]);
    HashProbe probe = hash_probe(&answers->index, hash);
    for (uint32_t index = 0; hash_probe_next(&probe, &index);)
        if (keys_equal(answers->keys.items + index * width, key, width)) return index;
    return add_key(answers, key, width, hash);
}

static Block *ids_at(const Block *ids, const uint16_t *rows, size_t count)
{
    Block *chosen = block_new(count);
    for (size_t i = 0; i < count; i++) block_copy_cell(chosen, i, ids, rows[i]);
    return chosen;
}

/* Sets the last answers from the first row that had each key. False if one does not fit the column, since its
 * notice must count every row, or if one is a wide integer. */
static bool learn(Reading *reading, const Term *term, const Block *ids, Answers *answers)
{
    Block *values = block_new(ids->rows);
    bool has_misfits = false;
    const bool done =
        ask_sqlite(reading, (Select){.ids = ids, &term->column, &values, 1, .has_misfits = &has_misfits});
    for (size_t i = 0; i < ids->rows; i++)
        answers->values.items[answers->values.count - ids->rows + i] =
            (Answer){values->cells[i], values->tags[i]};
    has_misfits |= values->high != NULL;
    block_release(values);
    return done && !has_misfits;
}

static bool recall(Reading *reading, const Term *term, const Cells *cells, Block *output)
{
    Answers *answers = &reading->memory->answers[term - reading->evaluator->terms];
    if (answers->values.count > MOST_ANSWERS) answers_done(answers);
    const size_t key_count = has_one_key(term, cells) ? 1 : output->rows;
    const size_t width = term->inputs.count + 1;
    const size_t known = answers->values.count;
    int64_t *keys = make_keys(term, cells, key_count);
    uint32_t places[BLOCK_ROWS] = {0};
    uint16_t new_rows[BLOCK_ROWS];
    size_t new_count = 0;
    for (size_t row = 0; row < key_count; row++) {
        const int64_t *key = keys + row * width;
        /* Most terms have one or two inputs, for which a known width makes the search much faster. */
        places[row] = width == 2   ? place_of(answers, key, 2)
                      : width == 3 ? place_of(answers, key, 3)
                                   : place_of(answers, key, width);
        if (places[row] == known + new_count) new_rows[new_count++] = (uint16_t)row;
    }
    free(keys);
    Block *ids = new_count > 0 ? ids_at(cells->ids, new_rows, new_count) : NULL;
    const bool done = !ids || learn(reading, term, ids, answers);
    block_release(ids);
    const Answer *values = answers->values.items;
    uint8_t *tags = output->tags;
    for (size_t row = 0, rows = output->rows; done && row < rows; row++) {
        const Answer answer = values[places[key_count > 1 ? row : 0]];
        tags[row] = answer.tag;
        output->cells[row] = answer.cell;
    }
    if (!done) answers_done(answers);
    return done;
}

/* NULL if the term is left to SQLite. */
static Block *evaluate(Reading *reading, const Term *term, const Cells *cells)
{
    if (term->is_refused) return NULL;
    Block *output = block_new(cells->ids->rows);
    if (term->is_plain ? copy_numbers(&term->column, input_of(term, cells, 0), output)
                       : recall(reading, term, cells, output))
        return output;
    block_release(output);
    return NULL;
}

/* Replaces the values of the rows that meet the column's condition. */
static bool make_exceptions(Reading *reading, const Term *terms, const Cells *all, Block *output)
{
    Block *meets = evaluate(reading, &terms[WHEN], all);
    if (!meets) return false;
    uint16_t rows[BLOCK_ROWS];
    size_t count = 0;
    for (size_t row = 0; row < meets->rows; row++)
        if (meets->tags[row] != VALUE_MISSING) rows[count++] = (uint16_t)row;
    block_release(meets);
    if (count == 0) return true;
    Block *ids = ids_at(all->ids, rows, count);
    Cells cells = {ids};
    need_inputs(reading->evaluator, &cells, &terms[THEN]);
    Block *values = read_cells(reading, &cells) ? evaluate(reading, &terms[THEN], &cells) : NULL;
    const bool done = values != NULL;
    for (size_t i = 0; done && i < count; i++) block_copy_cell(output, rows[i], values, i);
    block_release(values);
    cells_done(reading->evaluator, &cells);
    block_release(ids);
    return done;
}

/* Leaves NULL for the fields that are left to SQLite. */
static void read_quickly(Reading *reading, const Block *ids, const IndexArray *fields, Block **outputs)
{
    const Evaluator *evaluator = reading->evaluator;
    Cells cells = {ids};
    for (size_t i = 0; i < fields->count; i++) {
        const Term *terms = evaluator->terms + (size_t)fields->items[i] * TERMS_PER_COLUMN;
        need_inputs(evaluator, &cells, &terms[USUAL]);
        need_inputs(evaluator, &cells, &terms[WHEN]);
    }
    const bool has_cells = read_cells(reading, &cells);
    for (size_t i = 0; i < fields->count; i++) {
        const Term *terms = evaluator->terms + (size_t)fields->items[i] * TERMS_PER_COLUMN;
        outputs[i] = has_cells ? evaluate(reading, &terms[USUAL], &cells) : NULL;
        if (outputs[i] && terms[WHEN].column.sql && !make_exceptions(reading, terms, &cells, outputs[i]))
            blocks_release(&outputs[i], 1);
    }
    cells_done(evaluator, &cells);
}

static void read_slowly(Reading *reading, const Block *ids, size_t block, const IndexArray *fields,
                        Block **outputs)
{
    ARRAY(SqlColumn) columns = {0};
    ARRAY(Block *) blocks = {0};
    for (size_t i = 0; i < fields->count; i++) {
        if (outputs[i]) continue;
        outputs[i] = block_new(ids->rows);
        ARRAY_PUSH(&columns, reading->evaluator->rows->columns[fields->items[i]]);
        ARRAY_PUSH(&blocks, outputs[i]);
    }
    if (columns.count > 0)
        ask_sqlite(reading, (Select){.ids = ids, columns.items, blocks.items, columns.count, block + 1});
    free(columns.items);
    free(blocks.items);
}

static void fill_gaps(StringPool *strings, const char *text, Block *block)
{
    if (!text || !memchr(block->tags, VALUE_MISSING, block->rows)) return;
    const Value value = value_text(strings_intern_text(strings, text));
    for (size_t row = 0; row < block->rows; row++)
        if (block->tags[row] == VALUE_MISSING) block_set(block, row, value);
}

static Memory *borrow_memory(Evaluator *evaluator)
{
    pthread_mutex_lock(&evaluator->lock);
    Memory *memory = evaluator->idle.count > 0 ? evaluator->idle.items[--evaluator->idle.count] : NULL;
    pthread_mutex_unlock(&evaluator->lock);
    if (memory) return memory;
    memory = memory_new(1, sizeof *memory);
    *memory = (Memory){{evaluator->strings}, memory_zeroed(evaluator->term_count, sizeof(Answers))};
    return memory;
}

bool evaluator_read(Evaluator *evaluator, Task *task, const Block *ids, size_t block,
                    const IndexArray *fields, Block **outputs)
{
    if (!bytes_pin(evaluator->bytes, &task->error)) return false;
    Reading reading = {evaluator, task, borrow_memory(evaluator)};
    read_quickly(&reading, ids, fields, outputs);
    read_slowly(&reading, ids, block, fields, outputs);
    for (size_t i = 0; i < fields->count; i++)
        fill_gaps(evaluator->strings, evaluator->rows->columns[fields->items[i]].if_missing, outputs[i]);
    if (reading.database) database_give_back(reading.database);
    pthread_mutex_lock(&evaluator->lock);
    ARRAY_PUSH(&evaluator->idle, reading.memory);
    pthread_mutex_unlock(&evaluator->lock);
    const bool done = !reading.has_failed && bytes_check_unchanged(evaluator->bytes, &task->error);
    bytes_unpin(evaluator->bytes);
    return done;
}
