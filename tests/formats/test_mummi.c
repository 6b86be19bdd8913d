#include <support/support.h>

#define NAMES "frequency papi_tot_cyc papi_tot_ins papi_a papi_b papi_c papi_d"
#define HEADER NAMES " papiaid fk_apfid\n"
#define COMMA_HEADER "frequency,papi_tot_cyc,papi_tot_ins,papi_a,papi_b,papi_c,papi_d,papiaid,fk_apfid"
#define EAMOM_HEADER NAMES " nruntime power_sys power_cpu power_mem num_mpi num_omppn eamomid fk_apfid\n"
#define FIRST_ROW "2.4 1000 500 70 80 101 201\n"
#define SECOND_ROW "2.8 2000 900 71 81 102 202\n"

static Profile *load_page(Fixture *fixture, const char *page)
{
    return load(fixture, scratch_write(fixture, "page.txt", page));
}

static const char *page_error(Fixture *fixture, const char *page)
{
    return load_error(fixture, scratch_write(fixture, "page.txt", page));
}

/* The names of the runs' columns and then each row, with commas between the cells. */
static const char *runs_text(Fixture *fixture, const Profile *profile)
{
    const Table *runs = profile->tables[SUBJECT_RUNS];
    Text text = {0};
    for (size_t line = 0; line <= runs->row_count; line++) {
        for (size_t i = 0; i < runs->columns.count; i++) {
            const char *name = runs->columns.items[i].name;
            text_add(&text, line == 0 ? name : cell_text(fixture, runs, name, line - 1));
            text_add_char(&text, i + 1 < runs->columns.count ? ',' : '\n');
        }
    }
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

static double real(Fixture *fixture, const Table *runs, const char *column)
{
    const Value value = cell(fixture, runs, column, 0);
    assert_true(value_is_number(value));
    return value_to_real(value);
}

static void assert_total(Fixture *fixture, const Table *runs, const char *column, size_t count, int64_t total)
{
    for (size_t row = 0; row < runs->row_count; row++) {
        const Value value = cell(fixture, runs, column, row);
        if (value.tag != VALUE_INTEGER) continue;
        count--;
        total -= (int64_t)value.integer;
    }
    assert_int_equal(count, 0);
    assert_int_equal(total, 0);
}

static void spmz_has_a_row_per_process(void **state)
{
    const Profile *profile = load(*state, SAMPLE("mummi-spmz-systemg.txt"));
    const Table *runs = profile->tables[SUBJECT_RUNS];
    assert_string_equal(profile->description, "sp-mz · SystemG · 64 processors");
    assert_int_equal(runs->row_count, 64);
    assert_int_equal(profile->rows_left_out, 0);
    assert_contains(runs_text(*state, profile),
                    "run,application,system,processors,papiaid,fk_apfid,frequency,papi_tot_cyc,papi_tot_ins,"
                    "unplaced_1,unplaced_2\n"
                    "sp-mz #1,sp-mz,SystemG,64,104546,246720,2.4,320492883904,415529467880,6584271254,"
                    "685130416\n");
    assert_total(*state, runs, "papi_tot_cyc", 64, 20466531860835);
    assert_total(*state, runs, "unplaced_1", 64, 421243454251);
    assert_total(*state, runs, "unplaced_2", 44, 30149181724);

    assert_int_equal(notices_count(profile->notices), 1);
    assert_contains(notices_text(*state, profile), "systemg.txt:16: 64 rows have fewer cells");
    assert_contains(notices_text(*state, profile), "--name-values");
    assert_contains(notices_text(*state, profile), "may mix counters");
}

static void stream_has_runtime_power_and_energy(void **state)
{
    const Profile *profile = load(*state, SAMPLE("mummi-stream-mira.txt"));
    const Table *runs = profile->tables[SUBJECT_RUNS];
    assert_string_equal(profile->description, "STREAM-FTI · ANL Mira · 512 processors");
    assert_int_equal(runs->row_count, 1);
    assert_near(real(*state, runs, "papi_tot_ins") / real(*state, runs, "papi_tot_cyc"), 0.259963, 5e-7);
    assert_near(real(*state, runs, "runtime_s"), 1578.92383099, 1e-8);
    assert_near(real(*state, runs, "energy_j"), 86733.421779, 1e-6);
    assert_string_equal(cell_text(*state, runs, "power_sys", 0), "54.931986");
    assert_string_equal(cell_text(*state, runs, "unplaced_17", 0), "67575792761");
    assert_contains(runs_text(*state, profile), ",unplaced_17,nruntime,power_sys,power_cpu,power_mem,num_mpi,"
                                                "num_omppn,eamomid,runtime_s,energy_j\n");
    assert_null(table_find(runs, "papi_l1_tcm"));
    assert_int_equal(notices_count(profile->notices), 1);
    assert_lacks(notices_text(*state, profile), "mix");
}

static void columns_know_their_kind(void **state)
{
    const Table *runs = load(*state, SAMPLE("mummi-stream-mira.txt"))->tables[SUBJECT_RUNS];
    static const Column expected[] = {
        {"run", .type = COLUMN_TEXT, .searched = true},
        {"application", .type = COLUMN_TEXT, .searched = true},
        {"system", .type = COLUMN_TEXT, .searched = true},
        {"processors", .unit = UNIT_LABEL},
        {"papiaid", .unit = UNIT_LABEL},
        {"num_mpi", .kind = KIND_ATTRIBUTE},
        {"frequency", .kind = KIND_LEVEL},
        {"power_cpu", .kind = KIND_LEVEL},
        {"papi_tot_cyc", .kind = KIND_COUNT},
        {"unplaced_1", .kind = KIND_COUNT},
        {"energy_j", .kind = KIND_COUNT},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const Column *column = table_find(runs, expected[i].name);
        assert_int_equal(column->type, expected[i].type);
        assert_int_equal(column->kind, expected[i].kind);
        assert_int_equal(column->unit, expected[i].unit);
        assert_int_equal(column->searched, expected[i].searched);
    }
    assert_contains(table_find(runs, "run")->meaning, "not a rank");
}

static void every_spelling_of_a_page_reads_alike(void **state)
{
    static const char *const pages[] = {
        "app; Big Iron; 2 processors\n" HEADER FIRST_ROW SECOND_ROW,
        /* The page's other text, blank rows and a repeated header */
        "MuMMI\n\nRun 7\napp; Big Iron; 2 processors\n1 Nodes, 2 Proc/Node\n" HEADER FIRST_ROW
        "\nRun 7\n1 Nodes, 2 Proc/Node\n" HEADER SECOND_ROW "\nNo E-AMOM Data",
        /* No-break spaces, in UTF-8 and in Latin-1, CR line ends, and quotes */
        "app;\u00A0Big Iron;\u00A02 processors\r" HEADER "2.4\u00A01000  500\t70 80 101 201\r" SECOND_ROW,
        "app; Big Iron; 2 processors\n" HEADER "2.4\xA0\"1000\" 500 70 80 101 201\n" SECOND_ROW,
        /* Markdown, with and without its outer bars */
        "# app; Big Iron; 2 processors\n"
        "| Frequency | PAPI\\_TOT\\_CYC | PAPI_TOT_INS | a | b | c | papiaid | fk_apfid |\n|---|:-:|\n"
        "| 2.4 | 1,000 | 500 | 70 | 80 | 101 | 201 |\n| 2.8 | 2,000 | 900 | 71 | 81 | 102 | 202 |",
        "app; Big Iron; 2 processors\nfrequency|papi_tot_cyc|papi_tot_ins|a|b|c|papiaid|fk_apfid\n---|---\n"
        "2.4|1000|500|70|80|101|201\n2.8|2000|900|71|81|102|202\n",
        /* Saved by a spreadsheet, which pads every line */
        "\xEF\xBB\xBF\"app; Big Iron; 2 processors\",,,,,,,,,\r\n,,,,,,,,,\r\n" COMMA_HEADER ",\r\n"
        "\"2.4\",\"1,000\",500,70,80,101,201,,,\r\n2.8,2000,900,71,81,102,202,,,\r\n",
        "app;Big Iron;2 processors;;\nfrequency;papi_tot_cyc;papi_tot_ins;a;b;c;papiaid;fk_apfid\n"
        "2,4;1.000;500;70;80;101;201;\n2,8;2.000;900;71;81;102;202\n",
        /* Index columns */
        "app, Big Iron, 2 processors\n," COMMA_HEADER
        "\n0,2.4,1000,500,70,80,101,201\n1,2.8,2000,900,71,81,102,202\n",
        "1\tapp; Big Iron; 2 "
        "processors\n2\tfrequency\tpapi_tot_cyc\tpapi_tot_ins\ta\tb\tc\tpapiaid\tfk_apfid\n"
        "3\t2.4\t1000\t500\t70\t80\t101\t201\n4\t\t\n5\t2.8\t2000\t900\t71\t81\t102\t202",
    };
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        const Profile *profile = load_page(*state, pages[i]);
        assert_string_equal(runs_text(*state, profile),
                            "run,application,system,processors,papiaid,fk_apfid,frequency,papi_tot_cyc,"
                            "papi_tot_ins,unplaced_1,unplaced_2\n"
                            "app #1,app,Big Iron,2,101,201,2.4,1000,500,70,80\n"
                            "app #2,app,Big Iron,2,102,202,2.8,2000,900,71,81\n");
        assert_int_equal(notices_count(profile->notices), 1);
    }
}

