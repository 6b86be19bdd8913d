/* Which report of nsys stats a header belongs to. */
#pragma once

#include <countertop/io/csv/csv_walk.h>

typedef enum NsysReport {
    NSYS_NONE,
    NSYS_TRACE,   /* of kernels and copies */
    NSYS_SUMMARY, /* of kernels */
    /* These have no kernels, or none that are read. */
    NSYS_CALLS,
    NSYS_RANGES,
    NSYS_MEMORY,
    NSYS_OTHER,
    NSYS_REPORT_COUNT,
} NsysReport;

static inline bool nsys_has_kernels(NsysReport report)
{
    return report == NSYS_TRACE || report == NSYS_SUMMARY;
}

NsysReport nsys_report_of(const Span *cells, size_t count);
/* The first field that has one of the names, which | separates, before its unit; NO_FIELD if none has. */
size_t nsys_find_field(const CsvLine *header, const char *names);
/* Takes the bracket off "Start (ns)" or "Start(sec)", and gives what is in it. */
Span nsys_take_bracket(Span *name);
