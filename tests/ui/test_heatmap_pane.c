/* The heatmap with many channels and many rows. */
#include "screen.h"

enum { NO_CHANNEL = -1, HOTTEST_INK = INK_DIVERGING + DIVERGING_STEPS - 1 };

typedef struct Wide {
    int channels;
    int dispatches; /* of as many kernels, up to 40, the first of them longest */
    int hot_dispatch;
    int hot_channel; /* has 8 times the others' 1,000 requests there */
    int absent_channel;
} Wide;

static void open_wide(Screen *screen, Wide wide)
{
    Text csv = {0};
    text_add(&csv, "Index,KernelName,BeginNs,EndNs");
    for (int channel = 0; channel < wide.channels; channel++)
        if (channel != wide.absent_channel) text_printf(&csv, ",TCC_REQ[%d]", channel);
    for (int i = 0; i < wide.dispatches; i++) {
        text_printf(&csv, "\n%d,kernel_%d,%d,%d", i, i % 40, 100 * (i + 1), 100 * (i + 1) + 90 - i % 40);
        for (int channel = 0; channel < wide.channels; channel++)
            if (channel != wide.absent_channel)
                text_add(&csv, i == wide.hot_dispatch && channel == wide.hot_channel ? ",8000" : ",1000");
    }
    text_add_char(&csv, '\n');
    screen_open(screen, scratch_write(screen->fixture, "wide.csv", text_string(&csv)));
    text_done(&csv);
}

/* The half cells in that ink above the legend. */
static int halves_in(const Screen *screen, int ink)
{
    int count = 0;
    for (int y = HEADINGS; y < screen->grid.height && !strstr(screen_line(screen, y), "against"); y++) {
        for (int x = 0; x < screen->grid.width; x++) {
            const Glyph glyph = grid_at(&screen->grid, x, y);
            if (glyph.character == ' ') continue;
            const bool half = glyph.character == U'▌' || glyph.character == U'▐';
            count += (glyph.ink == ink) * (half ? 1 : 2) + (glyph.paper == ink) * (half ? 1 : 2);
        }
    }
    return count;
}

static void every_channel_shows_at_every_width(void **state)
{
    static const int counts[] = {16, 32, 61, 128, 256};
    Screen *screen = *state;
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        const int count = counts[i / 2];
        screen->grid.few_colours = i % 2 == 1;
        open_wide(screen, (Wide){count, 1, 0, count - 1, 3});
        press(screen, "2");
        for (int width = 40; width <= 200; width++) {
            screen_resize(screen, width, 24);
            const int hot = halves_in(screen, HOTTEST_INK);
            const int even = halves_in(screen, INK_DIVERGING + DIVERGING_STEPS / 2);
            /* The cursor takes one cell of the others, of which channel 3 is not in the file. */
            if (hot == 0 || even != (count - 2) * hot - 2)
                fail_msg("%d and %d half cells:\n%s", hot, even, screen_text(screen));
        }
    }
}

static void the_camping_kernel_is_found_in_two_keys(void **state)
{
    Screen *screen = *state;
    open_wide(screen, (Wide){128, 40, 37, 5, NO_CHANNEL});
    press(screen, "2");
    assert_shows(screen, "Hot: channel 5 has 7.59× the mean in kernel_37.");
    assert_hides(screen, "\n kernel_37");
    press(screen, "]");
    assert_cursor(screen, "kernel_37");
    assert_cursor(screen, "7.59× 58.7 % 5"); /* 8 / (135 / 128), and 7 / sqrt(128) over the same mean */
    assert_shows(screen, "highest: channel 5 with 8,000");
    press(screen, "1");
    assert_cursor(screen, "kernel_37");
}

static void the_cursor_does_not_hide_a_hot_channel(void **state)
{
    Screen *screen = *state;
    open_wide(screen, (Wide){128, 40, 0, 1, NO_CHANNEL});
    press(screen, "2");
    assert_int_equal(glyph_of(screen, FIRST_ROW + 1, "◆").paper, HOTTEST_INK);
}

static void the_overview_leads_to_one_hot_dispatch(void **state)
{
    Screen *screen = *state;
    open_wide(screen, (Wide){32, 3000, 2990, 20, NO_CHANNEL});
    press(screen, "2vv");
    assert_int_equal(halves_in(screen, HOTTEST_INK), 0);
    press(screen, "o");
    assert_int_equal(halves_in(screen, HOTTEST_INK), 2);
    press(screen, "G");
    assert_cursor(screen, "2990 kernel_30");
}

static void one_key_folds_the_xcds(void **state)
{
    Screen *screen = *state;
    open_wide(screen, (Wide){128, 2, 0, 37, NO_CHANNEL});
    press(screen, ":machine MI300X{Enter}2");
    assert_shows(screen, "XCD 6-7");
    press(screen, "$f");
    assert_shows(screen, "XCD 7: 16,000");
    assert_shows(screen, "highest: XCD 2 with 23,000");
    press(screen, "f");
    assert_shows(screen, "channel 112 (XCD 7): 1,000");
}

static void a_row_opens_into_every_counter(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2c");
    assert_line(screen, TITLE, "of dispatch 0 every counter");
    assert_cursor(screen, "TCC_HIT");
    assert_shows(screen, "channel 0: 47");
    press(screen, "j{Enter}");
    assert_line(screen, TITLE, "TCC_MISS[*] by dispatch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(every_channel_shows_at_every_width),
        SCREEN_TEST(the_camping_kernel_is_found_in_two_keys),
        SCREEN_TEST(the_cursor_does_not_hide_a_hot_channel),
        SCREEN_TEST(the_overview_leads_to_one_hot_dispatch),
        SCREEN_TEST(one_key_folds_the_xcds),
        SCREEN_TEST(a_row_opens_into_every_counter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
