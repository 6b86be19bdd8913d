/* read_floor FILE: reads the file with pread on the cores that countertop would use, and looks at none of it.
 * No reader that uses pread can be faster, so times divided by this one compare between machines. */
#include <countertop/base/host.h>
#include <countertop/base/task.h>

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 128 * 1024, STEP_BYTES = 32 * BUFFER_BYTES };

static bool read_step(Task *task, void *context, size_t step, void **product)
{
    char buffer[BUFFER_BYTES];
    for (size_t offset = step * STEP_BYTES; offset < (step + 1) * STEP_BYTES; offset += BUFFER_BYTES)
        if (pread(*(const int *)context, buffer, sizeof buffer, (off_t)offset) < 0)
            return error_system(&task->error, NULL, "read");
    return true;
}

static bool read_file(Task *task, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return error_system(&task->error, path, "open");
    struct stat status;
    const bool done =
        fstat(file, &status) == 0
            ? task_run(task, &(Pipeline){(size_t)status.st_size / STEP_BYTES + 1, &file, read_step})
            : error_system(&task->error, path, "examine");
    close(file);
    return done;
}

int main(int argc, char **argv)
{
    Workers workers;
    workers_init(&workers, host_default_threads());
    Task task = {&workers};
    if (argc == 2 ? read_file(&task, argv[1]) : error_usage(&task.error, "usage: read_floor FILE")) return 0;
    fprintf(stderr, "%s\n", task.error.message);
    return 1;
}
