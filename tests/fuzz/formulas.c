/* The formula target: each line but the last defines a column, and the last is used wherever a formula can
 * be. */
#include "sandbox.h"
#include "targets.h"

/* It has the names that the tests of formulas use, and values at the edges of their range. */
static const char dispatches[] =
    "Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size,SQ_WAVES,SQ_INSTS,cpu_core/cycles/,MemUnitBusy,"
    "TCC_HIT[0],TCC_HIT[1],TCC_HIT[3],TCC_MISS[0],TCC_MISS[1],TCC_MISS[3],TCC_REQ[0],TCC_REQ[1]\n"
    "gemm<4>,9007199254740993,9007199254800993,64,4,9223372036854775807,3000000000,0.5,1,3,5,3,1,5,10,30\n"
    "Copy,9007199254900001,9007199254900002,1,0,-9223372036854775808,500000000,1e308,0,6,3,0,2,9,5,5\n"
    "gemm<4>,9007199255000001,9007199255050001,64,,9223372036854775807,1,-1e308,2,,4,2,1,12,0,0\n";

void fuzz_formula(const Trial *trial)
{
    StringPool *strings = trial->engine->strings;
    Query plain = {.criteria.machine = "mi300x", .limit = SIZE_MAX};
    const char *formula = "";
    Span rest = trial->input;
    for (Span line; span_next_line(&rest, &line);) {
        formula = strings_intern_repaired(strings, line);
        if (rest.length > 0) text_list_add(&plain.criteria.derived, formula, &(Error){0});
    }
    Query queries[] = {plain, plain, plain, plain, plain, plain, plain};
    static const char *const views[COUNT_OF(queries)] = {"kernels",  "dispatches", "kernels",  "dispatches",
                                                         "channels", "timeline",   "correlate"};
    const char *definition = strings_printf(strings, "it = %s", formula);
    for (size_t i = 0; i < 3; i++) text_list_add(&queries[i].criteria.derived, definition, &(Error){0});
    queries[0].sort = queries[1].sort = queries[2].by = "it";
    text_list_add(&queries[3].criteria.conditions, formula, &(Error){0});
    queries[4].metric = queries[5].metric = queries[6].metric = formula;

    sandbox_write("small.csv", span_of(dispatches));
    ProfileArray profiles = trial_load(trial, "small.csv", (ReadOptions){0});
    const uint64_t choice = hash_span(trial->input);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        queries[i].view = views[i];
        if (trial->thorough || i == 0 || i == (choice >> 32) % COUNT_OF(queries))
            trial_export(trial, profiles.items[0], &queries[i], choice);
    }
    profiles_done(&profiles);
}
