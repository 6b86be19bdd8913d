/* The action table, and what it feeds: keys, commands, help, hints and scripts. */
#include "screen.h"

#include "panes/pane_table.h"

static void every_action_has_help_a_name_and_keys_of_its_own(void **state)
{
    Keymap keymap = {0};
    keymap_add_defaults(&keymap);
    for (size_t i = 0; action_at(i); i++) {
        const Action *action = action_at(i);
        assert_true(action->help[0] && action->surfaces && !action->run != !action->question);
        assert_ptr_equal(action_named(span_of(action->name)), action);
        Text keys = {0}; /* a key that did not parse, or that a later action took, would be lacking */
        keymap_append_keys(&keymap, action, SIZE_MAX, &keys);
        assert_string_equal(text_string(&keys), action->keys);
        text_done(&keys);
    }
    free(keymap.items);
}

static void check_hints(const PanelClass *class)
{
    for (const Hint *hint = class->hints; hint->actions; hint++) {
        Span names = span_of(hint->actions);
        for (Span name; span_next_word(&names, &name);) {
            const Action *action = action_named(name);
            if (!action || !action->keys[0] || !(action->surfaces & class->surface))
                fail_msg("%s in %s", hint->actions, class->title);
        }
    }
}

static void every_hint_names_actions_that_work_in_its_pane(void **state)
{
    for (Pane pane = 0; pane < pane_count(); pane++) {
        for (const PanelClass *const *class = pane_info(pane)->roots; *class; class ++) check_hints(*class);
        for (const PanelClass *const *class = pane_info(pane)->on_top; *class; class ++) check_hints(*class);
    }
}

static void a_saved_view_has_room_for_every_root(void **state)
{
    size_t roots = 0;
    for (Pane pane = 0; pane < pane_count(); pane++)
        for (const PanelClass *const *class = pane_info(pane)->roots; *class; class ++) roots++;
    assert_in_range(roots, 1, MOST_OTHER_PANES);
}

static void the_default_theme_sets_every_ink(void **state)
{
    for (Ink ink = 0; ink < INK_COUNT; ink++) {
        Text line = {0};
        text_add(&line, "\ncolor ");
        ink_append_name(&line, ink);
        text_add_char(&line, ' ');
        assert_contains(built_in_theme, text_string(&line));
        text_done(&line);
    }
}

static void help_lists_every_action_and_can_be_searched(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 80, 240);
    screen_open(screen, VCOPY);
    press(screen, "?");
    for (size_t i = 0; action_at(i); i++) assert_shows(screen, action_at(i)->help);
    press(screen, "/zoom{Enter}");
    assert_string_equal(screen_line(screen, HEADINGS), "w + zoom in around the cursor (:zoom-in)");
    assert_hides(screen, "Moving");
    press(screen, "/{Ctrl-U}export{Enter}");
    assert_shows(screen, "write the view, or its marked rows, to a file (:export)");
    press(screen, "q");
    assert_false(explorer_has_ended(screen->explorer, &(Error){0}));
    press(screen, "q");
    assert_true(explorer_has_ended(screen->explorer, &(Error){0}));
}

static void commands_run_actions_by_name(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, ":filter <double{Enter}:last{Enter}");
    assert_line(screen, STATUS, "33/33");
    press(screen, ":where{Enter}");
    assert_string_equal(screen_line(screen, PROMPT), "where");
    press(screen, "{Esc}:relaod{Enter}");
    assert_line(screen, STATUS, "there is no command 'relaod'; did you mean reload?");
    press(screen, "{Ctrl-U}zoom-in{Enter}");
    assert_line(screen, STATUS, "zoom-in has no use here");
    press(screen, "{Ctrl-U}down 3{Enter}");
    assert_line(screen, STATUS, "down takes nothing after it");
    press(screen, "{Ctrl-U}q{Enter}");
    assert_true(explorer_has_ended(screen->explorer, &(Error){0}));
}

static void a_command_with_a_hyphen_completes(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, ":sort-d{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": sort-descending");
}

