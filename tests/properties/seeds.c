#include "generated.h"

#include <stdio.h>

typedef struct Trial {
    void (*property)(Generated *generated);
    size_t seed;
    char name[100];
    void *fixture;
} Trial;

static int set_up(void **state)
{
    return fixture_setup(&((Trial *)*state)->fixture);
}

static int tear_down(void **state)
{
    return fixture_teardown(&((Trial *)*state)->fixture);
}

static void try_seed(void **state)
{
    const Trial *trial = *state;
    Generated generated = generate(trial->fixture, trial->seed);
    trial->property(&generated);
    generated_done(&generated);
}

static bool parse_seeds(const char *text, size_t *first, size_t *last)
{
    char *end = NULL;
    *first = *last = strtoull(text, &end, 10);
    if (*end == '-') *last = strtoull(end + 1, &end, 10);
    return is_digit(*text) && *end == '\0' && *first <= *last;
}

int run_seeds(const char *name, void (*property)(Generated *generated), size_t usual)
{
    size_t first = 1;
    size_t last = usual;
    const char *chosen = getenv("COUNTERTOP_PROPERTY_SEEDS");
    if (chosen && !parse_seeds(chosen, &first, &last)) {
        fprintf(stderr, "COUNTERTOP_PROPERTY_SEEDS must be SEED or FIRST-LAST\n");
        return 1;
    }
    const size_t count = last - first + 1;
    Trial *trials = memory_new(count, sizeof *trials);
    struct CMUnitTest *tests = memory_new(count, sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        trials[i] = (Trial){property, first + i};
        snprintf(trials[i].name, sizeof trials[i].name, "%s, COUNTERTOP_PROPERTY_SEEDS=%zu", name, first + i);
        tests[i] = (struct CMUnitTest){trials[i].name, try_seed, set_up, tear_down, &trials[i]};
    }
    const int failures = _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    free(tests);
    free(trials);
    return failures;
}
