#include "known_files.h"

#include <countertop/base/shell.h>
#include <countertop/io/csv/named_csv.h>

/* An entry has one of `magic`, `columns`, `phrase` and `fits`. */
typedef struct KnownFile {
    const char *what;
    const char *advice; /* " FILE" stands for the file's path */
    Aside aside;
    bool opens_by_name; /* it is a table too, so a format may read it where the user names it */
    Span magic;         /* at `offset` */
    size_t offset;
    const char
        *columns; /* some of those in its first line, with commas between them and bars between spellings */
    const char *phrase; /* anywhere in its head, or with ^ at the start of a line */
    bool (*fits)(const Input *input);
} KnownFile;

static bool has_columns(const Input *input, const char *columns)
{
    Span line = {0};
    span_next_line(&(Span){input->head.bytes, input->head.length}, &line);
    Text name = {0};
    Fields header = {0};
    bool has_all = true;
    Span rest = span_of(columns);
    for (Span column; has_all && span_next_part(&rest, ',', &column); text_clear(&name)) {
        text_append(&name, column);
        /* A header may have thousands of columns, so it is only split if it has the first of these. */
        if (header.spans.count == 0)
            has_all = span_contains(line, text_string(&name)) && fields_split_line(&header, line, ',');
        has_all = has_all && fields_include(&header, text_string(&name));
    }
    fields_done(&header);
    text_done(&name);
    return has_all;
}

/* A Perfetto trace has no magic number. It is a protobuf message that repeats its field 1, with a length. */
static bool is_perfetto(const Input *input)
{
    enum { PACKET_TAG = 0x0A, LEAST_PACKETS = 3, MOST_LENGTH_BITS = 28 };
    const uint8_t *bytes = (const uint8_t *)input->head.bytes;
    size_t packets = 0;
    size_t at = 0;
    for (; at < input->head.length && bytes[at++] == PACKET_TAG; packets++) {
        size_t length = 0;
        for (unsigned shift = 0, byte = 0x80;
             byte & 0x80 && shift < MOST_LENGTH_BITS && at < input->head.length; shift += 7) {
            byte = bytes[at++];
            length |= (size_t)(byte & 0x7F) << shift;
        }
        at += length;
    }
    return packets >= LEAST_PACKETS && at >= input->head.length && memchr(bytes, '\0', input->head.length);
}

static bool is_spreadsheet(const Input *input)
{
    return span_starts_with(input->head, "PK\3\4") &&
           (span_contains(input->head, "xl/workbook.xml") ||
            span_contains(input->head, "opendocument.spreadsheet"));
}

/* The analyser names each table by its number, as in 201.csv or 2.1_Speed-of-Light.csv. */
static bool is_analysis_table(const Input *input)
{
    const char *name = path_tail(span_of(input->path), 1).bytes;
    const size_t number = strspn(name, "0123456789.");
    if (!is_digit(name[0]) || (name[number] != '_' && name[number - 1] != '.')) return false;
    Span line = {0};
    span_next_line(&(Span){input->head.bytes, input->head.length}, &line);
    Span cell = {0};
    span_next_part(&(Span){line.bytes, line.length}, ',', &cell);
    if (span_is(line, "Type,Count") || span_is(cell, "L1I Metric")) return true;
    bool only_lists = line.length > 0;
    for (Span other; span_next_part(&line, ',', &other);)
        only_lists &= span_is_among(other, "Index Dispatch_ID KernelName Kernel_Name gpu-id GPU_ID PID Node");
    return only_lists || span_is_among(cell, "Metric Channel Info Xfer");
}

static bool is_counter_list(const Input *input)
{
    bool has_counters = false;
    Span rest = input->head;
    for (Span line; span_next_line(&rest, &line);) {
        Span key = {0};
        span_next_part(&line, ':', &key);
        key = span_trim(key);
        if (key.length == 0 || key.bytes[0] == '#') continue;
        if (span_is(key, "jobs") && !has_counters) return span_contains(rest, "pmc");
        if (!span_is_among(key, "pmc range gpu kernel")) return false;
        has_counters |= span_is(key, "pmc");
    }
    return has_counters;
}

#define MAGIC(bytes) .magic = {bytes, sizeof(bytes) - 1}
#define OPEN_WORKLOAD "open the workload's folder instead"
#define OPEN_KERNELS "open the folder with the execution's kernel trace instead"
#define RECORD_WITH_ROCPROFV3 "record with rocprofv3 --kernel-trace --output-format csv"
#define COUNT_WITH_PERF "count with perf stat -o counts.txt -- PROGRAM"
#define IMPORT_NCU(file) "run ncu --import " file " >metrics.txt, and open that"
#define EXPORT_NSYS(file) "run nsys export --type sqlite " file ", and open the .sqlite file"
#define OPEN_OUTPUT "open a profiler's output instead"

