#include <countertop/analysis/host/call_tree.h>

#include <countertop/analysis/host/breakdown.h>

typedef struct Builder {
    CallTree *tree;
    HashIndex by_path;
    StringPool *strings;
} Builder;

/* Numbered steps, as in ProfilerStep#7, are calls of one thing. */
static const char *name_in_tree(StringPool *strings, const char *name, EventKind kind)
{
    const char *sign = kind == EVENT_RANGE ? strrchr(name, '#') : NULL;
    const bool is_numbered = sign && sign[1] && sign[1 + strspn(sign + 1, "0123456789")] == '\0';
    return is_numbered ? strings_printf(strings, "%.*s#…", (int)(sign - name), name) : name;
}

static uint32_t node_for(Builder *builder, uint32_t parent, const char *name, EventKind kind)
{
    CallTree *tree = builder->tree;
    const uint64_t path =
        hash_mix(hash_mix(parent == NO_INDEX ? 0 : tree->items[parent].path, kind), string_id(name) + 1);
    HashProbe probe = hash_probe(&builder->by_path, path);
    for (uint32_t index = 0; hash_probe_next(&probe, &index);)
        if (tree->items[index].parent == parent && tree->items[index].name == name &&
            tree->items[index].kind == kind)
            return index;
    hash_index_add(&builder->by_path, path, (uint32_t)tree->count);
    ARRAY_PUSH(tree, (TreeNode){name, parent, kind, path});
    return (uint32_t)tree->count - 1;
}

/* By event: whether it is selected, or holds an event or launched work that is. */
static bool *find_shown(const Links *links, const RowSet *rows)
{
    bool *shown = memory_zeroed(links->events.count + 1, sizeof *shown);
    for (size_t row = 0; links->sites && row < rows->row_count; row++)
        if (links->sites[row] != NO_INDEX && row_set_has(rows, row) &&
            (links_site(links, row)->kind != EVENT_WORK || !links->has_calls))
            shown[links->sites[row]] = true;
    for (size_t i = links->events.count; i-- > 0;)
        if (shown[i] && links->events.items[i].parent != NO_INDEX)
            shown[links->events.items[i].parent] = true;
    return shown;
}

/* Gives each event's node. The start of work without a launch has that of the range around it. */
static uint32_t *add_events(Builder *builder, const Links *links, const RowSet *rows)
{
    bool *shown = find_shown(links, rows);
    int64_t *self_times = links_self_times(links);
    uint32_t *nodes = memory_new(links->events.count, sizeof *nodes);
    for (size_t i = 0; i < links->events.count; i++) {
        const HostEvent *event = &links->events.items[i];
        nodes[i] = shown[i] && event->parent != NO_INDEX ? nodes[event->parent] : NO_INDEX;
        if (!shown[i] || event->kind == EVENT_WORK) continue;
        nodes[i] =
            node_for(builder, nodes[i], name_in_tree(builder->strings, event_name(links, event), event->kind),
                     event->kind);
        TreeNode *node = &builder->tree->items[nodes[i]];
        node->calls++;
        node->total = time_sum(node->total, event->end - event->start);
        node->self = time_sum(node->self, self_times[i]);
    }
    free(self_times);
    free(shown);
    return nodes;
}

static void add_work(Builder *builder, const Lane *lane, const Links *links, const uint32_t *nodes,
                     const RowSet *rows, const RowSet *communication)
{
    for (const Activity *work = lane->activities.items; work < ARRAY_END(&lane->activities); work++) {
        if (!row_set_has(rows, work->row)) continue;
        uint32_t index = links_site(links, work->row) ? nodes[links->sites[work->row]] : NO_INDEX;
        const bool is_placed = index != NO_INDEX;
        if (!is_placed)
            index = node_for(builder, NO_INDEX, strings_intern_text(builder->strings, NO_LAUNCH), EVENT_WORK);
        TreeNode *node = &builder->tree->items[index];
        node->calls += !is_placed;
        *(work_part(lane, work, communication) == PART_COMMUNICATION ? &node->communication : &node->gpu) +=
            work->end - work->start;
    }
}

bool call_tree_build(CallTree *tree, LaneOwner owner, const Table *table, const RowSet *rows, Task *task)
{
    const Lanes *lanes = profile_lanes(owner.engine, owner.profile, task);
    const Links *links = lanes ? profile_links(owner.engine, owner.profile, task) : NULL;
    RowSet *communication = links ? communication_rows(table, task) : NULL;
    if (!communication) return false;
    Builder builder = {tree, .strings = owner.engine->strings};
    uint32_t *nodes = add_events(&builder, links, rows);
    for (size_t i = 0; i < lanes->lanes.count; i++)
        if (lane_is_gpu_work(&lanes->lanes.items[i]))
            add_work(&builder, &lanes->lanes.items[i], links, nodes, rows, communication);
    for (size_t i = tree->count; i-- > 0;) {
        if (tree->items[i].parent == NO_INDEX) continue;
        tree->items[tree->items[i].parent].gpu += tree->items[i].gpu;
        tree->items[tree->items[i].parent].communication += tree->items[i].communication;
    }
    free(nodes);
    hash_index_done(&builder.by_path);
    row_set_release(communication);
    return task_continues(task);
}
