/* What libFuzzer calls. COUNTERTOP_FUZZ names the target. */
#include "mutations.h"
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
    at_quick_exit(abort); /* no small input may run the program out of memory */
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

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    Text input = {0};
    text_append(&input, (Span){(const char *)data, size});
    if (seed % 2 == 0 && mutate(&input, seed) && input.length > 0 && input.length <= room)
        memcpy(data, input.bytes, size = input.length);
    else
        size = LLVMFuzzerMutate(data, size, room);
    text_done(&input);
    return size;
}
/* NOLINTEND(readability-identifier-naming, readability-non-const-parameter) */
