#include "run_noise.h"

#include <countertop/query/numbers.h>

#include <math.h>

/* The runs of every setting are taken to scatter by the same share of their mean. */
static RunNoise pool_noise(const double *times, const uint32_t *setting_of, size_t count, size_t settings)
{
    double *own = memory_new(count, sizeof *own);
    double squared_shares = 0;
    double freedom = 0;
    double sum = 0;
    double squares = 0;
    for (size_t setting = 0; setting < settings; setting++) {
        size_t runs = 0;
        for (size_t i = 0; i < count; i++)
            if (setting_of[i] == setting) own[runs++] = times[i];
        const Sample sample = sample_of(own, runs);
        if (!(sample.measured > 0 && sample.mean > 0)) continue;
        sum += sample.measured * sample.mean;
        squares += sample.measured * sample.mean * sample.mean;
        freedom += sample.measured - 1;
        if (sample.measured > 1)
            squared_shares += (sample.measured - 1) * pow(sample.deviation / sample.mean, 2);
    }
    free(own);
    return freedom > 0 ? (RunNoise){squared_shares / freedom * squares / (sum * sum), freedom}
                       : (RunNoise){0};
}

size_t *measure_runs(Selection *selection, bool by_call, KeyTable *settings, Task *task, RunNoise *noise)
{
    const size_t setting_count = settings ? settings->count : 1;
    size_t *counts = memory_zeroed(setting_count, sizeof *counts);
    ColumnArray keys = {0};
    table_list_axis(selection->table, AXIS_RUN, &keys);
    if (keys.count == 0) {
        counts[0] = 1;
        return counts;
    }
    const char *setting = standard_name(COLUMN_SETTING);
    const char *by = settings ? strings_printf(selection->strings, "%s,%s", keys.items[0].name, setting)
                              : keys.items[0].name;
    Listing runs;
    Value total;
    double *times =
        listing_init_grouped(&runs, selection, by, task) && listing_add_statistics(&runs, task, &total)
            ? numbers_read(task, table_standard(runs.own, by_call ? COLUMN_MEAN : COLUMN_TOTAL), 1, runs.rows)
            : NULL;
    uint32_t *setting_of = times ? numbers_of_keys(task, settings ? table_find(runs.own, setting) : NULL,
                                                   runs.rows, settings ? settings : &(KeyTable){0})
                                 : NULL;
    if (setting_of) {
        for (size_t i = 0; i < runs.rows->count; i++) counts[setting_of[i]]++;
        *noise = pool_noise(times, setting_of, runs.rows->count, setting_count);
    } else {
        free(counts);
        counts = NULL;
    }
    free(setting_of);
    free(times);
    listing_done(&runs);
    free(keys.items);
    return counts;
}
