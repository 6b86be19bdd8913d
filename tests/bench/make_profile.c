/* Writes a synthetic AMD GPU profile to standard output, the same bytes on every run.
 *
 *   make_profile wide 200000      one row a dispatch, 1,024 counter columns (pmc_perf.csv)
 *   make_profile wide 200000 13   the same with 13 channels, and not 128
 *   make_profile trace 4000000    a kernel trace on 8 queues (rocprofv3 kernel_trace.csv)
 *   make_profile loop 4000000     the same, of a program whose steps repeat, with collectives and slow calls
 *   make_profile long 250000      16 rows a dispatch (rocprofv3 counter_collection.csv)
 *
 * The values are made up. Kernel 7 of the wide shape sends 8 times the traffic to channel 5.
 */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { KERNELS = 400, CHANNELS = 128, QUEUES = 8, CAMPING_KERNEL = 7, HOT_CHANNEL = 5 };

static const char *const channel_counters[] = {"TCC_HIT",   "TCC_MISS",   "TCC_REQ",       "TCC_READ",
                                               "TCC_WRITE", "TCC_ATOMIC", "TCC_EA0_RDREQ", "TCC_EA0_WRREQ"};
static const char *const long_counters[] = {
    "GRBM_COUNT",    "GRBM_GUI_ACTIVE", "SQ_BUSY_CYCLES", "SQ_INSTS_LDS",
    "SQ_INSTS_SALU", "SQ_INSTS_SMEM",   "SQ_INSTS_VALU",  "SQ_INSTS_VMEM",
    "SQ_WAVES",      "SQ_WAVE_CYCLES",  "TCC_HIT_sum",    "TCC_MISS_sum",
    "TCC_READ_sum",  "TCC_REQ_sum",     "TCC_WRITE_sum",  "TCP_TCC_READ_REQ_sum"};

typedef struct Maker {
    uint64_t dispatches;
    int channels;
    uint64_t random;
    char names[KERNELS][256];
} Maker;

static uint64_t below(Maker *maker, uint64_t limit)
{
    maker->random ^= maker->random << 13;
    maker->random ^= maker->random >> 7;
    maker->random ^= maker->random << 17;
    return maker->random % limit;
}

static void put_field(uint64_t value)
{
    char digits[20];
    int length = 0;
    do digits[length++] = (char)('0' + value % 10);
    while (value /= 10);
    putchar_unlocked(',');
    while (length) putchar_unlocked(digits[--length]);
}

static void name_kernels(Maker *maker)
{
    static const char *const types[] = {"float", "double", "__half2", "HIP_vector_type<float, 4u>"};
    for (int k = 0; k < KERNELS; k++) {
        const char *type = types[k % 4];
        char *name = maker->names[k];
        if (k % 5 == 0)
            snprintf(name, sizeof maker->names[k], "Cijk_Alik_Bljk_HHS_BH_MT%dx%dx32_MI32x32x8x1_SN_WG%d_4_1",
                     32 << k % 3, 64 << k % 2, k);
        else
            snprintf(name, sizeof maker->names[k],
                     "void solver::stencil_%d<%s, %d, true>(%s const*, %s*, int)", k / 8, type,
                     64 << (k / 4) % 2, type, type);
    }
}

/* Low numbers come more often. */
static int pick_kernel(Maker *maker)
{
    const uint64_t first = below(maker, KERNELS);
    return (int)(first * below(maker, KERNELS + 1) / KERNELS);
}

static uint64_t pick_gap(Maker *maker)
{
    return 1000 + below(maker, 9000);
}

static uint64_t pick_duration(Maker *maker, int kernel)
{
    return 2000 + 97 * (uint64_t)(kernel * 37 % KERNELS) + below(maker, 3000);
}

static void put_channel(Maker *maker, int kernel, int channel)
{
    uint64_t requests = 2048 + 64 * (uint64_t)kernel + below(maker, 256);
    if (kernel == CAMPING_KERNEL && channel == HOT_CHANNEL) requests *= 8;
    const uint64_t hits = requests * (uint64_t)(kernel % 10) / 10;
    const uint64_t misses = requests - hits;
    const uint64_t reads = requests / 2 + below(maker, 64);
    const uint64_t fields[] = {hits, misses, requests, reads, requests - reads, 0, misses / 2, misses / 4};
    for (size_t i = 0; i < COUNT_OF(fields); i++) put_field(fields[i]);
}

static void write_wide(Maker *maker)
{
    fputs("Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,"
          "Scratch_Per_Workitem,Arch_VGPR,Accum_VGPR,SGPR,Wave_Size",
          stdout);
    for (int channel = 0; channel < maker->channels; channel++)
        for (size_t i = 0; i < COUNT_OF(channel_counters); i++)
            printf(",%s[%d]", channel_counters[i], channel);
    puts(",Start_Timestamp,End_Timestamp");
    uint64_t now = 5255477523602709U;
    for (uint64_t id = 0; id < maker->dispatches; id++) {
        const int kernel = pick_kernel(maker);
        printf("%" PRIu64 ",\"%s\",2,1,1048576,256,0,0,8,8,16,64", id, maker->names[kernel]);
        for (int channel = 0; channel < maker->channels; channel++) put_channel(maker, kernel, channel);
        put_field(now += pick_gap(maker));
        put_field(now += pick_duration(maker, kernel));
        putchar_unlocked('\n');
    }
}

