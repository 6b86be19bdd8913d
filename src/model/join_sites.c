#include "join_sites.h"

typedef struct Site {
    Value gpu;
    Value process;
    uint32_t key;
} Site;

typedef ARRAY(Site) SiteArray;
typedef ARRAY(Value) GpuArray;

void sites_init(Sites *sites, const Table *dispatches, Column *columns)
{
    const Column *gpu = table_standard(dispatches, COLUMN_GPU);
    const Column *process = table_standard(dispatches, COLUMN_PROCESS);
    *sites = (Sites){.keys.width = SITE_WIDTH, .names_gpus = !gpu->absent};
    columns[SITE_GPU] = *gpu;
    columns[SITE_PROCESS] = process ? *process : *gpu;
}

static int compare_sites(const void *a, const void *b)
{
    const Site *left = a;
    const Site *right = b;
    const int order = value_compare(left->gpu, right->gpu);
    return order != 0 ? order : value_compare(left->process, right->process);
}

static int compare_gpus(const void *a, const void *b)
{
    return value_compare(*(const Value *)a, *(const Value *)b);
}

/* The distinct GPUs of some passes, in order. */
static GpuArray list_gpus(const Sites *passes, size_t count)
{
    GpuArray gpus = {0};
    ARRAY_RESERVE(&gpus, 1);
    for (size_t i = 0; i < count; i++)
        for (size_t key = 0; key < passes[i].keys.count; key++)
            ARRAY_PUSH(&gpus, key_table_value(&passes[i].keys, key, SITE_GPU));
    qsort(gpus.items, gpus.count, sizeof *gpus.items, compare_gpus);
    size_t kept = 0;
    for (size_t i = 0; i < gpus.count; i++)
        if (kept == 0 || value_compare(gpus.items[kept - 1], gpus.items[i]) != 0)
            gpus.items[kept++] = gpus.items[i];
    gpus.count = kept;
    return gpus;
}

/* Without `gpus`, all count as one. Gives the number after the greatest place. */
static size_t place_pass(Sites *pass, const GpuArray *gpus, size_t gpu_count, Placing placing)
{
    SiteArray sites = {0};
    ARRAY_RESERVE(&sites, 1);
    for (uint32_t key = 0; key < pass->keys.count; key++)
        ARRAY_PUSH(&sites, (Site){key_table_value(&pass->keys, key, SITE_GPU),
                                  key_table_value(&pass->keys, key, SITE_PROCESS), key});
    qsort(sites.items, sites.count, sizeof *sites.items, compare_sites);
    free(pass->places);
    pass->places = memory_zeroed(sites.count, sizeof *pass->places);
    size_t end = gpu_count;
    for (size_t i = 0, process = 0; gpus && i < sites.count; i++) {
        const Site *site = &sites.items[i];
        const bool shares_gpu = i > 0 && value_compare(site[-1].gpu, site->gpu) == 0;
        process = shares_gpu && placing == PLACE_BY_PROCESS ? process + 1 : 0;
        const Value *gpu = bsearch(&site->gpu, gpus->items, gpus->count, sizeof *gpu, compare_gpus);
        const size_t place = process * gpu_count + (size_t)(gpu - gpus->items);
        pass->places[site->key] = (uint32_t)place;
        end = MAX(end, place + 1);
    }
    free(sites.items);
    return end;
}

/* A GPU goes by its id. But a scheduler may give each pass other GPUs, so where all passes used equally many,
 * they go by their order. */
size_t sites_place(Sites *passes, size_t count, Placing placing)
{
    const GpuArray all = list_gpus(passes, count);
    GpuArray *own = memory_new(count, sizeof *own);
    bool are_named = true;
    bool are_as_many = true;
    for (size_t i = 0; i < count; i++) {
        own[i] = list_gpus(&passes[i], 1);
        are_named &= passes[i].names_gpus;
        are_as_many &= own[i].count == own[0].count;
    }
    size_t places = 1;
    for (size_t i = 0; i < count; i++) {
        const GpuArray *gpus = are_as_many ? &own[i] : &all;
        const size_t end =
            place_pass(&passes[i], are_named ? gpus : NULL, are_named ? gpus->count : 1, placing);
        places = MAX(places, end);
        passes[i].has_other_gpus = false;
        for (size_t k = 0; are_named && are_as_many && k < own[i].count; k++)
            passes[i].has_other_gpus |= value_compare(own[i].items[k], own[0].items[k]) != 0;
    }
    for (size_t i = 0; i < count; i++) free(own[i].items);
    free(own);
    free(all.items);
    return places;
}

void sites_done(Sites *sites)
{
    key_table_done(&sites->keys);
    free(sites->places);
}
