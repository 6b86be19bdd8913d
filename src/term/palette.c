#include "palette.h"

#include <countertop/base/memory.h>

enum { BASIC = 8, FIRST_OF_CUBE = 16, FIRST_GREY = 232, INDEXED = 256, DIRECT = 1 << 24 };

typedef struct Rgb {
    int red;
    int green;
    int blue;
} Rgb;

static int cube_level(int step)
{
    return step == 0 ? 0 : 55 + 40 * step;
}

static Rgb rgb_of(int colour)
{
    const int grey = 8 + 10 * (colour - FIRST_GREY);
    if (colour >= FIRST_GREY) return (Rgb){grey, grey, grey};
    const int cube = colour - FIRST_OF_CUBE;
    if (cube >= 0) return (Rgb){cube_level(cube / 36), cube_level(cube / 6 % 6), cube_level(cube % 6)};
    return (Rgb){colour & 1 ? 255 : 85, colour & 2 ? 255 : 85, colour & 4 ? 255 : 85};
}

/* Keeps the hue. A middle grey has none, and would vanish as black or white on some background. */
static int nearest_basic(Rgb rgb)
{
    const int most = MAX(rgb.red, MAX(rgb.green, rgb.blue));
    const int least = MIN(rgb.red, MIN(rgb.green, rgb.blue));
    if (most == least) return most < 40 ? 0 : most > 200 ? BASIC - 1 : -1;
    const int middle = least + (most - least) * 3 / 4;
    return (rgb.red >= middle) | (rgb.green >= middle) << 1 | (rgb.blue >= middle) << 2;
}

int palette_fit(int colour, int available)
{
    if (colour < BASIC) return colour;
    const Rgb rgb = rgb_of(colour);
    if (available >= DIRECT) return MAX(rgb.red << 16 | rgb.green << 8 | rgb.blue, BASIC);
    return available >= INDEXED ? colour : nearest_basic(rgb);
}