static void put_trace_header(void)
{
    puts("\"Kind\",\"Agent_Id\",\"Queue_Id\",\"Thread_Id\",\"Dispatch_Id\",\"Kernel_Id\",\"Kernel_Name\","
         "\"Correlation_Id\",\"Start_Timestamp\",\"End_Timestamp\",\"Private_Segment_Size\","
         "\"Group_Segment_Size\",\"Workgroup_Size_X\",\"Workgroup_Size_Y\",\"Workgroup_Size_Z\","
         "\"Grid_Size_X\",\"Grid_Size_Y\",\"Grid_Size_Z\"");
}

static void write_trace(Maker *maker)
{
    put_trace_header();
    uint64_t now[QUEUES] = {0};
    for (uint64_t id = 1; id <= maker->dispatches; id++) {
        const int kernel = pick_kernel(maker);
        const int queue = (int)below(maker, QUEUES);
        printf("\"KERNEL_DISPATCH\",%d,%d,4711,%" PRIu64 ",%d,\"%s\",%" PRIu64, 2 + queue / 4, 1 + queue, id,
               kernel, maker->names[kernel], id);
        put_field(8819330200067564U + (now[queue] += pick_gap(maker)));
        put_field(8819330200067564U + (now[queue] += pick_duration(maker, kernel)));
        puts(",0,0,256,1,1,1048576,1,1");
    }
}

/* Each GPU computes on one queue, and communicates on another. */
static void write_loop(Maker *maker)
{
    enum { STEP = 800, GPUS = 2, CALLS_PER_COLLECTIVE = 50, CALLS_PER_SLOW_ONE = 5000 };
    put_trace_header();
    int kernels[STEP];
    for (size_t i = 0; i < STEP; i++) kernels[i] = pick_kernel(maker);
    uint64_t now[GPUS] = {0};
    for (uint64_t id = 1; id <= maker->dispatches; id++) {
        const int gpu = (int)(id % GPUS);
        const size_t place = id / GPUS % STEP;
        const bool communicates = place % CALLS_PER_COLLECTIVE == 0;
        const int kernel = kernels[place];
        printf("\"KERNEL_DISPATCH\",%d,%d,4711,%" PRIu64 ",%d,\"%s\",%" PRIu64, 2 + gpu,
               1 + 2 * gpu + communicates, id, communicates ? KERNELS : kernel,
               communicates ? "ncclDevKernel_Generic(ncclDevComm*)" : maker->names[kernel], id);
        const uint64_t duration =
            pick_duration(maker, kernel) * (below(maker, CALLS_PER_SLOW_ONE) == 0 ? 10 : 1);
        put_field(8819330200067564U + (now[gpu] += pick_gap(maker)));
        put_field(8819330200067564U + now[gpu] + duration);
        now[gpu] += communicates ? duration / 2 : duration;
        printf(",0,%d,%d,1,1,%zu,%d,1\n", kernel % 3 * 16384, 64 << kernel % 3,
               4096 * (1 + (size_t)kernel + place % 3), 1 + kernel % 4);
    }
}

static void write_long(Maker *maker)
{
    puts("\"Correlation_Id\",\"Dispatch_Id\",\"Agent_Id\",\"Queue_Id\",\"Process_Id\",\"Thread_Id\","
         "\"Grid_Size\",\"Kernel_Id\",\"Kernel_Name\",\"Workgroup_Size\",\"LDS_Block_Size\",\"Scratch_Size\","
         "\"VGPR_Count\",\"SGPR_Count\",\"Counter_Name\",\"Counter_Value\",\"Start_Timestamp\","
         "\"End_Timestamp\"");
    uint64_t now = 8819330200067564U;
    for (uint64_t id = 1; id <= maker->dispatches; id++) {
        const int kernel = pick_kernel(maker);
        const uint64_t start = now + pick_gap(maker);
        now = start + pick_duration(maker, kernel);
        for (size_t i = 0; i < COUNT_OF(long_counters); i++)
            printf("%" PRIu64 ",%" PRIu64 ",2,1,4711,4711,1048576,%d,\"%s\",256,0,0,8,16,\"%s\",%" PRIu64
                   ".000000,%" PRIu64 ",%" PRIu64 "\n",
                   id, id, kernel, maker->names[kernel], long_counters[i], 1000 + below(maker, 5000000),
                   start, now);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*write)(Maker *maker);
    } shapes[] = {{"wide", write_wide}, {"trace", write_trace}, {"loop", write_loop}, {"long", write_long}};
    for (size_t i = 0; (argc == 3 || argc == 4) && i < COUNT_OF(shapes); i++) {
        if (strcmp(argv[1], shapes[i].name) != 0) continue;
        Maker maker = {.dispatches = strtoull(argv[2], NULL, 10),
                       .channels = argc == 4 ? (int)strtol(argv[3], NULL, 10) : CHANNELS,
                       .random = 0x9E3779B97F4A7C15U};
        name_kernels(&maker);
        shapes[i].write(&maker);
        return fflush(stdout) != 0 || ferror(stdout);
    }
    fputs("usage: make_profile wide|trace|loop|long DISPATCHES [CHANNELS]\n", stderr);
    return 2;
}
