/* Filters, derived columns and undo, and the prompt that edits them. */
#include "screen.h"

/* Everything above the status line. */
static const char *view_text(const Screen *screen)
{
    Screen upper = *screen;
    upper.grid.height -= 2;
    return screen_text(&upper);
}

static void a_regex_applies_as_it_is_typed(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    const char *before = screen_text(screen);
    press(screen, "/<d");
    assert_line(screen, TITLE, "/<d 33 kernels · 8.93 ms");
    assert_ink(screen, TITLE, "/<d", INK_FILTER);
    press(screen, "x");
    assert_shows(screen, "Nothing matches.");
    press(screen, "{Backspace}{Home}!");
    assert_line(screen, TITLE, "134 kernels · 33.9 ms");
    press(screen, "{Ctrl-K}{Ctrl-U}DOUBLE");
    assert_shows(screen, "Nothing matches.");
    press(screen, "{Esc}");
    assert_string_equal(screen_text(screen), before);
}

static void a_formula_filters_and_escape_clears_it(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "&duration_ns > 1ms{Enter}");
    assert_line(screen, TITLE, "& duration_ns > 1ms 6 kernels");
    press(screen, "/<int{Enter}");
    assert_line(screen, STATUS, "1/2");
    press(screen, "{Esc}");
    assert_line(screen, TITLE, "167 kernels");
    press(screen, "u");
    assert_line(screen, STATUS, "1/2");
}

static void every_table_filters_and_derives(void **state)
{
    static const struct {
        const char *path, *keys, *regex, *after_regex, *where, *after_where, *formula, *value;
    } tables[] = {
        {MIXBENCH, "", "<double", "1/33", "duration_ns > 800us", "1/2", "duration_ns * 2", "3.43 ms"},
        {VCOPY, "{Enter}", "vec", "1/3", "sum(TCC_HIT[*]) > 100", "1/1", "sum(TCC_MISS[*])", "262,498"},
        {GROUPS, "", "PM_LD_MISS_L1$", "1/3", "group > 100", "1/2", "group * 2", "262"},
        {GROUPS, "v", "^PM_LD_MISS_L1$", "1/1", "groups ~ \"131\"", "1/1", "codes == \"C1088\"", "1"},
        {SPMZ, "", "#6", "1/6", "papiaid == 104551", "1/1", "fk_apfid - papiaid", "142,174"},
    };
    Screen *screen = *state;
    StringPool *strings = screen->fixture->engine->strings;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        screen_open(screen, tables[i].path);
        press(screen, strings_printf(strings, "%s/%s{Enter}", tables[i].keys, tables[i].regex));
        assert_line(screen, STATUS, tables[i].after_regex);
        press(screen, strings_printf(strings, "&%s{Enter}", tables[i].where));
        assert_line(screen, STATUS, tables[i].after_where);
        press(screen, strings_printf(strings, "=mine = %s{Enter}", tables[i].formula));
        assert_string_equal(cursor_cell(screen), tables[i].value);
        press(screen, "h");
        assert_ink(screen, HEADINGS, "mine", INK_DERIVED);
    }
}

static void a_derived_column_is_explained_replaced_and_removed(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "=hits = sum(TCC_HIT[*]){Enter}");
    assert_string_equal(cursor_cell(screen), "282");
    press(screen, "i");
    assert_shows(screen, "sum(TCC_HIT[*])");
    assert_shows(screen, "3 of 3 dispatches");
    press(screen, "{Esc}=hits = TCC_HIT[0]{Enter}");
    assert_string_equal(cursor_cell(screen), "141");
    press(screen, "=hits ={Enter}");
    assert_lacks(screen_line(screen, HEADINGS), "hits");
}

static void a_derived_column_can_be_removed_after_sorting_by_it_and_hiding_another(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "=hits = sum(TCC_HIT[*]){Enter}]^l-=hits ={Enter}");
    assert_string_equal(screen_line(screen, HEADINGS), "kernel ▼total percent mean median min max stddev");
}

static void a_mistake_shows_at_the_prompt_and_the_view_stays(void **state)
{
    static const char *const mistakes[][2] = {
        {"/(", "missing closing parenthesis"},  {"/({Enter}", "missing closing parenthesis"},
        {"*[{Enter}", "missing terminating ]"}, {"&durtion_ns > 1{Enter}", "did you mean duration_ns?"},
        {"=x = nonsense{Enter}", "nonsense"},   {"=x = x + 1{Enter}", "x"},
    };
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "jj");
    const char *before = view_text(screen);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        press(screen, mistakes[i][0]);
        assert_ink(screen, STATUS, mistakes[i][1], INK_ERROR);
        assert_string_equal(view_text(screen), before);
        assert_int_equal(screen->grid.caret_y, 23);
        press(screen, "{Esc}");
    }
    press(screen, "&1 + wrong{Enter}");
    assert_true(glyph_of(screen, PROMPT, "wrong").inverse);
    press(screen, "{Esc}u");
    assert_line(screen, STATUS, "Nothing to undo");
}

static void a_change_that_fails_while_it_runs_is_taken_back(void **state)
{
    static const char *const mistakes[] = {"bnonsense{Enter}", "c,nonsense{Enter}"};
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "jj");
    const char *before = view_text(screen);
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        press(screen, mistakes[i]);
        assert_ink(screen, STATUS, "nonsense", INK_ERROR);
        assert_string_equal(view_text(screen), before);
    }
}

