#include "earlier_output.h"

#include <countertop/load/recognition.h>

/* Spaces are ignored, because the text format pads a header to the widths of the values below it. */
static int next_unless_space(FILE *file)
{
    int c = ' ';
    while (c == ' ') c = getc(file);
    return c;
}

static bool start_alike(FILE *earlier, FILE *later)
{
    for (int c = 0; (c = next_unless_space(earlier)) == next_unless_space(later);)
        if (c == '\n' || c == EOF) return true;
    return false;
}

/* Compares the first lines, which for a table are its header. */
static bool have_one_header(const char *earlier_path, const char *later_path)
{
    FILE *earlier = fopen(earlier_path, "re");
    FILE *later = fopen(later_path, "re");
    const bool alike = earlier && later && start_alike(earlier, later);
    if (earlier) fclose(earlier);
    if (later) fclose(later);
    return alike;
}

static bool is_input(const Options *options, Task *task)
{
    Input input = {options->engine, &(ReadOptions){0}, .notices = notices_new(options->engine->strings)};
    const Format *format = NULL;
    const bool is_known =
        input_open(&input, task, options->output) && input_recognise(&input, &format, &task->error) && format;
    input_close(&input);
    notices_release(input.notices);
    task->error = (Error){0};
    return is_known;
}

bool output_may_replace(const Output *output, const Options *options, Task *task)
{
    if (!options->output) return true; /* the shell has opened it, and emptied it already */
    if (fflush(output->stream) != 0) return error_system(&task->error, options->output, "write");
    const char *draft = strings_printf(options->engine->strings, "/proc/self/fd/%d", fileno(output->stream));
    return have_one_header(options->output, draft) || !is_input(options, task) ||
           error_input(&task->error, options->output, 0,
                       "that is an input, and inputs are never overwritten");
}
