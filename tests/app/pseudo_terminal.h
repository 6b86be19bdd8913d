/* A child process on a pseudo-terminal whose other end the test holds, to see the bytes themselves. */
#pragma once

#include "support/support.h"

#include <sys/types.h>
#include <termios.h>

#define MIXBENCH SAMPLE("mi200-mixbench-timestamps.txt")

/* The `*state` of a LINK_TEST. */
typedef struct Link {
    Fixture *fixture;
    int master;
    pid_t child;
    pid_t leader;         /* of the child's session. It stands in for the shell, and passes no signal on */
    int statuses;         /* a pipe from the leader, with each change of the child's state */
    struct termios modes; /* before the child started */
    Text output;
    size_t seen; /* how much of that has been awaited */
} Link;

int link_setup(void **state);
int link_teardown(void **state);
#define LINK_TEST(test) cmocka_unit_test_setup_teardown(test, link_setup, link_teardown)

/* Runs a function in place of any earlier child, in the scratch folder, at 120x40. `settings` are NAME=VALUE
 * words, laid over TERM=xterm-256color and a UTF-8 locale. */
void link_run(Link *link, const char *settings, void (*function)(const char *), const char *argument);
/* A function for link_run. */
void link_run_shell(const char *command);
/* Runs the program. The arguments are for a shell. */
void link_start(Link *link, const char *settings, const char *arguments);

void link_type(Link *link, const char *keys);
void link_resize(const Link *link, int width, int height);
void link_hang_up(Link *link);
/* Reads until the part comes. Gives the output from the end of the last one awaited to the end of this. */
const char *link_await(Link *link, const char *part);
/* Reads until the child stops or ends, and gives its wait status. */
int link_await_status(Link *link);
bool link_has_first_modes(const Link *link);
