#include <countertop/app/batch.h>
#include <countertop/app/interactive.h>

#include <locale.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_REGRESSION = 3 };

static bool run(const Options *options, Error *error)
{
    if (options->help) options_print_help(options->help, options->engine, stdout);
    if (options->version) puts("countertop " COUNTERTOP_VERSION);
    if (options->help || options->version)
        return fflush(stdout) == 0 || error_system(error, "standard output", "write");
    if (!options->format && options->fail_over == 0 && isatty(STDOUT_FILENO))
        return interactive_run(options, error);
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file sizes is reported like a full disk */
    return batch_run(options, stderr, error);
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, ""); /* not LC_ALL, so that numbers are read and written the same everywhere */
    memory_tune_allocator();
    Options options;
    Error error = {0};
    const bool done = options_parse(&options, count, arguments, &error) && run(&options, &error);
    options_done(&options);
    if (done) return EXIT_SUCCESS;
    fprintf(stderr, "countertop: %s\n", error.message);
    return error.kind == ERROR_USAGE        ? EXIT_USAGE
           : error.kind == ERROR_REGRESSION ? EXIT_REGRESSION
                                            : EXIT_FAILURE;
}
