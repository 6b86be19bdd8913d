/* Linked into the program, this types a key each time that the explorer comes to rest, and keeps that screen.
 * So a run on a real terminal, with real threads, has one right outcome. It allocates nothing. */
#include "ledger.h"

#include <countertop/base/utf8.h>
#include <countertop/term/terminal.h>
#include <countertop/ui/keymap.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*): the linker's names
void __real_terminal_show(Terminal *terminal, const Grid *grid, const Theme *theme);
bool __real_terminal_wait(Terminal *terminal, int other, int timeout_ms);

enum { MOST_KEY_BYTES = 4096, MOST_CELLS = 8192 };

static char script[MOST_KEY_BYTES];
static Span keys;
static bool is_key_due;
static char screen[MOST_CELLS];
static size_t screen_length;

void __wrap_terminal_show(Terminal *terminal, const Grid *grid, const Theme *theme)
{
    screen_length = 0;
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const uint32_t character = grid_at(grid, x, y).character;
            screen[screen_length++] = ascii_for(character ? character : ' ');
        }
        screen[screen_length++] = grid->ascii ? '\r' : '\n';
    }
    __real_terminal_show(terminal, grid, theme);
}

/* Nothing answers at the other end. */
void __wrap_terminal_ask_receipt(Terminal *terminal)
{
}

bool __wrap_terminal_wait(Terminal *terminal, int other, int timeout_ms)
{
    if (timeout_ms >= 0) return __real_terminal_wait(terminal, other, timeout_ms);
    if (!keys.bytes)
        keys = (Span){script, (size_t)read(open(KEYS_FILE, O_RDONLY | O_CLOEXEC), script, sizeof script)};
    const int file = open(SCREENS_FILE, O_WRONLY | O_APPEND | O_CLOEXEC);
    is_key_due = write(file, screen, screen_length) > 0 && keys.length > 0;
    close(file);
    return is_key_due;
}

/* What stands between « and » is typed at once, which saves frames. */
bool __wrap_terminal_read(Terminal *terminal, Event *event)
{
    static bool is_in_burst;
    if (!is_key_due) return false;
    Key key = utf8_next(&keys);
    if (key == U'«') {
        is_in_burst = true;
        key = utf8_next(&keys);
    }
    Span name;
    if (key == '{' && !(span_next_part(&keys, '}', &name) && key_parse(name, &key))) abort();
    if (span_starts_with(keys, "»")) {
        is_in_burst = false;
        utf8_next(&keys);
    }
    is_key_due = is_in_burst;
    *event = (Event){.key = key};
    return true;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*)
