/* timed COMMAND [ARGUMENT]...: runs the command, and ends standard error with a line of its wall time and
 * processor time in nanoseconds, and its peak resident memory in KiB. Linux counts in that peak the memory
 * that a process had before exec, so a child of the Python driver itself could never seem smaller than
 * Python. */
#include <countertop/base/host.h>

#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int64_t nanoseconds(struct timeval time)
{
    return (time.tv_sec * 1000000 + time.tv_usec) * 1000;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: timed COMMAND [ARGUMENT]...\n", stderr);
        return 2;
    }
    const int64_t start = host_clock();
    const pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(127);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("timed");
        return 1;
    }
    fprintf(stderr, "\n%" PRId64 " %" PRId64 " %ld\n", host_clock() - start,
            nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
