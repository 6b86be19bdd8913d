/* Inputs that the fuzzers found faults with, cut down. Each goes through every view, where a fault ends the
 * test, though some only under the sanitizers. */
#include "sandbox.h"
#include "support/support.h"
#include "targets.h"

#include <locale.h>

typedef struct Finding {
    const char *fault;
    const char *target;
    const char *input;
} Finding;

static Finding findings[] = {
    {"a sum of times overflowed", "rocprof", "KernelName,BeginNs,EndNs\na,1,5\nb,7,9223372036854775807\n"},
    {"a picture reached past the end of time", "rocprof",
     "KernelName,BeginNs,EndNs\na,1,2\nb,9223372036854775800,9223372036854775807\nb,9223372036854775801,"
     "9223372036854775807\n"},
    {"two columns were one channel", "rocprof",
     "KernelName,BeginNs,EndNs,TCC_REQ[1],TCC_REQ[01]\na,1,5,6,7\n"},
    {"a range of values overflowed", "table", "rank,PAPI_TOT_CYC,power\n0,1,1.7e308\n1,2,-1.7e308\n2,3,0\n"},
    {"a heatmap of no runs stepped from a null pointer", "keys",
     "mummi-spmz-systemg.txt\n&papiaid == 1e30{Enter}2"},
};

static void replay(void **state)
{
    const Finding *finding = *state;
    const Target *target = target_named(finding->target);
    assert_true(target_takes(target, span_of(finding->input)));
    target_run(target, span_of(finding->input), true);
}

int main(void)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    explorers_read_samples();
    sandbox_create();
    struct CMUnitTest tests[COUNT_OF(findings)];
    for (size_t i = 0; i < COUNT_OF(findings); i++)
        tests[i] = (struct CMUnitTest){findings[i].fault, replay, .initial_state = &findings[i]};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sandbox_remove();
    return failures;
}
