/* The column interface. A column is a field of a source, and a source hands out blocks on request: parsed
 * from a file, computed, held in memory, gathered through a row map or concatenated. Reading several
 * columns together asks each source once, so a file is passed over once. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/task.h>
#include <countertop/base/units.h>
#include <countertop/model/block.h>

typedef enum ColumnType { COLUMN_NUMBER, COLUMN_TEXT } ColumnType;

/* What a column gives on a row that groups others. */
typedef enum ColumnKind {
    KIND_ATTRIBUTE, /* the common value, else missing */
    KIND_COUNT,     /* the sum */
    KIND_LEVEL,     /* the mean, weighted by duration where that is known */
    KIND_INSTANT,   /* like an attribute, but the difference of two is a count */
} ColumnKind;

/* How a value stands to those of the rows that were counted side by side with it, such as threads. */
typedef enum ColumnScope {
    SCOPE_OWN,      /* it folds by its kind alone */
    SCOPE_SHARED,   /* elapsed time: the rows spend it together, so the longest counts */
    SCOPE_SOCKET,   /* one row of each socket reads the count, and the others have 0 or nothing */
    SCOPE_ADDITIVE, /* a rate: it adds up over the rows, and is averaged over time */
    SCOPE_ROW,      /* a quotient whose formula is unknown, so a group of rows has no value */
} ColumnScope;

/* What a column that identifies rows says about them. Rows that differ only in place ran side by side. */
typedef enum Axis {
    AXIS_NONE,
    AXIS_RUN,    /* which execution of the program */
    AXIS_PERIOD, /* which part of that execution */
    AXIS_PLACE,  /* which rank, thread or socket */
} Axis;

typedef enum Better { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER } Better;

typedef struct ColumnSource ColumnSource;

/* A column of text with the same rows as another: why that one's value is in doubt, or missing where it is
 * not. A reason is a sentence without its full stop. Tables, exports and explanations show it. */
typedef struct Doubt {
    ColumnSource *source; /* NULL if no value is in doubt */
    uint32_t field;
} Doubt;

/* A plain value. It does not keep its sources alive; the table that lists it does. */
/* What a run achieved or cost, as against what it counted. */
typedef enum OutcomeKind { OUTCOME_NONE, OUTCOME_TIME, OUTCOME_POWER, OUTCOME_OTHER } OutcomeKind;

typedef struct Column {
    const char *name; /* static or interned, like `meaning` */
    ColumnSource *source;
    uint32_t field;
    ColumnType type;
    ColumnKind kind;
    Unit unit;
    ColumnScope scope;
    Axis axis;
    Better better;
    OutcomeKind outcome;
    bool is_time;       /* it says how long the work took, in seconds or cycles */
    bool is_mixed;      /* each row measures something else, so its values share no scale */
    bool is_annotation; /* it says how well another column was measured */
    bool is_counter;    /* hardware counted it, or a profiler derived it from what hardware counted */
    bool hidden;        /* formulas and --columns may name it, but views leave it out */
    bool is_supplement; /* a list of runs shows it last, after the catalog's metrics */
    bool searched;      /* the name filter looks here */
    bool names_kernels; /* it is not `kernel`, but has names that are shortened likewise */
    bool yields;        /* a built-in one whose name a derived column or a metric of the user's may take */
    bool absent;        /* a standard column that this file lacks: every value is missing */
    bool is_borrowed;   /* its own file lacks it, and another file of the execution gives it */
    bool derived;       /* by the user */
    bool unconfirmed;   /* the user named it, and the file does not confirm the name */
    bool is_sequence;   /* `time` or `occurrence`: it depends on all rows, so a table with other rows computes
                           it anew */
    bool differs_by_pass; /* its name means something else in each pass, so a join only has it as NAME@pass */
    bool shows_in_join;  /* it is hidden in its own file, but stands for such a column where passes are joined
                          */
    const char *pass;    /* in a join of passes, the one that counted it; otherwise NULL */
    const char *adviser; /* the profiler whose own advice on each row this text is; may be NULL */
    const char *overrides; /* the column whose values it replaces in a join, where it has any; may be NULL */
    const char *meaning;   /* a formula or a sentence that explains it; may be NULL */
    const char *group_formula; /* what gives a group's value in its place; may be NULL */
    Doubt doubt;               /* code that gives a copy of the column other rows must clear it */
} Column;

/* The reasons as a column that can be read, for one whose doubt has a source. */
static inline Column column_doubts(const Column *column)
{
    return (Column){"doubt", column->doubt.source, column->doubt.field, COLUMN_TEXT};
}

typedef ARRAY(Column) ColumnArray;

typedef struct BlockRequest {
    size_t first_row; /* a multiple of BLOCK_ROWS */
    size_t rows;
    const uint32_t *fields; /* ascending */
    size_t field_count;
    Block *const *inputs; /* the same rows of what list_inputs named, in its order */
    Block **outputs;      /* one per field, to be set; the caller releases them, after a failure too */
} BlockRequest;

typedef struct SourceClass {
    /* Called from many threads at once. */
    bool (*read)(ColumnSource *source, Task *task, const BlockRequest *request);
    /* Optional: the columns with the same rows from which these fields are computed. */
    void (*list_inputs)(const ColumnSource *source, const uint32_t *fields, size_t count,
                        ColumnArray *inputs);
    /* Frees what the source holds, but not the source. */
    void (*done)(ColumnSource *source);
    /* For a source that reads a text file: the line on which a row starts. */
    uint64_t (*line_of)(const ColumnSource *source, size_t row);
    /* Optional: whether every cell of the field was read on opening, so that reading it again gives no new
     * notice. */
    bool (*is_checked)(const ColumnSource *source, uint32_t field);
} SourceClass;

/* The first member of every kind of source. */
struct ColumnSource {
    References references;
    const SourceClass *class;
    size_t row_count;
    ARRAY(ColumnSource *) dependencies;
};

/* A zeroed source of `size` bytes, for a class to fill in. */
void *source_new(size_t size, const SourceClass *class, size_t row_count);
/* Keeps `dependency` alive. A source must declare every one whose columns it reads. */
void source_depend(ColumnSource *source, ColumnSource *dependency);
ColumnSource *source_retain(ColumnSource *source);
void source_release(ColumnSource *source);

static inline uint64_t source_line_of(const ColumnSource *source, size_t row)
{
    return source->class->line_of(source, row);
}

static inline bool column_is_checked(const Column *column)
{
    return column->source->class->is_checked &&
           column->source->class->is_checked(column->source, column->field);
}

const char *kind_name(ColumnKind kind);
/* Accepts the kinds that a user may choose: count, level and attribute. */
bool kind_parse(Span name, ColumnKind *kind);