static void after_a_command_and_a_space_its_own_words_complete(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, ":theme{Space}{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": theme default");
    press(screen, "{Esc}:set{Space}{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": set mouse");
    scratch_write(screen->fixture, "results.csv", "");
    press(screen, "{Esc}:export ./res{Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": export ./results.csv");
    press(screen, "{Esc}:export {Tab}");
    assert_string_equal(screen_line(screen, PROMPT), ": export results.csv");
}

static void keys_hints_and_help_follow_a_new_binding(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, ":bind / none{Enter}/");
    assert_lacks(screen_line(screen, HINTS), "filter");
    press(screen, ":bind Ctrl-R filter{Enter}");
    assert_line(screen, HINTS, "Ctrl-R filter");
    press(screen, "?{Ctrl-R}whose name matches a regex;{Enter}");
    assert_line(screen, HEADINGS, "Ctrl-R keep rows");
    press(screen, ":bind Meta-x down{Enter}");
    assert_line(screen, STATUS, "'Meta-x' is not a key");
}

static void a_theme_applies_and_its_mistakes_name_file_and_line(void **state)
{
    Screen *screen = *state;
    Error error = {0};
    screen_open(screen, VCOPY);
    assert_false(explorer_run_script(screen->explorer, "mine.theme",
                                     span_of("# mine\n\ncolor cursor 16 on 220\ncolor bar teal\n"), &error));
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_contains(error.message, "mine.theme:4: 'teal' is not a colour");
    assert_int_equal(explorer_theme(screen->explorer)->looks[INK_CURSOR].background, 220);
}

static void notices_are_counted_and_listed(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    assert_ink(screen, HEADER, "! 1 notice", INK_WARNING);
    press(screen, "!");
    assert_shows(screen, "start times and CompleteNs disagree");
    screen_open(screen, MIXBENCH);
    press(screen, "!");
    assert_shows(screen, "nothing is odd");
}

static void a_notice_that_the_baseline_shares_shows_once(void **state)
{
    Screen *screen = *state;
    screen->setup.baseline = VCOPY;
    screen_open(screen, VCOPY);
    assert_line(screen, HEADER, "! 1 notice");
    press(screen, "!");
    const char *first = strstr(screen_text(screen), "start times and CompleteNs disagree");
    assert_non_null(first);
    assert_lacks(first + 1, "start times and CompleteNs disagree");
}

static void the_command_line_chooses_the_first_screen(void **state)
{
    Screen *screen = *state;
    Error error = {0};
    screen->setup.profile_pattern = "mixbench";
    screen->setup.query.view = "dispatches";
    text_list_add(&screen->setup.query.criteria.patterns,
                  strings_intern_text(screen->fixture->engine->strings, "<double"), &error);
    screen_open(screen, ALL_SAMPLES);
    assert_line(screen, TITLE, "Dispatches /<double 33 of 167 dispatches");
    screen->setup.profile_pattern = "no such profile";
    screen_open(screen, ALL_SAMPLES);
    assert_true(explorer_has_ended(screen->explorer, &error));
    assert_int_equal(error.kind, ERROR_USAGE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_action_has_help_a_name_and_keys_of_its_own),
        cmocka_unit_test(every_hint_names_actions_that_work_in_its_pane),
        cmocka_unit_test(a_saved_view_has_room_for_every_root),
        cmocka_unit_test(the_default_theme_sets_every_ink),
        SCREEN_TEST(help_lists_every_action_and_can_be_searched),
        SCREEN_TEST(commands_run_actions_by_name),
        SCREEN_TEST(a_command_with_a_hyphen_completes),
        SCREEN_TEST(after_a_command_and_a_space_its_own_words_complete),
        SCREEN_TEST(keys_hints_and_help_follow_a_new_binding),
        SCREEN_TEST(a_theme_applies_and_its_mistakes_name_file_and_line),
        SCREEN_TEST(notices_are_counted_and_listed),
        SCREEN_TEST(a_notice_that_the_baseline_shares_shows_once),
        SCREEN_TEST(the_command_line_chooses_the_first_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
