#include "apart.h"

typedef ARRAY(Syntax *) Inputs;

static void list_inputs(Syntax *syntax, Inputs *inputs)
{
    if (syntax->operation == OP_INPUT && syntax->value.text[0] != '$') ARRAY_PUSH(inputs, syntax);
    for (size_t i = 0; i < syntax->operand_count; i++) list_inputs(syntax->operands[i], inputs);
}

static bool has_all(const Table *table, const Inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!table_find(table, inputs->items[i]->value.text)) return false;
    return true;
}

static bool pass_has_all(StringPool *strings, const Table *table, const Inputs *inputs, const char *suffix)
{
    for (size_t i = 0; i < inputs->count; i++) {
        const Column *column =
            table_find(table, strings_printf(strings, "%s%s", inputs->items[i]->value.text, suffix));
        if (!column || column->kind != KIND_COUNT) return false;
    }
    return true;
}

/* Gives "@PASS" for each pass that has all the inputs. Only the first input's columns are tried, so none
 * repeats. */
static NameArray list_suffixes(StringPool *strings, const Table *table, const Inputs *inputs)
{
    NameArray suffixes = {0};
    const char *first = inputs->items[0]->value.text;
    for (size_t i = 0; i < table->columns.count; i++) {
        const char *name = table->columns.items[i].name;
        const char *suffix = strrchr(name, '@');
        if (suffix && span_is(span_between(name, suffix), first) &&
            table_find(table, name) == &table->columns.items[i] &&
            pass_has_all(strings, table, inputs, suffix))
            ARRAY_PUSH(&suffixes, suffix);
    }
    return suffixes;
}

/* The sum is halved at each level, so that it stays shallow however many passes there are. */
static void pool(StringPool *strings, Syntax *input, const char *const *suffixes, size_t count)
{
    if (count == 1) {
        input->value.text = strings_printf(strings, "%s%s", input->value.text, suffixes[0]);
        return;
    }
    Syntax *left = memory_copy(input, 1, sizeof *input);
    Syntax *right = memory_copy(input, 1, sizeof *input);
    pool(strings, left, suffixes, count / 2);
    pool(strings, right, suffixes + count / 2, count - count / 2);
    *input = (Syntax){OP_ADD, .operands = {left, right}, .operand_count = 2, .text = input->text,
                      .column = input->column};
}

void apart_pool_passes(StringPool *strings, const Table *table, Syntax *operand)
{
    Inputs inputs = {0};
    list_inputs(operand, &inputs);
    if (inputs.count > 0 && !has_all(table, &inputs)) {
        const NameArray suffixes = list_suffixes(strings, table, &inputs);
        for (size_t i = 0; suffixes.count > 0 && i < inputs.count; i++)
            pool(strings, inputs.items[i], suffixes.items, suffixes.count);
        free(suffixes.items);
    }
    free(inputs.items);
}
