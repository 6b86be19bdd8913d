#include "nsys_reports.h"

/* A header is that of the first report whose fields it all has. Most summaries differ from that of the
 * kernels in one field, so that comes late. */
static const struct {
    NsysReport report;
    const char *fields[4];
} headers[] = {
    {NSYS_TRACE, {"CorrId", "Start", "Duration", "GrdX"}},
    {NSYS_CALLS, {"CorrId", "Start", "Duration"}},
    {NSYS_CALLS, {"Total Time", "Time", "Num Calls|Source"}},
    {NSYS_CALLS, {"Total Time", "Time", "Calls", "Minimum"}},
    {NSYS_RANGES, {"Total Time", "Time", "Range|Style"}},
    {NSYS_OTHER, {"Total Time", "Time", "Category"}},
    {NSYS_MEMORY, {"Total Time", "Time", "Operation|Operations"}},
    {NSYS_MEMORY, {"Total", "Operation", "StdDev|Minimum"}},
    {NSYS_SUMMARY, {"Instances", "Total Time", "Time", "Name"}},
    {NSYS_SUMMARY, {"Instances", "Time(%)", "Time (ns)", "Name"}},
    {NSYS_OTHER, {"Total Time", "Time (%)|Time(%)", "Count|Instances"}},
    {NSYS_RANGES, {"Total Proj Time", "Range Instances"}},
    {NSYS_RANGES, {"Projected Start", "Projected Duration"}},
    {NSYS_RANGES, {"NVTX Range", "NVTX Inst", "Kern Inst"}},
    {NSYS_RANGES, {"RangeId", "RangeStack"}},
    {NSYS_MEMORY, {"CPU Page Faults", "Virtual Address|CPU Instruction Address"}},
    {NSYS_MEMORY, {"Total HtoD Migration Size", "Total DtoH Migration Size"}},
    {NSYS_OTHER, {"QCount", "KAvg"}},
    {NSYS_OTHER, {"API Start", "API Dur", "Kernel Start"}},
};

Span nsys_take_bracket(Span *name)
{
    const char *open = span_ends_with(*name, ")") ? memrchr(name->bytes, '(', name->length) : NULL;
    if (!open) return span_of("");
    const Span inside = span_between(open + 1, name->bytes + name->length - 1);
    *name = span_trim(span_between(name->bytes, open));
    return inside;
}

size_t nsys_find_field(const CsvLine *header, const char *names)
{
    for (Span rest = span_of(names), name; span_next_part(&rest, '|', &name);) {
        for (size_t i = 0; i < header->cell_count; i++) {
            Span stem = header->cells[i];
            nsys_take_bracket(&stem);
            if (span_equals_ignoring_case(stem, name) || span_equals_ignoring_case(header->cells[i], name))
                return i;
        }
    }
    return NO_FIELD;
}

NsysReport nsys_report_of(const Span *cells, size_t count)
{
    const CsvLine header = {.cells = cells, .cell_count = count};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        bool fits = true;
        for (size_t k = 0; fits && k < COUNT_OF(headers[i].fields) && headers[i].fields[k]; k++)
            fits = nsys_find_field(&header, headers[i].fields[k]) != NO_FIELD;
        if (fits && headers[i].report == NSYS_TRACE && nsys_find_field(&header, "Name") == NO_FIELD)
            return NSYS_OTHER;
        if (fits) return headers[i].report;
    }
    return NSYS_NONE;
}