static const KnownFile known_files[] = {
    {"a tar archive", "unpack it with tar -xf FILE, and open the folder", MAGIC("ustar"), .offset = 257},
    {"a spreadsheet", "save its table as CSV, and open that", .fits = is_spreadsheet},
    {"a zip archive", "unpack it with unzip FILE, and open the folder", MAGIC("PK\3\4")},
    {"a 7-Zip archive", "unpack it with 7z x FILE, and open the folder", MAGIC("7z\xBC\xAF\x27\x1C")},
    {"compressed with xz", "run xz -dk FILE, and open the result",
     MAGIC("\xFD"
           "7zXZ\0")},
    {"compressed with bzip2", "run bzip2 -dk FILE, and open the result", MAGIC("1AY&SY"), .offset = 4},
    {"a Git LFS pointer, and not the file itself", "fetch the file with git lfs pull",
     MAGIC("version https://git-lfs.github.com/spec/")},

    {"a report of Nsight Systems", EXPORT_NSYS("FILE"), ASIDE_OTHER_FORM,
     MAGIC("NVIDIA Tegra Profiler Report")},
    {"a report of Nsight Compute", IMPORT_NCU("FILE"), ASIDE_OTHER_FORM, MAGIC("NVR\0")},
    {"a recording of perf",
     "if perf stat record wrote it, run perf stat report -i FILE 2>counts.txt, and open that; samples from "
     "perf "
     "record hold no counts, so " COUNT_WITH_PERF,
     ASIDE_OTHER_FORM, MAGIC("PERFILE2")},
    {"a Perfetto trace", "view it at ui.perfetto.dev, or " RECORD_WITH_ROCPROFV3, ASIDE_OTHER_FORM,
     .fits = is_perfetto},
    {"an OTF2 trace", RECORD_WITH_ROCPROFV3, ASIDE_OTHER_FORM, MAGIC("OTF2\0"), .offset = 2},

    {"a table of PC samples, which has neither kernels' names nor their times", RECORD_WITH_ROCPROFV3,
     ASIDE_SIDE_FILE, .columns = "Sample_Timestamp,Exec_Mask"},
    {"a table of PC samples, which has neither kernels' names nor their times", RECORD_WITH_ROCPROFV3,
     ASIDE_SIDE_FILE, .columns = "PC_Sample,Shader_Engines"},
    {"rocprofv3's trace of allocations", OPEN_KERNELS, ASIDE_SIDE_FILE,
     .columns = "Allocation_Size,Address,Operation"},
    {"rocprofv3's trace of scratch memory", OPEN_KERNELS, ASIDE_SIDE_FILE,
     .columns = "Alloc_Flags,Operation"},
    {"rocprofv3's trace of graph launches", OPEN_KERNELS, ASIDE_SIDE_FILE,
     .columns = "Kernel_Dispatch_Count,Graph_Exec_Id"},
    {"rocprofv3's trace of HIP events", OPEN_KERNELS, ASIDE_SIDE_FILE,
     .columns = "Event_Handle,Source_Queue_Id"},
    {"rocprof-compute's list of kernels' names", OPEN_WORKLOAD, ASIDE_SIDE_FILE,
     .columns = "Kernel_Short_Name,Kernel_Name"},
    {"rocprof-compute's list of top kernels", OPEN_WORKLOAD, ASIDE_SIDE_FILE,
     .columns = "Pct,Count,KernelName|Kernel_Name", .opens_by_name = true},
    {"a table of rocprof-compute's analysis", OPEN_WORKLOAD, ASIDE_SIDE_FILE, .fits = is_analysis_table,
     .opens_by_name = true},
    {"rocprof's input, which lists the counters to collect",
     "run rocprofv3 -i FILE -- PROGRAM, and open its output", ASIDE_SIDE_FILE, .fits = is_counter_list},
    {"rocprof's description of the system", "open the CSV file or the database beside it instead",
     ASIDE_SIDE_FILE, .phrase = "CMD: rocminfo"},

    {"a program or a library", "run it under a profiler, and open the output", ASIDE_SIDE_FILE,
     MAGIC("\x7F"
           "ELF")},
    {"a PDF document", OPEN_OUTPUT, ASIDE_SIDE_FILE, MAGIC("%PDF-")},
    {"a picture", OPEN_OUTPUT, ASIDE_SIDE_FILE, MAGIC("\x89PNG")},
    {"a picture", OPEN_OUTPUT, ASIDE_SIDE_FILE, MAGIC("\xFF\xD8\xFF")},

    /* What a tool prints, where it has no measurements that can be read. */
    {"a report of rocprof-compute's analysis", OPEN_WORKLOAD, ASIDE_SIDE_FILE, .phrase = "^0. Top Stat"},
    {"rocprofv3's summary as text", RECORD_WITH_ROCPROFV3, ASIDE_OTHER_FORM, .phrase = "ROCPROFV3 SUMMARY"},
    {"a log of likwid", "open its standard output instead", ASIDE_SIDE_FILE,
     .phrase = "Running without Marker API."},
    {"a log of rocprofv3", "open the files that it wrote instead", ASIDE_SIDE_FILE,
     .phrase = "] [rocprofv3] "},
    {"a log of rocprof", "open the files that it wrote instead", ASIDE_SIDE_FILE, .phrase = "RPL: on '"},
    {"a log of ncu, which was not allowed to read the GPU's counters",
     "ask an administrator to set NVreg_RestrictProfilingToAdminUsers=0, and profile again",
     .phrase = "^==ERROR== ERR_NVGPUCTRPERM"},
    {"a log of ncu, which profiled no kernels",
     "check its filters, and for a program that a script starts, add --target-processes all",
     .phrase = "^==WARNING== No kernels were profiled"},
    {"a log of ncu, which saved its results elsewhere", IMPORT_NCU("REPORT.ncu-rep"),
     .phrase = "^==PROF== Report: "},
    {"a log of ncu without its results", "save its standard output up to the program's end",
     .phrase = "^==PROF== "},
    {"a log of nsys, which recorded no kernels", "record again with nsys profile --trace cuda --stats=true",
     .phrase = "does not contain CUDA kernel data"},
    {"a log of nsys without its results", EXPORT_NSYS("REPORT.nsys-rep"), .phrase = ".qdstrm'"},
    {"the output of nvprof", "record with nsys profile --stats=true PROGRAM",
     .phrase = "== NVPROF is profiling"},
    {"the output of nvprof", "record with nsys profile --stats=true PROGRAM",
     .phrase = "== Profiling result:"},
    {"the output of perf report, which has samples and no counts", COUNT_WITH_PERF,
     .phrase = "# Event count (approx.):"},
    {"the output of perf stat without counts", "check the events with perf list, and " COUNT_WITH_PERF,
     .phrase = "Performance counter stats for"},
    {"the output of likwid without a table of events", "count with likwid-perfctr -C 0 -g GROUP PROGRAM",
     .phrase = "CPU type:\t"},
    {"papi_avail's list of events, which has no counts",
     "run the program with PAPI_EVENTS set, and open papi_hl_output", .phrase = "PAPI Preset Events"},
};

