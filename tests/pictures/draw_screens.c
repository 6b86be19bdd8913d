/* Draws the explorer's screens that the documents show.
 *
 *   draw_screens FOLDER
 */
#include "grid_svg.h"
#include "ui/screen.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct Picture {
    const char *file;
    int width;
    int height;
    const char *keys;
} Picture;

static const Picture pictures[] = {{"explorer.svg", 132, 50, ""}, {"channels.svg", 132, 21, "2]g"}};

static bool draw(Screen *screen, const Picture *picture, int folder)
{
    screen_resize(screen, picture->width, picture->height);
    screen_open(screen, SAMPLE("synthetic-mi300x"));
    press(screen, picture->keys);
    Text svg = {0};
    grid_append_svg(&svg, &screen->grid, explorer_theme(screen->explorer));
    const int file = openat(folder, picture->file, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    const bool done =
        file >= 0 && write(file, svg.bytes, svg.length) == (ssize_t)svg.length && close(file) == 0;
    if (!done) perror(picture->file);
    text_done(&svg);
    return done;
}

int main(int count, char **arguments)
{
    const int folder = count == 2 ? open(arguments[1], O_RDONLY | O_DIRECTORY) : -1;
    void *screen = NULL;
    if (folder < 0 || screen_setup(&screen) != 0) {
        fputs("usage: draw_screens FOLDER\n", stderr);
        return 2;
    }
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(pictures); i++) done = draw(screen, &pictures[i], folder);
    return screen_teardown(&screen) == 0 && done ? EXIT_SUCCESS : EXIT_FAILURE;
}
