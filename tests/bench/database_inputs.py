"""Synthetic databases with the tables, columns and indexes that the profilers write."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from setting import Setting, run

KERNELS = 200
GUID = "00003fdc-92cb-72cb-9169-c7e541b1fcdf"
SUFFIX = "_" + GUID.replace("-", "_")
CHANNELS = 16
# A profiler fills its tables side by side, so their pages alternate in the file.
ROWS_PER_TURN = 128

# Of dispatch i, which is launched by the last of its `:each` calls. Call i belongs to dispatch OWNER.
KERNEL = f"(i * 2654435761 >> 7) % {KERNELS}"
START = "63857982592000 + i * 500000 + i * 7919 % 9973"
END = f"{START} + 2000 + (i * 40503 >> 3) % 398000"
OWNER = "(i + :each - 1) / :each"
CALL_START = f"63857982192000 + {OWNER} * 500000 + (i - 1) % :each * 9000"
CALL_END = f"{CALL_START} + 1000 + i * 31 % 7000"
FUNCTION = "(CASE WHEN i % :each = 0 THEN 0 ELSE 1 + i % 3 END)"
FUNCTIONS = ("LaunchKernel", "GetDevice", "GetLastError", "SetDevice")


def kernel_name(number: str) -> str:
    return f"'void stencil_' || ({number}) || '<double>(double*, double const*, int, int)'"


def rows(table: str, values: str, first: str = ":first", last: str = ":last") -> str:
    """A statement that inserts a row for each i of a range."""
    numbers = f"SELECT {first} UNION ALL SELECT i + 1 FROM n WHERE i < {last}"
    return f"WITH RECURSIVE n(i) AS ({numbers}) INSERT INTO {table} SELECT {values} FROM n"


def calls_of(table: str, values: str) -> str:
    return rows(table, values, "(:first - 1) * :each + 1", ":last * :each") + " WHERE :each > 0"


def names(prefix: str, first_id: int) -> str:
    return ", ".join(f"({first_id + i}, '{prefix}{name}')" for i, name in enumerate(FUNCTIONS))


def made(setting: Setting, name: str, schema: str, turn: Sequence[str], count: int, each: int) -> Path:
    def write(path: Path) -> None:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {schema}")
            database.execute("BEGIN")
            for first in range(1, count + 1, ROWS_PER_TURN):
                last = min(first + ROWS_PER_TURN - 1, count)
                for statement in turn:
                    database.execute(statement, {"first": first, "last": last, "each": each})
            database.commit()

    path = setting.made(f"{name}-{count}-{each}.db", write)
    run(setting.floor_command(path))
    return path


def rocpd_table(name: str, columns: str) -> str:
    return (
        f"CREATE TABLE rocpd_{name}{SUFFIX} (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,"
        f" guid TEXT DEFAULT '{GUID}' NOT NULL, {columns});"
    )


def integers(columns: str) -> str:
    return ", ".join(f"`{name}` INTEGER" for name in columns.split())


EXTDATA = "extdata JSONB DEFAULT '{}' NOT NULL"
OWN = f"'{GUID}', 1966562287, 908"
ROCPD_SCHEMA = "".join([
    rocpd_table("string", "string TEXT NOT NULL UNIQUE"),
    rocpd_table("info_node", "hash BIGINT NOT NULL UNIQUE, machine_id TEXT NOT NULL UNIQUE, hostname TEXT"),
    rocpd_table("info_process", integers("nid ppid pid")),
    rocpd_table("info_thread", integers("nid ppid pid tid")),
    rocpd_table("info_agent", f"{integers('nid pid')}, type TEXT, {integers('absolute_index logical_index')},"
                f" name TEXT, product_name TEXT, {EXTDATA}"),
    rocpd_table("info_pmc", f"{integers('nid pid')}, name TEXT, block TEXT, is_derived INTEGER"),
    rocpd_table("info_kernel_symbol", f"{integers('nid pid')}, kernel_name TEXT, display_name TEXT, "
                + integers("sgpr_count arch_vgpr_count accum_vgpr_count")),
    rocpd_table("event", integers("category_id stack_id parent_stack_id correlation_id")
                + f", call_stack JSONB, line_info JSONB, {EXTDATA}"),
    rocpd_table("pmc_event", f"{integers('event_id pmc_id')}, value REAL, {EXTDATA}"),
    rocpd_table("region", f"{integers('nid pid tid start end name_id event_id')}, {EXTDATA}"),
    rocpd_table("memory_copy", integers("nid pid tid start end name_id dst_agent_id src_agent_id size queue_id event_id")),
    rocpd_table("kernel_dispatch", integers(
        "nid pid tid agent_id kernel_id dispatch_id queue_id stream_id start end private_segment_size"
        " group_segment_size workgroup_size_x workgroup_size_y workgroup_size_z grid_size_x grid_size_y"
        " grid_size_z region_name_id event_id") + f", {EXTDATA}"),
    f"""INSERT INTO rocpd_string{SUFFIX} (id, string)
        VALUES (1, ''), (2, 'KERNEL_DISPATCH'), (3, 'HIP_RUNTIME_API_EXT'), {names('hip', 4)};
    INSERT INTO rocpd_info_node{SUFFIX} VALUES (1966562287, '{GUID}', 1, 'machine', 'node1');
    INSERT INTO rocpd_info_process{SUFFIX} VALUES (908, '{GUID}', 1966562287, 1, 908);
    INSERT INTO rocpd_info_thread{SUFFIX} VALUES (908, '{GUID}', 1966562287, 1, 908, 908);
    INSERT INTO rocpd_info_agent{SUFFIX} VALUES (0, {OWN}, 'CPU', 0, 0, 'EPYC', 'EPYC', '{{}}'),
        (2, {OWN}, 'GPU', 2, 2, 'gfx90a', 'AMD Instinct MI210', '{{}}');
    INSERT INTO rocpd_info_pmc{SUFFIX} VALUES (1, {OWN}, 'TCC_REQ', 'TCC', 0), (2, {OWN}, 'SQ_WAVES', 'SQ', 0);""",
    rows(f"rocpd_info_kernel_symbol{SUFFIX}",
         f"i, {OWN}, '_Z7stencil' || i || '.kd', {kernel_name('i')}, 32, 16 + i % 8 * 8, 0", "1", str(KERNELS)),
])
EVENT = "0, 0, '{}', '{}', '{}'"
ROCPD_TURN = [
    calls_of(f"rocpd_event{SUFFIX}", f"i + :first - 1, '{GUID}', 3, i, {EVENT}"),
    calls_of(f"rocpd_region{SUFFIX}", f"i, {OWN}, 908, {CALL_START}, {CALL_END}, 4 + {FUNCTION}, i + :first - 1, '{{}}'"),
    rows(f"rocpd_event{SUFFIX}", f"i + :last * :each, '{GUID}', 2, i * max(:each, 1), {EVENT}"),
    rows(f"rocpd_kernel_dispatch{SUFFIX}",
         f"i, {OWN}, 908, 2, 1 + {KERNEL}, i, 16 + i % 4, i % 4, {START}, {END}, 0, i % 8 * 512, 256, 1, 1,"
         " 256 * (1 + i * 31 % 4096), 1, 1, 1, i + :last * :each, '{}'"),
]
VALUES = CHANNELS + 1
ROCPD_COUNTERS = rows(
    f"rocpd_pmc_event{SUFFIX}",
    f"i + 1, '{GUID}', 1 + i / {VALUES}, 1 + i % {VALUES} / {CHANNELS}, i * 7919 % 100003, '{{}}'",
    f"(:first - 1) * {VALUES}", f":last * {VALUES} - 1",
)


def make_rocpd(setting: Setting, count: int, calls_each: int = 0) -> Path:
    """A trace of rocprofv3 with `count` dispatches, and `calls_each` API calls for each."""
    return made(setting, "rocpd", ROCPD_SCHEMA, ROCPD_TURN, count, calls_each)


def make_rocpd_counters(setting: Setting, count: int) -> Path:
    """Each dispatch has SQ_WAVES, and TCC_REQ for every channel."""
    return made(setting, "rocpd-counters", ROCPD_SCHEMA, [*ROCPD_TURN, ROCPD_COUNTERS], count, 0)


NSYS_KERNEL_COLUMNS = integers(
    "start end deviceId contextId greenContextId streamId correlationId globalPid demangledName shortName"
    " mangledName launchType cacheConfig registersPerThread gridX gridY gridZ blockX blockY blockZ"
    " staticSharedMemory dynamicSharedMemory localMemoryPerThread localMemoryTotal gridId sharedMemoryExecuted"
    " graphNodeId sharedMemoryLimitConfig"
)
NSYS_PROCESS = (1 << 48) + (908 << 24)
NSYS_SCHEMA = f"""
    CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs INTEGER, utcTime TEXT, localTime TEXT);
    CREATE TABLE TARGET_INFO_CUDA_STREAM ({integers('streamId hwId vmId processId contextId priority flag')});
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({NSYS_KERNEL_COLUMNS});
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME
        ({integers('start end eventClass globalTid correlationId nameId returnValue callchainId')});
    CREATE TABLE NVTX_EVENTS ({integers('start end eventType rangeId category color')}, text TEXT,
        {integers('globalTid endGlobalTid textId domainId')});
    INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000, '', '');
    INSERT INTO StringIds VALUES {names('cuda', 1000)};
    {rows('TARGET_INFO_CUDA_STREAM', 'i, 0, 0, 908, 1, 0, 0', '7', '10')};
    {rows('StringIds', f"i, {kernel_name('i')}", '1', str(KERNELS))};
