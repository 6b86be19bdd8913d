/* The FLOPs that an operator's shapes imply, and the rates that follow. */
#include "support/torch_trace.h"
#include "view/answers.h"

#include <countertop/analysis/host/flops.h>

#define assert_flops(expected, ...) assert_near(value_or_nan(operator_flops(__VA_ARGS__)), expected, 0)
#define assert_unknown(...) assert_int_equal(operator_flops(__VA_ARGS__).tag, VALUE_MISSING)

static void products_count_two_for_each_term(void **state)
{
    assert_flops(2 * 3 * 5 * 7, "aten::mm", "[[3,5],[5,7]]", NULL);
    assert_flops(2 * 3 * 5 * 7 + 3 * 7, "aten::addmm", "[[7],[3,5],[5,7],[],[]]", NULL);
    assert_flops(11 * 2 * 3 * 5 * 7, "aten::bmm", "[[11,3,5],[11,5,7]]", NULL);
    assert_flops(2e21, "aten::mm", "[[10000000,10000000],[10000000,10000000]]", NULL);
}

static void other_operators_and_odd_shapes_have_none(void **state)
{
    static const char *const shapes[] = {NULL,
                                         "",
                                         "[]",
                                         "[[],[]]",
                                         "[[3,5]]",
                                         "[[3,5],[6,7]]",
                                         "[[3,5],[2,5,7]]",
                                         "[[3,-5],[-5,7]]",
                                         "[[[3,5]],[5,7]]",
                                         "[[3,5],[5,7",
                                         "[[1,1,1,3,5],[1,1,1,5,7]]"};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) assert_unknown("aten::mm", shapes[i], NULL);
    assert_unknown("aten::mul", "[[3,3],[3,3]]", NULL);
}

static void a_causal_mask_halves_attention(void **state)
{
    enum { FULL = 2 * 2 * 3 * 5 * 7 * (16 + 8) };
    const char *name = "aten::_scaled_dot_product_flash_attention";
    const char *by_head = "[[2,3,5,16],[2,3,7,16],[2,3,7,8],[],[]]";
    assert_flops(FULL, name, by_head, "[\"\",\"\",\"\",\"0.\",\"False\"]");
    assert_flops(FULL * 0.5, name, by_head, "[\"\",\"\",\"\",\"0.\",\"True\"]");
    assert_flops(FULL * 0.5, "aten::_flash_attention_forward", "[[2,5,3,16],[2,7,3,16],[2,7,3,8]]",
                 "[\"\",\"\",\"\",\"[1, 2]\",\"\",\"5\",\"7\",\"0.\",\"True\"]");
    assert_unknown(name, by_head, NULL);
    assert_unknown(name, by_head, "[\"\",\"\",\"\",\"\",\"\"]");
}

/* 2,000 FLOPs. */
#define PRODUCT "'Input Dims': [[10, 10], [10, 10]], 'Input type': ['float', 'float']"
#define RATE "operator,flops_per_s"

static void a_rate_needs_all_of_each_call(void **state)
{
    TorchTrace trace = {0};
    torch_host(&trace, "cpu_op", "aten::mm", 10, 20, PRODUCT);
    torch_kernel(&trace, "split", 11, 100, 400);
    torch_kernel(&trace, "sum", 13, 400, 500);
    torch_host(&trace, "cpu_op", "aten::mm", 30, 40, PRODUCT);
    torch_kernel(&trace, "whole", 31, 500, 600);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "aten::mm 8000000000", "operators", .columns = RATE);
    assert_answer(*state, "aten::mm 20000000000", "operators", {LIST("whole")}, .columns = RATE);
    assert_answer(*state, "aten::mm -", "operators", {LIST("sum")}, .columns = RATE);
    assert_answer(*state, "split -; sum -; whole 20000000000", "operators", .by = "kernel",
                  .columns = "kernel,flops_per_s", .sort = "kernel");
    /* An MI300X has 304 compute units, each with 256 such FLOPs in a cycle at 2.1 GHz. */
    const Query share = {"operators", {.machine = "MI300X"}, .columns = "percent_of_peak"};
    assert_near(strtod(answer(*state, share), NULL), 100 * 8e9 / (304 * 256 * 2.1e9), 1e-9);
    assert_answer(*state, "-", "operators", .columns = "percent_of_peak");
    assert_answer(*state, "[[10,10],[10,10]] 2000", "dispatches", {LIST("whole")},
                  .columns = "shapes,operator_flops");
}

static void a_call_without_shapes_leaves_no_rate(void **state)
{
    TorchTrace trace = {0};
    torch_host(&trace, "cpu_op", "aten::mm", 10, 20, PRODUCT);
    torch_kernel(&trace, "k", 11, 100, 200);
    torch_operator(&trace, "aten::mm", 30, 40);
    torch_kernel(&trace, "k", 31, 200, 300);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "aten::mm -", "operators", .columns = RATE);
}

static void an_operator_has_no_rate_for_the_arithmetic_of_one_within_it(void **state)
{
    TorchTrace trace = {0};
    torch_host(&trace, "cpu_op", "aten::_scaled_mm", 10, 50, PRODUCT);
    torch_kernel(&trace, "prepare", 11, 100, 101);
    torch_host(&trace, "cpu_op", "aten::mm", 20, 30, PRODUCT);
    torch_kernel(&trace, "gemm", 21, 200, 300);
    load(*state, torch_write(&trace, *state));
    assert_answer(*state, "aten::mm 20000000000; aten::_scaled_mm -", "operators", .columns = RATE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(products_count_two_for_each_term),
        FIXTURE_TEST(other_operators_and_odd_shapes_have_none),
        FIXTURE_TEST(a_causal_mask_halves_attention),
        FIXTURE_TEST(a_rate_needs_all_of_each_call),
        FIXTURE_TEST(a_call_without_shapes_leaves_no_rate),
        FIXTURE_TEST(an_operator_has_no_rate_for_the_arithmetic_of_one_within_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
