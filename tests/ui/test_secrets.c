/* The explorer shows nothing of a trace's metadata. */
#include "screen.h"

/* The files have this wherever a field is not read. */
#define SECRET "hunter2"

static void no_pane_or_page_shows_a_secret(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    Screen *screen = *state;
    static const char *const keys[] = {"", "i", "{Esc}I", "{Esc}!", "{Esc}{Enter}", "i", "{Esc}{Esc}"};
    const char *const paths[] = {CASE("traces/secrets"), CASE("traces/secrets/a.json")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        screen_open(screen, paths[i]);
        screen_resize(screen, 160, 70);
        press(screen, "I");
        assert_shows(screen, "NVIDIA Z9");
        press(screen, "{Esc}");
        for (int pane = '1'; pane <= '9'; pane++) {
            press(screen, (char[]){(char)pane, '\0'});
            for (size_t k = 0; k < COUNT_OF(keys); k++) {
                press(screen, keys[k]);
                assert_hides(screen, SECRET);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {SCREEN_TEST(no_pane_or_page_shows_a_secret)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
