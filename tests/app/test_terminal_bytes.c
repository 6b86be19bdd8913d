/* What passes between the program and a terminal: colours, keys, the mouse, the clipboard and receipts. */
#include "pseudo_terminal.h"

#include <countertop/term/clipboard.h>
#include <countertop/term/terminal.h>

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define REQUEST "\033[5n"
#define RECEIPT "\033[0n"

static const char *first_screen(Link *link, const char *settings, const char *options)
{
    link_start(link, settings, strings_printf(link->fixture->engine->strings, "%s '" MIXBENCH "'", options));
    return link_await(link, "1/167");
}

/* Few hosts have these two entries. */
static void compile_terminals(Link *link)
{
    scratch_write(link->fixture, "entries",
                  "direct|direct colour,\n\tcolors#0x1000000, pairs#0x10000, RGB, ccc@, initc@,\n"
                  "\tsetaf=\\E[38;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%dm,\n"
                  "\tsetab=\\E[48;2;%p1%{65536}%/%d;%p1%{256}%/%{255}%&%d;%p1%{255}%&%dm, use=xterm,\n"
                  "sixteen|16 colours,\n\tcolors#16, pairs#256, use=xterm-256color,\n");
    if (system(strings_printf(link->fixture->engine->strings, "cd '%s' && tic -x -o . entries 2>tic.out",
                              link->fixture->folder)) != 0)
        skip();
}

static void colours_fit_the_terminal(void **state)
{
    Link *link = *state;
    scratch_write(link->fixture, "red.theme", "color brand 196 on 21/12\n");
    const char *screen = first_screen(link, "", "--theme red.theme");
    assert_contains(screen, "\033[38;5;196m\033[48;5;21m countertop");
    screen = first_screen(link, "TERM=xterm", "--theme red.theme");
    assert_contains(screen, "\033[31m\033[44m countertop");
    assert_lacks(screen, "8;5;");
    compile_terminals(link);
    screen = first_screen(link, "TERM=sixteen TERMINFO=.", "--theme red.theme");
    assert_contains(screen, "\033[31m\033[104m countertop");
    assert_lacks(screen, "8;5;");
    screen = first_screen(link, "TERM=direct TERMINFO=.", "--theme red.theme");
    assert_contains(screen, "\033[38;2;255;0;0m\033[48;2;0;0;255m countertop");
}

static void the_background_is_the_terminals_unless_a_theme_has_its_own(void **state)
{
    link_start(*state, "", "'" MIXBENCH "'");
    link_await(*state, "Channels");
    link_await(*state, "m3\033");
    assert_lacks(link_await(*state, "Timeline"), "8;5;");
    assert_contains(first_screen(*state, "", "--theme light"), "\033[38;5;235m\033[48;5;231m Timeline");
    assert_contains(first_screen(*state, "TERM=screen", ""), ";7m");
    assert_contains(first_screen(*state, "NO_COLOR=", ""), "8;5;");
}

/* A host's own entry for xterm-256color would also save the window's title. */
static void the_stand_in_for_an_unknown_terminal_needs_no_database(void **state)
{
    link_start(*state, "TERM=no-such-terminal", "'" MIXBENCH "'");
    const char *screen = link_await(*state, "167 kernels");
    assert_contains(screen, "\033[?1049h");
    assert_contains(screen, "\033[38;5;37m");
    assert_lacks(screen, "\033[22;0;0t");
}

static void it_survives_every_size_and_an_empty_result(void **state)
{
    static const int sides[] = {1, 2, 3, 5, 9, 17, 36, 121};
    Link *link = *state;
    first_screen(link, "", "");
    link_type(link, "j");
    for (size_t i = 0; i < 2 * COUNT_OF(sides) * COUNT_OF(sides); i++) {
        if (i == COUNT_OF(sides) * COUNT_OF(sides)) link_type(link, "/no such kernel\r");
        link_await(link, REQUEST);
        link_resize(link, sides[i % COUNT_OF(sides)], sides[i / COUNT_OF(sides) % COUNT_OF(sides)]);
        link_type(link, RECEIPT "\t");
    }
    link_resize(link, 80, 24);
    link_type(link, RECEIPT RECEIPT "1");
    link_await(link, "Nothing matches.");
}

/* Writes a line for each event, and leaves at q. */
static void echo_events(const char *unused)
{
    Terminal *terminal = terminal_open(false, &(Error){0});
    dprintf(STDOUT_FILENO, "ready");
    for (Event event = {0}; event.key != 'q' && terminal_wait(terminal, -1, -1);) {
        while (terminal_read(terminal, &event))
            if (event.is_pointer)
                dprintf(STDOUT_FILENO, "<%d %d %d>", event.pointer.gesture, event.pointer.x, event.pointer.y);
            else
                dprintf(STDOUT_FILENO, "<%x>", event.key);
    }
    terminal_close(terminal);
}

static void assert_key(Link *link, const char *bytes, Key key)
{
    link_type(link, bytes);
    assert_string_equal(link_await(link, ">"), strings_printf(link->fixture->engine->strings, "<%x>", key));
}