"""
NSYS_TURN = [
    calls_of("CUPTI_ACTIVITY_KIND_RUNTIME",
             f"{CALL_START}, {CALL_END}, 1, {NSYS_PROCESS + 908}, i, 1000 + {FUNCTION}, 0, NULL"),
    rows("NVTX_EVENTS", f"63857982191000 + i * 500000, 63857982591000 + i * 500000, 59, NULL, NULL, NULL,"
         f" 'layer ' || (i % 24), {NSYS_PROCESS + 908}, NULL, NULL, 0") + " WHERE :each > 0 AND i % 4 = 0",
    rows("CUPTI_ACTIVITY_KIND_KERNEL",
         f"{START}, {END}, 0, 1, 0, 7 + i % 4, i * max(:each, 1), {NSYS_PROCESS}, 1 + {KERNEL}, 1 + {KERNEL},"
         f" 1 + {KERNEL}, 1, 1, 32, 1 + i * 31 % 4096, 1, 1, 256, 1, 1, 0, i % 8 * 512, 0, 250871808, i, 32768, NULL, 0"),
]


def make_nsys(setting: Setting, count: int, calls_each: int = 0) -> Path:
    """An export of Nsight Systems. With API calls it also has a range around every fourth launch."""
    return made(setting, "nsys", NSYS_SCHEMA, NSYS_TURN, count, calls_each)


KEY = "INTEGER NOT NULL PRIMARY KEY"
RPD_SCHEMA = f"""
    CREATE TABLE rocpd_string (id {KEY} AUTOINCREMENT, string varchar(4096) NOT NULL);
    CREATE INDEX rocpd_string_index ON rocpd_string (string);
    CREATE TABLE rocpd_op (id {KEY} AUTOINCREMENT, {integers('gpuId queueId sequenceId')},
        completionSignal varchar(18), {integers('start end description_id opType_id')});
    CREATE TABLE rocpd_api (id {KEY} AUTOINCREMENT, {integers('pid tid start end apiName_id args_id')});
    CREATE TABLE rocpd_api_ops (id {KEY} AUTOINCREMENT, {integers('api_id op_id')});
    CREATE TABLE rocpd_kernelapi (api_ptr_id {KEY}, stream varchar(18),
        {integers('gridX gridY gridZ workgroupX workgroupY workgroupZ groupSegmentSize privateSegmentSize')},
        kernelArgAddress varchar(18), {integers('codeObject_id kernelName_id')});
    CREATE TABLE rocpd_copyapi (api_ptr_id {KEY}, stream varchar(18), {integers('size width height kind')});
    INSERT INTO rocpd_string VALUES (1000, ''), (1001, 'KernelExecution'), (1002, 'CopyHostToDevice'),
        (1003, 'hipMemcpyAsync'), {names('hip', 1004)};
    {rows('rocpd_string', f"i, {kernel_name('i')}", '1', str(KERNELS))};
