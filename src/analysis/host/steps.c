#include <countertop/analysis/host/steps.h>

#include <countertop/analysis/time/startup.h>
#include <countertop/base/regex.h>

/* PyTorch's, vLLM's and SGLang's, and then the names that people give a loop's body. */
static const char *const annotations[] = {
    "^ProfilerStep#\\d+$", "^execute_(\\d+_)?context_\\d+.*_generation_\\d+", "^step\\[(DECODE|EXTEND|MIXED)",
    "(?i)^((train(ing)?|time)[ _-]?)?(step|iter|iteration)[ _#:=-]*\\d*$"};
static const char graph_launches[] = "^(cuda|cu|hip)GraphLaunch(_ptsz|_spt)?$";

enum { LEAST_GRAPH_LAUNCHES = 2, MOST_PERCENT = 90 };

/* What decides the step of a piece of GPU work. */
typedef enum Membership {
    BY_LAUNCH_WITHIN, /* its launch begins within the annotation */
    BY_LAUNCH_AFTER,  /* its launch begins at or after the mark, and before the next */
    BY_START,         /* it starts at or after the mark, and before the next */
} Membership;

typedef struct Mark {
    int64_t start;
    int64_t end;
    const char *name;
} Mark;

/* The search in one recording. */
typedef struct Finder {
    const Links *links;
    const Recording *recording;
    const Lane *const *lanes; /* the recording's, the host's too */
    size_t lane_count;
    StringPool *strings;
    ARRAY(Mark) marks;
    Membership membership;
    bool last_ends; /* nothing after the last mark's end is in a step */
    const char *origin;
} Finder;

static int compare_marks(const void *a, const void *b)
{
    const Mark *left = a;
    const Mark *right = b;
    return left->start != right->start ? (left->start > right->start ? 1 : -1)
                                       : (left->end < right->end) - (left->end > right->end);
}

/* Sets the marks to the activities of that kind whose name matches, but for those within an earlier one. */
static bool mark_matches(Finder *finder, LaneKind kind, Regex *regex, Error *error)
{
    finder->marks.count = 0;
    const int64_t origin = finder->recording->clock_origin;
    for (size_t i = 0; i < finder->lane_count; i++) {
        const Lane *lane = finder->lanes[i];
        for (size_t first = 0; lane->kind == kind && first < lane->activities.count; first += BLOCK_ROWS) {
            const Activity *own = lane->activities.items + first;
            const size_t count = MIN(first + BLOCK_ROWS, lane->activities.count) - first;
            const char *names[BLOCK_ROWS];
            bool matches[BLOCK_ROWS];
            for (size_t k = 0; k < count; k++) names[k] = strings_by_id(finder->strings)[own[k].kernel];
            if (!regex_match_names(regex, names, count, matches, error)) return false;
            for (size_t k = 0; k < count; k++)
                if (matches[k])
                    ARRAY_PUSH(&finder->marks, (Mark){own[k].start + origin, own[k].end + origin, names[k]});
        }
    }
    if (finder->marks.count == 0) return true;
    Mark *marks = finder->marks.items;
    qsort(marks, finder->marks.count, sizeof *marks, compare_marks);
    size_t kept = 1;
    for (size_t i = 1; i < finder->marks.count; i++)
        if (marks[i].end > marks[kept - 1].end) marks[kept++] = marks[i];
    finder->marks.count = kept;
    return true;
}

/* The mark of an activity, or NO_INDEX. In a trace with API calls, work without a launch was queued before
 * the recording began, and so is in no step that the host marks. */
