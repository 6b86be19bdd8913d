#include <countertop/term/terminal.h>

#include "description.h"
#include "keyboard.h"
#include "pace.h"
#include "painter.h"
#include "signals.h"

#include <countertop/base/host.h>
#include <countertop/base/memory.h>
#include <countertop/term/clipboard.h>

#include <errno.h>
#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <term.h>

/* Buttons, then motion while one is down, then reports in decimal. A terminal ignores those that it lacks. */
#define MOUSE_ON "\033[?1000h\033[?1002h\033[?1006h"
#define MOUSE_OFF "\033[?1006l\033[?1002l\033[?1000l"
#define STATUS_REQUEST "\033[5n"
/* Plain text, the whole screen scrolling, and the cursor on its last line. */
#define UNDO_DRAWING "\033[m\033[r\033[999H\033[K"

enum { LARGEST_SIDE = 4096 };

struct Terminal {
    SCREEN *screen;
    FILE *input;
    Keyboard keyboard;
    Painter *painter;
    Pace pace;
    Text warning;
    bool reports_mouse;
};

static void send_bytes(Span bytes)
{
    while (bytes.length > 0) {
        const ssize_t count = write(STDOUT_FILENO, bytes.bytes, bytes.length);
        if (count < 0 && errno != EINTR && errno != EAGAIN) return;
        if (count < 0) poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, -1);
        if (count > 0) bytes = (Span){bytes.bytes + count, bytes.length - (size_t)count};
    }
}

/* Appends a capability without its padding, which only tputs understands. */
static void append_control(Text *text, const char *control)
{
    if (control) text_append(text, (Span){control, strcspn(control, "$")});
}

static void prepare_exit_sequence(bool with_mouse)
{
    Text exit_sequence = {0};
    text_printf(&exit_sequence, "%s" UNDO_DRAWING, with_mouse ? MOUSE_OFF : "");
    append_control(&exit_sequence, enter_am_mode);
    append_control(&exit_sequence, cursor_normal);
    append_control(&exit_sequence, exit_ca_mode);
    signals_set_exit_sequence(text_span(&exit_sequence));
    text_done(&exit_sequence);
}

void terminal_report_mouse(Terminal *terminal, bool wanted)
{
    if (wanted == terminal->reports_mouse) return;
    terminal->reports_mouse = wanted;
    prepare_exit_sequence(true);
    send_bytes(span_of(wanted ? MOUSE_ON : MOUSE_OFF));
}

/* When curses lacks the memory to read an entry, it reports that there is none. So it is asked twice. */
static SCREEN *new_screen(const char *name, FILE *input)
{
    SCREEN *screen = NULL;
    for (int attempt = 0; attempt < 2 && !screen; attempt++) {
        errno = 0;
        screen = newterm(name, stdout, input);
        if (!screen) memory_check_errno();
    }
    return screen;
}

/* The entry goes through the environment, the only way that curses takes one from memory. */
static SCREEN *start_screen_as(const char *name, FILE *input)
{
    Text entry = {0};
    description_append(&entry, name);
    setenv("TERMINFO", text_string(&entry), true);
    text_done(&entry);
    return new_screen(name, input);
}

static bool start_screen(Terminal *terminal, const char *term, Error *error)
{
    /* Some shells export LINES and COLUMNS, which would override the terminal's true size. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    terminal->screen = term[0] ? new_screen(term, terminal->input) : NULL;
    /* The later ones are for a curses before 6.1, which reads only the host's entries. */
    const char *const stand_ins[] = {description_nearest(term), "xterm", "vt100"};
    for (size_t i = 0; !terminal->screen && i < COUNT_OF(stand_ins); i++) {
        terminal->screen = start_screen_as(stand_ins[i], terminal->input);
        if (terminal->screen)
            text_printf(&terminal->warning, "TERM=%s is unknown here; drawing as for %s", term, stand_ins[i]);
    }
    return (terminal->screen && cursor_address) ||
           error_input(error, NULL, 0,
                       "TERM=%s cannot show the explorer; --format text prints the view instead", term);
}

static Font font_of(const char *term, bool ascii)
{
    if (ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0) return FONT_ASCII;
    const Span name = span_of(term);
    return span_starts_with(name, "linux") || span_ends_with(name, ".linux") ? FONT_SMALL : FONT_FULL;
}

