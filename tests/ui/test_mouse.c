/* Clicking, scrolling and dragging, and text on its way to the clipboard. */
#include "screen.h"

#include "explorer_state.h"

#include <countertop/base/utf8.h>
#include <countertop/term/clipboard.h>

static void point(Screen *screen, Gesture gesture, int x, int y)
{
    explorer_point(screen->explorer, (Pointer){gesture, x, y});
    screen_refresh(screen);
}

/* The first cell on screen at which the text, which must be ASCII, starts. */
static Pointer place_of(const Screen *screen, const char *text)
{
    Span rest = span_of(screen_text(screen));
    assert_shows(screen, text);
    Span line;
    for (int y = 0; span_next_line(&rest, &line); y++) {
        const char *found = memmem(line.bytes, line.length, text, strlen(text));
        if (found) return (Pointer){GESTURE_PRESS, (int)utf8_width(span_between(line.bytes, found)), y};
    }
    return (Pointer){0};
}

static void click(Screen *screen, const char *text, int right, int down)
{
    const Pointer place = place_of(screen, text);
    point(screen, GESTURE_PRESS, place.x + right, place.y + down);
    point(screen, GESTURE_RELEASE, place.x + right, place.y + down);
}

static void a_click_chooses_a_tab_a_row_and_a_column(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    click(screen, "Timeline", 3, 0);
    assert_line(screen, TITLE, "Timeline");
    click(screen, "1 Kernels", 0, 0);
    assert_line(screen, TITLE, "Kernels");
    click(screen, "<double, 256, 8u, 256u>", 0, 0);
    assert_string_equal(cursor_cell(screen), "benchmark_func<double, 256, 8u, 256u>");
    click(screen, "calls", 4, 2);
    assert_line(screen, STATUS, "2/167");
    assert_string_equal(cursor_cell(screen), "1");
}

static void a_tab_can_be_clicked_whatever_it_is_called(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    click(screen, "Heatmap", 3, 0);
    assert_line(screen, TITLE, "Heatmap");
}

static void the_wheel_scrolls_rows_and_pages(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    for (int i = 0; i < 10; i++) point(screen, GESTURE_WHEEL_DOWN, 10, 10);
    point(screen, GESTURE_WHEEL_UP, 10, 10);
    assert_line(screen, STATUS, "28/167");
    press(screen, "?");
    assert_shows(screen, "Moving");
    point(screen, GESTURE_WHEEL_DOWN, 10, 10);
    assert_hides(screen, "Moving");
}

static void a_click_gives_a_linked_pane_the_keyboard(void **state)
{
    Screen *screen = *state;
    screen_resize(screen, 120, 40);
    screen_open(screen, MIXBENCH);
    click(screen, "gpu0 q0", 0, 0);
    assert_line(screen, HINTS, "zoom");
}

static void a_click_chooses_a_cell_of_the_heatmap(void **state)
{
    Screen *screen = *state;
    screen_open(screen, VCOPY);
    press(screen, "2");
    click(screen, "20 22", 2, 3); /* a channel is a cell and a half wide */
    assert_shows(screen, "channel 21:");
    assert_line(screen, STATUS, "3/3");
}

/* 128 channels fold over four lines, under a heading of one. */
static void a_click_chooses_a_cell_of_a_folded_row(void **state)
{
    Screen *screen = *state;
    Text text = {0};
    text_add(&text, "Index,KernelName,BeginNs,EndNs");
    for (int channel = 0; channel < 128; channel++) text_printf(&text, ",TCC_REQ[%d]", channel);
    for (int row = 0; row < 2; row++) {
        text_add(&text, row == 0 ? "\n0,first,1000,5000" : "\n1,second,6000,7000");
        for (int channel = 0; channel < 128; channel++) text_printf(&text, ",%d", 1000 * row + channel);
    }
    text_add_char(&text, '\n');
    screen_open(screen, scratch_write(screen->fixture, "wide.csv", text_string(&text)));
    text_done(&text);
    press(screen, "2");
    click(screen, "second  ", 8, 1);
    assert_line(screen, STATUS, "2/2");
    assert_shows(screen, "channel 32: 1,032");
}

/* Two queues over 6,200 ns, which at 80 columns is 100 ns a cell. */
static Pointer open_timeline(Screen *screen)
{
    screen_open(screen,
                scratch_write(screen->fixture, "trace.csv",
                              "Index,KernelName,gpu-id,queue-id,BeginNs,EndNs\n0,first,0,0,1000,2000\n"
                              "1,second,0,0,2000,4000\n2,third,0,0,4100,7200\n"
                              "3,other,0,1,3000,3500\n"));
    press(screen, "3");
    Pointer origin = place_of(screen, "gpu0 q0");
    origin.x += 8;
    return origin;
}

