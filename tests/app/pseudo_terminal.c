#include "pseudo_terminal.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GIVE_UP_MS = 60000 };

int link_setup(void **state)
{
    fixture_setup(state);
    const Link link = {*state, -1};
    *state = memory_copy(&link, 1, sizeof link);
    return 0;
}

void link_hang_up(Link *link)
{
    if (link->master >= 0) close(link->master);
    link->master = -1;
}

static void link_close(Link *link)
{
    if (link->child > 0) kill(link->child, SIGKILL);
    link_hang_up(link);
    if (link->leader > 0) {
        kill(link->leader, SIGKILL);
        waitpid(link->leader, NULL, 0);
        close(link->statuses);
    }
    text_done(&link->output);
    *link = (Link){link->fixture, -1};
}

int link_teardown(void **state)
{
    Link *link = *state;
    link_close(link);
    *state = link->fixture;
    free(link);
    return fixture_teardown(state);
}

static void become_child(const Link *link, const char *settings)
{
    setpgid(0, 0);
    tcsetpgrp(STDIN_FILENO, getpid());
    for (int number = 1; number < SIGRTMIN; number++) signal(number, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    clearenv();
    Span rest = span_of(strings_printf(link->fixture->engine->strings,
                                       "TERM=xterm-256color LC_ALL=C.UTF-8 PATH=/usr/bin:/bin "
                                       "XDG_CONFIG_HOME=%s/.config XDG_STATE_HOME=%s/.state "
                                       "ASAN_OPTIONS=handle_segv=0:handle_sigbus=0:handle_sigfpe=0 %s",
                                       link->fixture->folder, link->fixture->folder, settings));
    for (Span word; span_next_word(&rest, &word);) putenv(strndup(word.bytes, word.length));
    setlocale(LC_CTYPE, "");
}

/* Returns only in the child. The leader outlives it, since a terminal forgets its modes without one. */
static void lead_session(const Link *link, int statuses)
{
    setsid();
    signal(SIGHUP, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    const int device = open(ptsname(link->master), O_RDWR);
    close(link->master);
    for (int standard = 0; standard <= STDERR_FILENO; standard++) dup2(device, standard);
    if (device < 0 || chdir(link->fixture->folder) != 0) _exit(EXIT_FAILURE);
    const pid_t child = fork();
    if (child == 0) return;
    int report = child;
    while (write(statuses, &report, sizeof report) > 0 && waitpid(child, &report, WUNTRACED) > 0) continue;
    sleep(GIVE_UP_MS / 1000);
    _exit(EXIT_SUCCESS);
}

void link_run(Link *link, const char *settings, void (*function)(const char *), const char *argument)
{
    link_close(link);
    link->master = posix_openpt(O_RDWR | O_NOCTTY);
    int ends[2] = {-1, -1};
    assert_true(link->master >= 0 && grantpt(link->master) == 0 && unlockpt(link->master) == 0 &&
                tcgetattr(link->master, &link->modes) == 0 && pipe2(ends, O_CLOEXEC) == 0);
    link_resize(link, 120, 40);
    fflush(NULL);
    link->leader = fork();
    if (link->leader == 0) {
        lead_session(link, ends[1]);
        become_child(link, settings);
        function(argument);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    link->statuses = ends[0];
    assert_int_equal(read(link->statuses, &link->child, sizeof link->child), sizeof link->child);
}

void link_run_shell(const char *command)
{
    execl("/bin/sh", "sh", "-c", command, NULL);
}

void link_start(Link *link, const char *settings, const char *arguments)
{
    link_run(link, settings, link_run_shell,
             strings_printf(link->fixture->engine->strings, "exec '" COUNTERTOP_PROGRAM "' %s", arguments));
}

void link_type(Link *link, const char *keys)
{
    assert_int_equal(write(link->master, keys, strlen(keys)), strlen(keys));
}

void link_resize(const Link *link, int width, int height)
{
    const struct winsize size = {(unsigned short)height, (unsigned short)width};
    assert_int_equal(ioctl(link->master, TIOCSWINSZ, &size), 0);
}

static bool read_some(Link *link, int timeout_ms)
{
    char bytes[4096];
    if (poll(&(struct pollfd){link->master, POLLIN, 0}, 1, timeout_ms) <= 0) return false;
    const ssize_t count = read(link->master, bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; i++)
        if (bytes[i] != '\0') text_add_char(&link->output, bytes[i]); /* NUL is padding */
    return count > 0;
}

const char *link_await(Link *link, const char *part)
{
    while (!strstr(text_string(&link->output) + link->seen, part) && read_some(link, GIVE_UP_MS)) continue;
    const char *start = text_string(&link->output) + link->seen;
    assert_contains(start, part);
    const Span awaited = span_between(start, strstr(start, part) + strlen(part));
    link->seen += awaited.length;
    return strings_intern(link->fixture->engine->strings, awaited);
}

int link_await_status(Link *link)
{
    struct pollfd watched[] = {{link->statuses, POLLIN, 0}, {link->master, POLLIN, 0}};
    while (!watched[0].revents) {
        assert_true(poll(watched, COUNT_OF(watched), GIVE_UP_MS) > 0);
        read_some(link, 0);
    }
    int status = 0;
    assert_int_equal(read(link->statuses, &status, sizeof status), sizeof status);
    if (!WIFSTOPPED(status)) link->child = 0;
    return status;
}

bool link_has_first_modes(const Link *link)
{
    struct termios now;
    return tcgetattr(link->master, &now) == 0 && now.c_lflag == link->modes.c_lflag &&
           now.c_iflag == link->modes.c_iflag && now.c_oflag == link->modes.c_oflag;
}
