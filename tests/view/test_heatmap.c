/* A heatmap's scales, margins, groups of channels and overview. */
#include "answers.h"

#include <countertop/view/heatmap.h>

#include <math.h>

static void a_spread_leaves_out_what_is_missing(void **state)
{
    (void)state;
    const Spread spread = spread_of((double[]){2, NAN, 9, 4, 9}, 5);
    assert_true(spread.count == 4 && spread.hottest == 2);
    assert_true(spread.least == 2 && spread.most == 9 && spread.sum == 24);
    assert_near(spread.imbalance, 1.5, 1e-12);
    assert_near(spread.variation, 100 * sqrt(38.0 / 3) / 6, 1e-12);
    const Spread even = spread_of((double[]){0.1, 0.1, 0.1}, 3);
    assert_true(even.imbalance == 1 && even.variation == 0);
    assert_true(isnan(spread_of((double[]){0, 0}, 2).imbalance));
    assert_true(isnan(spread_of((double[]){-1, 5}, 2).imbalance));
    assert_true(isnan(spread_of((double[]){5}, 1).variation));
    assert_int_equal(spread_of((double[]){NAN}, 1).count, 0);
}

enum { WIDTH = 5 };

/* Places a lone row on its own scale. */
static void check_places(ScaleKind kind, const double *row, const double *expected)
{
    double scores[WIDTH];
    memcpy(scores, row, sizeof scores);
    scale_score(kind, scores, WIDTH);
    Scale scale = scale_empty(kind);
    for (size_t i = 0; i < WIDTH; i++) scale_widen(&scale, scores[i]);
    scale_settle(&scale, WIDTH);
    for (size_t i = 0; i < WIDTH; i++) {
        assert_int_equal(isnan(scores[i]) != 0, isnan(expected[i]) != 0);
        if (!isnan(scores[i])) assert_near(1 + scale_place(&scale, scores[i]), 1 + expected[i], 1e-9);
    }
}

static void each_scale_places_a_row(void **state)
{
    (void)state;
    check_places(SCALE_LINEAR, (double[]){10, 20, NAN, 40, 0}, (double[]){0.25, 0.5, NAN, 1, 0});
    check_places(SCALE_LINEAR, (double[]){-10, 0, 10, 30, NAN}, (double[]){0, 0.25, 0.5, 1, NAN});
    check_places(SCALE_LOG, (double[]){1, 10, 10000, 0, NAN}, (double[]){0, 0.25, 1, 0, NAN});
    check_places(SCALE_SHARE, (double[]){1, 1, 8, 0, NAN}, (double[]){0.125, 0.125, 1, 0, NAN});
    check_places(SCALE_MEDIAN, (double[]){4, 8, 8, 32, 16}, (double[]){0.25, 0.5, 0.5, 1, 0.75});
    check_places(SCALE_MEDIAN, (double[]){0, 2, 6, 16, NAN},
                 (double[]){0, 0.25, 0.5 + log2(1.5) / 4, 1, NAN}); /* the median is 4 */
    check_places(SCALE_MEDIAN, (double[]){0, 0, 0, 7, 0}, (double[]){0.5, 0.5, 0.5, 1, 0.5});
    check_places(SCALE_MEDIAN, (double[]){1, 1, 1, 4, 1e6}, (double[]){0.5, 0.5, 0.5, 0.75, 1});
}

static void no_scale_stretches_an_even_row(void **state)
{
    (void)state;
    for (ScaleKind kind = 0; kind < SCALE_COUNT; kind++) {
        double scores[WIDTH] = {1000, 1002, 998, 1001, 999};
        scale_score(kind, scores, WIDTH);
        Scale scale = scale_empty(kind);
        for (size_t i = 0; i < WIDTH; i++) scale_widen(&scale, scores[i]);
        scale_settle(&scale, WIDTH);
        assert_true(scale_place(&scale, scores[1]) - scale_place(&scale, scores[2]) < 0.025);
        assert_int_equal(scale_named(scale_name(kind)), kind);
    }
}