static void a_click_chooses_a_dispatch_on_the_timeline(void **state)
{
    Screen *screen = *state;
    const Pointer origin = open_timeline(screen);
    /* Nearer to where the third starts, but inside the second. */
    point(screen, GESTURE_PRESS, origin.x + 28, origin.y - 1);
    assert_line(screen, STATUS, "second");
    click(screen, "gpu0 q1", 30, 0);
    assert_line(screen, STATUS, "other");
    click(screen, "gpu0 q0", 10, 0);
    assert_line(screen, STATUS, "first");
    click(screen, "duration", 0, 3);
    assert_line(screen, STATUS, "third");
}

static void dragging_marks_a_range_either_way(void **state)
{
    Screen *screen = *state;
    const Pointer origin = open_timeline(screen);
    point(screen, GESTURE_PRESS, origin.x + 24, origin.y);
    point(screen, GESTURE_DRAG, origin.x + 200, 0);
    assert_shows(screen, "marked 3.80 µs");
    point(screen, GESTURE_DRAG, origin.x + 10, origin.y);
    point(screen, GESTURE_RELEASE, origin.x + 10, origin.y);
    point(screen, GESTURE_DRAG, origin.x, origin.y);
    press(screen, "{Enter}");
    assert_line(screen, TITLE, "time >= 1us && time < 2.5us");
}

static void the_wheel_zooms_around_the_pointer(void **state)
{
    Screen *screen = *state;
    const Pointer origin = open_timeline(screen);
    point(screen, GESTURE_WHEEL_UP, origin.x + 30, origin.y);
    press(screen, "V{Enter}");
    assert_line(screen, TITLE, "time >= 1.001us && time < 5.134us");
}

static void any_gesture_anywhere_is_safe(void **state)
{
    Screen *screen = *state;
    uint64_t seed = 1;
    screen_open(screen, ALL_SAMPLES);
    for (int i = 0; i < 3000; i++) {
        if (i % 20 == 0)
            screen_resize(screen, 1 + (int)random_below(&seed, 150), 1 + (int)random_below(&seed, 45));
        if (i % 10 == 0) explorer_press(screen->explorer, (Key) "1234567po"[random_below(&seed, 9)]);
        point(screen, (Gesture)random_below(&seed, GESTURE_WHEEL_DOWN + 1),
              (int)random_below(&seed, (uint64_t)screen->grid.width + 2),
              (int)random_below(&seed, (uint64_t)screen->grid.height + 2));
    }
    assert_false(explorer_has_ended(screen->explorer, &(Error){0}));
}

static void copied_text_is_handed_over_once_and_whole(void **state)
{
    Screen *screen = *state;
    screen_open(screen, MIXBENCH);
    assert_true(explorer_copy(screen->explorer, span_of("3.36 ms"), "the cell"));
    screen_refresh(screen);
    assert_line(screen, STATUS, "Sent the cell to the clipboard");
    Text text = explorer_take_copied(screen->explorer);
    assert_string_equal(text_string(&text), "3.36 ms");
    text_repeat(&text, 'x', CLIPBOARD_MOST_BYTES);
    assert_false(explorer_copy(screen->explorer, text_span(&text), "the view"));
    screen_refresh(screen);
    assert_line(screen, STATUS, "Too long for the clipboard");
    assert_int_equal(explorer_take_copied(screen->explorer).length, 0);
    text_done(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(a_click_chooses_a_tab_a_row_and_a_column),
        SCREEN_TEST(a_tab_can_be_clicked_whatever_it_is_called),
        SCREEN_TEST(the_wheel_scrolls_rows_and_pages),
        SCREEN_TEST(a_click_gives_a_linked_pane_the_keyboard),
        SCREEN_TEST(a_click_chooses_a_cell_of_the_heatmap),
        SCREEN_TEST(a_click_chooses_a_cell_of_a_folded_row),
        SCREEN_TEST(a_click_chooses_a_dispatch_on_the_timeline),
        SCREEN_TEST(dragging_marks_a_range_either_way),
        SCREEN_TEST(the_wheel_zooms_around_the_pointer),
        SCREEN_TEST(any_gesture_anywhere_is_safe),
        SCREEN_TEST(copied_text_is_handed_over_once_and_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
