/* What most tests need: cmocka, scratch files, loaded profiles and cells by name. */
#pragma once

#include <countertop/load/load.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SAMPLE(name) PROJECT_FOLDER "/samples/" name
/* A small input of invented values, in the layout of the tool that would have written it. */
#define CASE(name) (PROJECT_FOLDER "/tests/cases/" name)

/* An engine, a scratch folder and the profiles last loaded. It is the `*state` of a FIXTURE_TEST. */
typedef struct Fixture {
    Engine *engine;
    Task task;
    const char *folder;
    ReadOptions options;
    Notices *skipped;
    ProfileArray profiles;
} Fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* The strings that these give live as long as the fixture. */
const char *scratch_path(Fixture *fixture, const char *name);
const char *scratch_write_bytes(Fixture *fixture, const char *name, Span content);
const char *scratch_write(Fixture *fixture, const char *name, const char *content);
const char *file_content(Fixture *fixture, const char *path);
/* A path under ../shared/data. Skips the test where that folder is absent. */
const char *shared_data(Fixture *fixture, const char *path);

/* With COUNTERTOP_SEEDS set, as .ci/fuzz does, saves `content` in the folder `kind` there. Scratch files and
 * folders are then saved too, and tests on shared data skip. */
void keep_seed(Fixture *fixture, const char *kind, Span content);

/* Loads with the fixture's options, and gives the first profile. The test fails if loading does. */
Profile *load(Fixture *fixture, const char *path);
/* The message of a load that must fail. */
const char *load_error(Fixture *fixture, const char *path);
/* A line "file:line: message" for each of the profile's notices so far. */
const char *notices_text(Fixture *fixture, const Profile *profile);

/* The test fails if the table has no such column. */
Value cell(Fixture *fixture, const Table *table, const char *column, size_t row);
/* The cell spelled exactly; empty for missing. */
const char *cell_text(Fixture *fixture, const Table *table, const char *column, size_t row);

/* A seeded generator, for property tests. */
uint64_t random_below(uint64_t *state, uint64_t limit);

void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
#define assert_near(actual, expected, tolerance) check_near(actual, expected, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