/* The number of the first line that has the phrase; 0 if none has. */
static uint64_t find_phrase(Span text, const char *phrase)
{
    const bool starts_line = *phrase == '^';
    uint64_t number = 1;
    for (Span line; span_next_line(&text, &line); number++)
        if (starts_line ? span_starts_with(line, phrase + 1)
                        : memmem(line.bytes, line.length, phrase, strlen(phrase)) != NULL)
            return number;
    return 0;
}

static bool fits(const KnownFile *known, const Input *input)
{
    if (known->fits) return known->fits(input);
    if (known->columns) return has_columns(input, known->columns);
    if (known->phrase) return find_phrase(input->head, known->phrase) > 0;
    return input->head.length >= known->offset + known->magic.length &&
           span_equals((Span){input->head.bytes + known->offset, known->magic.length}, known->magic);
}

static bool refuse(const KnownFile *known, const Input *input, Error *error)
{
    const bool lacks_path = bytes_are_piped(input->bytes) || strcmp(input->path, STANDARD_INPUT) == 0;
    const char *place = lacks_path ? NULL : strstr(known->advice, " FILE");
    Text advice = {0};
    text_append(&advice, place ? span_between(known->advice, place) : span_of(known->advice));
    if (place) {
        shell_add_word(&advice, input->path);
        text_add(&advice, place + strlen(" FILE"));
    }
    error_input(error, input->path, known->phrase ? find_phrase(input->head, known->phrase) : 0,
                "it is %s; %s", known->what, text_string(&advice));
    text_done(&advice);
    return input_set_aside(input, known->aside);
}

bool input_check_known(const Input *input, Error *error)
{
    for (const KnownFile *known = known_files; known < known_files + COUNT_OF(known_files); known++)
        if (!known->phrase && (input->is_found || !known->opens_by_name) && fits(known, input))
            return refuse(known, input, error);
    return true;
}

bool input_explain_known(const Input *input, Error *error)
{
    for (const KnownFile *known = known_files; known < known_files + COUNT_OF(known_files); known++)
        if (fits(known, input)) return !refuse(known, input, error);
    return false;
}
