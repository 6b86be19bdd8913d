#include "pass_files.h"

#include <countertop/load/formats.h>

/* Its strings are interned. */
typedef struct PassFile {
    File *file;
    const char *root; /* the folder that holds the passes, as File.folder has it */
    const char *pass;
    const char *execution; /* tells the executions of one pass apart */
    FileRole role;
    size_t place; /* of the execution in its pass */
} PassFile;

typedef ARRAY(PassFile) PassFileArray;

static Span without_digits(Span name)
{
    while (name.length > 0 && is_digit(name.bytes[name.length - 1])) name.length--;
    return name;
}

/* The innermost folder of a pass counts. */
static bool find_pass_folder(StringPool *strings, const WorkloadFolder *workload, PassFile *found)
{
    const File *file = found->file;
    if (!file->is_declared || file_is_pass(file)) return false;
    Span rest = span_of(file->label);
    for (Span part; span_next_part(&rest, '/', &part) && rest.bytes;) {
        const Span word = without_digits(part);
        if (word.length == part.length || !span_is_among(word, workload->pass_folders)) continue;
        *found =
            (PassFile){found->file, strings_intern(strings, span_between(file->label, part.bytes)),
                       strings_intern_repaired(strings, part), strings_intern(strings, rest), file->role};
    }
    return found->root != NULL;
}

static bool find_process_file(StringPool *strings, const WorkloadFolder *workload, PassFile *found)
{
    const File *file = found->file;
    const Span stem = span_of(file->stem);
    const Span start = without_digits(stem);
    if (!span_is(span_after(span_of(file->path), stem.length), workload->process_extension) ||
        start.length == stem.length || !span_ends_with(start, "_"))
        return false;
    const File pass = file_describe(strings, strings_intern(strings, (Span){start.bytes, start.length - 1}));
    if (pass.role != FILE_PASS && pass.role != FILE_LEVEL_PASS) return false;
    *found = (PassFile){found->file, file->folder, file_pass_name(strings, &pass),
                        strings_intern(strings, span_after(stem, start.length)), pass.role};
    return true;
}

static bool find_pass(StringPool *strings, PassFile *found)
{
    if (found->file->choice != FILE_LEFT_TO_ITS_NAME || found->file->role == FILE_MACHINE) return false;
    for (size_t i = 0; all_formats[i]; i++) {
        const WorkloadFolder *workload = all_formats[i]->folder;
        if (workload &&
            (find_process_file(strings, workload, found) || find_pass_folder(strings, workload, found)))
            return true;
    }
    return false;
}

static bool is_database(const PassFile *member)
{
    return member->role == FILE_PASS || member->role == FILE_LEVEL_PASS;
}

/* Members of one workload are equal in this. Under --ranks, each rank's passes are a workload. */
static int compare_workloads(const PassFile *left, const PassFile *right)
{
    if (left->root != right->root) return strcmp(left->root, right->root);
    if (is_database(left) != is_database(right)) return is_database(left) ? -1 : 1;
    return strcmp(left->file->capture ? left->file->capture : "",
                  right->file->capture ? right->file->capture : "");
}

static int compare_members(const void *a, const void *b)
{
    const PassFile *left = a;
    const PassFile *right = b;
    const int order = compare_workloads(left, right);
    if (order != 0) return order;
    if (left->role != right->role && is_database(left)) return left->role < right->role ? -1 : 1;
    return left->pass != right->pass ? compare_naturally(left->pass, right->pass)
                                     : compare_naturally(left->execution, right->execution);
}

/* Sets each member's place. Gives how many executions each pass has, or 0 if that differs. */
static size_t number_executions(PassFile *members, size_t count)
{
    size_t each = 0;
    bool differs = false;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && members[i].pass == members[i - 1].pass)
            members[i].place = members[i - 1].place + (members[i].execution != members[i - 1].execution);
        if (i + 1 < count && members[i + 1].pass == members[i].pass) continue;
        differs |= each > 0 && each != members[i].place + 1;
        each = members[i].place + 1;
    }
    return differs ? 0 : each;
}

/* Processes get new ids in each pass, so they are paired in order. That needs equally many in each. Otherwise
 * only those with the same name are paired. */
static void pair_executions(StringPool *strings, PassFile *members, size_t count)
{
    if (members[0].pass == members[count - 1].pass && !is_database(members)) return;
    const size_t each = number_executions(members, count);
    NameArray labels = {0}; /* by place, where the passes have equally many */
    for (PassFile *member = members; member < members + count; member++) {
        const PassFile *first = each > 0 ? member : members;
        while (first->execution != member->execution) first++;
        File *file = member->file;
        if (each == 1 && !file->capture)
            file->label = folder_label(strings, member->root);
        else if (each > 0 && member->place < labels.count)
            file->label = labels.items[member->place];
        else if (is_database(member))
            file->label = strings_printf(strings, "%s%s", member->root, member->execution);
        else
            file->label = first->file->label;
        if (member->place == labels.count) ARRAY_PUSH(&labels, file->label);
        file->pass = member->pass;
        file->role = member->role;
    }
    free(labels.items);
}

/* The profiler made the table from the databases, and analyses the table. */
static bool is_also_a_table(StringPool *strings, const FileArray *tables, const PassFile *member)
{
    if (!is_database(member) || member->file->named) return false;
    for (const File *table = tables->items; table < ARRAY_END(tables); table++)
        if (table->folder == member->root &&
            (table->role == FILE_JOINED || file_pass_name(strings, table) == member->pass))
            return true;
    return false;
}

void files_pair_passes(StringPool *strings, FileArray *files)
{
    PassFileArray members = {0};
    FileArray tables = {0};
    for (File *file = files->items; file < ARRAY_END(files); file++) {
        PassFile member = {file};
        if (find_pass(strings, &member))
            ARRAY_PUSH(&members, member);
        else if (file_is_pass(file))
            ARRAY_PUSH(&tables, *file);
    }
    size_t count = 0;
    for (size_t i = 0; i < members.count; i++) {
        if (is_also_a_table(strings, &tables, &members.items[i]))
            members.items[i].file->path = NULL;
        else
            members.items[count++] = members.items[i];
    }
    if (count > 0) qsort(members.items, count, sizeof *members.items, compare_members);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_workloads(&members.items[first], &members.items[end]) == 0) end++;
        pair_executions(strings, members.items + first, end - first);
    }
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].path) files->items[kept++] = files->items[i];
    files->count = kept;
    free(tables.items);
    free(members.items);
}