static void complete_rows_need_no_guessing(void **state)
{
    const Profile *profile =
        load_page(*state, COMMA_HEADER "\n2.4,1000,500,7,8,,,,\n2.4,1000,500,,8,,n/a,101,201\n"
                                       "2.8,2000,900,,,,9,,\n");
    assert_string_equal(runs_text(*state, profile),
                        "run,papiaid,fk_apfid,frequency,papi_tot_cyc,papi_tot_ins,papi_a,papi_b,papi_d\n"
                        "#1,,,2.4,1000,500,7,8,\n#2,101,201,2.4,1000,500,,8,\n#3,,,2.8,2000,900,,,9\n");
    assert_null(profile->description);
    assert_int_equal(notices_count(profile->notices), 0);
}

static void a_header_may_have_other_columns_and_no_ids(void **state)
{
    const Profile *profile =
        load_page(*state, "run,papi_tot_ins,papi_tot_cyc,frequency,x\n5,1,2,3,\n6,1,2,3\n");
    assert_string_equal(runs_text(*state, profile),
                        "run,frequency,papi_tot_cyc,papi_tot_ins,run_in_file\n#1,3,2,1,5\n");
    assert_contains(notices_text(*state, profile), ":3: the row is left out: it has 4 cells");
}

static void tables_are_concatenated(void **state)
{
    const Profile *profile =
        load_page(*state, "one; X; 1 processor\n" HEADER FIRST_ROW "two; Y; 8 processors\n" SECOND_ROW
                          "frequency,papi_tot_cyc,papi_tot_ins,papi_z\n1.6,30,40,50\n");
    assert_string_equal(profile->description, "one · X · 1 processor, and 1 more");
    assert_string_equal(
        runs_text(*state, profile),
        "run,application,system,processors,papiaid,fk_apfid,frequency,papi_tot_cyc,papi_tot_ins,"
        "papi_z,unplaced_1,unplaced_2\n"
        "one #1,one,X,1,101,201,2.4,1000,500,,70,80\n"
        "two #1,two,Y,8,102,202,2.8,2000,900,,71,81\n"
        "two #2,two,Y,8,,,1.6,30,40,50,,\n");
    assert_contains(notices_text(*state, profile), "They come from 2 tables, so one column may mix counters");
}

