#include "nvidia_refusals.h"

#include "ncu_text.h"

#include <countertop/io/log_lines.h>

/* A line that one of the tools prints. Those that tell more come first in a list, and the last is zeroed. */
typedef struct Sign {
    const char *start;
    const char *part;
    const char *explanation;
} Sign;

static const Sign ncu_signs[] = {
    {"==ERROR==", "ERR_NVGPUCTRPERM",
     "a log of ncu, which was not allowed to read the GPU's counters; ask the administrator to allow that"},
    {"==WARNING==", "No kernels were profiled",
     "a log of ncu, which profiled no kernels; check its filters, and for a program that a script starts, "
     "add "
     "--target-processes all"},
    {"==PROF== Report:", "",
     "a log of ncu, which saved its results elsewhere; run ncu --import FILE.ncu-rep > ncu.txt, and open "
     "that"},
    {"==PROF== ", "",
     "a log of ncu without its results, which it prints on standard output when the program ends"},
    {0}};

static const Sign nsys_signs[] = {
    {"SKIPPED:", "does not contain CUDA kernel data",
     "a log of nsys, which recorded no kernels; record again with nsys profile --trace cuda --stats=true"},
    {"Generating '", ".qdstrm'",
     "a log of nsys without its results; run nsys stats FILE.nsys-rep > nsys.txt, and open that"},
    {0}};

typedef struct Search {
    const Sign *signs;
    const Sign *found;
    uint64_t line;
} Search;

static bool look_at(void *context, Span line, uint64_t number)
{
    Search *search = context;
    for (const Sign *sign = search->signs; sign->start && sign != search->found; sign++) {
        if (!span_starts_with(line, sign->start) || !span_contains(line, sign->part)) continue;
        search->found = sign;
        search->line = number;
        break;
    }
    return true;
}

static bool explain(const Input *input, const Sign *signs, Error *error)
{
    Search search = {signs};
    log_walk_text(input->head, look_at, &search);
    if (search.found) error_input(error, input->path, search.line, "%s", search.found->explanation);
    return search.found != NULL;
}

bool ncu_explains_refusal(const Input *input, Error *error)
{
    if (!ncu_text_has_section(input->head)) return explain(input, ncu_signs, error);
    error_input(
        error, input->path, 0,
        "a part of ncu's report without the line that names the kernel, its context and its stream; save "
        "all that ncu prints");
    return true;
}

bool nsys_explains_refusal(const Input *input, Error *error)
{
    return explain(input, nsys_signs, error);
}
