/* Kernel names lose their suffix and are demangled. The expected names are c++filt's. */
#include "support/dispatch_text.h"

static const Table *load_names(Fixture *fixture, const char *rows)
{
    return load_dispatches(fixture, strings_printf(fixture->engine->strings, "Index,KernelName\n%s", rows));
}

static void mangled_names_are_demangled_whatever_their_suffix(void **state)
{
    const Table *table = load_names(*state, "0,_Z4copyPdi\n1,_Z4copyPdi.kd\n2,_Z4copyPdi [clone .kd]\n"
                                            "3,_Z4copyPdi (.kd)\n4,_ZN2ck4gemmIfLi8EEEvPT_.kd\n");
    assert_column(table, "kernel",
                  COUNTERTOP_WITH_DEMANGLER
                      ? "copy(double*, int)|copy(double*, int)|copy(double*, int)|copy(double*, int)|"
                        "void ck::gemm<float, 8>(float*)"
                      : "_Z4copyPdi|_Z4copyPdi|_Z4copyPdi|_Z4copyPdi|_ZN2ck4gemmIfLi8EEEvPT_");
}

static void other_names_stay_as_they_are(void **state)
{
    const Table *table = load_names(*state, "0,f\n1,Pd.kd\n2,_Z\n3,_Z99cut.kd\n4,.kd\n5,_z4copyPdi\n");
    assert_column(table, "kernel", "f|Pd|_Z|_Z99cut|.kd|_z4copyPdi");
}

static void a_deeply_nested_name_is_survived(void **state)
{
    enum { POINTERS = 100000 };
    Text rows = {0};
    text_add(&rows, "0,_Z1f");
    text_repeat(&rows, 'P', POINTERS);
    text_add(&rows, "i\n");
    const Table *table = load_names(*state, text_string(&rows));
    assert_int_equal(strlen(cell_text(*state, table, "kernel", 0)), strlen("_Z1fi") + POINTERS);
    text_done(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(mangled_names_are_demangled_whatever_their_suffix),
        FIXTURE_TEST(other_names_stay_as_they_are),
        FIXTURE_TEST(a_deeply_nested_name_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
