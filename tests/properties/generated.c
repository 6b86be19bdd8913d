#include "generated.h"

#include <math.h>
#include <sys/stat.h>

enum { MANY_CHANNELS = 200, MANY_GPUS = 40 };

#define PICK(generated, array) (array)[pick(generated, COUNT_OF(array))]
#define PRINT(generated, ...) strings_printf((generated)->fixture->engine->strings, __VA_ARGS__)

/* Numbered, so that no two are the same. */
static const char *odd_name(Generated *generated, size_t number)
{
    static const char *const starts[] = {"k", "k", "void f<int, 2>(", "=", "'=", "''+", "-", "@", "'", "\"",
                                         "#", "é"};
    static const char *const pieces[] = {"",  "",   ",", "\t",  ";",  "|",  "\"",   "\"\"",  "\n",   "\r\n",
                                         " ", "\\", "'", "1,5", "核", "%s", ", \"", "\",\"", "\n\n", "::"};
    const char *start = PICK(generated, starts);
    const char *first = PICK(generated, pieces);
    const char *second = PICK(generated, pieces);
    return PRINT(generated, "%s%sx%zu_%s%s", start, first, number, second, pick(generated, 4) ? "y" : "\"");
}

static Value random_counter(Generated *generated, size_t counter)
{
    const double fraction = (double)pick(generated, 1ULL << 53) / 0x1p53;
    switch (counter) {
    case WAVES: return value_integer(pick(generated, 100));
    case HUGE_COUNT: return value_integer(INT64_MAX - pick(generated, 1ULL << pick(generated, 64)));
    case REAL_COUNT: return (Value){VALUE_REAL, .real = ldexp(fraction, (int)pick(generated, 100) - 60)};
    case LEVEL: return (Value){VALUE_REAL, .real = 100 * fraction};
    default: return value_integer(pick(generated, 1ULL << pick(generated, 16)));
    }
}

/* The first row of a file has every value, so that it names each counter and shows each column's type. */
static void add_rows(Generated *generated, size_t rank, size_t count)
{
    static const size_t rarities[] = {2, 10, 1000, SIZE_MAX};
    static const int64_t origins[] = {1, 810970000000000, 1700000000000000001, INT64_MAX - (1LL << 40)};
    const size_t missing = PICK(generated, rarities);
    const size_t untimed = pick(generated, 3) ? SIZE_MAX : 50;
    const size_t gpus = pick(generated, 5) ? 1 + pick(generated, 3) : MANY_GPUS;
    const size_t longest = (size_t)generated->span / count << pick(generated, 6);
    const int64_t origin = PICK(generated, origins);
    const bool in_order = pick(generated, 2);
    for (size_t i = 0; i < count; i++) {
        Dispatch row = {rank, (int64_t)i + 1, pick(generated, generated->kernels.count)};
        row.gpu = (int)pick(generated, gpus);
        row.queue = (int)pick(generated, 3);
        row.timed = i == 0 || pick(generated, untimed) > 0;
        row.start =
            origin + (int64_t)(in_order ? i * (generated->span / count) : pick(generated, generated->span));
        row.end = row.start + (int64_t)pick(generated, 1 + (pick(generated, 100) ? longest : 50 * longest));
        if (generated->form == FORM_WIDE && (i == 0 || pick(generated, missing) > 0))
            row.note = generated->kernels.items[pick(generated, generated->kernels.count)];
        row.counters = memory_zeroed(generated->counters.count + 1, sizeof *row.counters);
        for (size_t k = 0; k < generated->counters.count; k++)
            if (i == 0 || pick(generated, missing) > 0) row.counters[k] = random_counter(generated, k);
        ARRAY_PUSH(&generated->rows, row);
    }
}

/* An apostrophe before what looks like a formula is taken for an export's, so such text needs one more. */
static void write_text(Text *file, const char *text)
{
    const size_t apostrophes = strspn(text, "'");
    text_add(file, apostrophes > 0 && strchr("=+-@\t\r", text[apostrophes]) ? ",\"'" : ",\"");
    for (; *text; text++) text_repeat(file, *text, *text == '"' ? 2 : 1);
    text_add_char(file, '"');
}

static void write_number(Text *file, Value value)
{
    text_add_char(file, ',');
    if (value.tag == VALUE_INTEGER) text_printf(file, "%lld", (long long)value.integer);
    if (value.tag == VALUE_REAL) text_printf(file, "%.17g", value.real);
}

