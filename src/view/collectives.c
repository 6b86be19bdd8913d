/* A row for each collective operation, across the ranks of a job. */
#include <countertop/analysis/host/collectives.h>
#include <countertop/view/view.h>

static const Column heads[] = {
    {"collective", .unit = UNIT_LABEL},
    {"name", .type = COLUMN_TEXT},
    {"bytes", .kind = KIND_COUNT, .unit = UNIT_BYTES,
     .meaning = "the output of an all-gather, and otherwise the input"},
    {"ranks",
     .meaning = "in its process group, or where the trace does not say, those that have a kernel for it"},
    {"start_skew_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
     .meaning = "from the first rank's start to the last's"},
    {"late_rank", .unit = UNIT_LABEL, .meaning = "the rank that started last"},
    {"transfer_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS,
     .meaning = "the shortest of the ranks' durations, which has least waiting"},
    {"bus_bytes_per_s", .unit = UNIT_BYTE_RATE,
     .meaning = "the bytes over that time, scaled as NCCL's tests do for the operation"},
    {"end_skew_ns", .unit = UNIT_NANOSECONDS, .meaning = "near 0 where the ranks' clocks agree"},
    {"process_group", .type = COLUMN_TEXT, .hidden = true},
    {"row", .unit = UNIT_LABEL, .hidden = true, .meaning = "the late rank's dispatch, counted from 0"},
    {"time", .kind = KIND_INSTANT, .unit = UNIT_NANOSECONDS, .hidden = true, .meaning = "when that starts"}};

static void add_row(SmallTable *rows, const Collective *own, size_t number, bool compares_starts)
{
    const Value none = value_missing();
    rows_add(rows,
             (Value[]){value_integer(number), value_text(own->name), own->bytes,
                       value_is_number(own->group_size) ? own->group_size : value_integer(own->recorded),
                       compares_starts ? value_integer(own->last_start - own->first_start) : none,
                       compares_starts ? value_integer(own->late_rank) : none, value_integer(own->shortest),
                       collective_bus_rate(own), own->recorded > 1 ? value_integer(own->end_skew) : none,
                       value_text(own->group), value_integer(own->late_row), value_integer(own->time)});
}

typedef struct Lateness {
    int64_t rank;
    size_t count;
    Integer waited; /* the skew of the collectives that it starts last */
} Lateness;

static int compare_ranks(const void *a, const void *b)
{
    const int64_t ranks[] = {((const Lateness *)a)->rank, ((const Lateness *)b)->rank};
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

/* Names the rank that is last most often. `late` has an entry for each collective. */
static void describe_late_rank(Text *text, Lateness *late, size_t count)
{
    qsort(late, count, sizeof *late, compare_ranks);
    Lateness worst = {0};
    Lateness own = {0};
    for (size_t i = 0; i < count; i++) {
        own = i > 0 && own.rank == late[i].rank
                  ? (Lateness){own.rank, own.count + 1, own.waited + late[i].waited}
                  : late[i];
        if (own.count > worst.count || (own.count == worst.count && own.waited > worst.waited)) worst = own;
    }
    text_printf(text, "Rank %s is last in %s of %s, and keeps the first rank waiting for %s in all.\n",
                label_number(value_integer(worst.rank), UNIT_LABEL, EVERY_DIGIT).text,
                label_count(worst.count).text, label_plural(count, "collective", "collectives").text,
                label_duration(worst.waited).text);
}

static bool list_collectives(Result *result, Selection *selection, Task *task)
{
    const Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    Collectives found = {0};
    const bool done =
        lanes && collectives_find(&found, lanes, selection->table, selection->rows, selection->strings, task);
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    ARRAY(Lateness) late = {0};
    bool lacks_ranks = false;
    result->says_little = true;
    for (size_t i = 0; i < found.all.count; i++) {
        const Collective *own = &found.all.items[i];
        if (!own->is_selected) continue;
        const bool compares_starts = own->recorded > 1 && !found.clocks_differ;
        add_row(&rows, own, i, compares_starts);
        result->says_little &= own->recorded == 1 && !value_is_number(own->bytes);
        lacks_ranks |= own->recorded == 1 || value_or_nan(own->group_size) > (double)own->recorded;
        if (compares_starts)
            ARRAY_PUSH(&late, (Lateness){own->late_rank, 1, own->last_start - own->first_start});
    }
    Text note = {0};
    if (found.all.count == 0)
        text_add(&note, "No kernel is communication. --category communication=REGEX names those that are.\n");
    if (late.count > 0) describe_late_rank(&note, late.items, late.count);
    if (found.clocks_differ)
        text_add(&note,
                 "The ranks' kernels do not end together, so their clocks differ and no skew is given.\n");
    if (lacks_ranks)
        text_add(&note, "Some ranks are not here, so a transfer may include waiting for them.\n");
    if (found.unmatched > 0)
        text_printf(&note, "%s no partner on another rank.\n",
                    label_plural(found.unmatched, "kernel has", "kernels have").text);
    result->footnote =
        note.length > 0 ? strings_intern(selection->strings, span_trim(text_span(&note))) : NULL;
    text_done(&note);
    free(late.items);
    free(found.all.items);
    return list_rows(result, &rows, done, 1, NULL, task);
}

static bool is_no_stack(const Profile *profile)
{
    return !profile->is_stack;
}

const View collectives_view = {
    .name = "collectives",
    .report = {"Collectives", 12,
               "Communication across the ranks. The others wait for the rank that starts last.", 1},
    .subject = SUBJECT_DISPATCHES,
    .fits = table_has_times,
    .fits_profile = is_no_stack,
    .is_surveyed = true,
    .needs = "the timed dispatches of one process or job",
    .rows = list_collectives,
    .uses_lanes = true,
};