static void damaged_rows_are_left_out(void **state)
{
    Fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"2.8,2000,900,102\n", "it has 4 cells, but the two ends of a row take 5"},
        {"2.8,2000,900,1,2,3,4,5,102,202\n", "it has 10 cells, but the header has 9"},
        {"2.8,2000,900,,71,102,202\n", "it has 7 cells, but the header has 9"},
        {"2.8,2000,oops,71,102,202\n", "'oops' is not a number"},
        {"fast,2000,900,71,102,202\n", "'fast' is not a number"},
        {"2.8 2000 900 71 102 202\n", "it has 1 cell"},
        {"2.8,\"2000,900,71,102,202\n", "its quotes do not match"},
        {"1,2.8,2000,900,71,102,202\n", "its papi_tot_cyc would not be a whole number"},
        {"2.8,2000,900,6584460460,102\nThe end",
         "it seems cut off, as 6584460460 does not look like its papiaid"},
        {"2.8,2000,900,7100,102\n", "it seems cut off, as 7100 does not look like its papiaid"},
        {"2.8,2000,900,71,102,20", "it seems cut off, as 20 does not look like its fk_apfid"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        StringPool *strings = fixture->engine->strings;
        const Profile *profile = load_page(
            fixture, strings_printf(strings, COMMA_HEADER "\n2.4,1000,500,70,80,101,201\n%s", cases[i][0]));
        assert_int_equal(profile->tables[SUBJECT_RUNS]->row_count, 1);
        assert_int_equal(profile->rows_left_out, 1);
        assert_contains(notices_text(fixture, profile),
                        strings_printf(strings, "page.txt:3: the row is left out: %s", cases[i][1]));
    }
}

