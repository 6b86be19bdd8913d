#include "signals.h"

#include <countertop/base/drafts.h>
#include <countertop/base/memory.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>

enum { GRACE_SECONDS = 1, WRITE_PATIENCE_MS = 200, EXIT_SEQUENCE_BYTES = 256, HANDLER_STACK_BYTES = 1 << 16 };

static const int noted_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH};

/* All that the handlers touch. */
static struct {
    volatile sig_atomic_t ending; /* the signal's number */
    volatile sig_atomic_t stop;
    volatile sig_atomic_t repaint;
    volatile sig_atomic_t exit_sequence_length;
    char exit_sequence[EXIT_SEQUENCE_BYTES];
    struct termios modes;
    char stack[HANDLER_STACK_BYTES]; /* for when the ordinary one has overflowed */
} shared;

static void set_handler(int number, void (*handler)(int), int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
}

/* The link may be stalled, and that must not keep the program alive. */
static bool restore_in_haste(void)
{
    const size_t length = (size_t)shared.exit_sequence_length;
    shared.exit_sequence_length = 0;
    if (length == 0) return false;
    set_handler(SIGTTOU, SIG_IGN, 0);
    tcsetattr(STDOUT_FILENO, TCSANOW, &shared.modes);
    return poll(&(struct pollfd){STDOUT_FILENO, POLLOUT, 0}, 1, WRITE_PATIENCE_MS) > 0 &&
           write(STDOUT_FILENO, shared.exit_sequence, length) > 0;
}

static void die(int number)
{
    const int cause = number == SIGALRM && shared.ending ? shared.ending : number;
    drafts_remove();
    restore_in_haste();
    set_handler(cause, SIG_DFL, 0);
    raise(cause);
}

/* ncurses takes no allocator of ours, and uses some of its allocations unchecked. */
static void crash(int number)
{
    if (number == SIGSEGV) memory_check_errno();
    die(number);
}

static void note(int number)
{
    if (number == SIGTSTP) {
        shared.stop = true;
    } else if (number == SIGCONT || number == SIGWINCH) {
        shared.repaint = true;
    } else if (!shared.ending) {
        shared.ending = number;
        set_handler(SIGALRM, die, 0);
        alarm(GRACE_SECONDS);
    }
}

/* A lack of memory ends the program at once, and its message went to the alternate screen, so it is repeated.
 */
static void restore_without_memory(void)
{
    if (restore_in_haste()) fputs("countertop: out of memory\n", stderr);
}

/* Where ncurses does notice a failed allocation, it calls exit. */
static void restore_after_curses(void)
{
    if (shared.exit_sequence_length == 0) return;
    drafts_abandon();
    restore_without_memory();
}

/* A signal that is ignored, or that a sanitizer or a profiler handles, is left alone. */
static void catch_if_free(int number, void (*handler)(int), int flags)
{
    struct sigaction before;
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler == SIG_DFL)
        set_handler(number, handler, flags);
}

void signals_catch(void)
{
    tcgetattr(STDOUT_FILENO, &shared.modes);
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && (stack.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = shared.stack, .ss_size = sizeof shared.stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++) catch_if_free(noted_signals[i], note, 0);
    for (int number = 1; number < NSIG; number++)
        if (signal_is_fatal(number)) catch_if_free(number, crash, SA_ONSTACK);
    (void)at_quick_exit(restore_without_memory);
    (void)atexit(restore_after_curses);
}

void signals_set_exit_sequence(Span exit_sequence)
{
    const size_t length = MIN(exit_sequence.length, sizeof shared.exit_sequence);
    shared.exit_sequence_length = 0;
    memcpy(shared.exit_sequence, exit_sequence.bytes, length);
    atomic_signal_fence(memory_order_release);
    shared.exit_sequence_length = (sig_atomic_t)length;
}

void signals_release(void)
{
    if (shared.ending) die(shared.ending);
}

int signals_poll(struct pollfd *watched, size_t count, int timeout_ms)
{
    /* Signals are held from the test until the sleep, so that none slips in between. */
    sigset_t held;
    sigset_t before;
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(noted_signals); i++) sigaddset(&held, noted_signals[i]);
    pthread_sigmask(SIG_BLOCK, &held, &before);
    if (shared.ending || shared.stop || shared.repaint) timeout_ms = 0;
    const struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    const int ready = ppoll(watched, count, timeout_ms < 0 ? NULL : &timeout, &before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ready;
}

void signals_note_hang_up(void)
{
    note(SIGHUP);
}

bool signals_ask_to_end(void)
{
    return shared.ending != 0;
}

static bool take(volatile sig_atomic_t *flag)
{
    if (!*flag) return false;
    *flag = false;
    return true;
}

bool signals_take_stop(void)
{
    return take(&shared.stop);
}

bool signals_take_repaint(void)
{
    return take(&shared.repaint);
}

void signals_stop(void)
{
    set_handler(SIGTSTP, SIG_DFL, 0);
    kill(getpid(), SIGTSTP);
    set_handler(SIGTSTP, note, 0);
    /* If the program was continued in the background, this call stops it again. */
    while (!shared.ending && tcdrain(STDOUT_FILENO) != 0 && errno == EINTR) continue;
}
