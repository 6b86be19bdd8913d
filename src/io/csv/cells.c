#include <countertop/io/csv/cells.h>

#include <countertop/base/defusing.h>
#include <countertop/base/packed.h>
#include <countertop/model/kernel_name.h>

enum { MOST_RECENT = 16384, LONGEST_QUOTATION = 40 };

void cell_reader_done(CellReader *reader)
{
    free(reader->recent.items);
    hash_index_done(&reader->recent_index);
}

static inline Span trimmed(Span cell)
{
    /* As signed bytes, both spaces and the parts of a no-break space are at most ' '. */
    const bool plain =
        cell.length > 0 && (signed char)cell.bytes[0] > ' ' && (signed char)cell.bytes[cell.length - 1] > ' ';
    return plain ? cell : span_trim(cell);
}

static const char *clean_and_intern(const CellReader *reader, FieldType type, Span cell)
{
    cell = reader->is_delimited ? undefused(trimmed(cell)) : trimmed(cell);
    if (type == FIELD_KERNEL) return kernel_name_intern(reader->strings, cell);
    return cell.length == 0 ? NULL : strings_intern_repaired(reader->strings, cell);
}

const RecentText *cell_read_new_text(CellReader *reader, FieldType type, Span cell, uint64_t hash)
{
    if (reader->recent.count == MOST_RECENT) {
        reader->recent.count = 0;
        hash_index_done(&reader->recent_index);
    }
    const char *text = clean_and_intern(reader, type, cell);
    const char *written =
        text && span_equals(span_of(text), cell) ? text : strings_intern(reader->strings, cell);
    hash_index_add(&reader->recent_index, hash, (uint32_t)reader->recent.count);
    ARRAY_PUSH(&reader->recent,
               (RecentText){{written, cell.length}, text, text ? (int64_t)string_id(text) : PACKED_MISSING});
    return &reader->recent.items[reader->recent.count - 1];
}

static bool read_whole(Span cell, DecimalMark mark, Value *value)
{
    if (!number_parse_rounded(cell, mark, value)) return false;
    if (value->tag == VALUE_MISSING) return true;
    if (value->tag == VALUE_INTEGER && integer_fits_64(value->integer) && value->integer != PACKED_MISSING)
        return true;
    *value = value_missing();
    return false;
}

/* The fast path for 16384.000000, which is how rocprof writes most counts. */
static bool read_whole_as_real(Span cell, DecimalMark mark, Value *value)
{
    while (cell.length > 0 && cell.bytes[cell.length - 1] == '0') cell.length--;
    int64_t digits = 0;
    if ((mark != DECIMAL_POINT && mark != DECIMAL_LIKELY_POINT) || cell.length == 0 ||
        cell.bytes[--cell.length] != '.' || !number_parse_digits(cell, &digits))
        return false;
    *value = value_integer(digits);
    return true;
}

bool cell_read(CellReader *reader, FieldType type, Span cell, Value *value)
{
    if (field_is_text(type)) {
        *value = value_text(cell_read_text(reader, type, cell)->text);
        return true;
    }
    if (type == FIELD_NUMBER)
        return read_whole_as_real(cell, reader->mark, value) || number_parse(cell, reader->mark, value);
    cell = trimmed(cell);
    int64_t digits = 0;
    if (!number_parse_digits(cell, &digits)) return read_whole(cell, reader->mark, value);
    *value = value_integer(digits);
    return true;
}

Span cell_without_prefix(Span cell, const char *prefix)
{
    cell = trimmed(cell);
    size_t length = 0;
    while (length < cell.length && prefix[length] && to_lower(cell.bytes[length]) == to_lower(prefix[length]))
        length++;
    return length < cell.length && !prefix[length] && cell.bytes[length] == ' ' ? span_after(cell, length + 1)
                                                                                : cell;
}

void misfits_add(BadCells *misfits, const CellReader *reader, Span cell, uint64_t line)
{
    if (misfits->count++ > 0) return;
    misfits->first_line = line;
    misfits->first_cell =
        strings_intern_repaired(reader->strings, (Span){cell.bytes, MIN(cell.length, LONGEST_QUOTATION)});
}

void misfits_report(const BadCells *misfits, Notices *notices, const char *file, const CsvField *field,
                    size_t part, uint64_t mark)
{
    if (misfits->count == 0) return;
    MarkEvidence evidence = {0};
    mark_evidence_add(&evidence, span_of(misfits->first_cell));
    const char *fault = evidence.ambiguous > 0        ? "may have a decimal mark or a thousands separator"
                        : field->type == FIELD_NUMBER ? "is not a number"
                                                      : "is not a 64-bit number";
    notices_tally(notices, (Tally){file, field->name, part, misfits->count, misfits->first_line, mark},
                  "%s is '%s', which %s, so the value is missing", field->name, misfits->first_cell, fault);
}
