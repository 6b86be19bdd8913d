/* What libFuzzer calls. COUNTERTOP_FUZZ names the target. */
#include "sandbox.h"
#include "targets.h"

#include <locale.h>
#include <stdio.h>

static const Target *target;

/* NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    const char *name = getenv("COUNTERTOP_FUZZ");
    target = name ? target_named(name) : NULL;
    if (!target) {
        fputs("set COUNTERTOP_FUZZ to a name that `fuzz_tool list` gives\n", stderr);
        exit(EXIT_FAILURE);
    }
    setlocale(LC_CTYPE, "C.UTF-8");
    explorers_read_samples();
    sandbox_create();
    if (!sandbox_lock())
        fputs("this kernel has no Landlock, so only the wrapped calls are fenced in\n", stderr);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_run(target, (Span){(const char *)data, size}, false);
    return 0;
}
/* NOLINTEND(readability-identifier-naming, readability-non-const-parameter) */
