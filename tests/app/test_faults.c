/* Files that change, cannot be read or lead in circles, and a disk that is full. */
#include "command.h"
#include "limited.h"

#include "support/changes.h"
#include "support/dispatch_text.h"

#include <countertop/io/bytes.h>

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

enum { NOBODY = 65534 };

static const char trace[] = "KernelName,BeginNs,EndNs\nfill,1000,1100\n";

/* The pipe is the last input, so the program waits there with the others open and no counter read. */
static Ending run_with_change(Link *link, const char *before, const char *paths, const Storage *storage,
                              Change change)
{
    const char *gate = scratch_path(link->fixture, "gate");
    mkfifo(gate, S_IRWXU);
    storage_write(link->fixture, storage);
    limited_start(link, before,
                  strings_printf(link->fixture->engine->strings,
                                 "%s gate --profile calls --match-columns WAVES", paths));
    const int pipe = open(gate, O_WRONLY | O_CLOEXEC);
    storage_change(link->fixture, storage, change);
    assert_int_equal(write(pipe, trace, strlen(trace)), strlen(trace));
    close(pipe);
    return limited_finish(link);
}

/* An open file outlives its name, and all but plain text has been read whole. */
static void a_changed_file_gives_its_first_rows_or_an_error(void **state)
{
    for (size_t i = 0; storage_at(i); i++) {
        for (int run = 0; run < 2 * CHANGE_COUNT; run++) {
            const Change change = run / 2;
            const Storage *storage = storage_at(i);
            const Ending ending =
                run_with_change(*state, "", run % 2 ? "run" : storage->name, storage, change);
            const bool is_lost = !storage->pack && (change == CHANGE_TRUNCATE || change == CHANGE_REWRITE);
            assert_int_equal(ending.status, is_lost);
            assert_string_equal(ending.output, is_lost ? "" : "kernel,SQ_WAVES\nbefore,111\n");
            if (is_lost) assert_contains(ending.messages, "calls.csv: the file changed while it was open");
        }
    }
}

static void one_of_more_files_than_stay_open_gives_an_error(void **state)
{
    Link *link = *state;
    for (char name[] = "a.csv"; name[0] < 'k'; name[0]++) scratch_write(link->fixture, name, trace);
    for (Change change = 0; change < CHANGE_COUNT; change++) {
        const Ending ending = run_with_change(link, "ulimit -n 32;", "run ?.csv", storage_at(0), change);
        assert_int_equal(ending.status, 1);
        assert_contains(ending.messages, change == CHANGE_REMOVE ? "calls.csv: cannot open it again"
                                                                 : "calls.csv: the file changed");
    }
}

/* Nothing in UTF-16 or in zstd without checksums would show where one file ends and the other starts. */
static void a_file_rewritten_while_it_is_decoded_is_an_error(void **state)
{
    enum { CHARACTERS = 300000 }; /* more than opening it decodes */
    Fixture *fixture = *state;
    Text text = {0};
    text_add(&text, "\xFF\xFE");
    for (int i = 0; i < CHARACTERS; i++) text_append(&text, (Span){"1", 2});
    const char *path = scratch_write_bytes(fixture, "wide.csv", text_span(&text));
    assert_int_equal(utime(path, &(struct utimbuf){0}), 0);
    ByteSource *source = bytes_open(&fixture->task, path, "wide.csv", NULL);
    assert_non_null(source);
    text.bytes[text.length - 2] = '2';
    scratch_write_bytes(fixture, "wide.csv", text_span(&text));
    assert_false(bytes_read(source, &fixture->task, CHARACTERS, &(char){0}, 1, &(size_t){0}));
    assert_contains(fixture->task.error.message, "wide.csv: the file changed");
    bytes_release(source);
    text_done(&text);
}

static void the_explorer_sees_a_change_without_a_key(void **state)
{
    Link *link = *state;
    for (Change change = 0; change < CHANGE_COUNT; change++) {
        storage_write(link->fixture, storage_at(0));
        link_start(link, "", "run");
        link_await(link, "before");
        storage_change(link->fixture, storage_at(0), change);
        link_await(link, "reloads");
    }
}

/* Permissions do not bind root. */
static CommandOutcome run_unprivileged(Fixture *fixture, const char *name)
{
    const uid_t user = geteuid();
    if (user == 0 && (chown(fixture->folder, NOBODY, NOBODY) != 0 || seteuid(NOBODY) != 0)) skip();
    const CommandOutcome outcome = COMMAND(fixture, scratch_path(fixture, name), "--columns=kernel");
    assert_int_equal(seteuid(user), 0);
    return outcome;
}

static void what_cannot_be_read_is_an_error_or_in_a_folder_a_notice(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(chmod(scratch_write(fixture, "open.csv", trace), 0644), 0);
    assert_int_equal(chmod(scratch_write(fixture, "secret.csv", trace), 0), 0);
    assert_int_equal(mkdir(scratch_path(fixture, "locked"), 0), 0);
    assert_contains(run_unprivileged(fixture, "secret.csv").error,
                    "secret.csv: cannot open: Permission denied");
    assert_contains(run_unprivileged(fixture, "locked").error, "locked: cannot list: Permission denied");
    const CommandOutcome outcome = run_unprivileged(fixture, "");
    assert_string_equal(outcome.output, "kernel\nfill\n");
    assert_contains(outcome.messages, "secret.csv: skipped: cannot open: Permission denied");
    assert_contains(outcome.messages, "locked: skipped: cannot list: Permission denied");
}

