#include "starving.h"

#include "starved/ledger.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MESSAGES_FILE ".messages"

enum { PRINTED, MESSAGES, HISTORY, EXPORT, VIEW, FILE_COUNT };

static const char *const files[FILE_COUNT] = {SCREENS_FILE, MESSAGES_FILE, ".state/countertop/history",
                                              EXPORTED, ".config/countertop/views/kept.view"};

typedef struct Outcome {
    int status;
    const char *contents[FILE_COUNT]; /* interned; empty for a file that is not there */
} Outcome;

static Ledger *ledger;

int starving_setup(void **state)
{
    link_setup(state);
    const Link *link = *state;
    const int file = open(scratch_write(link->fixture, LEDGER_FILE, ""), O_RDWR | O_CLOEXEC);
    assert_int_equal(ftruncate(file, sizeof *ledger), 0);
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    scratch_write(link->fixture, FAILED_SITE_FILE, "");
    return ledger == MAP_FAILED;
}

int starving_teardown(void **state)
{
    printf("Allocations failed at %zu sites in the program and %zu in libraries.\n", ledger->own_sites,
           ledger->library_sites);
    munmap(ledger, sizeof *ledger);
    return link_teardown(state);
}

static Outcome run(Link *link, const char *command)
{
    Fixture *fixture = link->fixture;
    for (size_t i = 0; i < FILE_COUNT; i++) unlink(scratch_path(fixture, files[i]));
    scratch_write(fixture, SCREENS_FILE, "");
    scratch_write(fixture, EXPORTED, "old");
    link_run(link, "TMPDIR=.", link_run_shell, command);
    Outcome outcome = {link_await_status(link)};
    for (size_t i = 0; i < FILE_COUNT; i++) {
        const char *path = scratch_path(fixture, files[i]);
        outcome.contents[i] = file_content(fixture, access(path, F_OK) == 0 ? path : "/dev/null");
    }
    return outcome;
}

static bool has_leftovers(Fixture *fixture)
{
    glob_t found = {0};
    glob(scratch_path(fixture, "{*.part,countertop-*,.state/*/*.part,.config/*/*/*.part}"), GLOB_BRACE, NULL,
         &found);
    const bool any = found.gl_pathc > 0;
    for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
    globfree(&found);
    return any;
}

/* NULL if there is none. */
static const char *fault_of(const Link *link, const Outcome *outcome, const Outcome *usual)
{
    const char *const *contents = outcome->contents;
    if (has_leftovers(link->fixture)) return "a temporary file was left";
    if (!WIFEXITED(outcome->status)) return strsignal(WTERMSIG(outcome->status));
    if (!link_has_first_modes(link)) return "the terminal was not restored";
    if (outcome->status == usual->status) {
        for (size_t i = 0; i < FILE_COUNT; i++)
            if (contents[i] != usual->contents[i])
                return strings_printf(link->fixture->engine->strings, "%s differs", files[i]);
        return NULL;
    }
    if (WEXITSTATUS(outcome->status) != EXIT_FAILURE || !strcasestr(contents[MESSAGES], "out of memory"))
        return "it gave another cause";
    const bool are_whole =
        (contents[EXPORT] == usual->contents[EXPORT] || strcmp(contents[EXPORT], "old") == 0) &&
        (contents[VIEW] == usual->contents[VIEW] || !contents[VIEW][0]);
    return are_whole ? NULL : "a file was half written";
}

void starve(Link *link, const char *arguments, const char *keys)
{
    Fixture *fixture = link->fixture;
    const char *command = strings_printf(fixture->engine->strings,
                                         "exec '" STARVED_PROGRAM "' --threads 2 %s %s 2>" MESSAGES_FILE,
                                         arguments, keys ? "" : ">" SCREENS_FILE);
    if (keys) scratch_write(fixture, KEYS_FILE, keys);
    ledger->is_armed = false;
    const Outcome usual = run(link, command);
    if (usual.status != 0) fail_msg("%s: %s", arguments, usual.contents[MESSAGES]);
    assert_true(usual.contents[PRINTED][0] || strcmp(usual.contents[EXPORT], "old") != 0);
    size_t faults = 0;
    do {
        ledger->is_armed = true;
        const Outcome outcome = run(link, command);
        const char *fault = fault_of(link, &outcome, &usual);
        if (fault)
            fprintf(stderr, "%s %s: %s\n%s%s\n", arguments, keys ? keys : "", fault,
                    outcome.contents[MESSAGES],
                    ledger->is_armed ? "with no failure"
                                     : file_content(fixture, scratch_path(fixture, FAILED_SITE_FILE)));
        faults += fault != NULL;
        assert_in_range(ledger->own_sites + ledger->library_sites, 0, LEDGER_SLOTS / 4);
    } while (!ledger->is_armed);
    assert_int_equal(faults, 0);
}
