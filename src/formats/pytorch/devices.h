/* The machine that Kineto's deviceProperties describe. */
#pragma once

#include <countertop/io/format.h>
#include <countertop/model/id_map.h>

/* Each member may be missing or NULL. */
typedef struct Device {
    Value id;
    const char *name;
    Value cu_count;
    Value wave_size;
} Device;

typedef ARRAY(Device) DeviceArray;

/* `used` has the GPUs on which work ran. `hardware` is what the rest of the trace shows, or 0. */
Machine devices_describe(const DeviceArray *devices, const IdMap *used, unsigned hardware,
                         const Input *input);
