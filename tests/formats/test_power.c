#include <support/support.h>

/* An invented processor with two counters, on which code 0A means different events. */
#define REGISTERS "0000000a,12345678,9ABCDEF0,00000001\n"
#define FIRST_GROUP "#7,0,0,first,Apples, and pears\n##0A,0A\n" REGISTERS "Long text\n"
#define SECOND_GROUP "#3,1,1,second,Plums\n##0C,0B\n" REGISTERS "Long text\n"
#define GROUPS "{ Number of groups\n2\n" FIRST_GROUP SECOND_GROUP
#define FIRST_EVENTS                                                                                    \
    "#0,v,g,n,n,PM_APPLE,Apples, red\n##0A\nAll the apples\n#1,v,g,n,n,PM_PLUM_10,Plums\n##0B,0C\nAll " \
    "the\nplums\n"
#define SECOND_EVENTS \
    "#0,v,g,n,n,PM_PEAR,Pears\n##0A\n#1,u,g,n,n,PM_PLUM_10,Plums\n##0B\n#2,v,g,n,n,PM_PLUM_9,\n##0D\n"
#define EVENTS "{ counter 1 }\n" FIRST_EVENTS "\n$$$$\n\n{ counter 2 }\n" SECOND_EVENTS

static Profile *load_groups(Fixture *fixture, const char *groups)
{
    return load(fixture, scratch_write(fixture, "groups", groups));
}

