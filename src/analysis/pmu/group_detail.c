/* One POWER group in full. The layout of POWER5's codes and MMCR1 is that of Linux's power5-pmu.c. */
#include <countertop/analysis/pmu/group_detail.h>

#include <countertop/base/utf8.h>
#include <countertop/model/power5.h>
#include <countertop/model/reading.h>

enum { UNIT_GRS = 7, UNIT_LSU0 = 8, UNIT_LSU1 = 12, UNIT_CODES = 16, LANES = 4 };
enum { TTM0_SHIFT = 62, TTM1_SHIFT = 60, LSU1_WORD_SHIFT = 59 };

/* One row of the groups' table. */
typedef struct Group {
    const Table *table;
    Block **cells; /* by column */
} Group;

/* NULL if the table has no such column, or the group no value. */
static const char *text_of(const Group *group, const char *name)
{
    const Column *column = table_find(group->table, name);
    if (!column) return NULL;
    const Value value = block_get(group->cells[column - group->table->columns.items], 0);
    return value.tag == VALUE_TEXT ? value.text : NULL;
}

static const char *slot_text(const Group *group, const char *prefix, unsigned counter)
{
    Text name = {0};
    text_printf(&name, "%s%u", prefix, counter);
    const char *text = text_of(group, text_string(&name));
    text_done(&name);
    return text;
}

static void append_known(Text *lines, const char *label, const char *text)
{
    if (!text) return;
    text_printf(lines, "%s\t", label);
    utf8_append_printable(lines, span_of(text));
    text_add_char(lines, '\n');
}

/* Units 0 to 3 are the settings of the multiplexer TTM0, and 4 to 7 those of TTM1. */
static const char *unit_name(unsigned unit)
{
    static const char *const names[UNIT_CODES] = {
        "FPU", "ISU0", "IFU", "ISU1", "IDU", [6] = "ISU0", "GRS", "LSU0", [UNIT_LSU1] = "LSU1"};
    return names[unit] ? names[unit] : "an unknown unit";
}

static void append_route(Text *lines, unsigned counter, uint64_t code)
{
    if (!bit_field(code, POWER5_SELECTOR_BITS, 1)) {
        text_add(lines, counter > POWER5_SELECTORS ? ", fixed" : ", direct");
        return;
    }
    const unsigned unit = bit_field(code, 16, 4);
    text_printf(lines, ", %s, bus byte %u", unit_name(unit), bit_field(code, 12, 3));
    if (unit == UNIT_GRS) text_printf(lines, ", storage select %u", bit_field(code, 8, 3));
}

static void append_events(const Group *group, bool is_power5, Text *lines)
{
    text_add(lines, "\nEvents\n");
    const char *code = NULL;
    for (unsigned counter = 1; (code = slot_text(group, "code", counter)); counter++) {
        const char *name = slot_text(group, "pmc", counter);
        text_printf(lines, "pmc%u\t", counter);
        utf8_append_printable(lines, span_of(name && name != code ? name : "unnamed"));
        text_printf(lines, "  (code %s", code);
        if (is_power5) append_route(lines, counter, strtoull(code, NULL, 16));
        text_add(lines, ")\n");
        append_known(lines, "", slot_text(group, "about", counter));
    }
}

typedef struct Field Field;

struct Field {
    const char *name;
    unsigned lowest;
    unsigned width;
    void (*explain)(Text *lines, const Field *field, uint64_t mmcr1);
    unsigned index;     /* of its multiplexer, first lane or counter */
    const char *serves; /* for a storage select */
};

static unsigned value_of(const Field *field, uint64_t mmcr1)
{
    return bit_field(mmcr1, field->lowest, field->width);
}

static const char *multiplexed_unit(uint64_t mmcr1, unsigned multiplexer)
{
    return unit_name(4 * multiplexer + bit_field(mmcr1, multiplexer == 0 ? TTM0_SHIFT : TTM1_SHIFT, 2));
}

/* LSU1 has eight bytes for the four lanes. */
static unsigned lsu1_byte(uint64_t mmcr1, unsigned lane)
{
    return lane + LANES * bit_field(mmcr1, LSU1_WORD_SHIFT - lane, 1);
}

static void explain_multiplexer(Text *lines, const Field *field, uint64_t mmcr1)
{
    text_printf(lines, "TTM%u passes %s", field->index, multiplexed_unit(mmcr1, field->index));
}

static void explain_words(Text *lines, const Field *field, uint64_t mmcr1)
{
    const unsigned lane = field->index;
    text_printf(lines, "LSU1 offers bytes %u and %u to lanes %u and %u", lsu1_byte(mmcr1, lane),
                lsu1_byte(mmcr1, lane + 1), lane, lane + 1);
}

static void explain_lane(Text *lines, const Field *field, uint64_t mmcr1)
{
    const unsigned source = value_of(field, mmcr1);
    const unsigned lane = field->index;
    text_printf(lines, "lane %u carries ", lane);
    if (4 * source < UNIT_LSU0)
        text_printf(lines, "byte %u of %s, through TTM%u", lane, multiplexed_unit(mmcr1, source), source);
    else
        text_printf(lines, "byte %u of %s", 4 * source == UNIT_LSU1 ? lsu1_byte(mmcr1, lane) : lane,
                    unit_name(4 * source));
}

static void explain_storage(Text *lines, const Field *field, uint64_t mmcr1)
{
    (void)mmcr1;
    text_printf(lines, "storage select for %s events", field->serves);
}

