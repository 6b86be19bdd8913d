/* Tells the ranks of one program from those of another by their kernels, or by the commands that they ran. */
#include "ranks.h"

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

/* Unrelated programs share the runtime's kernels for copies and fills, which take little of their time. */
#define LEAST_COMMON_SHARE 0.1

typedef struct Reading {
    KeyTable names;
    Rank *rank;
} Reading;

static bool add_times(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Reading *reading = context;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(&reading->names, blocks, NULL, first_row, ids);
    for (size_t id = reading->rank->kernels.count; id < reading->names.count; id++) {
        const Value name = key_table_value(&reading->names, id, 0);
        ARRAY_PUSH(&reading->rank->kernels, (KernelTime){name.tag == VALUE_TEXT ? string_id(name.text) : 0});
    }
    KernelTime *kernels = reading->rank->kernels.items;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        kernels[ids[row]].time +=
            blocks[1]->tags[row] == VALUE_INTEGER ? (double)MAX(blocks[1]->cells[row].integer, 1) : 1;
    return true;
}

bool rank_read_kernels(Rank *rank, Task *task)
{
    const Table *dispatches = rank->own.profile->tables[SUBJECT_DISPATCHES];
    const Table *table = dispatches ? dispatches : rank->own.profile->tables[SUBJECT_SUMMARIES];
    if (!table) return true;
    const Column columns[] = {*table_standard(table, COLUMN_KERNEL),
                              *table_standard(table, dispatches ? COLUMN_DURATION : COLUMN_TOTAL)};
    Reading reading = {{.width = 1}, rank};
    const bool done =
        columns_scan(task, &(Scan){columns, COUNT_OF(columns), NULL, true, &reading, add_times});
    key_table_done(&reading.names);
    return done;
}

/* The kernels of the ranks that were found to be one program so far. */
typedef struct Program {
    ARRAY(double) times; /* by string id */
    double total;
    const char *command; /* may be NULL */
} Program;

/* It is enough that they matter to one side: a rank that only hands out work runs few of the others'. */
static bool shares_kernels(const Program *program, const Rank *rank)
{
    double total = 0;
    double common = 0;
    double common_in_program = 0;
    for (size_t i = 0; i < rank->kernels.count; i++) {
        const KernelTime *own = &rank->kernels.items[i];
        const double others = own->kernel < program->times.count ? program->times.items[own->kernel] : 0;
        total += own->time;
        common += others > 0 ? own->time : 0;
        common_in_program += others;
    }
    return common >= LEAST_COMMON_SHARE * total || common_in_program >= LEAST_COMMON_SHARE * program->total;
}

/* Numbers do not count, since each rank may be given its own, as in "taskset -c 3 ./app". */
static bool shares_command(const Program *program, const Rank *rank)
{
    const char *left = program->command;
    const char *right = rank->own.profile->command;
    while (left && right) {
        left += strspn(left, "0123456789");
        right += strspn(right, "0123456789");
        if (*left == '\0' || *left != *right) return *left == *right;
        left++, right++;
    }
    return true;
}

static void add_rank(Program *program, const Rank *rank)
{
    if (!program->command) program->command = rank->own.profile->command;
    for (size_t i = 0; i < rank->kernels.count; i++) {
        const KernelTime *own = &rank->kernels.items[i];
        while (program->times.count <= own->kernel) ARRAY_PUSH(&program->times, 0);
        program->times.items[own->kernel] += own->time;
        program->total += own->time;
    }
}

size_t ranks_find_programs(Rank *ranks, size_t count)
{
    for (size_t i = 0; i < count; i++) ranks[i].program = SIZE_MAX;
    size_t programs = 0;
    for (size_t left = count; left > 0; programs++) {
        Program program = {0}; /* while it is empty, it takes any rank */
        for (size_t before = SIZE_MAX; left < before;) {
            before = left;
            for (Rank *rank = ranks; rank < ranks + count; rank++) {
                if (rank->program != SIZE_MAX || !shares_kernels(&program, rank) ||
                    !shares_command(&program, rank))
                    continue;
                add_rank(&program, rank);
                rank->program = programs;
                left--;
            }
        }
        free(program.times.items);
    }
    return programs;
}
