#include "nsys_sample.h"

#include "packing.h"

#define WORK "start, end, deviceId, streamId, correlationId, globalPid"
#define PROCESS "1 << 48 | 41 << 24"

/* Of the NVTX events, the last three are a domain's name, a mark and a range that never ended. */
// clang-format off
static const char sample[] =
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);"
    "INSERT INTO StringIds VALUES (1, 'scale<int>(int)'), (2, 'scale<float>(float)'),"
    " (3, 'cudaLaunchKernel_v7000'), (4, 'cuMemAlloc_v2'), (5, 'step, the first'), (6, 'TOKEN=" NSYS_SECRET "');"
    "CREATE TABLE TARGET_INFO_SYSTEM_ENV AS SELECT 'DeviceEnvironment' name, 'TOKEN=" NSYS_SECRET "' value;"
    "CREATE TABLE META_DATA_CAPTURE AS SELECT 'PROCESS_0:ARGUMENT_0' name, '--key=" NSYS_SECRET "' value;"
    "CREATE TABLE ProcessStreams AS SELECT " PROCESS " globalPid, 6 filenameId, 6 contentId;"
    "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 utcEpochNs;"
    "CREATE TABLE TARGET_INFO_GPU (id, name, smCount, memoryBandwidth, clockRate);"
    "INSERT INTO TARGET_INFO_GPU VALUES (0, 'Model 9', 80, 900500000000, 1500000000);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (" WORK ", demangledName, gridX, gridY, gridZ, blockX, blockY,"
    " blockZ, staticSharedMemory, dynamicSharedMemory);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES"
    " (200, 230, 0, 7, 11, " PROCESS ", 1, 3, 2, 1, 64, 2, 1, 100, 1000),"
    " (400, 407, 0, 7, 12, " PROCESS ", 2, 1, 1, 1, 32, 1, 1, 0, 0);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (" WORK ", bytes, copyKind, srcKind, dstKind);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (150, 160, 0, 7, 13, " PROCESS ", 4096, 1, 0, 2),"
    " (500, 510, 0, 7, 14, " PROCESS ", 8, 2, 2, 1), (520, 530, 0, 7, 0, " PROCESS ", 65536, 11, 0, 0),"
    " (540, 550, 0, 7, 15, " PROCESS ", 16, 10, 2, 2);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (" WORK ", bytes);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET VALUES (560, 570, 0, 7, 16, " PROCESS ", 512);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (" WORK ", graphId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (600, 700, 0, 7, 17, " PROCESS ", 5);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);"
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 120, " PROCESS " | 42, 11, 3),"
    " (-50, -40, " PROCESS " | 43, 10, 4);"
    "CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text, textId);"
    "INSERT INTO NVTX_EVENTS VALUES (90, 130, 59, " PROCESS " | 42,"
    " 'aten::mm, seq = 4, op_id = 9, sizes = [[2, 3], [3, 4], []], input_op_ids = [(1,0)]', NULL),"
    " (80, 800, 59, " PROCESS " | 42, NULL, 5), (95, 900, 60, " PROCESS " | 42, 'loading', NULL),"
    " (1, NULL, 75, " PROCESS " | 42, 'domain', NULL), (2, NULL, 34, " PROCESS " | 42, 'mark', NULL),"
    " (3, NULL, 59, " PROCESS " | 42, 'open', NULL);";
// clang-format on

const char *write_nsys_sample(Fixture *fixture, const char *name, const char *changes)
{
    return scratch_write_packed(fixture, name, pack_database,
                                strings_printf(fixture->engine->strings, "%s%s", sample, changes));
}
