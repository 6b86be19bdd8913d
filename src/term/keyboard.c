#include "keyboard.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>
#include <countertop/base/utf8.h>

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum {
    NO_BYTE = -1,
    ESCAPE_DELAY_MS = 50,
    LONGEST_ESCAPE_DELAY_MS = 5000,
    SEQUENCE_DELAY_MS = 500, /* for the rest of what has clearly begun, which a link may split */
    LONGEST_SEQUENCE = 64,
    MOST_PARAMETERS = 3,
    LARGEST_PARAMETER = 99999,
};

Keyboard keyboard_on(int descriptor)
{
    const char *text = getenv("ESCDELAY");
    const Value delay = number_parse_whole(span_of(text ? text : ""), DECIMAL_POINT);
    const bool chosen = delay.tag == VALUE_INTEGER && delay.integer > 0;
    return (Keyboard){descriptor, chosen ? (int)MIN(delay.integer, LONGEST_ESCAPE_DELAY_MS) : ESCAPE_DELAY_MS,
                      NO_BYTE};
}

static int next_byte(Keyboard *keyboard, int timeout_ms)
{
    const int early = keyboard->put_back;
    keyboard->put_back = NO_BYTE;
    if (early != NO_BYTE) return early;
    if (keyboard->gone || poll(&(struct pollfd){keyboard->descriptor, POLLIN, 0}, 1, timeout_ms) <= 0)
        return NO_BYTE;
    unsigned char byte = 0;
    const ssize_t count = read(keyboard->descriptor, &byte, 1);
    keyboard->gone = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    return count == 1 ? byte : NO_BYTE;
}

static Received give_key(Key key, Event *event)
{
    *event = (Event){.key = key};
    return RECEIVED_EVENT;
}

/* Ctrl, Alt and Shift change nothing. Columns and rows count from 1. */
static Received give_pointer(int code, int column, int row, bool released, Event *event)
{
    enum { MODIFIERS = 4 | 8 | 16, FIRST_BUTTON = 0, NO_BUTTON = 3, MOVED = 32, WHEEL = 64 };
    Gesture gesture = GESTURE_RELEASE;
    switch (code & ~MODIFIERS) {
    case FIRST_BUTTON: gesture = released ? GESTURE_RELEASE : GESTURE_PRESS; break;
    case NO_BUTTON: break;
    case MOVED: gesture = GESTURE_DRAG; break;
    case WHEEL: gesture = GESTURE_WHEEL_UP; break;
    case WHEEL + 1: gesture = GESTURE_WHEEL_DOWN; break;
    default: return RECEIVED_OTHER;
    }
    *event = (Event){true, .pointer = {gesture, column - 1, row - 1}};
    return column > 0 && row > 0 ? RECEIVED_EVENT : RECEIVED_OTHER;
}

/* The older report, which screen 4 sends: three bytes, each a number after a space. */
static Received read_byte_pointer(Keyboard *keyboard, Event *event)
{
    int numbers[3];
    for (size_t i = 0; i < COUNT_OF(numbers); i++) numbers[i] = next_byte(keyboard, SEQUENCE_DELAY_MS) - ' ';
    return give_pointer(numbers[0], numbers[1], numbers[2], false, event);
}

static Received give_named_key(int final, int number, Event *event)
{
    static const struct {
        char final;
        int number; /* of those that end in a tilde */
        Key key;
    } keys[] = {{'A', 0, PRESS_UP},      {'B', 0, PRESS_DOWN},      {'C', 0, PRESS_RIGHT},
                {'D', 0, PRESS_LEFT},    {'H', 0, PRESS_HOME},      {'F', 0, PRESS_END},
                {'M', 0, PRESS_ENTER},   {'Z', 0, PRESS_BACK_TAB},  {'~', 1, PRESS_HOME},
                {'~', 7, PRESS_HOME},    {'~', 4, PRESS_END},       {'~', 8, PRESS_END},
                {'~', 5, PRESS_PAGE_UP}, {'~', 6, PRESS_PAGE_DOWN}, {'~', 3, PRESS_DELETE}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].final == final && (final != '~' || keys[i].number == number))
            return give_key(keys[i].key, event);
    return RECEIVED_OTHER;
}

/* What follows Esc [ or Esc O: numbers between semicolons, and a final letter. */
static Received read_sequence(Keyboard *keyboard, int opener, Event *event)
{
    int byte = next_byte(keyboard, SEQUENCE_DELAY_MS);
    if (opener == '[' && byte == 'M') return read_byte_pointer(keyboard, event);
    if (opener == '[' && byte == '[') { /* a function key of the Linux console */
        next_byte(keyboard, SEQUENCE_DELAY_MS);
        return RECEIVED_OTHER;
    }
    const bool pointing = byte == '<';
    int numbers[MOST_PARAMETERS] = {0};
    size_t place = 0;
    for (int length = 0; byte >= '0' && byte <= '?' && length < LONGEST_SEQUENCE; length++) {
        place += byte == ';';
        if (is_digit((char)byte) && place < MOST_PARAMETERS)
            numbers[place] = MIN(numbers[place] * 10 + byte - '0', LARGEST_PARAMETER);
        byte = next_byte(keyboard, SEQUENCE_DELAY_MS);
    }
    if (byte < ' ') keyboard->put_back = byte;
    if (pointing && (byte == 'M' || byte == 'm'))
        return give_pointer(numbers[0], numbers[1], numbers[2], byte == 'm', event);
    return opener == '[' && byte == 'n' ? RECEIVED_RECEIPT : give_named_key(byte, numbers[0], event);
}

static Received read_character(Keyboard *keyboard, int lead, Event *event)
{
    char bytes[4] = {(char)lead};
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : lead >= 0xC0 ? 2 : 1;
    for (size_t i = 1; i < length; i++) {
        const int byte = next_byte(keyboard, SEQUENCE_DELAY_MS);
        if (byte == NO_BYTE || (byte & 0xC0) != 0x80) {
            keyboard->put_back = byte;
            return RECEIVED_OTHER;
        }
        bytes[i] = (char)byte;
    }
    Span character = {bytes, length};
    return utf8_is_valid(character) ? give_key(utf8_next(&character), event) : RECEIVED_OTHER;
}

Received keyboard_read(Keyboard *keyboard, int timeout_ms, Event *event)
{
    const int byte = next_byte(keyboard, timeout_ms);
    if (byte == NO_BYTE) return RECEIVED_NOTHING;
    if (byte == '\n') return give_key(PRESS_ENTER, event);
    if (byte == '\b') return give_key(PRESS_BACKSPACE, event);
    if (byte != PRESS_ESCAPE) return read_character(keyboard, byte, event);
    const int second = next_byte(keyboard, keyboard->escape_delay_ms);
    if (second == '[' || second == 'O') return read_sequence(keyboard, second, event);
    if (second == '\t') return give_key(PRESS_BACK_TAB, event); /* on the Linux console */
    keyboard->put_back = second;
    return give_key(PRESS_ESCAPE, event);
}