/* The column names and then each row, with bars between the cells, up to the spelled-out names. */
static const char *table_text(Fixture *fixture, const Table *table)
{
    size_t count = 0;
    while (!span_starts_with(span_of(table->columns.items[count].name), "words")) count++;
    Text text = {0};
    for (size_t line = 0; line <= table->row_count; line++) {
        for (size_t i = 0; i < count; i++) {
            const char *name = table->columns.items[i].name;
            text_add(&text, line == 0 ? name : cell_text(fixture, table, name, line - 1));
            text_add_char(&text, i + 1 < count ? '|' : '\n');
        }
    }
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

static const char *groups_text(Fixture *fixture, const Profile *profile)
{
    return table_text(fixture, profile->tables[SUBJECT_GROUPS]);
}

static const char *events_text(Fixture *fixture, const Profile *profile)
{
    return table_text(fixture, profile->tables[SUBJECT_EVENTS]);
}

static void the_sample_gets_names_without_an_events_file(void **state)
{
    const Profile *profile = load(*state, SAMPLE("power5-groups.txt"));
    assert_string_equal(profile->description, "POWER5 · 6 counters");
    assert_int_equal(profile->tables[SUBJECT_GROUPS]->row_count, 145);
    const char *groups = groups_text(*state, profile);
    assert_contains(groups,
                    "\n0|pm_utilization|CPI and utilization data|PM_RUN_CYC|PM_INST_CMPL|PM_INST_DISP|"
                    "PM_CYC|PM_INST_CMPL|PM_RUN_CYC|0x00000000|0x000000000A02121E|0x00000000|"
                    "00005|00001|00009|0000F|00009|00005||||||\n");
    assert_contains(groups, "\n16|pm_lsu_reject3|LSU rejects due to ERAT, held instuctions|");
    assert_contains(groups, "|0x00000000|0x015B000180848C4C|0x00000001|400C0|");

    assert_int_equal(profile->tables[SUBJECT_EVENTS]->row_count, 466);
    const char *events = events_text(*state, profile);
    assert_contains(events, "event|counters|codes|groups\n");
    assert_contains(events, "\nPM_LD_MISS_L1|3|C1088|43 131 142\n");
    assert_contains(events, "\nPM_WORK_HELD|4|0000C|\n");
    assert_contains(events, "\nPM_BR_PRED_CR|3 4|23087 230E2|41 133\n");
    assert_contains(events, "\nPM_INST_CMPL|1 2 3 4 5|00001 00009|0 1 2 3 ");
}

static void columns_know_whether_they_are_shown_and_searched(void **state)
{
    scratch_write(*state, "events", EVENTS);
    const Profile *profile = load_groups(*state, GROUPS);
    Text flags = {0};
    for (Subject subject = SUBJECT_GROUPS; subject <= SUBJECT_EVENTS; subject++) {
        for (size_t i = 0; i < profile->tables[subject]->columns.count; i++) {
            const Column *column = &profile->tables[subject]->columns.items[i];
            assert_int_equal(column->kind, KIND_ATTRIBUTE);
            assert_int_equal(column->type, strcmp(column->name, "group") == 0 ? COLUMN_NUMBER : COLUMN_TEXT);
            text_printf(&flags, "%s%s%s ", column->hidden ? "-" : "", column->searched ? "/" : "",
                        column->name);
        }
    }
    assert_string_equal(
        text_string(&flags),
        "group /name /description /pmc1 /pmc2 mmcr0 mmcr1 mmcra -/code1 -/code2 -about1 -about2 "
        "-/words1 -/words2 -events -processor "
        "/event counters /codes groups /description -details -/words ");
    text_done(&flags);
}

static void unknown_events_are_a_counter_and_a_code(void **state)
{
    static const char *const spellings[] = {
        GROUPS,
        "# A title\n\n\t2 { groups\n\n" FIRST_GROUP "\n{ a comment\n" SECOND_GROUP "\n",
        "\xEF\xBB\xBF  #7, 0, 0, first, Apples, and pears\r\n  ##0A, 0A\r\n  " REGISTERS "\r\n" SECOND_GROUP,
        FIRST_GROUP "#3,1,1,second,Plums\r##0C,0B\r0000000A,12345678,9abcdef0,00000001",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const Profile *profile = load_groups(*state, spellings[i]);
        assert_string_equal(profile->description, "POWER family · 2 counters");
        assert_string_equal(
            groups_text(*state, profile),
            "group|name|description|pmc1|pmc2|mmcr0|mmcr1|mmcra|code1|code2|about1|about2\n"
            "7|first|Apples, and pears|0A|0A|0x0000000A|0x123456789ABCDEF0|0x00000001|0A|0A||\n"
            "3|second|Plums|0C|0B|0x0000000A|0x123456789ABCDEF0|0x00000001|0C|0B||\n");
        assert_string_equal(events_text(*state, profile), "event|counters|codes|groups\npmc1:0A|1|0A|7\n"
                                                          "pmc1:0C|1|0C|3\npmc2:0A|2|0A|7\npmc2:0B|2|0B|3\n");
        assert_int_equal(notices_count(profile->notices), 0);
    }
}

static void an_events_file_names_and_describes(void **state)
{
    static const char *const spellings[] = {EVENTS, FIRST_EVENTS "$$$$$$$$\r\n" SECOND_EVENTS,
                                            "2,3\n" FIRST_EVENTS "{ counter 2 }\n" SECOND_EVENTS};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        scratch_write(*state, "events", spellings[i]);
        const Profile *profile = load_groups(*state, GROUPS);
        assert_contains(groups_text(*state, profile), "pears|PM_APPLE|PM_PEAR|");
        assert_contains(groups_text(*state, profile), "|0A|0A|Apples, red|Pears\n");
        assert_string_equal(events_text(*state, profile), "event|counters|codes|groups|description|details\n"
                                                          "PM_APPLE|1|0A|7|Apples, red|All the apples\n"
                                                          "PM_PEAR|2|0A|7|Pears|\n"
                                                          "PM_PLUM_9|2|0D|||\n"
                                                          "PM_PLUM_10|1 2|0B 0C|3|Plums|All the plums\n");
        assert_int_equal(notices_count(profile->notices), 0);
    }
}

static void a_named_events_file_comes_before_the_one_beside(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "events", "something else\n");
    const Profile *profile = load_groups(fixture, GROUPS);
    assert_contains(notices_text(fixture, profile), "the events file beside it is not used: ");
    assert_contains(groups_text(fixture, profile), "pears|0A|0A|");

    fixture->options.events_path = scratch_write(fixture, "fruit.txt", EVENTS);
    profile = load_groups(fixture, GROUPS);
    assert_int_equal(notices_count(profile->notices), 0);
    assert_contains(groups_text(fixture, profile), "PM_APPLE");
}

