/* Source code and prose are never profiles, whatever they quote. */
#include "support/dispatch_text.h"

#define TRACE "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp\n1,k1,1000,3000\n"
#define COUNTS \
    " Performance counter stats for 'a':\n                 7      cycles\n  1 seconds time elapsed\n"

static void a_script_beside_a_trace_is_skipped(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "kernel_trace.csv", TRACE);
    scratch_write(fixture, "plot.py",
                  "import pandas as pd\ncols = dict(\n    kernel, index,\n    a, b,\n    c, d,\n)\n");
    assert_column(load(fixture, fixture->folder)->tables[SUBJECT_DISPATCHES], "kernel", "k1");
    assert_int_equal(fixture->profiles.count, 1);
    assert_int_equal(notices_count(fixture->skipped), 0);
}

static void a_file_that_declares_itself_is_refused(void **state)
{
    static const char *const texts[] = {"#!/bin/sh\ncat <<END\n" TRACE "END\n",
                                        "# A licence\n\nfrom io import StringIO\ntext = '''\n" TRACE "'''\n",
                                        "/* Parses:\n" COUNTS "*/\n",
                                        "// A test\n#include <stdio.h>\n/*\n" TRACE "*/\n",
                                        "# Results\n\nWe ran it.\n\n```\n" COUNTS "```\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "file", texts[i])),
                        "file:1: source code or prose");
}

#define JOB "#!/bin/bash\n#SBATCH -N 1\ncat > input <<'END'\nsize 4\nEND\nperf stat ./a\n"

static void a_log_may_begin_with_its_own_script(void **state)
{
    static const char *const texts[] = {JOB COUNTS, JOB "7,,cycles,1000,100.00,,\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_column(load(*state, scratch_write(*state, "log", texts[i]))->tables[SUBJECT_RUNS], "cycles",
                      "7");
    const char *path = scratch_write(
        *state, "log", JOB "TABLE,Group 1 Raw,CPI,1\nEvent,Counter,HWThread 0\nINSTR_RETIRED_ANY,FIXC0,9\n");
    assert_column(load(*state, path)->tables[SUBJECT_RUNS], "INSTR_RETIRED_ANY", "9");
}

static void a_script_that_names_or_quotes_a_profiler_is_no_log(void **state)
{
    static const char *const texts[] = {JOB "grep ' Performance counter stats for ' out\n",
                                        JOB "grep 'TABLE,Group 1 Raw,CPI,1' out\n# 7,,cycles,1000,100.00,,\n",
                                        JOB "cat <<-END\n" COUNTS "END\n",
                                        "#!/usr/bin/env python3\n\"\"\"\n" COUNTS "\"\"\"\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "file", texts[i])),
                        "file:1: source code or prose");
}

static void names_over_words_are_no_header(void **state)
{
    static const char *const texts[] = {
        "cols = dict(\n    kernel, index,\n    a, b,\n    c, d,\n    e, 1,\n)\n",
        "kernel, start, stop\nare words, in this, sentence\n", "{ generated, do not edit }\n0,\n1,\n2,\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "file", texts[i])), "not a known format");
}

static void a_log_may_hold_code_and_comments(void **state)
{
    static const char *const texts[] = {"# a comment\n// another\n" TRACE,
                                        "import of the mesh took 3 s\n" TRACE, "from 1 to 8 threads\n" TRACE,
                                        "Traceback:\nimport torch\n```\n#!/bin/sh\n" TRACE,
                                        "Options:\nkernel, index,\na, b,\n" TRACE};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_column(load_dispatches(*state, texts[i]), "kernel", "k1");
}

static void a_log_entry_in_json_is_not_the_document(void **state)
{
#if COUNTERTOP_WITH_JSON
    const char *path =
        scratch_write(*state, "papi.json",
                      "{\"level\": \"info\", \"step\": 1}\n"
                      "{\"papi_version\":\"7\",\"threads\":{\"0\":{\"regions\":{\"0\":{\"name\":\"a\","
                      "\"parent_region_id\":\"-1\",\"PAPI_TOT_INS\":\"5\"}}}}}\n");
    assert_column(load(*state, path)->tables[SUBJECT_RUNS], "PAPI_TOT_INS", "5");
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_script_beside_a_trace_is_skipped),
        FIXTURE_TEST(a_file_that_declares_itself_is_refused),
        FIXTURE_TEST(a_log_may_begin_with_its_own_script),
        FIXTURE_TEST(a_script_that_names_or_quotes_a_profiler_is_no_log),
        FIXTURE_TEST(names_over_words_are_no_header),
        FIXTURE_TEST(a_log_may_hold_code_and_comments),
        FIXTURE_TEST(a_log_entry_in_json_is_not_the_document),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
