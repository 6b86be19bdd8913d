#include "formulas.h"

#include <countertop/model/reading.h>

static const char dispatches[] =
    "Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES,SQ_INSTS,cpu_core/cycles/,tick`mark,"
    "TCC_HIT[0],TCC_HIT[1],TCC_HIT[3],TCC_MISS[0],TCC_MISS[1],TCC_MISS[3],TCC_REQ[0],TCC_REQ[1]\n"
    "gemm,9007199254740993,9007199254800993,4,10,3000000000,1,1,3,5,3,1,5,10,30\n"
    "Copy,9007199254900001,9007199254900002,0,7,500000000,2,0,6,3,0,2,9,5,5\n"
    "gemv,9007199255000001,9007199255050001,,9,1000000000,3,2,,4,2,1,12,0,0\n";

static void append_values(Fixture *fixture, Compiler *compiler, const Compiled *compiled, Text *text)
{
    for (uint32_t row = 0; row < 3; row++) {
        for (size_t i = 0; i < compiled->count; i++) {
            const Column column = program_column(compiler_program(compiler), compiled->nodes[i]);
            Block *block = NULL;
            assert_true(columns_gather(&fixture->task, &column, 1, &row, 1, &block));
            if (text->length > 0) text_add_char(text, i == 0 ? ' ' : ',');
            if (block->tags[0] == VALUE_MISSING) text_add_char(text, '-');
            value_append_exact(text, block_get(block, 0));
            block_release(block);
        }
    }
}

const char *formula_outcome(Fixture *fixture, const char *const *derived, const char *formula)
{
    StringPool *strings = fixture->engine->strings;
    keep_seed(fixture, "formulas", span_of(formula));
    if (fixture->profiles.count == 0) load(fixture, scratch_write(fixture, "small.csv", dispatches));
    Error error = {0};
    ARRAY(Definition) definitions = {0};
    for (; derived && *derived; derived++) {
        Definition definition;
        assert_true(definition_parse(strings, *derived, &definition, &error));
        ARRAY_PUSH(&definitions, definition);
    }
    const Scope scope = {definitions.items,
                         definitions.count,
                         NULL,
                         fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES],
                         engine_catalog(fixture->engine),
                         .engine = fixture->engine};
    Compiler *compiler = compiler_new(strings, &scope);
    Compiled compiled;
    Text text = {0};
    if (compile_formula(compiler, formula, &compiled, &error)) {
        append_values(fixture, compiler, &compiled, &text);
    } else {
        assert_int_equal(error.kind, ERROR_USAGE);
        text_printf(&text, "%zu: %s", error.column, error.message);
    }
    const char *outcome = strings_intern(strings, text_span(&text));
    text_done(&text);
    compiler_delete(compiler);
    free(definitions.items);
    return outcome;
}

void check_examples(Fixture *fixture, const char *const *derived, const Example *examples, size_t count)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *outcome = formula_outcome(fixture, derived, examples[i].formula);
        if (strcmp(outcome, examples[i].expected) == 0) continue;
        print_error("%s\n    gives %s\n    not   %s\n", examples[i].formula, outcome, examples[i].expected);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}
