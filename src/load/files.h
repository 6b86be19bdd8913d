/* The files that some paths hold, and what their names say of how they belong together. */
#pragma once

#include <countertop/load/load.h>

#include <sys/types.h>

typedef enum FileChoice { FILE_LEFT_TO_ITS_NAME, FILE_JOINED_BY_HAND, FILE_SPLIT_BY_HAND } FileChoice;

/* Its strings are interned. */
typedef struct File {
    const char *path;
    const char *folder; /* with its slash; empty for the current one */
    const char *stem;   /* the path without extensions */
    /* Only files with the same label can be one profile: a workload's folder, an execution's prefix. */
    const char *label;
    FileRole role;
    bool is_declared;     /* a format declares its name */
    bool describes_label; /* if it describes a machine, that is its own label's and not the whole folder's */
    const char *pass;     /* the name of its pass, where a pass may have several files; otherwise NULL */
    FileChoice choice;
    bool is_rank;        /* --ranks matches its path */
    const char *capture; /* what the group of --ranks matched; may be NULL */
    bool named;          /* the user named it; it was not just found in a folder */
    bool beside;         /* it lies beside a named file, and is only read for its machine */
    bool is_regular;
    const Format *folder_format; /* if it is a folder that is read as one input; otherwise NULL */
    dev_t device;
    ino_t inode;
    uint64_t stamp; /* as in ProfileFile */
} File;

typedef ARRAY(File) FileArray;

bool files_list(const LoadRequest *request, Task *task, FileArray *files);

/* Sets the members up to `describes_label` from the path. */
File file_describe(StringPool *strings, const char *path);
/* The label or the folder of the files that a FILE_MACHINE may describe. */
const char *file_scope(const File *machine);
/* Whether a FILE_MACHINE is that of another file. */
bool file_describes(const File *machine, const File *file);
/* Whether it is a README or a licence. */
bool file_is_about_folder(const char *path);
/* What follows the @ in the name of a pass's counters. */
const char *file_pass_name(StringPool *strings, const File *file);

static inline bool file_is_pass(const File *file)
{
    return file->role != FILE_MACHINE && file->role != FILE_TRACE && file->role != FILE_COMPANION;
}

static inline bool file_joins_as_pass(const File *file)
{
    return file_is_pass(file) || file->choice == FILE_JOINED_BY_HAND;
}

/* A folder's path without its last slash. For . and .. it is the real path, which has a name. */
const char *folder_label(StringPool *strings, const char *folder);
