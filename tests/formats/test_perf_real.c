/* Runs the perf of this machine, with a software event, and reads what it wrote. */
#include "support/table_text.h"

#include <ctype.h>
#include <stdlib.h>

#define EVENT "page-faults"

/* Its standard error is the file's content. False where perf is absent, or may not count in that mode. */
static bool run_perf(Fixture *fixture, const char *arguments)
{
    const char *command =
        strings_printf(fixture->engine->strings, "cd '%s' && LC_ALL=C perf stat %s 2>counts.txt >/dev/null",
                       fixture->folder, arguments);
    return system(command) == 0; // NOLINT(cert-env33-c): the shell redirects the output
}

/* Adds up the last number before each mention of the event, in another way than the reader finds it. */
static int64_t printed_total(const char *text)
{
    int64_t total = 0;
    for (const char *event = text; (event = strstr(event, EVENT)); event++) {
        const char *end = event;
        while (end > text && !isdigit((unsigned char)end[-1]) && end[-1] != '>') end--;
        const char *start = end;
        while (start > text && (isdigit((unsigned char)start[-1]) || start[-1] == '.')) start--;
        /* The banner of a report quotes the command. */
        if (start < end && strncmp(event - strlen("-e "), "-e ", strlen("-e ")) != 0)
            total += llround(strtod(start, NULL));
    }
    return total;
}

static void check_counts(Fixture *fixture, const char *arguments, int64_t times_printed)
{
    const char *path = scratch_path(fixture, "counts.txt");
    const char *text = file_content(fixture, path);
    const Table *runs = load(fixture, path)->tables[SUBJECT_RUNS];
    const int64_t total = integer_total(fixture, runs, table_find(runs, EVENT ":u") ? EVENT ":u" : EVENT);
    if (total * times_printed != printed_total(text) || runs_notices(fixture)[0])
        fail_msg("perf stat %s gave %lld and %s from\n%s", arguments, (long long)total, runs_notices(fixture),
                 text);
}

static void every_mode_gives_the_printed_total(void **state)
{
    static const struct {
        const char *options;
        const char *program;
        int64_t times_printed;
    } modes[] = {{"--no-scale --no-big-num", "true", 1},
                 {"-r 2 --table", "true", 1},
                 {"-I 10 --summary", "sleep 0.012", 2},
                 {"-a -A", "true", 1},
                 {"-a --per-core -I 10", "sleep 0.012", 1},
                 {"-a --per-socket", "true", 1},
                 {"-a --per-node", "true", 1},
                 {"-a -G /", "true", 1}};
    static const char *const forms[] = {"", "-x,", "-j"};
    Fixture *fixture = *state;
    if (!run_perf(fixture, "-e " EVENT " true")) skip();
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        for (size_t form = 0; form < COUNT_OF(forms); form++) {
            const char *arguments = strings_printf(fixture->engine->strings, "%s -e " EVENT " %s %s",
                                                   forms[form], modes[i].options, modes[i].program);
            if (run_perf(fixture, arguments))
                check_counts(fixture, arguments, modes[i].times_printed);
            else
                print_message("skipped, since perf cannot run it here: perf stat %s\n", arguments);
        }
    }
}

static void a_report_of_a_recording_is_read(void **state)
{
    if (!run_perf(*state, "record -e " EVENT " true") || !run_perf(*state, "report")) skip();
    check_counts(*state, "report", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_mode_gives_the_printed_total),
        FIXTURE_TEST(a_report_of_a_recording_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