static void events_that_disagree_are_not_used(void **state)
{
    Fixture *fixture = *state;
    fixture->options.events_path = scratch_write(fixture, "fruit.txt", EVENTS);
    const Profile *profile = load_groups(fixture, FIRST_GROUP "#3,1,2,second,Plums\n##0C,0B\n" REGISTERS);
    assert_contains(notices_text(fixture, profile), "groups:5: ");
    assert_contains(notices_text(fixture, profile),
                    "fruit.txt is not used: it disagrees with 1 of the groups' 4");
    assert_lacks(groups_text(fixture, profile), "PM_");
    assert_lacks(events_text(fixture, profile), "PM_");

    profile = load(fixture, SAMPLE("power5-groups.txt"));
    assert_contains(notices_text(fixture, profile), "fruit.txt is not used");
    assert_contains(events_text(fixture, profile), "\nPM_LD_MISS_L1|3|C1088|43 131 142\n");
}

static void one_slip_costs_one_name(void **state)
{
    Text groups = {0};
    text_add(&groups, file_content(*state, SAMPLE("power5-groups.txt")));
    text_splice(&groups, (size_t)(strstr(groups.bytes, "##00005") - groups.bytes), 7, span_of("##00006"));
    const Profile *profile = load_groups(*state, text_string(&groups));
    text_done(&groups);
    assert_contains(groups_text(*state, profile), "data|00006|PM_INST_CMPL|");
    assert_contains(events_text(*state, profile), "\npmc1:00006|1|00006|0\n");
    assert_contains(notices_text(*state, profile),
                    "groups:16: group 0 gives counter 1 index 190 and code 00006");
}

static void a_wrong_count_gets_a_notice(void **state)
{
    assert_contains(notices_text(*state, load_groups(*state, "{\n 3\n" FIRST_GROUP SECOND_GROUP)),
                    "groups:2: the file announces 3 groups but has 2");
}

static void repeated_names_get_a_notice_each(void **state)
{
    const Profile *profile = load(*state, SAMPLE("power5-groups.txt"));
    assert_int_equal(notices_count(profile->notices), 3);
    const char *notices = notices_text(*state, profile);
    assert_contains(notices, ":280: group 66 repeats the name pm_L2SB_ld of group 63\n");
    assert_contains(notices, ":284: group 67 repeats the name pm_L2SB_st of group 64\n");
    assert_contains(notices, ":288: group 68 repeats the name pm_L2SB_st2 of group 65\n");
}

static void a_selector_that_contradicts_its_code_gets_a_notice(void **state)
{
    Text groups = {0};
    text_add(&groups, file_content(*state, SAMPLE("power5-groups.txt")));
    text_splice(&groups, (size_t)(strstr(groups.bytes, "0A02121E") - groups.bytes), 8, span_of("8A02121C"));
    const Profile *profile = load_groups(*state, text_string(&groups));
    text_done(&groups);
    const char *notices = notices_text(*state, profile);
    assert_int_equal(notices_count(profile->notices), 3 + 2);
    assert_contains(
        notices,
        "groups:16: group 0 sets the selector of counter 1 to 0x45 in MMCR1, but its code 00005 needs 0x05");
    assert_contains(notices, "counter 4 to 0x0E in MMCR1, but its code 0000F needs 0x0F");
}

