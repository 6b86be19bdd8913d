#include "devices.h"

#include <countertop/model/machine_catalog.h>

static unsigned hardware_of(const Device *device)
{
    const Span name = span_of(device->name ? device->name : "");
    if (value_compare(device->wave_size, value_integer(64)) == 0 || span_contains(name, "AMD"))
        return HARDWARE_AMD_GPU;
    return span_contains(name, "NVIDIA") || span_contains(name, "Tesla") ? HARDWARE_NVIDIA_GPU : 0;
}

/* NULL if they differ. AMD's work names its GPU by another number than the list does, so there all count. */
static const Device *common_device(const DeviceArray *devices, const IdMap *used, unsigned hardware)
{
    const bool all_count = hardware != HARDWARE_NVIDIA_GPU || used->entries.count == 0;
    const Device *common = NULL;
    for (size_t i = 0; i < devices->count; i++) {
        const Device *device = &devices->items[i];
        if (!all_count && id_map_get(used, device->id) == NO_INDEX) continue;
        if (common &&
            (device->name != common->name || value_compare(device->cu_count, common->cu_count) != 0))
            return NULL;
        common = device;
    }
    return common;
}

static void set_constant(Machine *machine, const Input *input, const char *name, Value value)
{
    const ConstantDefinition *definition =
        constant_named(engine_machines(input->engine), span_of(name), NULL);
    if (constant_accepts(definition, value))
        machine_put(machine, (Constant){value, definition, input_base_name(input)});
}

/* A partition has its GPU's name and fewer compute units, so both must agree. */
static const Machine *find_known(const Device *device, const Input *input)
{
    const MachineCatalog *catalog = engine_machines(input->engine);
    for (size_t i = 0; i < catalog->machines.count; i++) {
        const Machine *known = &catalog->machines.items[i].machine;
        if (value_compare(machine_value(known, "cu_count"), device->cu_count) != 0) continue;
        Span rest = span_of(device->name);
        for (Span word; span_next_word(&rest, &word);)
            for (Span part; span_next_part(&word, '/', &part);)
                if (span_is(part, known->model)) return known;
    }
    return NULL;
}

Machine devices_describe(const DeviceArray *devices, const IdMap *used, unsigned hardware, const Input *input)
{
    Machine machine = {.hardware = hardware || devices->count == 0 ? hardware : hardware_of(devices->items)};
    const Device *device = common_device(devices, used, machine.hardware);
    if (!device) return machine;
    set_constant(&machine, input, "cu_count", device->cu_count);
    set_constant(&machine, input, "wave_size", device->wave_size);
    const Machine *known =
        device->name && value_is_number(device->cu_count) ? find_known(device, input) : NULL;
    machine.model = known ? known->model : device->name;
    if (known) machine_merge(&machine, known);
    return machine;
}
