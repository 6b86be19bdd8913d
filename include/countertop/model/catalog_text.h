/* The syntax that all files of the catalog share, whether they are built in or the user's. A line is a
 * keyword and its text, # starts a comment, and a line that ends in \ continues. Certain keywords start an
 * entry, which lasts until the next one. */
#pragma once

#include <countertop/model/notices.h>

typedef struct CatalogFile {
    const char *path;
    const char *text;
} CatalogFile;

/* A position in one entry. `keyword` and `text` are those of its first line until entry_next_line moves on,
 * and stay valid as long as the file's text and the string pool do. */
typedef struct CatalogEntry {
    StringPool *strings;
    Span keyword;
    Span text; /* trimmed; may be empty */
    struct CatalogScanner *scanner;
} CatalogEntry;

/* False at the end of the entry. */
bool entry_next_line(CatalogEntry *entry);
/* The line's text, interned. */
const char *entry_text(const CatalogEntry *entry);
/* Whether the line has this keyword, and some text after it. */
bool entry_has(const CatalogEntry *entry, const char *keyword);

/* One kind of catalog file. */
typedef struct CatalogForm {
    const char *subject; /* in the plural, such as "metrics" */
    unsigned version;    /* the only one that a `version` line may give */
    const char *starts;  /* the keywords that start an entry, separated by spaces */
    /* Reads one entry, and must keep nothing of it on failure. The error needs no file or line: it is laid to
     * the line at hand, or to the entry's first once all are read. Lines that precede the first entry come as
     * an entry too. */
    bool (*read_entry)(void *context, CatalogEntry *entry, Error *error);
} CatalogForm;

/* An entry with a mistake is left out whole, since the rest of it might give a wrong number, and becomes one
 * of the `faults`. A file of another version is left out from that line on. `faults` is NULL for a built-in
 * file, where a mistake is a bug in the program: it is printed, and aborts. */
void catalog_text_read(const CatalogForm *form, void *context, StringPool *strings, CatalogFile file,
                       Notices *faults);
/* The same for built-in `files`: each one's name and text, and then NULL, as the build embeds a folder. */
void catalog_text_read_built_in(const CatalogForm *form, void *context, StringPool *strings,
                                const char *const *files);