static void link_to(Fixture *fixture, const char *target, const char *name)
{
    assert_int_equal(symlink(target, scratch_path(fixture, name)), 0);
}

static void a_loop_of_links_is_named_and_left(void **state)
{
    Fixture *fixture = *state;
    storage_write(fixture, storage_at(0));
    scratch_write(fixture, "beside.csv", trace);
    link_to(fixture, "self", "run/self");
    link_to(fixture, ".", "run/here");
    link_to(fixture, "..", "run/up");
    assert_contains(COMMAND_ERROR(fixture, ERROR_INPUT, scratch_path(fixture, "run/self")),
                    "run/self: cannot open: ");
    const CommandOutcome outcome =
        COMMAND(fixture, scratch_path(fixture, "run"), "--columns=kernel,calls", "--format=csv");
    assert_string_equal(outcome.output, "kernel,calls\nbefore,1\n");
    assert_contains(outcome.messages, "run/self: skipped: cannot open: ");
    assert_contains(outcome.messages, "run/here: skipped: it leads back to a folder that holds it");
    assert_contains(outcome.messages, "run/up: skipped: it leads back to a folder that holds it");
}

/* There are 2^30 paths to the file. */
static void a_folder_is_listed_once_however_many_links_lead_to_it(void **state)
{
    enum { LEVELS = 30 };
    Fixture *fixture = *state;
    StringPool *strings = fixture->engine->strings;
    for (int level = 0; level <= LEVELS; level++) {
        assert_int_equal(mkdir(scratch_path(fixture, strings_printf(strings, "%d", level)), S_IRWXU), 0);
        for (char name = 'a'; level > 0 && name <= 'b'; name++)
            link_to(fixture, strings_printf(strings, "../%d", level),
                    strings_printf(strings, "%d/%c", level - 1, name));
    }
    scratch_write(fixture, "30/calls.csv", trace);
    assert_string_equal(COMMAND_CSV(fixture, scratch_path(fixture, "0"), "--columns=kernel,calls"),
                        "kernel,calls\nfill,1\n");
}

static void assert_no_room(Link *link, const char *before, const char *arguments, const char *message)
{
    const Ending ending = limited_run(link, before, arguments);
    assert_int_equal(ending.status, 1);
    assert_string_equal(ending.output, "");
    assert_contains(ending.messages, message);
    glob_t leftovers;
    assert_int_equal(glob(scratch_path(link->fixture, "countertop-*"), 0, NULL, &leftovers), GLOB_NOMATCH);
    globfree(&leftovers);
}

static void no_room_for_output_or_a_temporary_copy_is_an_error(void **state)
{
    Link *link = *state;
    assert_no_room(link, "", "'" MIXBENCH "' --output /dev/full", "/dev/full: cannot write: No space left");
    assert_no_room(link, "ulimit -f 8; cat '" MIXBENCH "' |", "-",
                   "standard input: cannot write its temporary copy");
    assert_no_room(link, "echo | TMPDIR=absent", "-", "cannot make a temporary file in $TMPDIR");
    scratch_write_packed(link->fixture, "calls.gz", pack_gzip, file_content(link->fixture, MIXBENCH));
    assert_no_room(link, "ulimit -f 8;", "calls.gz", "calls.gz: cannot write its temporary copy");
}

static void the_kernels_of_a_compressed_file_need_no_room(void **state)
{
    enum { ROWS = 21000, NAME_PADDING = 400 };
    Link *link = *state;
    scratch_write_packed(link->fixture, "run.gz", pack_gzip,
                         numbered_dispatches(link->fixture, ROWS, NAME_PADDING));
    const Ending ending = limited_run(link, "ulimit -f 4000;", "--threads 2 run.gz");
    assert_string_equal(ending.messages, "");
    assert_contains(ending.output, "_,3000,16500,5.5,");
    assert_no_room(link, "ulimit -f 4000;", "run.gz --view dispatches", "cannot write its temporary copy");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINK_TEST(a_changed_file_gives_its_first_rows_or_an_error),
        LINK_TEST(one_of_more_files_than_stay_open_gives_an_error),
        FIXTURE_TEST(a_file_rewritten_while_it_is_decoded_is_an_error),
        LINK_TEST(the_kernels_of_a_compressed_file_need_no_room),
        LINK_TEST(the_explorer_sees_a_change_without_a_key),
        FIXTURE_TEST(what_cannot_be_read_is_an_error_or_in_a_folder_a_notice),
        FIXTURE_TEST(a_loop_of_links_is_named_and_left),
        FIXTURE_TEST(a_folder_is_listed_once_however_many_links_lead_to_it),
        LINK_TEST(no_room_for_output_or_a_temporary_copy_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