static void many_damaged_rows_share_a_notice(void **state)
{
    Text page = {0};
    text_add(&page, HEADER "2.4 1000 500 1 2 3 4 101 201\n");
    for (int i = 0; i < 50; i++) text_add(&page, "2.4 1000\n");
    const Profile *profile = load_page(*state, text_string(&page));
    text_done(&page);
    assert_int_equal(profile->rows_left_out, 50);
    assert_int_equal(notices_count(profile->notices), 21);
    assert_contains(notices_text(*state, profile), ":23: from here on, 30 more rows are left out");
}

/* Wherever a sample is cut within its last row, nothing of that row is shown. */
static void a_cut_never_moves_values(void **state)
{
    Fixture *fixture = *state;
    const char *spmz = file_content(fixture, SAMPLE("mummi-spmz-systemg.txt"));
    const char *last_row = strstr(spmz, "2.4 320639095463");
    for (const char *cut = last_row + 1; *cut != '\n'; cut++) {
        const Profile *profile = load(fixture, scratch_write_bytes(fixture, "cut", span_between(spmz, cut)));
        assert_int_equal(profile->tables[SUBJECT_RUNS]->row_count, 63);
        assert_int_equal(profile->rows_left_out, 1);
    }
    const char *stream = file_content(fixture, SAMPLE("mummi-stream-mira.txt"));
    for (const char *cut = strstr(stream, "| 1.6 | 1 |") + 3; *cut; cut++) {
        const Profile *profile =
            load(fixture, scratch_write_bytes(fixture, "cut", span_between(stream, cut)));
        assert_contains(notices_text(fixture, profile), "cut:8: ");
        if (table_find(profile->tables[SUBJECT_RUNS], "power_sys"))
            assert_string_equal(cell_text(fixture, profile->tables[SUBJECT_RUNS], "power_sys", 0), "");
    }
    const Profile *markdown =
        load_page(fixture, "|frequency|papi_tot_cyc|papi_tot_ins|a|b|c|papiaid|fk_apfid|\n"
                           "|2.4|1000|500|7000|101|201|\n|2.4|1000|500|7000|102|");
    assert_int_equal(markdown->rows_left_out, 1);
    assert_contains(notices_text(fixture, load_page(fixture, HEADER "2.4 1000 500 70 80 101")),
                    ":2: the file ends within the table's only row");
}

static void a_page_without_rows_is_an_error(void **state)
{
    assert_contains(page_error(*state, "title\n" HEADER), "page.txt:2: the header has no rows");
    assert_contains(page_error(*state, HEADER "\n2.4 x 500 101 201\n2.4\n"),
                    "page.txt:3: no row can be read; this is the first: 'x' is not a number");
    assert_contains(page_error(*state, EAMOM_HEADER "2.4 1 0.5 0.25 50 30 10 2 1 7 201\n"),
                    "page.txt:1: the page has no PAPI table");
    assert_contains(page_error(*state, NAMES " PAPI_A\n"), "page.txt:1: the header names papi_a twice");
    assert_contains(page_error(*state, COMMA_HEADER ",,x\n"),
                    "page.txt:1: column 10 of the header has no name");
    assert_contains(page_error(*state, "frequency papi_tot_cyc\n"), "not a known format");
}

static void eamom_rows_join_by_id(void **state)
{
    const Profile *profile =
        load_page(*state, HEADER FIRST_ROW SECOND_ROW "2.4 4000 100 1 2 103 203\n" EAMOM_HEADER
                                                      "2.4 1 0.025 0.1 0.2 0.5 60 40 5 3 1 8 203\n"
                                                      "2.4 1 0.5 0.1 0.2 0.3 0.4 0.25 50 30 10 3 1 7 201\n");
    assert_contains(runs_text(*state, profile),
                    "#1,101,201,2.4,1000,500,70,80,0.25,50,30,10,3,1,7,250,12500\n"
                    "#2,102,202,2.8,2000,900,71,81,,,,,,,,,\n"
                    "#3,103,203,2.4,4000,100,1,2,0.5,60,40,5,3,1,8,2000,120000\n");
    assert_int_equal(notices_count(profile->notices), 1);
}

static void doubtful_eamom_rows_are_not_used(void **state)
{
    const Profile *profile = load_page(*state, HEADER FIRST_ROW SECOND_ROW EAMOM_HEADER
                                       "2.4 1 0.5 0.07 0.08 0.25 50 30 10 3 1 6 299\n"
                                       "2.4 1 0.5 0.07 0.08 0.25 50 30 10 3 1 7 201\n"
                                       "2.4 1 0.5 0.07 0.08 0.25 55 30 10 3 1 8 201\n"
                                       "2.8 1 0.45 0.03 0.04 0.25 50 30 3 1 9 202\n");
    const char *notices = notices_text(*state, profile);
    assert_contains(notices, ":5: the E-AMOM row is not used: no PAPI row has its fk_apfid\n");
    assert_contains(notices,
                    ":6: the E-AMOM row is not used: another E-AMOM row has the same fk_apfid (and 1");
    assert_contains(notices, ":8: the E-AMOM row is not used: it has fewer values");
    assert_contains(runs_text(*state, profile), ",80,,,,,,,,,\n");
    assert_contains(runs_text(*state, profile), ",81,,,,,,,,,\n");
}