"""
IS_COPY = "i % 50 = 0"
RPD_TURN = [
    calls_of("rocpd_api", f"i, 908, 908, {CALL_START}, {CALL_END},"
             f" CASE WHEN i % (50 * :each) = 0 THEN 1003 ELSE 1004 + {FUNCTION} END, 1000"),
    rows("rocpd_kernelapi", "i * :each, '0x0', 1 + i * 31 % 4096, 1, 1, 256, 1, 1, i % 8 * 512, 0, '0x7f28c7c85580',"
         f" 0, 1 + {KERNEL}") + f" WHERE NOT {IS_COPY}",
    rows("rocpd_copyapi", "i * :each, '0x0', 4096, 0, 0, 1") + f" WHERE {IS_COPY}",
    rows("rocpd_op", f"i, 2, i % 4, 0, '', {START}, {END}, CASE WHEN {IS_COPY} THEN 1000 ELSE 1 + {KERNEL} END,"
         f" 1001 + ({IS_COPY})"),
    rows("rocpd_api_ops", "i, i * :each, i"),
]


def make_rpd(setting: Setting, count: int, calls_each: int = 1) -> Path:
    """A trace of rocmProfileData, which always has the launches. Every fiftieth piece of work is a copy."""
    return made(setting, "rpd", RPD_SCHEMA, RPD_TURN, count, calls_each)


ROCPROF_SCHEMA = f"""
    CREATE TABLE KERN (`Index` INTEGER, KernelName TEXT,
        {integers('gpu-id queue-id queue-index pid tid grd wgr lds scr arch_vgpr accum_vgpr sgpr wave_size sig obj')},
        {integers('DispatchNs BeginNs EndNs CompleteNs DurationNs')});
"""
ROCPROF_TURN = [
    rows("KERN", f"""i - 1, '"' || {kernel_name(f'1 + {KERNEL}')} || '"', 2, i % 4, i, 908, 908,"""
         " 256 * (1 + i * 31 % 4096), 256, i % 8 * 512, 0, 16, 0, 32, 64, '0x0', '0x7f28c7c85580',"
         f" {START} - 9000, {START}, {END}, {END} + 9000, {END} - ({START})"),
]


def make_rocprof(setting: Setting, count: int) -> Path:
    """The database of rocprof v1."""
    return made(setting, "rocprof", ROCPROF_SCHEMA, ROCPROF_TURN, count, 0)
