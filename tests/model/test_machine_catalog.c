/* The GPUs that --machine can name. */
#include "support/support.h"

#include <countertop/model/machine_catalog.h>

static double figure(const Machine *machine, const char *name)
{
    assert_true(value_is_number(machine_value(machine, name)));
    return value_to_real(machine_value(machine, name));
}

static void a_known_gpu_settles_doubts_and_keeps_ceilings(void **state)
{
    Fixture *fixture = *state;
    Machine machine = {"MI300"};
    machine_put(&machine,
                (Constant){value_integer(1),
                           constant_named(engine_machines(fixture->engine), span_of("xcd_count"), NULL),
                           "sysinfo.csv", true});
    machine_put(&machine,
                (Constant){value_integer(4000),
                           constant_named(engine_machines(fixture->engine), span_of("measured_hbm"), NULL),
                           "roofline.csv"});
    assert_true(machine_apply_known(&machine, fixture->engine, "mi300x_a1", &fixture->task.error));
    assert_string_equal(machine.model, "MI300X");
    assert_ptr_equal(machine_find(&machine, "arch")->value.text,
                     strings_intern_text(fixture->engine->strings, "gfx942"));
    assert_near(figure(&machine, "xcd_count"), 8, 0);
    assert_false(machine_find(&machine, "xcd_count")->doubtful);
    assert_string_equal(machine_find(&machine, "xcd_count")->source, "the known MI300X");
    assert_near(figure(&machine, "measured_hbm"), 4000, 0);
}

static void every_gpu_divides_evenly_among_its_dies(void **state)
{
    Fixture *fixture = *state;
    size_t count = 0;
    const MachineCatalog *catalog = engine_machines(fixture->engine);
    for (; count < catalog->machines.count; count++) {
        Machine machine = {0};
        assert_true(machine_apply_known(&machine, fixture->engine,
                                        catalog->machines.items[count].machine.model, &fixture->task.error));
        assert_string_equal(machine.model, catalog->machines.items[count].machine.model);
        const int dies = (int)figure(&machine, "xcd_count");
        assert_int_equal((int)figure(&machine, "cu_count") % dies, 0);
        assert_int_equal((int)figure(&machine, "se_count") % dies, 0);
        assert_int_equal((int)figure(&machine, "l2_channels") % (16 * dies), 0);
    }
    assert_true(count >= 12);
}

static void an_unknown_name_lists_the_choices(void **state)
{
    Fixture *fixture = *state;
    Machine machine = {0};
    assert_false(machine_apply_known(&machine, fixture->engine, "MI300", &fixture->task.error));
    assert_int_equal(fixture->task.error.kind, ERROR_USAGE);
    assert_contains(fixture->task.error.message, "no known GPU 'MI300'; the choices are MI50, MI60, MI100");
    assert_null(machine.model);
    assert_true(machine_apply_known(&machine, fixture->engine, "MI350", &fixture->task.error));
    assert_string_equal(machine.model, "MI350X");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_known_gpu_settles_doubts_and_keeps_ceilings),
        FIXTURE_TEST(every_gpu_divides_evenly_among_its_dies),
        FIXTURE_TEST(an_unknown_name_lists_the_choices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
