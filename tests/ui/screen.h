/* An explorer with a grid for a screen: tests press keys and read the cells. */
#pragma once

#include "support/support.h"

#include <countertop/ui/explorer.h>

#define VCOPY SAMPLE("mi100-vcopy-channels.txt")
#define MIXBENCH SAMPLE("mi200-mixbench-timestamps.txt")
#define SPMZ SAMPLE("mummi-spmz-systemg.txt")
#define STREAM SAMPLE("mummi-stream-mira.txt")
#define GROUPS SAMPLE("power5-groups.txt")
#define ALL_SAMPLES PROJECT_FOLDER "/samples"

/* Lines of a screen with one pane. A negative one counts from the bottom. From HEADINGS on, they count as if
 * the band above the kernels, or the sentence above a heatmap, were not there. */
enum { HEADER = 0, TABS = 1, TITLE = 2, HEADINGS = 3, FIRST_ROW = 4, STATUS = -2, HINTS = -1, PROMPT = -1 };

/* The `*state` of a SCREEN_TEST, which runs in its scratch folder, at 80x24, with inline jobs. */
typedef struct Screen {
    Fixture *fixture;
    ExplorerSetup setup; /* for the next screen_open */
    const char *path;
    Explorer *explorer;
    Grid grid;
    Text transcript; /* the name of what is open, and on the next line the keys so far */
} Screen;

int screen_setup(void **state);
int screen_teardown(void **state);
#define SCREEN_TEST(test) cmocka_unit_test_setup_teardown(test, screen_setup, screen_teardown)

/* Replaces the explorer with one on a file or folder. */
void screen_open(Screen *screen, const char *path);
void screen_close(Screen *screen);
void screen_resize(Screen *screen, int width, int height);
/* Takes in what has finished, and draws a frame. */
void screen_refresh(Screen *screen);
/* Presses each character, or a named key such as {Enter}, with a frame after each. */
void press(Screen *screen, const char *keys);
/* The same with no frames between, as when keys are typed ahead. */
void press_at_once(Screen *screen, const char *keys);

/* The grid's row for one of those lines. */
int screen_y(const Screen *screen, int y);
/* The strings that these give live as long as the fixture. */
const char *screen_text(const Screen *screen);
/* One line, trimmed, with each run of spaces cut to one. */
const char *screen_line(const Screen *screen, int y);
/* The same for the line that has the cursor's ink. */
const char *cursor_line(const Screen *screen);
/* The cell that has the keyboard. */
const char *cursor_cell(const Screen *screen);
/* The first cell of `text` in a line. The test fails if the line lacks it. */
Glyph glyph_of(const Screen *screen, int y, const char *text);

#define assert_shows(screen, text) assert_contains(screen_text(screen), text)
#define assert_hides(screen, text) assert_lacks(screen_text(screen), text)
#define assert_line(screen, y, text) assert_contains(screen_line(screen, y), text)
#define assert_cursor(screen, text) assert_contains(cursor_line(screen), text)
#define assert_ink(screen, y, text, wanted) assert_int_equal(glyph_of(screen, y, text).ink, wanted)
