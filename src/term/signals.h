/* Signals, while the terminal is the program's. Those that ask it to end, stop or repaint are noted for the
 * next wait. Any other that would kill it removes any half-written file and restores the terminal there and
 * then. */
#pragma once

#include <countertop/base/text.h>

#include <poll.h>

/* Call it before curses starts, which then sets no handlers of its own. It notes the terminal's modes. */
void signals_catch(void);
/* What a handler must write to leave the screen; empty while the terminal is as it was found. */
void signals_set_exit_sequence(Span exit_sequence);
/* Does not return if the program was asked to end. */
void signals_release(void);

/* Like poll, but it returns at once if a signal has been noted and not yet taken. */
int signals_poll(struct pollfd *watched, size_t count, int timeout_ms);
/* For a hang-up that came with no signal. */
void signals_note_hang_up(void);
bool signals_ask_to_end(void);
bool signals_take_stop(void);
/* After a resize, and after being continued. */
bool signals_take_repaint(void);
/* Stops the program until it is in the foreground again, or asked to end. */
void signals_stop(void);
