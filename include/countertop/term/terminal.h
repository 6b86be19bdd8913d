/* The terminal: copies a grid out, and reads keys and signals. Use it from one thread, and open only one. */
#pragma once

#include <countertop/draw/grid.h>
#include <countertop/term/key.h>

typedef struct Terminal Terminal;

/* Keys come from the controlling terminal, so that standard input may be data. */
Terminal *terminal_open(bool ascii, Error *error);
/* Restores the terminal. If a signal ended the session, it then takes its usual course. */
void terminal_close(Terminal *terminal);

/* Blanks the grid at the terminal's present size. */
void terminal_prepare(const Terminal *terminal, Grid *grid);
void terminal_show(Terminal *terminal, const Grid *grid, const Theme *theme);

/* Sleeps until a key, a signal, `other` becoming readable, or the timeout (-1 for none). False once the
 * terminal has gone or a signal asks the program to end. */
bool terminal_wait(Terminal *terminal, int other, int timeout_ms);
/* False if no key is waiting. */
bool terminal_read_key(Terminal *terminal, Key *key);
