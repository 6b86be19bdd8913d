/* From a pane that lacks counters to the command that collects them. */
#include "screen.h"

#define TRACE SAMPLE("mi200-mixbench-timestamps.txt")

static void an_empty_heatmap_leads_to_its_command(void **state)
{
    Screen *screen = *state;
    screen_open(screen, TRACE);
    press(screen, "2");
    assert_line(screen, HINTS, "L how to collect");
    press(screen, "L");
    assert_line(screen, TITLE, "1 run · for heatmap");
    assert_shows(screen, "rocprofv3 --pmc TCC_HIT TCC_MISS --output-format json");
    assert_hides(screen, "--kernel-include-regex");
    press(screen, "{Esc}/<int, 256, 8u, 512u{Enter}2L");
    assert_shows(screen, "--kernel-include-regex");
}

static void a_roofline_asks_for_the_machine(void **state)
{
    Screen *screen = *state;
    screen_open(screen, TRACE);
    press(screen, "7L");
    assert_shows(screen, "depend on the GPU");
    press(screen, ":machine mi250x{Enter}");
    /* Sixteen counters of operations, and eight in a pass. */
    assert_line(screen, TITLE, "2 runs · for roofline");
}

static void findings_and_metrics_offer_what_they_lack(void **state)
{
    Screen *screen = *state;
    screen_open(screen, TRACE);
    press(screen, "8");
    assert_line(screen, HINTS, "L how to collect");
    press(screen, "L");
    assert_shows(screen, "SQ_LDS_BANK_CONFLICT");
    screen_close(screen);
    screen_open(screen, SAMPLE("mi100-vcopy-channels.txt"));
    press(screen, ":machine mi100{Enter}6G");
    assert_line(screen, HINTS, "L how to collect");
    press(screen, "L");
    assert_line(screen, TITLE, "for L2 cache");
}

static void metrics_and_events_lead_to_each_other(void **state)
{
    Screen *screen = *state;
    screen_open(screen, TRACE);
    press(screen, ":machine mi300x{Enter}4/^l2_hit_rate${Enter}{Enter}");
    assert_line(screen, TITLE, "of l2_hit_rate 2 of");
    assert_shows(screen, "TCC_MISS_sum");
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "that use TCC_HIT_sum");
    assert_shows(screen, "l2_hit_rate");
    assert_hides(screen, "flop_rate");
}

static void marked_rows_are_planned(void **state)
{
    Screen *screen = *state;
    screen_open(screen, TRACE);
    press(screen, ":machine mi300x{Enter}4{Space}{Space}L{Enter}");
    assert_line(screen, TITLE, "for heatmap,roofline");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(an_empty_heatmap_leads_to_its_command),
        SCREEN_TEST(a_roofline_asks_for_the_machine),
        SCREEN_TEST(findings_and_metrics_offer_what_they_lack),
        SCREEN_TEST(metrics_and_events_lead_to_each_other),
        SCREEN_TEST(marked_rows_are_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
