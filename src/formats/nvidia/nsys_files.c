#include "nsys_files.h"

#include "nsys_text.h"

/* A file is named after the recording and the report. Versions before 2023 had no underscores in a report's
 * name. */
#define TRACE(name)                   \
    {                                 \
        name, NAME_ENDING, FILE_TRACE \
    }
#define BESIDE(name)                      \
    {                                     \
        name, NAME_ENDING, FILE_COMPANION \
    }

// clang-format off
const NameRule nsys_file_names[] = {
    TRACE("cuda_gpu_trace"), TRACE("cuda_gpu_trace_base"), TRACE("cuda_gpu_trace_mangled"),
    TRACE("cuda_gpu_trace_nvtx-name"), TRACE("gputrace"),
    BESIDE("cuda_gpu_kern_sum"), BESIDE("cuda_gpu_kern_sum_base"), BESIDE("cuda_gpu_kern_sum_mangled"),
    BESIDE("cuda_gpu_kern_sum_nvtx-name"), BESIDE("cuda_gpu_kern_gb_sum"), BESIDE("cuda_gpu_sum"),
    BESIDE("cuda_api_sum"), BESIDE("cuda_api_trace"), BESIDE("cuda_api_gpu_sum"),
    BESIDE("cuda_gpu_mem_time_sum"), BESIDE("cuda_gpu_mem_size_sum"), BESIDE("cuda_kern_exec_sum"),
    BESIDE("cuda_kern_exec_trace"), BESIDE("nvtx_sum"), BESIDE("nvtx_pushpop_sum"),
    BESIDE("nvtx_pushpop_trace"), BESIDE("nvtx_startend_sum"), BESIDE("nvtx_kern_sum"),
    BESIDE("nvtx_gpu_proj_sum"), BESIDE("nvtx_gpu_proj_trace"), BESIDE("osrt_sum"), BESIDE("syscall_sum"),
    BESIDE("mpi_event_sum"), BESIDE("mpi_event_trace"), BESIDE("mpi_msg_size_sum"), BESIDE("openacc_sum"),
    BESIDE("openmp_sum"), BESIDE("um_sum"), BESIDE("um_total_sum"), BESIDE("um_cpu_page_faults_sum"),
    BESIDE("opengl_khr_range_sum"), BESIDE("opengl_khr_gpu_range_sum"), BESIDE("vulkan_marker_sum"),
    BESIDE("vulkan_gpu_marker_sum"), BESIDE("dx11_pix_sum"), BESIDE("dx12_gpu_marker_sum"),
    BESIDE("dx12_pix_sum"), BESIDE("wddm_queue_sum"), BESIDE("gpukernsum"), BESIDE("gpukerngbsum"),
    BESIDE("gpusum"), BESIDE("cudaapisum"), BESIDE("cudaapitrace"), BESIDE("apigpusum"),
    BESIDE("gpumemtimesum"), BESIDE("gpumemsizesum"), BESIDE("kernexecsum"), BESIDE("kernexectrace"),
    BESIDE("nvtxsum"), BESIDE("nvtxppsum"), BESIDE("nvtxsesum"), BESIDE("nvtxpptrace"), BESIDE("nvtxkernsum"),
    BESIDE("nvtxgpuproj"), BESIDE("osrtsum"), BESIDE("openaccsum"), BESIDE("openmpevtsum"),
    BESIDE("khrdebugsum"), BESIDE("khrdebuggpusum"), BESIDE("vulkanmarkerssum"), BESIDE("vulkangpumarkersum"),
    BESIDE("dx11pixsum"), BESIDE("dx12gpumarkersum"), BESIDE("dx12pixsum"), BESIDE("wddmqueuesdetails"),
    BESIDE("unifiedmemorytotals"), BESIDE("umcpupagefaults"), BESIDE("unifiedmemory"), {0}
};
// clang-format on

static bool is_named_as_report(const Input *input)
{
    Span stem = span_of(input->path);
    if (!span_ends_with(stem, ".csv") && !span_ends_with(stem, ".txt") && !span_ends_with(stem, ".tsv"))
        return false;
    stem.length -= strlen(".csv");
    const NameRule *rule = nsys_file_names;
    while (rule->text && !span_ends_with(stem, rule->text)) rule++;
    return rule->text != NULL;
}

static bool is_header(const Fields *fields)
{
    return nsys_report_of(fields->spans.items, fields->spans.count) != NSYS_NONE;
}

static bool heads_kernels(const Fields *fields)
{
    return nsys_has_kernels(nsys_report_of(fields->spans.items, fields->spans.count));
}

/* The report that starts the file, if no report of kernels follows. A long file may have one beyond its head,
 * unless its name says that it is one report. */
static NsysReport lone_report(const Input *input)
{
    enum { HEADER_LINES = 3 };
    Span rest = input->head;
    if (!input->head_is_all && !is_named_as_report(input)) return NSYS_NONE;
    NsysReport report = NSYS_NONE;
    Fields fields = {0};
    Span line = {rest.bytes};
    for (size_t i = 0; report == NSYS_NONE && i < HEADER_LINES && span_next_line(&rest, &line); i++)
        if (csv_split_header(input, &(HeaderTest){"", is_header}, line, &fields))
            report = nsys_report_of(fields.spans.items, fields.spans.count);
    fields_done(&fields);
    if (report == NSYS_NONE)
        report = nsys_text_report(span_between(input->head.bytes, line.bytes + line.length));
    const bool has_kernels =
        report != NSYS_NONE && (csv_has_header(input, &(HeaderTest){"Name", heads_kernels}) ||
                                nsys_has_kernels(nsys_text_report(input->head)));
    return has_kernels ? NSYS_NONE : report;
}

static bool has_calls(const Input *input)
{
    return lone_report(input) == NSYS_CALLS;
}

static bool has_ranges(const Input *input)
{
    return lone_report(input) == NSYS_RANGES;
}

static bool has_memory(const Input *input)
{
    return lone_report(input) == NSYS_MEMORY;
}

static bool has_other(const Input *input)
{
    return lone_report(input) == NSYS_OTHER;
}

/* nsys leaves a report's file empty if the recording has nothing for it. */
static bool has_nothing(const Input *input)
{
    return span_trim(input->head).length == 0 && is_named_as_report(input);
}

const Format nsys_calls_format = {"nsys's report of API, system or MPI calls", has_calls,
                                  .when_alone = NSYS_REMEDY};
const Format nsys_ranges_format = {"nsys's report of NVTX ranges", has_ranges, .when_alone = NSYS_REMEDY};
const Format nsys_memory_format = {"nsys's report of memory operations", has_memory,
                                   .when_alone = NSYS_REMEDY};
const Format nsys_other_format = {"a report of nsys other than its kernel summary and its GPU trace",
                                  has_other, .when_alone = NSYS_REMEDY};
const Format nsys_empty_format = {
    "an empty report of nsys", has_nothing,
    .when_alone =
        "the recording has nothing of this kind; for kernels, record with nsys profile --trace cuda"};

const char *nsys_report_name(NsysReport report)
{
    switch (report) {
    case NSYS_CALLS: return nsys_calls_format.name;
    case NSYS_RANGES: return nsys_ranges_format.name;
    case NSYS_MEMORY: return nsys_memory_format.name;
    default: return nsys_other_format.name;
    }
}
