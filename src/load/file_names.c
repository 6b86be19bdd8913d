/* What the profilers' file names mean. A name only proposes: the contents have the last word. */
#include "files.h"

#include <countertop/load/formats.h>

static bool take_ending(Span *name, const char *ending)
{
    if (!span_ends_with(*name, ending)) return false;
    name->length -= strlen(ending);
    return true;
}

static Span without_extension(Span path)
{
    static const char *const extensions[] = {".gz", ".zst", ".csv", ".tsv", ".txt", ".md", ".db", ".json"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (path_tail(path, 1).length > strlen(extensions[i])) take_ending(&path, extensions[i]);
    return path;
}

static Span pass_name(const File *file)
{
    const Span name = path_tail(span_of(file->stem), 1);
    for (size_t i = 0; all_formats[i]; i++) {
        const char *start = all_formats[i]->folder ? all_formats[i]->folder->optional_start : NULL;
        if (start && span_starts_with(name, start)) return span_after(name, strlen(start));
    }
    return name;
}

const char *file_pass_name(StringPool *strings, const File *file)
{
    return strings_intern_repaired(strings, pass_name(file));
}

/* Walks the rules of all formats. Zero it to start. */
typedef struct RuleWalk {
    size_t next_format;
    const NameRule *rule;
} RuleWalk;

static bool next_rule(RuleWalk *walk)
{
    if (walk->rule) walk->rule++;
    while (!walk->rule || !walk->rule->text) {
        if (!all_formats[walk->next_format]) return false;
        walk->rule = all_formats[walk->next_format++]->file_names;
    }
    return true;
}

static bool is_ending(const NameRule *rule)
{
    return rule->match == NAME_ENDING || rule->match == NAME_PREFIXED_ENDING;
}

/* The rule by which a name belongs with the others of its folder; NULL if there is none. */
static const NameRule *find_folder_rule(Span name)
{
    for (RuleWalk walk = {0}; next_rule(&walk);) {
        if (is_ending(walk.rule) || !span_starts_with(name, walk.rule->text)) continue;
        const Span rest = span_after(name, strlen(walk.rule->text));
        const bool is_number = rest.length > 0 && strspn(rest.bytes, "0123456789") == rest.length;
        if (walk.rule->match == NAME_START || (walk.rule->match == NAME_WHOLE ? rest.length == 0 : is_number))
            return walk.rule;
    }
    return NULL;
}

/* Takes an ending off a stem if it is the whole name, or follows an underscore or a point. */
static bool take_set_off(Span *stem, const char *ending)
{
    Span prefix = *stem;
    if (!take_ending(&prefix, ending) ||
        !(path_tail(prefix, 1).length == 0 || take_ending(&prefix, "_") || take_ending(&prefix, ".")))
        return false;
    *stem = prefix;
    return true;
}

/* Sets the role by the longest ending that matches, and gives the execution's prefix. */
static Span apply_endings(File *file)
{
    const Span stem = span_of(file->stem);
    Span shortest = stem;
    for (RuleWalk walk = {0}; next_rule(&walk);) {
        const NameRule *rule = walk.rule;
        if (!is_ending(rule) || !span_ends_with(stem, rule->text)) continue;
        file->describes_label |= rule->role == FILE_MACHINE;
        if (rule->match == NAME_PREFIXED_ENDING && span_is(path_tail(stem, 1), rule->text)) continue;
        Span prefix = stem;
        if (!take_set_off(&prefix, rule->text) || prefix.length >= shortest.length) continue;
        shortest = prefix;
        file->role = rule->role;
    }
    return shortest;
}

const char *folder_label(StringPool *strings, const char *folder)
{
    Span label = span_of(folder);
    while (take_ending(&label, "/")) continue;
    const Span last = path_tail(label, 1);
    const bool is_unnamed = last.length == 0 || span_is(last, ".") || span_is(last, "..");
    char *real = is_unnamed ? realpath(*folder ? folder : ".", NULL) : NULL;
    if (is_unnamed && !real) memory_check_errno();
    const char *interned = strings_intern(strings, real ? span_of(real) : label);
    free(real);
    return interned;
}

File file_describe(StringPool *strings, const char *path)
{
    File file = {strings_intern_text(strings, path),
                 strings_intern(strings, span_between(path, path_tail(span_of(path), 1).bytes)),
                 strings_intern(strings, without_extension(span_of(path)))};
    const NameRule *rule = find_folder_rule(pass_name(&file));
    file.role = rule ? rule->role : FILE_TRACE;
    file.label = rule ? folder_label(strings, file.folder) : strings_intern(strings, apply_endings(&file));
    return file;
}

void file_list_machine_paths(StringPool *strings, const File *file, NameArray *paths)
{
    for (RuleWalk walk = {0}; next_rule(&walk);)
        if (walk.rule->role == FILE_MACHINE && !is_ending(walk.rule))
            ARRAY_PUSH(paths, strings_printf(strings, "%s%s%s", file->folder, walk.rule->text,
                                             walk.rule->extension));
    for (RuleWalk walk = {0}; next_rule(&walk);)
        if (walk.rule->role == FILE_MACHINE && is_ending(walk.rule))
            ARRAY_PUSH(paths, strings_printf(strings, "%s%s%s%s", file->label,
                                             file->label == file->folder ? "" : "_", walk.rule->text,
                                             walk.rule->extension));
}

const char *file_scope(const File *machine)
{
    const bool is_own = machine->choice == FILE_LEFT_TO_ITS_NAME && machine->describes_label;
    return is_own ? machine->label : machine->folder;
}

bool file_describes(const File *machine, const File *file)
{
    return machine->describes_label ? machine->label == file->label : machine->folder == file->folder;
}
