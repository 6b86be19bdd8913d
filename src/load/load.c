/* Sorts the files into bundles and families, reads them, and publishes the profiles that they make. */
#include "loader.h"
#include "stack.h"

#include <countertop/base/host.h>
#include <countertop/model/dispatches.h>

#include <sys/stat.h>

static uint32_t find_machines(const Loader *loader, const char *scope)
{
    HashProbe probe = hash_probe(&loader->machines_by_scope, hash_mix(0, string_id(scope)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (file_scope(loader->machines.items[i].piece.file) == scope) return i;
    return NO_INDEX;
}

void loader_take_machines(Loader *loader, Bundle *bundle)
{
    for (size_t i = 0; i < bundle->machines.count; i++) {
        const char *scope = file_scope(bundle->machines.items[i].file);
        const uint32_t index = (uint32_t)loader->machines.count;
        uint32_t last = find_machines(loader, scope);
        ARRAY_PUSH(&loader->machines, (Described){bundle->machines.items[i], NO_INDEX});
        Described *machines = loader->machines.items;
        while (last != NO_INDEX && machines[last].next != NO_INDEX) last = machines[last].next;
        if (last == NO_INDEX)
            hash_index_add(&loader->machines_by_scope, hash_mix(0, string_id(scope)), index);
        else
            machines[last].next = index;
    }
    bundle->machines.count = 0;
    if (bundle->excuse && loader->excuse.kind == ERROR_NONE) loader->excuse = *bundle->excuse;
}

static void include_machines(const Loader *loader, const char *scope, const File *file, Profile *profile)
{
    const Described *machines = loader->machines.items;
    for (uint32_t i = find_machines(loader, scope); i != NO_INDEX; i = machines[i].next) {
        if (!file_describes(machines[i].piece.file, file)) continue;
        piece_include(&machines[i].piece, profile, "the machine");
    }
}

void loader_complete(const Loader *loader, const Assembled *assembled)
{
    Profile *profile = assembled->profile;
    if (loader->machines.count > 0 &&
        (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_SUMMARIES])) {
        const File own =
            file_describe(loader->strings, assembled->file->path); /* whatever was joined or split */
        if (own.label != own.folder) include_machines(loader, own.label, &own, profile);
        include_machines(loader, own.folder, &own, profile);
    }
    if (profile->rank_count == 0) dispatches_share_origin(profile);
}

const char *loader_name(Loader *loader, const Assembled *assembled)
{
    if (assembled->by_label && assembled->file->choice == FILE_JOINED_BY_HAND) return assembled->file->label;
    return short_name_of(&loader->names, assembled->file, assembled->by_label);
}

void loader_publish(Loader *loader, Profile *profile)
{
    const size_t index = loader->profile_count;
    loader->profile_count += !profile->partial;
    loader->request->publish(loader->request->listener, index, profile);
}

bool loader_report(const Loader *loader, const Bundle *bundle, Error *error)
{
    if (bundle->failure) *error = *bundle->failure;
    for (size_t i = 0; !bundle->failure && i < bundle->faults.count; i++) {
        const Notice *fault = &bundle->faults.items[i];
        notices_add(loader->request->skipped, fault->file, fault->line, "skipped: %s", fault->message);
    }
    return !bundle->failure;
}

/* Takes over the profile. */
static void publish_alone(void *listener, const Assembled *assembled)
{
    Loader *loader = listener;
    loader_complete(loader, assembled);
    assembled->profile->name = loader_name(loader, assembled);
    loader_publish(loader, assembled->profile);
}

static void publish_bundle(void *listener, Bundle *bundle)
{
    loader_take_machines(listener, bundle);
    for (size_t i = 0; i < bundle->profiles.count; i++) publish_alone(listener, &bundle->profiles.items[i]);
    bundle->profiles.count = 0;
}

static bool load_alone(Loader *loader, Bundle *bundle, Task *task)
{
    const bool done =
        bundle_read(bundle, &loader->reader, task) && loader_report(loader, bundle, &task->error);
    if (done) publish_bundle(loader, bundle);
    bundle_done(bundle);
    return done;
}

typedef struct MachinesLoad {
    Loader *loader;
    ARRAY(Bundle) bundles; /* of one file each */
} MachinesLoad;

static bool read_machine(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const MachinesLoad *load = context;
    BundleReader reader = load->loader->reader;
    reader.options.progressive = false;
    Task part = {task->workers, &(TaskControl){.whole = task->control}};
    const bool done = bundle_read(&load->bundles.items[step], &reader, &part);
    if (!done) task->error = part.error;
    return done;
}

/* Sets `taken` for the files that describe machines. */
static bool load_machines(Loader *loader, bool *taken, Task *task)
{
    MachinesLoad load = {loader};
    for (size_t i = 0; i < loader->files.count; i++) {
        const File *file = &loader->files.items[i];
        if (file->role != FILE_MACHINE) continue;
        Bundle bundle = {0};
        ARRAY_PUSH(&bundle.files, file);
        ARRAY_PUSH(&load.bundles, bundle);
    }
    bool done = task_run(task, &(Pipeline){load.bundles.count, &load, read_machine});
    for (size_t i = 0; i < load.bundles.count; i++) {
        Bundle *bundle = &load.bundles.items[i];
        const File *file = bundle->files.items[0];
        done = done && loader_report(loader, bundle, &task->error);
        loader_take_machines(loader, bundle);
        /* Whatever its name, a file with measurements is a profile, unless nobody asked for it. */
        taken[file - loader->files.items] = bundle->profiles.count == 0 || file->beside;
        bundle_done(bundle);
    }
    free(load.bundles.items);
    return done;
}

static Bundle *bundle_for(Loader *loader, HashIndex *by_label, const char *label)
{
    const uint64_t hash = hash_span(span_of(label));
    HashProbe probe = hash_probe(by_label, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (loader->bundles.items[i].files.items[0]->label == label) return &loader->bundles.items[i];
    hash_index_add(by_label, hash, (uint32_t)loader->bundles.count);
    ARRAY_PUSH(&loader->bundles, (Bundle){0});
    return &loader->bundles.items[loader->bundles.count - 1];
}

static bool list_bundles(Loader *loader, Task *task)
{
    bool *taken = memory_zeroed(loader->files.count, sizeof *taken);
    const bool done = load_machines(loader, taken, task);
    HashIndex by_label = {0};
    for (size_t i = 0; done && i < loader->files.count; i++) {
        if (taken[i]) continue;
        Bundle *bundle = bundle_for(loader, &by_label, loader->files.items[i].label);
        ARRAY_PUSH(&bundle->files, &loader->files.items[i]);
    }
    hash_index_done(&by_label);
    free(taken);
    return done;
}

/* The first of its files that --ranks matches; NULL if there is none. */
static const File *chosen_as_rank(const Bundle *bundle)
{
    for (size_t i = 0; i < bundle->files.count; i++)
        if (bundle->files.items[i]->is_rank) return bundle->files.items[i];
    return NULL;
}

/* The part of a path that may say something of ranks and hosts starts after it. */
static const char *root_of(const LoadRequest *request)
{
    return request->path_count == 1 ? request->paths[0] : "";
}

static void add_chosen_family(const Loader *loader, FamilyArray *families)
{
    const LoadRequest *request = loader->request;
    NameArray paths = {0};
    NameArray captures = {0};
    const size_t root = strlen(root_of(request));
    for (size_t i = 0; i < loader->bundles.count; i++) {
        const File *file = chosen_as_rank(&loader->bundles.items[i]);
        ARRAY_PUSH(&paths, file ? file->path + root : NULL);
        ARRAY_PUSH(&captures, file ? file->capture : NULL);
    }
    const Family family = family_by_hand(loader->strings, &paths, &captures);
    if (family.members.count == 1 && !request->is_baseline)
        notices_add(request->skipped, request->paths[0], 0,
                    "--ranks '%s' matches the files of only one rank, so it makes no job",
                    request->options.ranks_pattern);
    if (family.members.count > 1)
        ARRAY_PUSH(families, family);
    else
        free(family.members.items);
    free(captures.items);
    free(paths.items);
}

static FamilyArray list_families(const Loader *loader)
{
    NameArray labels = {0};
    for (size_t i = 0; i < loader->bundles.count; i++) {
        const Bundle *bundle = &loader->bundles.items[i];
        const File *file = bundle->files.items[0];
        const bool goes_by_name = file->choice == FILE_LEFT_TO_ITS_NAME && !chosen_as_rank(bundle);
        ARRAY_PUSH(&labels, goes_by_name && file->is_regular ? file->label : NULL);
    }
    FamilyArray families = families_find(loader->strings, &labels, root_of(loader->request));
    if (loader->request->options.ranks_pattern) add_chosen_family(loader, &families);
    free(labels.items);
    return families;
}

/* Only the last file to be read can be followed, since that never ends. */
static void choose_followed(Loader *loader, const Family *const *family_of)
{
    if (loader->bundles.count == 0 || !loader->reader.options.follow || !loader->reader.options.progressive)
        return;
    const Bundle *last = &loader->bundles.items[loader->bundles.count - 1];
    const File *followed = last->files.items[0];
    for (size_t i = 1; i < last->files.count; i++)
        if (last->files.items[i]->role >= followed->role) followed = last->files.items[i];
    if (family_of[loader->bundles.count - 1])
        notices_add(loader->request->skipped, followed->path, 0,
                    "read once: files that are named like ranks are not followed; open this one alone");
    else
        loader->reader.followed = followed;
}

/* A family is read when the first of its bundles is due. */
static bool load_bundles(Loader *loader, Task *task)
{
    FamilyArray families = list_families(loader);
    const Family **family_of = memory_zeroed(loader->bundles.count, sizeof *family_of);
    for (size_t i = 0; i < families.count; i++)
        for (size_t k = 0; k < families.items[i].members.count; k++)
            family_of[families.items[i].members.items[k].label] = &families.items[i];
    choose_followed(loader, family_of);
    bool done = true;
    for (size_t i = 0; done && i < loader->bundles.count; i++) {
        Bundle *bundle = &loader->bundles.items[i];
        if (bundle->files.count == 0) continue;
        done =
            family_of[i] ? loader_load_family(loader, family_of[i], task) : load_alone(loader, bundle, task);
    }
    free(family_of);
    families_done(&families);
    return done;
}

static bool refuse_all(const Loader *loader, Error *error)
{
    if (loader->excuse.kind != ERROR_NONE) {
        *error = loader->excuse;
        return false;
    }
    if (loader->machines.count > 0)
        return error_input(error, loader->machines.items[0].piece.profile->path, 0, "%s",
                           loader->machines.items[0].piece.format->when_alone);
    return error_input(error, loader->request->paths[0], 0, "the folder has no files to open");
}

static void loader_done(Loader *loader)
{
    for (size_t i = 0; i < loader->bundles.count; i++) bundle_done(&loader->bundles.items[i]);
    free(loader->bundles.items);
    for (size_t i = 0; i < loader->machines.count; i++)
        profile_release(loader->machines.items[i].piece.profile);
    free(loader->machines.items);
    hash_index_done(&loader->machines_by_scope);
    bytes_release(loader->reader.shelf);
    short_names_done(&loader->names);
    free(loader->files.items);
}

/* Whether a file's name would make it a rank of a job. */
static bool is_named_like_a_rank(const Loader *loader, const File *file)
{
    NameArray labels = {0};
    for (size_t i = 0; i < loader->files.count; i++) {
        const File *other = &loader->files.items[i];
        ARRAY_PUSH(&labels, other == file || (other->role == file->role && other->label != file->label)
                                ? other->label
                                : NULL);
    }
    FamilyArray families = families_find(loader->strings, &labels, root_of(loader->request));
    bool is_member = false;
    for (size_t i = 0; i < families.count; i++)
        for (size_t k = 0; k < families.items[i].members.count; k++)
            is_member |= &loader->files.items[families.items[i].members.items[k].label] == file;
    families_done(&families);
    free(labels.items);
    return is_member;
}

/* A command that writes into a folder that it reads must not meet its own output the next time. A file that
 * was named, or whose name makes it a part of something, stays an input. */
static void leave_out_output(Loader *loader)
{
    struct stat status;
    if (loader->files.count < 2 || stat(loader->request->output->path, &status) != 0) return;
    File *end = loader->files.items + loader->files.count;
    File *file = loader->files.items;
    while (file < end && (file->device != status.st_dev || file->inode != status.st_ino)) file++;
    if (file == end || file->named || file->capture || file->role < FILE_TRACE ||
        is_named_like_a_rank(loader, file))
        return;
    memmove(file, file + 1, (size_t)(end - file - 1) * sizeof *file);
    loader->files.count--;
    loader->request->output->was_left_out = true;
}

/* A compressed file takes two, and reading again starts before the earlier ones are closed. */
static size_t most_kept_open(void)
{
    return host_raise_open_file_limit() / 8;
}

static bool load_each(const LoadRequest *request, Task *task)
{
    Loader loader = {request, request->engine->strings};
    loader.reader = (BundleReader){request->engine, request->options, .show = publish_alone,
                                   .take_early = publish_bundle, .listener = &loader};
    loader.names = (ShortNames){loader.strings, &loader.files};
    bool done =
        files_list(request, task, &loader.files) && files_apply_choices(request, &loader.files, &task->error);
    if (done && request->output) leave_out_output(&loader);
    if (loader.files.count > most_kept_open()) loader.reader.shelf = bytes_new_shared_spool();
    done = done && list_bundles(&loader, task) && load_bundles(&loader, task) &&
           (loader.profile_count > 0 || refuse_all(&loader, &task->error));
    loader_done(&loader);
    return done;
}

static bool load_stack(const LoadRequest *request, Task *task)
{
    StringPool *strings = request->engine->strings;
    ProfileArray profiles = {0};
    ProfileArray stacked = {0};
    LoadRequest each = *request;
    each.options.progressive = each.options.follow = false;
    each.publish = profiles_keep;
    each.listener = &profiles;
    const char *name = request->path_count == 1 ? folder_label(strings, request->paths[0]) : "stack";
    const bool done = load_each(&each, task) &&
                      stack_profiles(&profiles, strings_intern_repaired(strings, path_tail(span_of(name), 1)),
                                     strings, task, &stacked);
    for (size_t i = 0; done && i < stacked.count; i++)
        request->publish(request->listener, i, profile_retain(stacked.items[i]));
    profiles_done(&stacked);
    profiles_done(&profiles);
    return done;
}

bool load_profiles(const LoadRequest *request, Task *task)
{
    return request->options.stacks ? load_stack(request, task) : load_each(request, task);
}
