/* Named columns with the same rows. A table is built by one thread, and does not change once shared. */
#pragma once

#include <countertop/base/hash.h>
#include <countertop/model/standard_columns.h>

typedef struct Channel {
    uint32_t number;
    uint32_t column;
} Channel;

/* The columns NAME[0], NAME[1], ... of one counter. The numbers ascend, and may have gaps. */
typedef struct ChannelSet {
    char *name;
    ARRAY(Channel) channels;
} ChannelSet;

typedef struct Table {
    References references;
    size_t row_count;
    ColumnArray columns;
    ARRAY(ChannelSet) channel_sets;
    HashIndex columns_by_name;
    HashIndex channel_sets_by_name;
} Table;

Table *table_new(size_t row_count);
/* A table with the same columns, which may then be changed or added to. */
Table *table_copy(const Table *table);
Table *table_retain(Table *table);
void table_release(Table *table);

/* Keeps the column's sources alive. Of two columns with one name, lookups find the first. */
void table_add(Table *table, Column column);
/* Adds a hidden second name for a column that the table has. */
void table_add_alias(Table *table, const char *alias, const char *name);

/* Names ignore case. NULL if there is none; the pointer holds until the table grows. */
const Column *table_find(const Table *table, const char *name);
const Column *table_standard(const Table *table, ColumnId id);
const ChannelSet *table_find_channels(const Table *table, const char *name);
/* Without the hidden ones. The channels of one counter count once. */
size_t table_count_counters(const Table *table);
/* Whether any column has the names of kernels. */
bool table_names_kernels(const Table *table);
bool table_has_axes(const Table *table);
/* Appends the columns that have the axis. */
void table_list_axis(const Table *table, Axis axis, ColumnArray *columns);
/* Fails for a column whose channel number is too high to join its counter's set, which would then lack it. */
bool table_check_channels(const Table *table, const char *file, Error *error);