static void explain_adder(Text *lines, const Field *field, uint64_t mmcr1)
{
    text_printf(lines, "pmc%u's adder reads lane %s", field->index,
                value_of(field, mmcr1) ? "2 or 3" : "0 or 1");
}

static void explain_selector(Text *lines, const Field *field, uint64_t mmcr1)
{
    (void)mmcr1;
    text_printf(lines, "what pmc%u counts", field->index);
}

static const Field fields[] = {
    {"TTM0SEL", TTM0_SHIFT, 2, explain_multiplexer, 0},
    {"TTM1SEL", TTM1_SHIFT, 2, explain_multiplexer, 1},
    {"TTM2SEL", 58, 2, explain_words, 0},
    {"TTM3SEL", 56, 2, explain_words, 2},
    {"TD_CP_DBG0SEL", 54, 2, explain_lane, 0},
    {"TD_CP_DBG1SEL", 52, 2, explain_lane, 1},
    {"TD_CP_DBG2SEL", 50, 2, explain_lane, 2},
    {"TD_CP_DBG3SEL", 48, 2, explain_lane, 3},
    {"GRS_L2SEL", 46, 2, explain_storage, .serves = "L2"},
    {"GRS_L3SEL", 44, 2, explain_storage, .serves = "L3"},
    {"GRS_MCSEL", 41, 3, explain_storage, .serves = "memory controller"},
    {"GRS_FABSEL", 39, 2, explain_storage, .serves = "fabric"},
    {"PMC1_ADDER_SEL", 35, 1, explain_adder, 1},
    {"PMC2_ADDER_SEL", 34, 1, explain_adder, 2},
    {"PMC3_ADDER_SEL", 33, 1, explain_adder, 3},
    {"PMC4_ADDER_SEL", 32, 1, explain_adder, 4},
    {"PMC1SEL", POWER5_SELECTOR_SHIFT(1), POWER5_SELECTOR_BITS, explain_selector, 1},
    {"PMC2SEL", POWER5_SELECTOR_SHIFT(2), POWER5_SELECTOR_BITS, explain_selector, 2},
    {"PMC3SEL", POWER5_SELECTOR_SHIFT(3), POWER5_SELECTOR_BITS, explain_selector, 3},
    {"PMC4SEL", POWER5_SELECTOR_SHIFT(4), POWER5_SELECTOR_BITS, explain_selector, 4},
};

static void append_fields(uint64_t mmcr1, Text *lines)
{
    text_add(lines, "\nMMCR1 by field (bit 0 is the lowest)\n");
    uint64_t others = mmcr1;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        const Field *field = &fields[i];
        const unsigned value = value_of(field, mmcr1);
        others ^= (uint64_t)value << field->lowest;
        text_printf(lines, field->width == POWER5_SELECTOR_BITS ? "%s\t0x%02X" : "%s\t%u", field->name,
                    value);
        if (field->width == 1)
            text_printf(lines, "  (bit %u: ", field->lowest);
        else
            text_printf(lines, "  (bits %u-%u: ", field->lowest + field->width - 1, field->lowest);
        field->explain(lines, field, mmcr1);
        text_add(lines, ")\n");
    }
    if (others) text_printf(lines, "other bits\t0x%016llX\n", (unsigned long long)others);
}

static void append_group(const Group *group, Text *lines)
{
    const char *processor = text_of(group, standard_name(COLUMN_PROCESSOR));
    const char *mmcr1 = text_of(group, "mmcr1");
    const bool is_power5 = processor && strcmp(processor, "POWER5") == 0;
    append_known(lines, "name", text_of(group, "name"));
    append_known(lines, "description", text_of(group, "description"));
    append_events(group, is_power5, lines);
    text_add(lines, "\nRegisters\n");
    append_known(lines, "MMCR0", text_of(group, "mmcr0"));
    append_known(lines, "MMCR1", mmcr1);
    append_known(lines, "MMCRA", text_of(group, "mmcra"));
    if (is_power5 && mmcr1) append_fields(strtoull(mmcr1, NULL, 16), lines);
}

static bool find_row(const Table *table, Integer number, Task *task, uint32_t *row)
{
    uint32_t *rows = indices_in_order(table->row_count);
    Block *numbers = NULL;
    const bool done =
        columns_gather(task, table_standard(table, COLUMN_GROUP), 1, rows, table->row_count, &numbers);
    free(rows);
    if (!done) return false;
    for (*row = 0; *row < table->row_count && numbers->cells[*row].integer != number;) ++*row;
    block_release(numbers);
    return *row < table->row_count ||
           error_usage(&task->error, "there is no group %s",
                       label_number(value_integer(number), UNIT_LABEL, EVERY_DIGIT).text);
}

bool explain_group(const Profile *profile, Integer number, Task *task, Text *lines)
{
    const Table *table = profile->tables[SUBJECT_GROUPS];
    uint32_t row = 0;
    if (!find_row(table, number, task, &row)) return false;
    const Group group = {table, memory_zeroed(table->columns.count, sizeof(Block *))};
    const bool done = columns_gather(task, table->columns.items, table->columns.count, &row, 1, group.cells);
    if (done) {
        text_printf(lines, "group\t%s\n", label_number(value_integer(number), UNIT_LABEL, EVERY_DIGIT).text);
        append_group(&group, lines);
    }
    blocks_release(group.cells, table->columns.count);
    free(group.cells);
    return done;
}
