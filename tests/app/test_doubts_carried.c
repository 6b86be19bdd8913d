/* Doubts reach comparisons, the heatmap and the roofline. */
#include "command.h"

#define TIMED "Kernel_Name,Start_Timestamp,End_Timestamp,"
#define CHANNELS TIMED "TCC_REQ[0],TCC_REQ[1]\n"
#define NEGATIVE "is negative, which no count can be"

static void assert_no_doubt(const char *text)
{
    assert_null(strstr(text, "doubt"));
}

/* The kernels come in another order, so a reason must follow its kernel. */
static void a_comparison_has_the_doubts_of_both_sides(void **state)
{
    const char *now =
        scratch_write(*state, "now.csv", TIMED "SQ_WAVES\na,1000,4000,10\nb,5000,7000,-20\nc,8000,9000,30\n");
    const char *old =
        scratch_write(*state, "old.csv", TIMED "SQ_WAVES\nc,1000,2000,15\nb,3000,5000,20\na,6000,9000,-5\n");
    const char *text = COMMAND_OUTPUT(*state, now, "--baseline", old, "--view=kernels",
                                      "--columns=kernel,SQ_WAVES@baseline");
    assert_contains(text, "-5?\n");
    assert_contains(text,
                    "1 figure in SQ_WAVES@baseline is in doubt: SQ_WAVES " NEGATIVE " (in the baseline).");
    text =
        COMMAND_OUTPUT(*state, now, "--baseline", old, "--view=kernels", "--columns=kernel,SQ_WAVES@change");
    assert_contains(text,
                    "1 figure in SQ_WAVES@change is in doubt: SQ_WAVES " NEGATIVE " (in the baseline).");
    assert_contains(text, "1 figure in SQ_WAVES@change is in doubt: SQ_WAVES " NEGATIVE ".");
}

static void a_partial_sum_is_doubted_but_not_its_change_per_call(void **state)
{
    const char *now = scratch_write(*state, "now.csv", TIMED "SQ_WAVES\na,1000,2000,30\na,3000,4000,\n");
    const char *old = scratch_write(*state, "old.csv", TIMED "SQ_WAVES\na,1000,2000,\na,3000,4000,20\n");
    assert_contains(
        COMMAND_OUTPUT(*state, now, "--baseline", old, "--view=kernels", "--columns=SQ_WAVES@baseline"),
        "only 1 of 2 rows, so this is not their total (in the baseline)");
    const CommandOutcome change = COMMAND(*state, now, "--baseline", old, "--view=kernels",
                                          "--columns=SQ_WAVES@change", "--format=csv");
    assert_string_equal(change.output, "SQ_WAVES@change\n50\n");
    assert_no_doubt(change.messages);
}

static void a_metric_has_the_doubt_of_its_baseline(void **state)
{
    const char *now =
        scratch_write(*state, "now.csv", TIMED "TCC_REQ_sum,TCC_HIT_sum\na,1000,2000,1000,500\n");
    const char *old =
        scratch_write(*state, "old.csv", TIMED "TCC_REQ_sum,TCC_HIT_sum\na,1000,2000,1000,2000\n");
    assert_contains(COMMAND_OUTPUT(*state, now, "--baseline", old, "--view=metrics",
                                   "--match-metrics=^l2_hits$", "--columns=value,baseline,change_percent"),
                    "2 figures in baseline and other columns are in doubt: TCC_HIT_sum is more than");
}

static void every_form_of_the_heatmap_gives_the_reason(void **state)
{
    const char *path = scratch_write(*state, "odd.csv", CHANNELS "a,1000,4000,7,8\nb,5000,7000,9,-3\n");
    const char *sound = scratch_write(*state, "sound.csv", CHANNELS "a,1000,4000,7,8\nb,5000,7000,9,3\n");
    static const char *const rows[] = {"--by=kernel", "--by=dispatch", "--by=counter"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels", rows[i]),
                        "in channel 1: TCC_REQ[1] " NEGATIVE);
        assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels", rows[i], "--format=svg"),
                        "in channel 1: TCC_REQ[1] " NEGATIVE);
        assert_contains(COMMAND(*state, path, "--view=channels", rows[i], "--format=csv").messages,
                        "in doubt: TCC_REQ[1] " NEGATIVE);
        assert_no_doubt(COMMAND_OUTPUT(*state, sound, "--view=channels", rows[i]));
    }
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels", "--by=kernel"), "Its row is b.");
    assert_no_doubt(COMMAND_OUTPUT(*state, path, "--view=channels", "--filter=a"));
    assert_contains(COMMAND_OUTPUT(*state, sound, "--baseline", path, "--view=channels", "--by=kernel"),
                    NEGATIVE " (in the baseline)");
}

