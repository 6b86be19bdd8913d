/* A file system for SQLite whose only file is a ByteSource. */
#pragma once

#include <countertop/io/bytes.h>

#include <sqlite3.h>

typedef struct Pages {
    sqlite3_vfs system;
    char name[32];
    ByteSource *bytes;
    uint64_t size;
    Task *task;      /* whose query is under way */
    bool has_failed; /* a read has left its error in the task */
} Pages;

/* Finds the length of an input, and so waits for the end of a pipe. */
bool pages_measure(ByteSource *bytes, Task *task, uint64_t *size);

/* Zero the pages and set `bytes`, `size` and `task`; they must then stay where they are. Gives SQLite's
 * status. Pair it with pages_close, whatever it gives. */
int pages_open(Pages *pages, sqlite3 **handle);
void pages_close(Pages *pages, sqlite3 *handle);