Terminal *terminal_open(bool ascii, Error *error)
{
    const char *term = getenv("TERM");
    if (!term) term = "";
    Terminal *terminal = memory_zeroed(1, sizeof *terminal);
    signals_catch();
    terminal->input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal->input)
        error_input(error, NULL, 0, "there is no keyboard to read; --format text prints the view instead");
    if (!terminal->input || !start_screen(terminal, term, error)) {
        terminal_close(terminal);
        return NULL;
    }
    prepare_exit_sequence(false);
    cbreak();
    noecho();
    nonl();
    idlok(stdscr, TRUE);
    typeahead(-1); /* or a frame would be left half drawn */
    terminal->keyboard = keyboard_on(fileno(terminal->input));
    terminal->painter = painter_new(font_of(term, ascii));
    return terminal;
}

static void leave_screen(Terminal *terminal)
{
    terminal_report_mouse(terminal, false);
    Event dropped;
    for (int left = 0;
         !terminal->keyboard.gone && (left = pace_linger_ms(&terminal->pace, host_clock())) > 0;)
        if (keyboard_read(&terminal->keyboard, left, &dropped) == RECEIVED_RECEIPT)
            pace_note_receipt(&terminal->pace, host_clock());
    endwin();
    signals_set_exit_sequence(span_of(""));
}

void terminal_close(Terminal *terminal)
{
    if (!terminal) return;
    if (terminal->screen) {
        leave_screen(terminal);
        delscreen(terminal->screen);
    }
    if (terminal->input && terminal->input != stdin) fclose(terminal->input);
    painter_delete(terminal->painter);
    text_done(&terminal->warning);
    free(terminal);
}

void terminal_pass_signal_on(void)
{
    signals_release();
}

const char *terminal_warning(const Terminal *terminal)
{
    return terminal->warning.length > 0 ? text_string(&terminal->warning) : NULL;
}

void terminal_prepare(const Terminal *terminal, Grid *grid)
{
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(MIN(size.ws_row, LARGEST_SIDE), MIN(size.ws_col, LARGEST_SIDE));
    grid_reset(grid, MAX(COLS, 0), MAX(LINES, 0));
    painter_describe(terminal->painter, grid);
}

void terminal_show(Terminal *terminal, const Grid *grid, const Theme *theme)
{
    painter_paint(terminal->painter, grid, theme);
    const bool typing = grid->caret_x >= 0;
    leaveok(stdscr, !typing);
    if (typing) wmove(stdscr, grid->caret_y, grid->caret_x);
    curs_set(typing);
    wrefresh(stdscr);
}

void terminal_ask_receipt(Terminal *terminal)
{
    if (pace_ask(&terminal->pace, host_clock())) send_bytes(span_of(STATUS_REQUEST));
}

int terminal_hold_ms(Terminal *terminal)
{
    return pace_hold_ms(&terminal->pace, host_clock());
}

void terminal_copy(Terminal *terminal, Span text)
{
    (void)terminal;
    Text sequence = {0};
    if (clipboard_append_sequence(&sequence, text)) send_bytes(text_span(&sequence));
    text_done(&sequence);
}

/* The next frame takes the screen back. */
static void suspend(Terminal *terminal)
{
    leave_screen(terminal);
    signals_stop();
    if (!signals_ask_to_end()) prepare_exit_sequence(false);
}

bool terminal_wait(Terminal *terminal, int other, int timeout_ms)
{
    struct pollfd watched[] = {
        {terminal->keyboard.descriptor, POLLIN, 0}, {STDOUT_FILENO, 0, 0}, {other, POLLIN, 0}};
    if (!terminal->keyboard.gone) signals_poll(watched, COUNT_OF(watched), timeout_ms);
    if (terminal->keyboard.gone ||
        ((watched[0].revents | watched[1].revents) & (POLLHUP | POLLERR | POLLNVAL)))
        signals_note_hang_up();
    if (signals_take_stop() && !signals_ask_to_end()) suspend(terminal);
    if (signals_ask_to_end()) return false;
    if (signals_take_repaint()) {
        reset_prog_mode(); /* after SIGSTOP, the shell has restored its own terminal modes */
        clearok(curscr, TRUE);
    }
    return true;
}

bool terminal_read(Terminal *terminal, Event *event)
{
    for (;;) {
        const Received received = keyboard_read(&terminal->keyboard, 0, event);
        if (received == RECEIVED_NOTHING) return false;
        if (received == RECEIVED_RECEIPT) pace_note_receipt(&terminal->pace, host_clock());
        if (received != RECEIVED_EVENT) continue;
        if (event->is_pointer || event->key != CONTROL('l')) return true;
        clearok(curscr, TRUE);
    }
}