static void keys_are_known_in_any_spelling(void **state)
{
    static const struct {
        const char *bytes;
        Key key;
    } keys[] = {{"\033[A", PRESS_UP},
                {"\033OA", PRESS_UP},
                {"\033[1;5B", PRESS_DOWN},
                {"\033[H", PRESS_HOME},
                {"\033[1~", PRESS_HOME},
                {"\033[7~", PRESS_HOME},
                {"\033OF", PRESS_END},
                {"\033[6~", PRESS_PAGE_DOWN},
                {"\033[Z", PRESS_BACK_TAB},
                {"\033\t", PRESS_BACK_TAB},
                {"\b", PRESS_BACKSPACE},
                {"é", 0xE9},
                {"行", 0x884C},
                {"\033", PRESS_ESCAPE}};
    link_run(*state, "TERM=vt100 ESCDELAY=0", echo_events, NULL);
    link_await(*state, "ready");
    for (size_t i = 0; i < COUNT_OF(keys); i++) assert_key(*state, keys[i].bytes, keys[i].key);
    /* Function keys, a late receipt, a vast number and broken UTF-8 are not typed as the letters in them. */
    assert_key(*state, "\033[15~\033OP\033[[A" RECEIPT "\033[99999999999999999999~\xFF\xC3x", 'x');
    assert_key(*state, "\033j", PRESS_ESCAPE);
    assert_string_equal(link_await(*state, ">"), "<6a>");
}

static void escape_never_quits(void **state)
{
    first_screen(*state, "", "");
    link_type(*state, "\033\033\033G\f");
    link_await(*state, "167/");
}

static void the_mouse_is_decoded_in_both_forms(void **state)
{
    link_run(*state, "", echo_events, NULL);
    link_await(*state, "ready");
    link_type(*state, "\033[<0;5;3M\033[<32;300;3M\033[<0;300;3m\033[<2;1;1M\033[<64;1;2M\033[<81;1;2M"
                      "\033[M *#\033[M#*#x");
    assert_string_equal(link_await(*state, "<78>"),
                        "<0 4 2><1 299 2><2 299 2><3 0 1><4 0 1><0 9 2><2 9 2><78>");
}

static void copy_text(const char *text)
{
    Terminal *terminal = terminal_open(false, &(Error){0});
    dprintf(STDOUT_FILENO, "(");
    terminal_copy(terminal, span_of(text));
    dprintf(STDOUT_FILENO, "end");
    terminal_close(terminal);
}

static const char *copied(Link *link, const char *settings, const char *text)
{
    link_run(link, settings, copy_text, text);
    const char *output = link_await(link, "end");
    return strrchr(output, '(') + 1;
}

/* The encodings are those of base64(1). */
static void the_clipboard_is_reached_through_tmux_and_screen(void **state)
{
    assert_string_equal(copied(*state, "", "1 µs\n"), "\033]52;c;MSDCtXMK\aend");
    assert_string_equal(copied(*state, "TMUX=/socket,1,0", "gemm"),
                        "\033]52;c;Z2VtbQ==\a\033Ptmux;\033\033]52;c;Z2VtbQ==\a\033\\end");
    Text text = {0};
    text_repeat(&text, 'a', CLIPBOARD_MOST_BYTES);
    const char *pieces = copied(*state, "STY=1.pts TERM=screen", text_string(&text));
    assert_memory_equal(pieces, "\033P\033]52;c;YWFh", 13);
    assert_memory_equal(pieces + 202, "\033\\\033P", 4);
    assert_int_equal(strlen(copied(*state, "", text_string(&text))), strlen("\033]52;c;\aend") + 74992);
    text_add_char(&text, 'a');
    assert_string_equal(copied(*state, "", text_string(&text)), "end");
    text_done(&text);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

/* Returns once the program has read all that was typed. */
static void await_reading(const Link *link)
{
    const int device = open(ptsname(link->master), O_RDONLY | O_NOCTTY);
    while (poll(&(struct pollfd){device, POLLIN, 0}, 1, 0) > 0) usleep(1000);
    close(device);
}

/* The link takes any number of bytes, as sshd does, but the terminal at its end has fallen behind. */
static void a_held_key_queues_no_frames_on_a_slow_link(void **state)
{
    enum { PRESSES = 40 };
    Link *link = *state;
    first_screen(link, "", "");
    link_type(link, "j");
    link_await(link, REQUEST);
    link_type(link, RECEIPT);
    for (int i = 0; i < PRESSES; i++) {
        link_type(link, "j");
        await_reading(link);
    }
    link_type(link, RECEIPT RECEIPT "\f");
    /* Two are sent unanswered and one at the end; on a very busy host, a few receipts are given up for lost.
     */
    assert_in_range(count_of(link_await(link, "42/167"), REQUEST), 1, PRESSES / 4);
}

static void a_terminal_that_gives_no_receipts_is_asked_once(void **state)
{
    Link *link = *state;
    first_screen(link, "", "");
    for (int row = 2; row <= 6; row++) {
        link_type(link, "j\f");
        link_await(link, strings_printf(link->fixture->engine->strings, "%d/167", row));
    }
    assert_int_equal(count_of(text_string(&link->output), REQUEST), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINK_TEST(colours_fit_the_terminal),
        LINK_TEST(the_background_is_the_terminals_unless_a_theme_has_its_own),
        LINK_TEST(the_stand_in_for_an_unknown_terminal_needs_no_database),
        LINK_TEST(it_survives_every_size_and_an_empty_result),
        LINK_TEST(keys_are_known_in_any_spelling),
        LINK_TEST(escape_never_quits),
        LINK_TEST(the_mouse_is_decoded_in_both_forms),
        LINK_TEST(the_clipboard_is_reached_through_tmux_and_screen),
        LINK_TEST(a_held_key_queues_no_frames_on_a_slow_link),
        LINK_TEST(a_terminal_that_gives_no_receipts_is_asked_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