static const char two_xcds[] =
    "Index,KernelName,BeginNs,EndNs,TCC_HIT[0],TCC_HIT[1],TCC_HIT[32],TCC_REQ[0],TCC_REQ[1],TCC_REQ[32]\n"
    "0,a,100,200,9,1,5,10,90,20\n"
    "1,b,300,350,1,9,15,30,70,20\n";

static void folded_ratios_come_from_totals(void **state)
{
    load_csv(*state, two_xcds);
    assert_answer(*state, "0 200; 2 40", "channels", .fold_xcds = true);
    /* The mean of a's two hit rates would be 45.6. */
    assert_answer(*state, "a 0 10; a 2 25; b 0 10; b 2 75", "channels", .by = "kernel",
                  .metric = "100 * TCC_HIT[*] / TCC_REQ[*]", .fold_xcds = true);
    assert_answer(*state, "0 10; 2 50", "channels", .metric = "100 * TCC_HIT[*] / TCC_REQ[*]",
                  .fold_xcds = true);
    assert_answer(*state, "a 0 1; a 2 0.2; b 0 2; b 2 0.4", "channels", .by = "kernel",
                  .metric = "TCC_REQ[*] / duration_ns", .fold_xcds = true);
}

static void check_totals(Fixture *fixture, const char *metric, ScaleKind kind, const double *expected)
{
    Result *result = run_query(fixture, (Query){"channels", .by = "kernel", .metric = metric}, SHAPE_PICTURE);
    assert_int_equal(result_heatmap(result)->scale.kind, kind);
    for (size_t i = 0; i < 3; i++)
        assert_near(value_to_real(block_get(result_heatmap(result)->totals, i)), expected[i], 1e-12);
    result_release(result);
}

static void the_metric_decides_the_totals_and_the_usual_scale(void **state)
{
    load_csv(*state, two_xcds);
    check_totals(*state, "TCC_REQ[*]", SCALE_MEDIAN, (double[]){40, 160, 40});
    check_totals(*state, "TCC_HIT[*] / TCC_REQ[*]", SCALE_LINEAR, (double[]){0.25, 0.0625, 0.5});
    check_totals(*state, "TCC_HIT[*] - TCC_REQ[*]", SCALE_LINEAR, (double[]){-30, -150, -20});
}

static void one_hot_dispatch_shows_in_the_overview(void **state)
{
    enum { ROWS = 5000, HOT = 3333 };
    Text csv = {0};
    text_add(&csv, "Index,KernelName,BeginNs,EndNs,X[0],X[1],X[2]\n");
    for (int i = 0; i < ROWS; i++)
        text_printf(&csv, "%d,k,%d,%d,100,%d,100\n", i, 10 + 10 * i, 15 + 10 * i, i == HOT ? 800 : 100);
    load_generated(*state, &csv);
    Result *result = run_query(*state, (Query){"channels", .by = "dispatch"}, SHAPE_PICTURE);
    const Heatmap *heatmap = result_heatmap(result);
    assert_true(heatmap->bins.count < ROWS && heatmap->bins.items[0].first == 0);
    for (size_t i = 0; i < heatmap->bins.count; i++) {
        const HeatBin *bin = &heatmap->bins.items[i];
        const bool has_it = bin->first <= HOT && (i + 1 == heatmap->bins.count || HOT < bin[1].first);
        assert_true(bin->scores[0] == 0 && bin->scores[1] == (has_it ? 3 : 0) && bin->scores[2] == 0);
        assert_int_equal(bin->hottest, has_it ? HOT : bin->first);
    }
    double scores[3];
    assert_int_equal(heatmap_merge_bins(heatmap, 0, heatmap->bins.count, scores).hottest, HOT);
    assert_true(scores[0] == 0 && scores[1] == 3);
    result_release(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spread_leaves_out_what_is_missing),
        cmocka_unit_test(each_scale_places_a_row),
        cmocka_unit_test(no_scale_stretches_an_even_row),
        FIXTURE_TEST(folded_ratios_come_from_totals),
        FIXTURE_TEST(the_metric_decides_the_totals_and_the_usual_scale),
        FIXTURE_TEST(one_hot_dispatch_shows_in_the_overview),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
