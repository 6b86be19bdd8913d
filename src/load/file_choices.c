#include "file_choices.h"

#include <countertop/base/regex.h>

typedef struct Choosing {
    const LoadRequest *request;
    FileArray *files;
    NameArray paths; /* of each file; NULL for one that describes a machine */
    bool *matches;   /* of the option at hand */
} Choosing;

static bool match_paths(const Choosing *choosing, const char *option, const char *pattern, Error *error)
{
    const LoadRequest *request = choosing->request;
    const size_t count = choosing->paths.count;
    memset(choosing->matches, 0, count * sizeof *choosing->matches);
    if (!pattern) return true;
    Regex *regex = regex_new(pattern, REGEX_SMART_CASE, error);
    const bool done =
        regex && regex_match_names(regex, choosing->paths.items, count, choosing->matches, error);
    regex_delete(regex);
    if (!done) return error_quote(error, option, pattern);
    if (!request->is_baseline && !memchr(choosing->matches, 1, count))
        notices_add(request->skipped, request->paths[0], 0, "%s '%s' matches the path of no file", option,
                    pattern);
    return true;
}

static bool split_files(const Choosing *choosing, Error *error)
{
    if (!match_paths(choosing, "--split", choosing->request->options.split_pattern, error)) return false;
    for (size_t i = 0; i < choosing->files->count; i++) {
        File *file = &choosing->files->items[i];
        if (!choosing->matches[i]) continue;
        file->choice = FILE_SPLIT_BY_HAND;
        file->label = file->path;
        file->role = FILE_TRACE;
    }
    return true;
}

/* Files of one label that are captured as different ranks each stand alone, but for the first. */
static void separate_ranks(FileArray *files)
{
    HashIndex firsts = {0};
    for (uint32_t i = 0; i < files->count; i++) {
        File *file = &files->items[i];
        if (!file->capture) continue;
        const uint64_t hash = hash_mix(0, string_id(file->label));
        const File *first = NULL;
        HashProbe probe = hash_probe(&firsts, hash);
        for (uint32_t k = 0; !first && hash_probe_next(&probe, &k);)
            if (files->items[k].label == file->label) first = &files->items[k];
        if (!first) hash_index_add(&firsts, hash, i);
        if (first && first->capture != file->capture) file->label = file->path;
    }
    hash_index_done(&firsts);
}

static bool choose_ranks(const Choosing *choosing, Error *error)
{
    const char *pattern = choosing->request->options.ranks_pattern;
    if (!pattern) return true;
    if (!match_paths(choosing, "--ranks", pattern, error)) return false;
    const size_t count = choosing->paths.count;
    const char **captures = memory_copy(choosing->paths.items, count, sizeof *captures);
    Regex *regex = regex_new(pattern, REGEX_SMART_CASE, error);
    const bool done =
        regex && regex_capture_names(regex, choosing->request->engine->strings, captures, count, error);
    for (size_t i = 0; done && i < count; i++) {
        choosing->files->items[i].is_rank = choosing->matches[i];
        choosing->files->items[i].capture = regex_has_group(regex) ? captures[i] : NULL;
    }
    separate_ranks(choosing->files);
    regex_delete(regex);
    free(captures);
    return done || error_quote(error, "--ranks", pattern);
}

/* Each rank's passes are joined on their own. */
static bool join_files(const Choosing *choosing, Error *error)
{
    if (!match_paths(choosing, "--join", choosing->request->options.join_pattern, error)) return false;
    for (size_t i = 0; i < choosing->files->count; i++) {
        File *file = &choosing->files->items[i];
        if (!choosing->matches[i]) continue;
        file->choice = FILE_JOINED_BY_HAND;
        file->label = strings_printf(choosing->request->engine->strings, "joined%s%s",
                                     file->capture ? " " : "", file->capture ? file->capture : "");
    }
    return true;
}

bool files_apply_choices(const LoadRequest *request, FileArray *files, Error *error)
{
    Choosing choosing = {request, files, .matches = memory_new(files->count, sizeof(bool))};
    for (size_t i = 0; i < files->count; i++)
        ARRAY_PUSH(&choosing.paths, files->items[i].role == FILE_MACHINE ? NULL : files->items[i].path);
    const bool done = files->count == 0 || (split_files(&choosing, error) && choose_ranks(&choosing, error) &&
                                            join_files(&choosing, error));
    free(choosing.matches);
    free(choosing.paths.items);
    return done;
}
