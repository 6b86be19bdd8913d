#include <countertop/app/batch.h>
#include <countertop/app/interactive.h>

#include <locale.h>
#include <malloc.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

/* Blocks are freed and allocated again at a great rate. Left to itself, glibc would hand their pages back to
 * the kernel each time, and fault them in again. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
#endif
}

static bool run(const Options *options, Error *error)
{
    if (options->help) options_print_help(stdout);
    if (options->version) puts("countertop " COUNTERTOP_VERSION);
    if (options->help || options->version)
        return fflush(stdout) == 0 || error_system(error, "standard output", "write");
    if (!options->format && isatty(STDOUT_FILENO)) return interactive_run(options, error);
    return batch_run(options, stderr, error);
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, ""); /* only that: numbers are read and written the same everywhere */
    keep_freed_memory();
    Options options;
    Error error = {0};
    const bool done = options_parse(&options, count, arguments, &error) && run(&options, &error);
    options_done(&options);
    if (done) return EXIT_SUCCESS;
    fprintf(stderr, "countertop: %s\n", error.message);
    return error.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILURE;
}
