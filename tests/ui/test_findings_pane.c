/* The findings pane tells a clean profile from one that was not judged. */
#include "screen.h"

static void rules_that_could_not_run_follow_the_findings(void **state)
{
    Screen *screen = *state;
    screen_open(screen, CASE("findings/copies-fill-gaps.csv"));
    press(screen, "8");
    assert_line(screen, TITLE, "Findings 1 · ");
    assert_line(screen, TITLE, "1 rule could not run");
    assert_cursor(screen, "exposed-copies");
    press(screen, "j");
    assert_cursor(screen, "not judged low-throughput");
    assert_shows(screen, "Try: Profile with ncu");
    press(screen, "{Enter}");
    assert_shows(screen, "Every field");
}

static void no_finding_is_no_all_clear_where_rules_could_not_run(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    press(screen, "8");
    assert_line(screen, TITLE, "Findings none, but ");
    assert_hides(screen, "every rule");
}

/* It has every rule's counters, and its dispatches overlap, so the gaps are judged too. */
static void the_all_clear_needs_every_rule(void **state)
{
    Screen *screen = *state;
    Text text = {0};
    Span rest =
        span_of("ADD_F16 MUL_F16 FMA_F16 TRANS_F16 ADD_F32 MUL_F32 FMA_F32 TRANS_F32 ADD_F64 MUL_F64 FMA_F64 "
                "TRANS_F64 MFMA_MOPS_F16 MFMA_MOPS_BF16 MFMA_MOPS_F32 MFMA_MOPS_F64");
    text_add(
        &text,
        "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size,Workgroup_Size,Arch_VGPR,"
        "LDS_Per_Workgroup,Scratch_Per_Workitem,TCC_REQ[0],TCC_REQ[1],LDSBankConflict,FETCH_SIZE,WRITE_SIZE");
    for (Span word; span_next_word(&rest, &word);)
        text_printf(&text, ",SQ_INSTS_VALU_%.*s", (int)word.length, word.bytes);
    for (int i = 1; i <= 20; i++)
        text_printf(&text,
                    "\n%d,sort,%d,%d,1048576,256,32,0,0,900,900,0,10,10,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0", i,
                    i * 90000, i * 90000 + 100000);
    text_add_char(&text, '\n');
    screen_open(screen, scratch_write(screen->fixture, "clean.csv", text_string(&text)));
    text_done(&text);
    press(screen, "8");
    assert_hides(screen, "every rule");
    press(screen, ":machine MI210{Enter}");
    assert_ink(screen, FIRST_ROW, "No finding, and every rule that applies could run.", INK_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(rules_that_could_not_run_follow_the_findings),
        SCREEN_TEST(no_finding_is_no_all_clear_where_rules_could_not_run),
        SCREEN_TEST(the_all_clear_needs_every_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