static uint32_t mark_of(const Finder *finder, const Lane *lane, const Activity *activity)
{
    const HostEvent *site = links_site(finder->links, activity->row);
    const bool by_launch =
        lane_is_gpu_work(lane) && finder->membership != BY_START && finder->links->has_calls;
    if (by_launch && (!site || site->kind == EVENT_WORK)) return NO_INDEX;
    const int64_t time = by_launch ? site->start : activity->start + finder->recording->clock_origin;
    size_t low = 0;
    for (size_t high = finder->marks.count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (finder->marks.items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    const bool is_bounded =
        finder->membership == BY_LAUNCH_WITHIN || (finder->last_ends && low == finder->marks.count);
    return low == 0 || (is_bounded && time >= finder->marks.items[low - 1].end) ? NO_INDEX
                                                                                : (uint32_t)low - 1;
}

/* The pieces of GPU work of each mark, and last of none. The caller frees them. */
static size_t *count_work(const Finder *finder, Membership membership)
{
    Finder trial = *finder;
    trial.membership = membership;
    size_t *counts = memory_zeroed(finder->marks.count + 1, sizeof *counts);
    for (size_t i = 0; i < finder->lane_count; i++)
        for (size_t k = 0; lane_is_gpu_work(finder->lanes[i]) && k < finder->lanes[i]->activities.count;
             k++) {
            const uint32_t mark = mark_of(&trial, finder->lanes[i], &finder->lanes[i]->activities.items[k]);
            counts[MIN(mark, finder->marks.count)]++;
        }
    return counts;
}

/* Whether the marks hold nearly all the work that is launched from the first of them to the last. */
static bool marks_hold_work(const Finder *finder)
{
    size_t *within = count_work(finder, BY_LAUNCH_WITHIN);
    size_t *after = count_work(finder, BY_LAUNCH_AFTER);
    size_t sums[2] = {0};
    for (size_t i = 0; i + 1 < finder->marks.count; i++) sums[0] += within[i], sums[1] += after[i];
    free(within);
    free(after);
    return 100 * sums[0] >= MOST_PERCENT * sums[1];
}

static bool mark_by_user(Finder *finder, Regex *regex, Error *error)
{
    static const LaneKind kinds[] = {LANE_RANGES, LANE_OPERATORS, LANE_KERNELS};
    for (size_t i = 0; i < COUNT_OF(kinds) && finder->marks.count == 0; i++) {
        if (!mark_matches(finder, kinds[i], regex, error)) return false;
        finder->membership = kinds[i] == LANE_KERNELS  ? BY_START
                             : marks_hold_work(finder) ? BY_LAUNCH_WITHIN
                                                       : BY_LAUNCH_AFTER;
    }
    finder->origin = finder->membership == BY_START           ? "the kernels that --steps names"
                     : finder->membership == BY_LAUNCH_WITHIN ? "the ranges that --steps names"
                                                              : "the starts of the ranges that --steps names";
    return true;
}

/* Each launch of a graph begins a step if nearly all bring as much work, which several graphs a step would
 * not. */
static bool launches_are_alike(const Finder *finder)
{
    if (finder->marks.count < LEAST_GRAPH_LAUNCHES) return false;
    size_t *within = count_work(finder, BY_LAUNCH_WITHIN);
    const size_t usual = within[finder->marks.count / 2];
    size_t alike = 0;
    for (size_t i = 0; i < finder->marks.count; i++) alike += usual > 0 && within[i] == usual;
    free(within);
    return 100 * alike >= MOST_PERCENT * finder->marks.count;
}

static void mark_repetition(Finder *finder)
{
    const Recording *recording = finder->recording;
    const int64_t *starts = recording->startup->steps.starts.items;
    finder->marks.count = 0;
    for (size_t i = 0; i + 1 < recording->startup->steps.starts.count; i++)
        ARRAY_PUSH(&finder->marks,
                   (Mark){starts[i] + recording->clock_origin, starts[i + 1] + recording->clock_origin});
    finder->membership = BY_START;
    finder->last_ends = true;
    finder->origin = strings_printf(finder->strings, "a sequence of %s that repeats on one queue",
                                    label_plural(recording->startup->steps.period, "kernel", "kernels").text);
}

/* The regexes are those of `annotations`, and then that of graph launches. */
static bool mark_by_rules(Finder *finder, Regex *const *regexes, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(annotations); i++) {
        if (!mark_matches(finder, LANE_RANGES, regexes[i], error)) return false;
        finder->membership = BY_LAUNCH_WITHIN;
        finder->origin = "annotations";
        /* People also call the optimiser's part of a step so. */
        if (finder->marks.count > 0 && (i + 1 < COUNT_OF(annotations) || marks_hold_work(finder)))
            return true;
    }
    if (!mark_matches(finder, LANE_API_CALLS, regexes[COUNT_OF(annotations)], error)) return false;
    finder->membership = BY_LAUNCH_AFTER;
    finder->origin = "the launches of a graph";
    if (!launches_are_alike(finder)) mark_repetition(finder);
    return true;
}

/* A step that is no annotation lasts from its first start on the GPU to the next step's, and the last one
 * until its work ends. */
static void add_steps(const Finder *finder, Steps *steps)
{
    const size_t first = steps->steps.count;
    const size_t count = finder->marks.count;
    if (count == 0) return;
    Mark *spans = memory_new(count, sizeof *spans);
    for (size_t i = 0; i < count; i++) spans[i] = (Mark){INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < finder->lane_count; i++) {
        const Lane *lane = finder->lanes[i];
        for (const Activity *own = lane->activities.items; own < ARRAY_END(&lane->activities); own++) {
            const uint32_t mark = mark_of(finder, lane, own);
            if (mark == NO_INDEX) continue;
            steps->by_row[own->row] = (uint32_t)first + mark;
            if (!lane_is_gpu_work(lane)) continue;
            spans[mark].start = MIN(spans[mark].start, own->start + finder->recording->clock_origin);
            spans[mark].end = MAX(spans[mark].end, own->end + finder->recording->clock_origin);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Mark *mark = &finder->marks.items[i];
        Mark own = finder->membership == BY_LAUNCH_WITHIN || spans[i].start > spans[i].end ? *mark : spans[i];
        if (finder->membership != BY_LAUNCH_WITHIN && i + 1 < count && spans[i + 1].start <= spans[i + 1].end)
            own.end = MAX(spans[i + 1].start, own.start);
        ARRAY_PUSH(&steps->steps,
                   (Step){finder->recording, (uint32_t)i, mark->name, own.start, own.end - own.start});
    }
    if (!steps->origin) steps->origin = finder->origin;
    free(spans);
}

static int compare_recordings(const void *a, const void *b)
{
    const Lane *left = *(const Lane *const *)a;
    const Lane *right = *(const Lane *const *)b;
    return left->recording != right->recording ? (left->recording > right->recording ? 1 : -1)
                                               : (left > right) - (left < right);
}

static bool find_in_recordings(Steps *steps, const Finder *blank, const Lanes *lanes, Regex *const *regexes,
                               bool by_user, Task *task)
{
    const size_t count = lanes->lanes.count;
    const Lane **sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) sorted[i] = &lanes->lanes.items[i];
    if (count > 0) qsort(sorted, count, sizeof *sorted, compare_recordings);
    bool done = true;
    for (size_t first = 0, end = 0; done && first < count; first = end) {
        while (end < count && sorted[end]->recording == sorted[first]->recording) end++;
        Finder finder = {blank->links, sorted[first]->recording, sorted + first, end - first, blank->strings};
        done = task_continues(task) && (by_user ? mark_by_user(&finder, regexes[0], &task->error)
                                                : mark_by_rules(&finder, regexes, &task->error));
        if (done) add_steps(&finder, steps);
        free(finder.marks.items);
    }
    free(sorted);
    return done;
}

Steps *steps_find(LaneOwner owner, const char *pattern, Task *task)
{
    const Lanes *lanes = profile_lanes_with_startups(owner.engine, owner.profile, task);
    const Links *links = lanes ? profile_links(owner.engine, owner.profile, task) : NULL;
    if (!links) return NULL;
    Regex *regexes[COUNT_OF(annotations) + 1] = {0};
    bool done = true;
    for (size_t i = 0; done && i < (pattern ? 1 : COUNT_OF(regexes)); i++) {
        regexes[i] = pattern ? regex_new(pattern, REGEX_SMART_CASE, &task->error)
                             : regex_new(i < COUNT_OF(annotations) ? annotations[i] : graph_launches,
                                         REGEX_EXACT_CASE, &task->error);
        done = regexes[i] != NULL;
    }
    const size_t rows = profile_timeline_rows(owner.profile);
    Steps *steps = memory_copy(&(Steps){.by_row = memory_new(rows, sizeof(uint32_t))}, 1, sizeof *steps);
    memset(steps->by_row, 0xFF, rows * sizeof *steps->by_row);
    done = done && find_in_recordings(steps, &(Finder){links, .strings = owner.engine->strings}, lanes,
                                      regexes, pattern != NULL, task);
    for (size_t i = 0; i < COUNT_OF(regexes); i++) regex_delete(regexes[i]);
    if (done) return steps;
    steps_delete(steps);
    return NULL;
}

void steps_delete(Steps *steps)
{
    if (!steps) return;
    free(steps->steps.items);
    free(steps->by_row);
    free(steps);
}

bool steps_check_pattern(const char *pattern, Error *error)
{
    Regex *regex = regex_new(pattern, REGEX_SMART_CASE, error);
    regex_delete(regex);
    return regex != NULL;
}
