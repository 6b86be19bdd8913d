/* The GPUs that --machine can name. */
#include "support/support.h"

static double figure(const Machine *machine, ConstantId id)
{
    assert_true(value_is_number(machine->constants[id].value));
    return value_to_real(machine->constants[id].value);
}

static void a_known_gpu_settles_doubts_and_keeps_ceilings(void **state)
{
    Fixture *fixture = *state;
    Machine machine = {"MI300"};
    machine.constants[CONSTANT_XCD_COUNT] = (Constant){value_integer(1), "sysinfo.csv", true};
    machine.constants[CONSTANT_MEASURED_HBM] = (Constant){value_integer(4000), "roofline.csv"};
    assert_true(machine_apply_known(&machine, fixture->engine->strings, "mi300x_a1", &fixture->task.error));
    assert_string_equal(machine.model, "MI300X");
    assert_ptr_equal(machine.constants[CONSTANT_ARCH].value.text,
                     strings_intern_text(fixture->engine->strings, "gfx942"));
    assert_near(figure(&machine, CONSTANT_XCD_COUNT), 8, 0);
    assert_false(machine.constants[CONSTANT_XCD_COUNT].doubtful);
    assert_string_equal(machine.constants[CONSTANT_XCD_COUNT].source, "the known MI300X");
    assert_near(figure(&machine, CONSTANT_MEASURED_HBM), 4000, 0);
}

static void every_gpu_divides_evenly_among_its_dies(void **state)
{
    Fixture *fixture = *state;
    size_t count = 0;
    for (; known_gpu_name(count); count++) {
        Machine machine = {0};
        assert_true(machine_apply_known(&machine, fixture->engine->strings, known_gpu_name(count),
                                        &fixture->task.error));
        assert_string_equal(machine.model, known_gpu_name(count));
        const int dies = (int)figure(&machine, CONSTANT_XCD_COUNT);
        assert_int_equal((int)figure(&machine, CONSTANT_CU_COUNT) % dies, 0);
        assert_int_equal((int)figure(&machine, CONSTANT_SE_COUNT) % dies, 0);
        assert_int_equal((int)figure(&machine, CONSTANT_L2_CHANNELS) % (16 * dies), 0);
    }
    assert_true(count >= 12);
}

static void an_unknown_name_lists_the_choices(void **state)
{
    Fixture *fixture = *state;
    Machine machine = {0};
    assert_false(machine_apply_known(&machine, fixture->engine->strings, "MI300", &fixture->task.error));
    assert_int_equal(fixture->task.error.kind, ERROR_USAGE);
    assert_contains(fixture->task.error.message, "no known GPU 'MI300'; the choices are MI50, MI60, MI100");
    assert_null(machine.model);
    assert_true(machine_apply_known(&machine, fixture->engine->strings, "MI350", &fixture->task.error));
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