static void a_damaged_group_is_an_error(void **state)
{
    Fixture *fixture = *state;
    static const char *const cases[][2] = {
        {"#x,1,1,a,b\n", "groups:5: expected a group's first line"},
        {"##0C,0B\n", "groups:5: expected a group's first line"},
        {"#7,1,1,a,b\n", "groups:5: group 7 is defined twice"},
        {"#3,1,1", "groups:5: group 3 has no name"},
        {"#3,1,a,b\n", "groups:5: group 3 has 'a' in place of an event index"},
        {"#3,1,1,1,a,b\n", "groups:5: group 3 has more event indices than the first"},
        {"#3,1,1,1,1,1,1,1,1,1,a,b\n", "groups:5: group 3 has more counters"},
        {"#3,1,1,a,b\n", "groups:5: group 3 is cut off before its event codes"},
        {"#3,1,1,a,b\n" REGISTERS, "in place of '##' and its event codes"},
        {"#3,1,1,a,b\n##0C\n", "groups:6: group 3 has fewer codes"},
        {"#3,1,1,a,b\n##0C,0B,0A\n", "groups:6: group 3 has more codes"},
        {"#3,1,1,a,b\n##0C,0G\n", "groups:6: group 3 has '0G' in place of a hexadecimal event code"},
        {"#3,1,1,a,b\n##0C,0B", "groups:6: group 3 is cut off before its registers"},
        {"#3,1,1,a,b\n##0C,0B\n00000000,00000000\n", "groups:7: group 3 has fewer than four register words"},
        {"#3,1,1,a,b\n##0C,0B\n00000000," REGISTERS, "groups:7: group 3 has more than four register words"},
        {"#3,1,1,a,b\n##0C,0B\n00000000,00000000,00000000,000", "groups:7: group 3 has '000' in place of a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *groups = strings_printf(fixture->engine->strings, FIRST_GROUP "%s", cases[i][0]);
        assert_contains(load_error(fixture, scratch_write(fixture, "groups", groups)), cases[i][1]);
    }
    assert_contains(load_error(fixture, scratch_write(fixture, "groups", "{ Number of groups\n2\n")),
                    "groups:2: the file ends before its first group");
    assert_contains(load_error(fixture, scratch_write(fixture, "groups", "#1,2,3\nplain text\n")),
                    "not a known format");
}

static void a_damaged_events_file_is_an_error(void **state)
{
    Fixture *fixture = *state;
    const char *groups = scratch_write(fixture, "groups", GROUPS);
    static const char *const cases[][2] = {
        {"", "fruit.txt:1: not a POWER events file"},
        {GROUPS, "fruit.txt:3: expected"},
        {"#0,v,g,n,n\n", "fruit.txt:1: expected an event's first line"},
        {"#0,v,g,n,n,PM_A,a\n", "fruit.txt:1: the last event is cut off"},
        {"#0,v,g,n,n,PM_A,a\ntext\n", "fruit.txt:2: expected '##'"},
        {"#0,v,g,n,n,PM_A,a\n##0A,\n", "fruit.txt:2: an event code is not hexadecimal"},
        {FIRST_EVENTS SECOND_EVENTS, "fruit.txt:8: the event is out of order"},
        {"{ counter 9 }\n" FIRST_EVENTS,
         "fruit.txt:2: the event is on a counter that no POWER processor has"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture->options.events_path = scratch_write(fixture, "fruit.txt", cases[i][0]);
        assert_contains(load_error(fixture, groups), cases[i][1]);
    }
    fixture->options.events_path = scratch_path(fixture, "absent");
    assert_contains(load_error(fixture, groups), "absent: cannot open");
}

static void an_events_file_is_only_a_companion(void **state)
{
    Fixture *fixture = *state;
    assert_contains(load_error(fixture, scratch_write(fixture, "events", EVENTS)), "--events");
    scratch_write(fixture, "groups", GROUPS);
    assert_contains(groups_text(fixture, load(fixture, fixture->folder)), "PM_APPLE");
    assert_int_equal(fixture->profiles.count, 1);
    assert_int_equal(notices_count(fixture->skipped), 0);
}

typedef struct Processor {
    const char *groups;
    const char *description;
    size_t group_count;
    size_t event_names;
    size_t counter_code_pairs;
    const char *fifth_event; /* of group 0 */
} Processor;

static const Processor other_processors[] = {
    {"power/power5+/groups", "POWER family · 6 counters", 188, 483, 496, "PM_RUN_INST_CMPL"},
    {"power/power4/groups", "POWER family · 8 counters", 63, 244, 268, "PM_1PLUS_PPC_CMPL"},
    {"power/ppc970/groups", "POWER family · 8 counters", 42, 215, 185, "PM_1PLUS_PPC_CMPL"},
};

static void other_processors_get_their_own_names(void **state)
{
    for (size_t i = 0; i < COUNT_OF(other_processors); i++) {
        const Processor *processor = &other_processors[i];
        const Profile *profile = load(*state, shared_data(*state, processor->groups));
        /* One of POWER4's groups has an index and a code that are different events. */
        const size_t slips = strstr(processor->groups, "power4") ? 1 : 0;
        assert_string_equal(profile->description, processor->description);
        assert_int_equal(profile->tables[SUBJECT_GROUPS]->row_count, processor->group_count);
        assert_int_equal(profile->tables[SUBJECT_EVENTS]->row_count, processor->event_names + slips);
        assert_string_equal(cell_text(*state, profile->tables[SUBJECT_GROUPS], "pmc5", 0),
                            processor->fifth_event);
        assert_int_equal(notices_count(profile->notices), slips);
    }
}

static void other_processors_never_get_power5_names(void **state)
{
    Fixture *fixture = *state;
    const char *const events_paths[] = {NULL, shared_data(fixture, "power/power5/events")};
    for (size_t i = 0; i < COUNT_OF(other_processors); i++) {
        const char *groups = file_content(fixture, shared_data(fixture, other_processors[i].groups));
        for (size_t k = 0; k < COUNT_OF(events_paths); k++) {
            fixture->options.events_path = events_paths[k];
            const Profile *profile = load_groups(fixture, groups);
            assert_int_equal(profile->tables[SUBJECT_EVENTS]->row_count,
                             other_processors[i].counter_code_pairs);
            assert_lacks(events_text(fixture, profile), "PM_");
            assert_int_equal(notices_count(profile->notices), k);
        }
    }
}

static void the_built_in_facts_equal_the_events_file(void **state)
{
    Fixture *fixture = *state;
    const char *path = shared_data(fixture, "power/power5/groups");
    Table *built_in = table_retain(load(fixture, SAMPLE("power5-groups.txt"))->tables[SUBJECT_EVENTS]);
    const Profile *profile = load(fixture, path);
    const Table *from_file = profile->tables[SUBJECT_EVENTS];
    assert_string_equal(profile->description, "POWER5 · 6 counters");
    assert_int_equal(notices_count(profile->notices), 3);
    assert_int_equal(from_file->row_count, built_in->row_count);
    for (size_t row = 0; row < built_in->row_count; row++) {
        assert_int_equal(cell(fixture, from_file, "description", row).tag, VALUE_TEXT);
        for (size_t i = 0; i < built_in->columns.count; i++) {
            const char *name = built_in->columns.items[i].name;
            assert_string_equal(cell_text(fixture, built_in, name, row),
                                cell_text(fixture, from_file, name, row));
        }
    }
    table_release(built_in);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_sample_gets_names_without_an_events_file),
        FIXTURE_TEST(columns_know_whether_they_are_shown_and_searched),
        FIXTURE_TEST(unknown_events_are_a_counter_and_a_code),
        FIXTURE_TEST(an_events_file_names_and_describes),
        FIXTURE_TEST(a_named_events_file_comes_before_the_one_beside),
        FIXTURE_TEST(events_that_disagree_are_not_used),
        FIXTURE_TEST(one_slip_costs_one_name),
        FIXTURE_TEST(a_wrong_count_gets_a_notice),
        FIXTURE_TEST(repeated_names_get_a_notice_each),
        FIXTURE_TEST(a_selector_that_contradicts_its_code_gets_a_notice),
        FIXTURE_TEST(a_damaged_group_is_an_error),
        FIXTURE_TEST(a_damaged_events_file_is_an_error),
        FIXTURE_TEST(an_events_file_is_only_a_companion),
        FIXTURE_TEST(other_processors_get_their_own_names),
        FIXTURE_TEST(other_processors_never_get_power5_names),
        FIXTURE_TEST(the_built_in_facts_equal_the_events_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