static void a_heatmap_of_partial_sums_says_so(void **state)
{
    const char *path = scratch_write(*state, "turns.csv", CHANNELS "a,1000,4000,7,8\na,5000,7000,,\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels"),
                    "2 cells are in doubt, as in channel 0: It was counted in only 1 of 2 rows");
}

/* 200 ranks count 100 and 300 in turn, so the mean is 200, and a picture keeps only those with 300. */
static void margins_are_of_every_rank(void **state)
{
    Text text = {0};
    text_add(&text, "rank,PAPI_TOT_INS\n");
    for (int rank = 0; rank < 200; rank++) text_printf(&text, "%d,%d\n", rank, rank % 2 ? 300 : 100);
    const char *path = scratch_write(*state, "ranks.csv", text_string(&text));
    text_done(&text);
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels"), "1.50");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels", "--format=svg"), "50.1 %");
}

static void a_heatmap_across_ranks_gives_the_reason(void **state)
{
    const char *path = scratch_write(*state, "ranks.csv", "rank,PAPI_TOT_INS\n0,5\n1,-5\n2,6\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels"),
                    "1 cell is in doubt, in rank 1: PAPI_TOT_INS " NEGATIVE);
}

static const char *write_arithmetic(Fixture *fixture, const char *additions)
{
    static const char *const operations[] = {"ADD", "MUL", "FMA", "TRANS"};
    Text text = {0};
    text_add(&text, TIMED "FETCH_SIZE,WRITE_SIZE");
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        for (int bits = 16; bits <= 64; bits *= 2)
            text_printf(&text, ",SQ_INSTS_VALU_%s_F%d", operations[i], bits);
    text_add(&text, ",SQ_INSTS_VALU_MFMA_MOPS_F16,SQ_INSTS_VALU_MFMA_MOPS_BF16,SQ_INSTS_VALU_MFMA_MOPS_F32,"
                    "SQ_INSTS_VALU_MFMA_MOPS_F64\n");
    text_printf(&text, "a,1000,1001000,1000,1000,0,0,%s,0,0,0,0,0,900000,0,0,0,0,0,0,0\n", additions);
    const char *path = scratch_write(fixture, "flops.csv", text_string(&text));
    text_done(&text);
    return path;
}

static void every_form_of_the_roofline_gives_the_reason(void **state)
{
    const char *path = write_arithmetic(*state, "-5");
    const char *sentence = "1 point is in doubt: SQ_INSTS_VALU_ADD_F64 " NEGATIVE;
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=roofline", "--machine=MI210"), sentence);
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=roofline", "--machine=MI210", "--format=svg"),
                    sentence);
    assert_contains(COMMAND(*state, path, "--view=roofline", "--machine=MI210", "--columns=percent_of_roof",
                            "--format=csv")
                        .messages,
                    NEGATIVE);
    assert_no_doubt(
        COMMAND_OUTPUT(*state, write_arithmetic(*state, "5"), "--view=roofline", "--machine=MI210"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_comparison_has_the_doubts_of_both_sides),
        FIXTURE_TEST(a_partial_sum_is_doubted_but_not_its_change_per_call),
        FIXTURE_TEST(a_metric_has_the_doubt_of_its_baseline),
        FIXTURE_TEST(every_form_of_the_heatmap_gives_the_reason),
        FIXTURE_TEST(a_heatmap_of_partial_sums_says_so),
        FIXTURE_TEST(margins_are_of_every_rank),
        FIXTURE_TEST(a_heatmap_across_ranks_gives_the_reason),
        FIXTURE_TEST(every_form_of_the_roofline_gives_the_reason),
    };
    setenv("COLUMNS", "1000", true); /* so that no sentence is wrapped */
    return cmocka_run_group_tests(tests, NULL, NULL);
}
