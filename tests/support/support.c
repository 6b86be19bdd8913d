#include "support.h"

#include <countertop/model/reading.h>

#include <ftw.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { TEST_THREADS = 3, TEST_CACHE_BYTES = 64 << 20, OPEN_FOLDERS = 16 };

int fixture_setup(void **state)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    Fixture *fixture = memory_zeroed(1, sizeof *fixture);
    fixture->engine = engine_new(TEST_THREADS, TEST_CACHE_BYTES);
    fixture->task = engine_task(fixture->engine, NULL);
    fixture->skipped = notices_new(fixture->engine->strings);
    char folder[] = "/tmp/countertop-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    fixture->folder = strings_intern_text(fixture->engine->strings, folder);
    setenv("XDG_CONFIG_HOME", scratch_path(fixture, ".config"), true);
    setenv("XDG_STATE_HOME", scratch_path(fixture, ".state"), true);
    *state = fixture;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

/* NULL unless seeds are being collected. */
static const char *seed_path(Fixture *fixture, const char *kind, Span content)
{
    const char *seeds = getenv("COUNTERTOP_SEEDS");
    if (!seeds) return NULL;
    return strings_printf(fixture->engine->strings, "%s/%s/%016" PRIx64, seeds, kind, hash_span(content));
}

static void write_file(const char *path, Span content)
{
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(content.bytes, 1, content.length, file), content.length);
    assert_int_equal(fclose(file), 0);
}

void keep_seed(Fixture *fixture, const char *kind, Span content)
{
    const char *path = seed_path(fixture, kind, content);
    if (path) write_file(path, content);
}

int fixture_teardown(void **state)
{
    Fixture *fixture = *state;
    const char *kept = seed_path(fixture, "folders", span_of(fixture->folder));
    const int removed = kept ? rename(fixture->folder, kept)
                             : nftw(fixture->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    profiles_done(&fixture->profiles);
    notices_release(fixture->skipped);
    engine_delete(fixture->engine);
    free(fixture);
    return removed;
}

static const char *keep(Fixture *fixture, Text *text)
{
    const char *kept = strings_intern(fixture->engine->strings, text_span(text));
    text_done(text);
    return kept;
}

const char *scratch_path(Fixture *fixture, const char *name)
{
    return strings_printf(fixture->engine->strings, "%s/%s", fixture->folder, name);
}

const char *scratch_write_bytes(Fixture *fixture, const char *name, Span content)
{
    const char *path = scratch_path(fixture, name);
    write_file(path, content);
    keep_seed(fixture, "files", content);
    return path;
}

const char *scratch_write(Fixture *fixture, const char *name, const char *content)
{
    return scratch_write_bytes(fixture, name, span_of(content));
}

const char *file_content(Fixture *fixture, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file) fail_msg("cannot open %s", path);
    Text text = {0};
    char piece[4096];
    for (size_t got = 0; (got = fread(piece, 1, sizeof piece, file)) > 0;)
        text_append(&text, (Span){piece, got});
    fclose(file);
    return keep(fixture, &text);
}

const char *shared_data(Fixture *fixture, const char *path)
{
    if (getenv("COUNTERTOP_SEEDS") || access(PROJECT_FOLDER "/../shared/data", R_OK) != 0) skip();
    return strings_printf(fixture->engine->strings, PROJECT_FOLDER "/../shared/data/%s", path);
}

static bool try_load(Fixture *fixture, const char *path)
{
    profiles_done(&fixture->profiles);
    const LoadRequest request = {
        fixture->engine, &path, 1, fixture->options, fixture->skipped, profiles_keep, &fixture->profiles};
    return load_profiles(&request, &fixture->task);
}

Profile *load(Fixture *fixture, const char *path)
{
    if (!try_load(fixture, path)) fail_msg("%s", fixture->task.error.message);
    return fixture->profiles.items[0];
}

const char *load_error(Fixture *fixture, const char *path)
{
    assert_false(try_load(fixture, path));
    return strings_intern_text(fixture->engine->strings, fixture->task.error.message);
}

const char *notices_text(Fixture *fixture, const Profile *profile)
{
    NoticeArray list = {0};
    notices_list(profile->notices, &list);
    Text text = {0};
    for (size_t i = 0; i < list.count; i++) {
        notice_append(&text, &list.items[i]);
        text_add_char(&text, '\n');
    }
    free(list.items);
    return keep(fixture, &text);
}

Value cell(Fixture *fixture, const Table *table, const char *column, size_t row)
{
    const Column *found = table_find(table, column);
    if (!found) fail_msg("no column %s", column);
    assert_true(row < table->row_count);
    Block *block = NULL;
    if (!columns_gather(&fixture->task, found, 1, (uint32_t[]){(uint32_t)row}, 1, &block))
        fail_msg("%s", fixture->task.error.message);
    const Value value = block_get(block, 0);
    block_release(block);
    return value;
}

const char *cell_text(Fixture *fixture, const Table *table, const char *column, size_t row)
{
    Text text = {0};
    value_append_exact(&text, cell(fixture, table, column, row));
    return keep(fixture, &text);
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return hash_mix(*state >> 32, *state) % limit;
}

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance) return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) == wanted) return;
    fprintf(stderr, "\"%s\" is %s:\n%s\n", part, wanted ? "not in" : "in", text);
    _fail(file, line);
}
