/* Which sections the report of a trace has. */
#include "command.h"
#include "support/torch_trace.h"

#define SECTION(view) "data-view=\"" view "\""

static const char *write_trace(Fixture *fixture, const char *arguments)
{
    TorchTrace trace = {0};
    torch_call(&trace, "cudaLaunchKernel", 10, 20);
    torch_work(&trace, "kernel", "ncclDevKernel_Generic", 100, 200, arguments);
    return torch_write(&trace, fixture);
}

static void a_section_with_nothing_to_say_is_left_out(void **state)
{
    const char *path = write_trace(*state, "");
    const char *report = COMMAND_OUTPUT(*state, path, "--format=html");
    assert_contains(report, SECTION("operators"));
    assert_lacks(report, SECTION("steps"));
    assert_lacks(report, SECTION("collectives"));
    assert_contains(COMMAND_OUTPUT(*state, path, "--format=html", "--view=collectives"),
                    SECTION("collectives"));

    path = write_trace(*state, "'Collective name': 'allreduce', 'Group size': 2, 'In msg nelems': 8, "
                               "'Out msg nelems': 8, 'dtype': 'Float'");
    assert_contains(COMMAND_OUTPUT(*state, path, "--format=html"), SECTION("collectives"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_section_with_nothing_to_say_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