static void undo_takes_back_one_change_at_a_time(void **state)
{
    static const char *const changes[] = {"/<double{Enter}", "[", "&duration_ns > 1ms{Enter}",
                                          ":filter <int{Enter}", ":sort-descending{Enter}"};
    static const char *const ways[] = {"u", ":undo{Enter}"};
    Screen *screen = *state;
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        const char *before[COUNT_OF(changes)];
        screen_open(screen, MIXBENCH);
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            before[i] = screen_text(screen);
            press(screen, changes[i]);
        }
        for (size_t i = COUNT_OF(changes); i-- > 0;) {
            press(screen, ways[way]);
            assert_string_equal(screen_text(screen), before[i]);
        }
    }
}

static void each_profile_keeps_its_filter(void **state)
{
    Screen *screen = *state;
    screen_open(screen, ALL_SAMPLES);
    press(screen, "ppp/vec{Enter}p");
    assert_line(screen, TITLE, "Kernels 167 kernels");
    press(screen, "/<double{Enter}P");
    assert_line(screen, TITLE, "Kernels /vec 1 kernel");
    press(screen, "ppppppppp");
    assert_line(screen, TITLE, "Kernels /<double 33 kernels");
}

static void the_prompt_edits_as_a_shell_does(void **state)
{
    static const char *const steps[][2] = {
        {"one two", "one two"},
        {"{Left}{Ctrl-B}µ", "one tµwo"},
        {"{Left}{Delete}", "one two"},
        {"{Ctrl-A}{Right}{Ctrl-F}{Backspace}", "oe two"},
        {"{Ctrl-E}{Ctrl-W}three", "oe three"},
        {"{Home}{Ctrl-D}{Right}{Ctrl-K}", "e"},
        {"{End}x{Left}{Ctrl-U}", "x"},
    };
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "&");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        press(screen, steps[i][0]);
        assert_string_equal(screen_line(screen, PROMPT) + strlen("where "), steps[i][1]);
    }
    assert_int_equal(screen->grid.caret_x, strlen(" where "));
    for (int i = 0; i < 10; i++) press(screen, "0123456789");
    press(screen, "end");
    assert_int_equal(grid_at(&screen->grid, screen->grid.caret_x - 1, 23).character, 'd');
}

static void each_prompt_has_its_own_history(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "/<int{Enter}&calls{Esc}&grid > 0{Enter}/{Ctrl-U}<double{Enter}/{Ctrl-U}draft{Up}");
    assert_string_equal(screen_line(screen, PROMPT), "filter / <double");
    assert_line(screen, TITLE, "33 kernels");
    press(screen, "{Up}{Up}");
    assert_string_equal(screen_line(screen, PROMPT), "filter / <int");
    press(screen, "{Down}{Down}");
    assert_string_equal(screen_line(screen, PROMPT), "filter / draft");
}

static void tab_completes_names(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "&1 < sum(tcc_re{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), "where 1 < sum(TCC_READ[*]");
    assert_ink(screen, STATUS, "TCC_READ[*]", INK_CURSOR);
    assert_ink(screen, STATUS, "TCC_REQ[*]", INK_FAINT);
    press(screen, "{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), "where 1 < sum(TCC_REQ[*]");
    press(screen, "{Shift-Tab}) + zzz{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), "where 1 < sum(TCC_READ[*]) + zzz");
    press(screen, "{Esc}:wher{Tab} durat{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": where duration_ns");
}

static void an_unknown_column_is_shown_at_the_prompt(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "bkernel,gird{Enter}");
    assert_line(screen, STATUS, "there is no column 'gird'");
    assert_line(screen, PROMPT, "group by kernel,gird");
    assert_ink(screen, PROMPT, "gird", INK_ERROR);
    assert_line(screen, TITLE, "167 kernels");
}

static void abandoning_a_filter_brings_the_cursor_back(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "jj/short{Esc}");
    assert_cursor(screen, "benchmark_func<double, 256, 8u, 512u>");
}

static void typing_replaces_what_a_prompt_opens_with_and_editing_keeps_it(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "/double{Enter}/short");
    assert_string_equal(screen_line(screen, PROMPT), "filter / short");
    press(screen, "{Esc}/{End}.*512");
    assert_string_equal(screen_line(screen, PROMPT), "filter / double.*512");
}

static void events_are_found_by_their_words(void **state)
{
    Screen *screen = *state;
    screen_open(screen, GROUPS);
    press(screen, "z/^l1 load misses${Enter}");
    assert_line(screen, TITLE, "3 of 145 groups");
    press(screen, "v");
    assert_cursor(screen, "PM_LD_MISS_L1 43 131 142");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(typing_replaces_what_a_prompt_opens_with_and_editing_keeps_it),
        SCREEN_TEST(events_are_found_by_their_words),
        SCREEN_TEST(an_unknown_column_is_shown_at_the_prompt),
        SCREEN_TEST(abandoning_a_filter_brings_the_cursor_back),
        SCREEN_TEST(a_regex_applies_as_it_is_typed),
        SCREEN_TEST(a_formula_filters_and_escape_clears_it),
        SCREEN_TEST(every_table_filters_and_derives),
        SCREEN_TEST(a_derived_column_is_explained_replaced_and_removed),
        SCREEN_TEST(a_derived_column_can_be_removed_after_sorting_by_it_and_hiding_another),
        SCREEN_TEST(a_mistake_shows_at_the_prompt_and_the_view_stays),
        SCREEN_TEST(a_change_that_fails_while_it_runs_is_taken_back),
        SCREEN_TEST(undo_takes_back_one_change_at_a_time),
        SCREEN_TEST(each_profile_keeps_its_filter),
        SCREEN_TEST(the_prompt_edits_as_a_shell_does),
        SCREEN_TEST(each_prompt_has_its_own_history),
        SCREEN_TEST(tab_completes_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
