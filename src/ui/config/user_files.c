#include "user_files.h"

#include <countertop/export/export.h>

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_MEGABYTES = 4, PIECE_BYTES = 4096 };

/* The XDG specification says to ignore a relative path. */
static const char *path_under(StringPool *strings, const char *variable, const char *in_home,
                              const char *name)
{
    const char *folder = getenv(variable);
    const char *home = getenv("HOME");
    if (folder && folder[0] == '/') return strings_printf(strings, "%s/countertop/%s", folder, name);
    return home && home[0] ? strings_printf(strings, "%s/%s/countertop/%s", home, in_home, name) : NULL;
}

const char *configuration_path(StringPool *strings, const char *name)
{
    return path_under(strings, "XDG_CONFIG_HOME", ".config", name);
}

const char *state_path(StringPool *strings, const char *name)
{
    return path_under(strings, "XDG_STATE_HOME", ".local/state", name);
}

bool user_file_exists(const char *path)
{
    return path && access(path, F_OK) == 0;
}

void user_files_list(StringPool *strings, const char *folder, const char *extension, NameArray *names)
{
    struct dirent **entries = NULL;
    const int count = folder ? scandir(folder, &entries, NULL, alphasort) : 0;
    if (count < 0) memory_check_errno();
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const size_t stem = strlen(name) - MIN(strlen(extension), strlen(name));
        if (name[0] != '.' && strcmp(name + stem, extension) == 0)
            ARRAY_PUSH(names, strings_intern(strings, (Span){name, stem}));
        free(entries[i]);
    }
    free(entries);
}

bool user_file_read(const char *path, Text *text, Error *error)
{

    struct stat status;
    if (stat(path, &status) != 0) return error_system(error, NULL, "read");
    if (!S_ISREG(status.st_mode)) return error_input(error, NULL, 0, "this is not a regular file");
    if (status.st_size > MOST_MEGABYTES << 20)
        return error_input(error, NULL, 0, "this is larger than %d MiB", MOST_MEGABYTES);
    FILE *file = fopen(path, "re");
    if (!file) return error_system(error, NULL, "read");
    char piece[PIECE_BYTES] = {0};
    while (!feof(file) && !ferror(file))
        text_append(text, (Span){piece, fread(piece, 1, sizeof piece, file)});
    const bool done = !ferror(file) || error_system(error, NULL, "read");
    fclose(file);
    if (span_starts_with(text_span(text), BYTE_ORDER_MARK))
        text_splice(text, 0, strlen(BYTE_ORDER_MARK), span_of(""));
    return done && (strlen(text_string(text)) == text->length ||
                    error_input(error, NULL, 0, "this is not UTF-8 text"));
}

void user_file_make_folders(const char *path)
{
    Text folder = {0};
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        text_clear(&folder);
        text_append(&folder, span_between(path, slash));
        mkdir(text_string(&folder), S_IRWXU); /* if it fails, so does writing, which says why */
    }
    text_done(&folder);
}

bool user_file_replace(const char *path, Span content, Error *error)
{
    Output output;
    if (!output_open(&output, path, error)) return false;
    const bool written = fwrite(content.bytes, 1, content.length, output.stream) == content.length ||
                         error_system(error, path, "write");
    return output_close(&output, written, error);
}