static void the_user_names_values(void **state)
{
    Fixture *fixture = *state;
    fixture->options.value_names = "PAPI_A, papi_d";
    const Profile *profile = load_page(fixture, HEADER "2.8 2000 900 1 2 3 4 102 202\n" FIRST_ROW);
    assert_contains(runs_text(fixture, profile),
                    "papi_a,papi_b,papi_c,papi_d\n#1,102,202,2.8,2000,900,1,2,3,4\n"
                    "#2,101,201,2.4,1000,500,70,,,80\n");
    assert_contains(table_find(profile->tables[SUBJECT_RUNS], "papi_d")->meaning, "named by the user");
    assert_int_equal(notices_count(profile->notices), 0);

    assert_contains(notices_text(fixture, load_page(fixture, HEADER FIRST_ROW "2.8 2000 900 71 102 202\n")),
                    "by position. Rows have from 1 to 2 such values, so one column may mix counters");
    assert_contains(notices_text(fixture, load_page(fixture, HEADER "2.8 2000 900 1 2 3 4 102 202\n")),
                    "--name-values is not used");

    fixture->options.value_names = "papi_c";
    assert_contains(runs_text(fixture, load_page(fixture, HEADER FIRST_ROW)),
                    "ins,papi_c,unplaced_2\n#1,101,201,2.4,1000,500,70,80\n");
    fixture->options.value_names = ",papi_b,";
    assert_contains(runs_text(fixture, load_page(fixture, HEADER FIRST_ROW)),
                    "ins,papi_b,unplaced_1\n#1,101,201,2.4,1000,500,80,70\n");
}

static void impossible_names_are_refused(void **state)
{
    Fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"papi_aa", "has no counter 'papi_aa'; did you mean papi_a?"},
        {"papi_tot_cyc", "papi_tot_cyc is already placed"},
        {"fk_apfid", "fk_apfid is already placed"},
        {"papi_a,papi_a", "papi_a is given twice"},
        {"papi_b,papi_a", "papi_a comes before papi_b"},
        {"papi_c", "too few counters left for the values after it"},
        {",papi_a", "too few counters left for the values before it"},
        {"papi_b,,papi_c", "papi_c cannot be value 3 of 3"},
        {"papi_a,papi_b,papi_c,papi_d", "has only 3 unplaced values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture->options.value_names = cases[i][0];
        assert_contains(page_error(fixture, HEADER "2.4 1000 500 70 80 90 101 201\n"), cases[i][1]);
        assert_int_equal(fixture->task.error.kind, ERROR_USAGE);
    }
}

static void a_last_row_with_all_its_values_is_read(void **state)
{
    const Profile *profile =
        load_page(*state, COMMA_HEADER "\n2.4,1000,500,70,80,101,201\n2.8,2000,900,1,2,3,4,102,20");
    assert_int_equal(profile->tables[SUBJECT_RUNS]->row_count, 2);
    assert_contains(notices_text(*state, profile), "page.txt:3: the file ends without a line end");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(spmz_has_a_row_per_process),
        FIXTURE_TEST(stream_has_runtime_power_and_energy),
        FIXTURE_TEST(columns_know_their_kind),
        FIXTURE_TEST(every_spelling_of_a_page_reads_alike),
        FIXTURE_TEST(complete_rows_need_no_guessing),
        FIXTURE_TEST(a_header_may_have_other_columns_and_no_ids),
        FIXTURE_TEST(tables_are_concatenated),
        FIXTURE_TEST(damaged_rows_are_left_out),
        FIXTURE_TEST(many_damaged_rows_share_a_notice),
        FIXTURE_TEST(a_cut_never_moves_values),
        FIXTURE_TEST(a_page_without_rows_is_an_error),
        FIXTURE_TEST(eamom_rows_join_by_id),
        FIXTURE_TEST(doubtful_eamom_rows_are_not_used),
        FIXTURE_TEST(the_user_names_values),
        FIXTURE_TEST(impossible_names_are_refused),
        FIXTURE_TEST(a_last_row_with_all_its_values_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
