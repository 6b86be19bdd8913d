#include <countertop/io/bytes.h>

#if COUNTERTOP_WITH_SQLITE
#include "sqlite_pages.h"

#include <stdio.h>

enum { LONGEST_DECODING = 4 * 1024 * 1024 };

typedef struct PageFile {
    sqlite3_file base;
    Pages *pages;
} PageFile;

static int read_pages(sqlite3_file *file, void *buffer, int length, sqlite3_int64 offset)
{
    Pages *pages = ((PageFile *)file)->pages;
    const uint64_t left = pages->size - MIN((uint64_t)offset, pages->size);
    size_t got = 0;
    if (left > 0 &&
        !bytes_read(pages->bytes, pages->task, (uint64_t)offset, buffer, MIN((size_t)length, left), &got)) {
        pages->has_failed = true;
        return SQLITE_IOERR_READ;
    }
    memset((char *)buffer + got, 0, (size_t)length - got);
    return got == (size_t)length ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int tell_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((PageFile *)file)->pages->size;
    return SQLITE_OK;
}

static int close_file(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int ignore_lock(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int refuse_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

/* SQLite takes no lock on an immutable file, and neither reads nor makes a journal beside it. */
static int describe_device(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int open_file(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = close_file,
                                               .xRead = read_pages,
                                               .xFileSize = tell_size,
                                               .xLock = ignore_lock,
                                               .xUnlock = ignore_lock,
                                               .xFileControl = refuse_control,
                                               .xDeviceCharacteristics = describe_device};
    (void)name;
    const bool is_database = flags & SQLITE_OPEN_MAIN_DB;
    *(PageFile *)file = (PageFile){{is_database ? &methods : NULL}, system->pAppData};
    if (granted) *granted = SQLITE_OPEN_READONLY;
    return is_database ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int deny_access(sqlite3_vfs *system, const char *name, int flags, int *exists)
{
    (void)system, (void)name, (void)flags;
    *exists = false;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *system, const char *name, int size, char *full)
{
    (void)system;
    snprintf(full, (size_t)size, "%s", name);
    return SQLITE_OK;
}

bool pages_measure(ByteSource *bytes, Task *task, uint64_t *size)
{
    *size = 0;
    bool has_overshot = false;
    /* A compressed input is decoded on the way, so its steps stay short enough to show the progress. */
    const uint64_t longest = bytes_are_plain(bytes) ? UINT64_MAX : LONGEST_DECODING;
    for (uint64_t step = 1; step > 0; step = has_overshot ? step / 2 : MIN(step * 2, longest)) {
        char byte = 0;
        size_t got = 0;
        if (!bytes_read(bytes, task, *size + step - 1, &byte, 1, &got)) return false;
        *size += got * step;
        has_overshot |= got == 0;
        if (task->control && !task->nested && !bytes_are_plain(bytes))
            task->control->percent = (unsigned)MAX(bytes_percent(bytes, *size), 0);
    }
    return true;
}

int pages_open(Pages *pages, sqlite3 **handle)
{
    const sqlite3_vfs *usual = sqlite3_vfs_find(NULL);
    if (!usual) return SQLITE_NOMEM;
    snprintf(pages->name, sizeof pages->name, "%p", (void *)pages);
    pages->system = (sqlite3_vfs){.iVersion = 1,
                                  .szOsFile = sizeof(PageFile),
                                  .mxPathname = sizeof pages->name,
                                  .zName = pages->name,
                                  .pAppData = pages,
                                  .xOpen = open_file,
                                  .xAccess = deny_access,
                                  .xFullPathname = keep_name,
                                  .xRandomness = usual->xRandomness,
                                  .xSleep = usual->xSleep,
                                  .xCurrentTime = usual->xCurrentTime};
    sqlite3_vfs_register(&pages->system, false);
    return sqlite3_open_v2("input", handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, pages->name);
}

void pages_close(Pages *pages, sqlite3 *handle)
{
    sqlite3_close(handle);
    sqlite3_vfs_unregister(&pages->system);
}
#endif
