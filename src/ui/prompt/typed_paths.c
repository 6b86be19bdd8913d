#include "typed_paths.h"

#include <dirent.h>
#include <sys/stat.h>

const char *typed_path_expand(StringPool *strings, const char *typed)
{
    const Span path = span_trim(span_of(typed));
    const char *home = getenv("HOME");
    if (!home || !span_starts_with(path, "~/")) return strings_intern(strings, path);
    return strings_printf(strings, "%s%.*s", home, (int)path.length - 1, path.bytes + 1);
}

const char *typed_path_last_name(const char *typed)
{
    const char *slash = typed[0] ? memrchr(typed, '/', strlen(typed) - 1) : NULL;
    return slash ? slash + 1 : typed;
}

static int compare_paths(const void *a, const void *b)
{
    const char *left = *(const char *const *)a;
    const char *right = *(const char *const *)b;
    const int order = span_ends_with(span_of(right), "/") - span_ends_with(span_of(left), "/");
    return order != 0 ? order : compare_naturally(left, right);
}

static bool is_folder(StringPool *strings, const char *parent, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN && entry->d_type != DT_LNK) return entry->d_type == DT_DIR;
    return stat(strings_printf(strings, "%s%s", parent, entry->d_name), &status) == 0 &&
           S_ISDIR(status.st_mode);
}

void typed_path_complete(StringPool *strings, const char *typed, NameArray *paths)
{
    const char *slash = strrchr(typed, '/');
    const char *begun = slash ? slash + 1 : typed;
    const int folder_length = (int)(begun - typed);
    const char *folder =
        slash ? typed_path_expand(strings, strings_printf(strings, "%.*s", folder_length, typed)) : "./";
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) memory_check_errno();
    const size_t first = paths->count;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        const bool is_hidden = name[0] == '.' && (begun[0] != '.' || name[1] == '\0');
        if (!is_hidden && strncmp(name, begun, strlen(begun)) == 0)
            ARRAY_PUSH(paths, strings_printf(strings, "%.*s%s%s", folder_length, typed, name,
                                             is_folder(strings, folder, entries[i]) ? "/" : ""));
        free(entries[i]);
    }
    free(entries);
    if (paths->count > first)
        qsort(paths->items + first, paths->count - first, sizeof *paths->items, compare_paths);
}
