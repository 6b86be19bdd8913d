#include "changes.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

enum { HOUR_SECONDS = 3600 };

const Storage *storage_at(size_t index)
{
    static const Storage storages[] = {
        {"run/calls.csv"},
#if COUNTERTOP_WITH_ZLIB
        {"run/calls.csv.gz", pack_gzip},
#endif
#if COUNTERTOP_WITH_ZSTD
        {"run/calls.csv.zst", pack_zstd},
#endif
#if COUNTERTOP_WITH_SQLITE
        {"run/calls.db", pack_database},
#endif
    };
    return index < COUNT_OF(storages) ? &storages[index] : NULL;
}

static const char *write_call(Fixture *fixture, const Storage *storage, const char *name, const char *kernel,
                              int waves)
{
    const char *content = strings_printf(
        fixture->engine->strings,
        storage->pack == pack_database ? "CREATE TABLE KERN (`Index`, KernelName, SQ_WAVES, BeginNs, EndNs);"
                                         "INSERT INTO KERN VALUES (0, '%s', %d, 1000, 1500);"
                                       : "Index,KernelName,SQ_WAVES,BeginNs,EndNs\n0,%s,%d,1000,1500\n",
        kernel, waves);
    return scratch_write_packed(fixture, name, storage->pack, content);
}

const char *storage_write(Fixture *fixture, const Storage *storage)
{
    mkdir(scratch_path(fixture, "run"), S_IRWXU);
    for (size_t i = 0; storage_at(i); i++) unlink(scratch_path(fixture, storage_at(i)->name));
    const char *path = write_call(fixture, storage, storage->name, "before", 111);
    const time_t earlier = time(NULL) - HOUR_SECONDS;
    assert_int_equal(utime(path, &(struct utimbuf){earlier, earlier}), 0);
    return path;
}

void storage_change(Fixture *fixture, const Storage *storage, Change change)
{
    const char *path = scratch_path(fixture, storage->name);
    if (change == CHANGE_TRUNCATE) assert_int_equal(truncate(path, 5), 0);
    if (change == CHANGE_REWRITE) write_call(fixture, storage, storage->name, "latest", 222);
    if (change == CHANGE_RENAME_OVER)
        assert_int_equal(rename(write_call(fixture, storage, ".new", "latest", 222), path), 0);
    if (change == CHANGE_REMOVE) assert_int_equal(unlink(path), 0);
}
