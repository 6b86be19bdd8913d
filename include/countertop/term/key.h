/* A key is a Unicode character, a control character, or one of these. */
#pragma once

#include <stdint.h>

typedef uint32_t Key;

#define CONTROL(letter) ((Key)(letter) - 'a' + 1)

enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1B,
    PRESS_BACKSPACE = 0x7F,
    PRESS_UP = 0x110000, /* past the last character */
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_HOME,
    PRESS_END,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_DELETE,
    PRESS_BACK_TAB,
};