static void write_keys(Text *file, const Generated *generated, const Dispatch *row)
{
    text_printf(file, "%lld,%d,%d", (long long)row->id, row->gpu, row->queue);
    write_text(file, generated->kernels.items[row->kernel]);
    write_number(file, row->timed ? value_integer(row->start) : value_missing());
    write_number(file, row->timed ? value_integer(row->end) : value_missing());
}

static void write_wide_row(Text *file, const Generated *generated, const Dispatch *row)
{
    write_keys(file, generated, row);
    for (size_t k = 0; k < generated->counters.count; k++) write_number(file, row->counters[k]);
    if (row->note) write_text(file, row->note);
    text_add(file, generated->form == FORM_WIDE && !row->note ? ",\n" : "\n");
}

/* A missing counter has an empty value, or no record. */
static void write_long_row(Text *file, Generated *generated, const Dispatch *row)
{
    for (size_t k = 0; k < generated->counters.count; k++) {
        if (k > 0 && row->counters[k].tag == VALUE_MISSING && pick(generated, 2)) continue;
        write_keys(file, generated, row);
        text_printf(file, ",%s", generated->counters.items[k]);
        write_number(file, row->counters[k]);
        text_add_char(file, '\n');
    }
}

static const char *add_file(Generated *generated, size_t rank, size_t count)
{
    const size_t first = generated->rows.count;
    add_rows(generated, rank, count);
    Text file = {0};
    text_add(&file, "Dispatch_Id,Agent_Id,Queue_Id,Kernel_Name,Start_Timestamp,End_Timestamp");
    if (generated->form == FORM_LONG) text_add(&file, ",Counter_Name,Counter_Value");
    for (size_t k = 0; generated->form == FORM_WIDE && k < generated->counters.count; k++)
        text_printf(&file, ",%s", generated->counters.items[k]);
    text_add(&file, generated->form == FORM_WIDE ? ",Note\n" : "\n");
    for (size_t i = first; i < generated->rows.count; i++)
        if (generated->form == FORM_LONG)
            write_long_row(&file, generated, &generated->rows.items[i]);
        else
            write_wide_row(&file, generated, &generated->rows.items[i]);
    const char *path =
        scratch_write_bytes(generated->fixture, PRINT(generated, "in/rank%zu.csv", rank), text_span(&file));
    text_done(&file);
    return path;
}

/* Often at the edge of a block. */
static size_t random_row_count(Generated *generated, size_t most_blocks)
{
    const size_t whole = (1 + pick(generated, most_blocks)) * BLOCK_ROWS;
    if (pick(generated, 10) == 0) return 1 + pick(generated, 5);
    return pick(generated, 2) ? whole - 1 + pick(generated, 3) : whole - pick(generated, BLOCK_ROWS);
}

static void name_counters(Generated *generated)
{
    static const char *const names[FIRST_CHANNEL] = {"SQ_WAVES", "SQ_INSTS", "FetchSize", "MemUnitBusy"};
    const bool many = generated->form == FORM_WIDE && pick(generated, 3) == 0;
    const size_t channels = many ? MANY_CHANNELS : 2 + pick(generated, 4);
    for (size_t i = 0; i < FIRST_CHANNEL; i++) ARRAY_PUSH(&generated->counters, names[i]);
    for (size_t i = 0; i < channels; i++)
        ARRAY_PUSH(&generated->counters, PRINT(generated, "TCC_REQ[%zu]", i));
}

Generated generate(Fixture *fixture, uint64_t seed)
{
    Generated generated = {fixture, seed, seed % FORM_COUNT, .path = scratch_path(fixture, "in")};
    assert_int_equal(mkdir(generated.path, 0700), 0);
    generated.rank_count = seed % 2 ? 2 + pick(&generated, 3) : 0;
    generated.span = 20000LL << pick(&generated, 12);
    for (size_t count = 1 + pick(&generated, pick(&generated, 4) ? 20 : 1500);
         generated.kernels.count < count;) {
        const char *name = odd_name(&generated, generated.kernels.count);
        ARRAY_PUSH(&generated.kernels, name);
    }
    if (generated.form != FORM_TRACE) name_counters(&generated);
    for (size_t rank = 0; rank < generated.rank_count; rank++)
        add_file(&generated, rank, random_row_count(&generated, 2));
    if (generated.rank_count == 0)
        generated.path =
            add_file(&generated, 0, random_row_count(&generated, generated.form == FORM_TRACE ? 16 : 6));
    return generated;
}

void generated_done(Generated *generated)
{
    for (size_t i = 0; i < generated->rows.count; i++) free(generated->rows.items[i].counters);
    free(generated->rows.items);
    free(generated->kernels.items);
    free(generated->counters.items);
}
