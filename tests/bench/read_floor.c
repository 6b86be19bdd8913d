/* read_floor FILE: reads the file with pread on the cores that countertop would use, and looks at none of it.
 * No reader that uses pread can be faster, so times divided by this one compare between machines.
 *
 * read_floor FOLDER: lists the folder, and opens and reads each of its files likewise. */
#include <countertop/base/array.h>
#include <countertop/base/host.h>
#include <countertop/base/task.h>

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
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

typedef struct Folder {
    int descriptor;
    ARRAY(char *) names;
} Folder;

static bool read_entry(Task *task, void *context, size_t step, void **product)
{
    const Folder *folder = context;
    const int file = openat(folder->descriptor, folder->names.items[step], O_RDONLY | O_CLOEXEC);
    if (file < 0) return error_system(&task->error, folder->names.items[step], "open");
    char buffer[BUFFER_BYTES];
    ssize_t got = sizeof buffer;
    while (got == sizeof buffer) got = read(file, buffer, sizeof buffer);
    const bool done = got >= 0 || error_system(&task->error, folder->names.items[step], "read");
    close(file);
    return done;
}

static bool read_folder(Task *task, DIR *listing)
{
    Folder folder = {dirfd(listing)};
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (entry->d_name[0] != '.')
            ARRAY_PUSH(&folder.names, memory_copy(entry->d_name, strlen(entry->d_name) + 1, 1));
    const bool done = task_run(task, &(Pipeline){folder.names.count, &folder, read_entry});
    for (size_t i = 0; i < folder.names.count; i++) free(folder.names.items[i]);
    free(folder.names.items);
    closedir(listing);
    return done;
}

static bool read_path(Task *task, const char *path)
{
    DIR *listing = opendir(path);
    if (listing) return read_folder(task, listing);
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
    if (argc == 2 ? read_path(&task, argv[1]) : error_usage(&task.error, "usage: read_floor PATH")) return 0;
    fprintf(stderr, "%s\n", task.error.message);
    return 1;
}
