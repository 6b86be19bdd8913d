/* Names for profiles: the shortest ends of their paths that differ. */
#pragma once

#include "files.h"

/* The last `steps` parts of a file's stem or label. Those with the same text are linked by `next`. */
typedef struct Ending {
    Span text;
    size_t steps;
    const File *file;
    uint32_t next; /* NO_INDEX after the last */
} Ending;

/* Zero it and set the first two. The files must not change while it is in use. */
typedef struct ShortNames {
    StringPool *strings;
    const FileArray *files;
    size_t steps; /* endings of up to so many parts are listed */
    ARRAY(Ending) endings;
    HashIndex chains;
} ShortNames;

/* The shortest end of the file's path, or of its label, that no other file shares. */
const char *short_name_of(ShortNames *names, const File *file, bool by_label);
void short_names_done(ShortNames *names);
