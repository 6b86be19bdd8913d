#include <countertop/query/divisor.h>

bool divisor_compile(Selection *selection, Subject subject, const char *per, Compiled *divisor, Error *error)
{
    static const struct {
        const char *per;
        const char *of_dispatches; /* parts of the catalog */
        const char *of_runs;
    } divisors[] = {
        {"wave", "waves"}, {"cycle", "active_cycles", "cpu_cycles"}, {"second", "seconds", "cpu_seconds"}};
    *divisor = (Compiled){0};
    if (!per) return true;
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(divisors); i++)
        if (strcmp(per, divisors[i].per) == 0)
            name = subject == SUBJECT_RUNS ? divisors[i].of_runs : divisors[i].of_dispatches;
    if (!name)
        return subject != SUBJECT_RUNS ||
               error_usage(error, "runs can be divided by cycle or by second, not by %s", per);
    return compile_name(selection->compiler, name, divisor, error) || error_quote(error, "--per", per);
}
