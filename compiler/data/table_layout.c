/* Each separator is tried on the first rows. It proposes a header, and is scored by the wanted names that
 * header holds, then by how well the rows below agree with it. */
#include "data/table_layout.h"

#include "data/decimal_mark.h"
#include "data/number.h"

#include <string.h>
#include <strings.h>

enum { SAMPLE_ROWS = 200, MOST_NAMES_SOUGHT = 32 };

typedef struct SampleRow {
    Record record;
    int number_count;
} SampleRow;

typedef struct Sample {
    char separator;
    VECTOR(SampleRow) rows;
    long broken_line; /* the first with a quote out of place, or 0 */
} Sample;

typedef struct Proposal {
    TableLayout layout;
    int names_found;
    double agreement;
    bool is_header_numeric;
    long broken_line;
} Proposal;

static bool is_number(const char *cell, char separator) {
    double value = 0;
    return number_parse(cell, &value) == NUMBER_OK ||
           (separator != ' ' && decimal_mark_find(cell).mark == MARKS_COMMA);
}

static bool sample_read(Sample *sample, Arena *arena, RecordReader *reader) {
    records_restart(reader, sample->separator);
    for (int seen = 0; seen < SAMPLE_ROWS && (seen < 8 || records_offset(reader) < SAMPLE_BYTES);) {
        SampleRow row = {0};
        RecordStatus status = records_next(reader, &row.record);
        if (status == RECORD_END || status == RECORD_FAILED)
            return status == RECORD_END;
        seen += !row.record.is_comment;
        if (status != RECORD_READ) {
            sample->broken_line = sample->broken_line ? sample->broken_line : row.record.line;
            continue;
        }
        /* Of a run of comments only the last, just above the rows, can be their header. */
        if (sample->rows.count && row.record.is_comment &&
            sample->rows.items[sample->rows.count - 1].record.is_comment)
            sample->rows.count--;
        char **cells = ARENA_ARRAY(arena, char *, row.record.count);
        for (int i = 0; i < row.record.count; i++) {
            cells[i] = arena_string(arena, row.record.cells[i]);
            row.number_count += is_number(cells[i], sample->separator);
        }
        row.record.cells = cells;
        VECTOR_PUSH(arena, &sample->rows, row);
    }
    return true;
}

/* The commonest number of filled cells, or the larger of equally common ones. */
static int sample_usual_width(const Sample *sample) {
    int usual = 0, most = 0;
    for (int i = 0; i < sample->rows.count; i++) {
        int width = sample->rows.items[i].record.filled_count, count = 0;
        for (int j = 0; j < sample->rows.count; j++)
            count += !sample->rows.items[j].record.is_comment &&
                     sample->rows.items[j].record.filled_count == width;
        if (count > most || (count == most && width > usual)) {
            usual = width;
            most = count;
        }
    }
    return usual;
}

bool table_layout_accepts(const TableLayout *layout, const Record *record) {
    return record->count == layout->header_cell_count ||
           (record->count >= layout->names.count && record->filled_count <= layout->names.count);
}

typedef struct Agreement {
    double accepted; /* the share of the rows below the header; 1 if there are none */
    double numbers;  /* the share of their cells */
} Agreement;

static Agreement sample_agreement(const Sample *sample, const TableLayout *layout) {
    double rows = 0, accepted = 0, numbers = 0;
    for (int i = 0; i < sample->rows.count; i++) {
        const SampleRow *row = &sample->rows.items[i];
        if (row->record.line <= layout->header_line || row->record.is_comment)
            continue;
        rows++;
        accepted += table_layout_accepts(layout, &row->record);
        numbers += (double)row->number_count / row->record.filled_count;
    }
    return rows > 0 ? (Agreement){accepted / rows, numbers / rows} : (Agreement){1, 0};
}

static TableLayout layout_under(const Record *header, char separator, Arena *arena) {
    TableLayout layout = {
        .separator = separator, .header_cell_count = header->count, .header_line = header->line};
    for (int i = 0; i < header->filled_count; i++) {
        const char *name = header->cells[i];
        VECTOR_PUSH(arena, &layout.names, i == 0 && name[0] == '#' && name[1] ? name + 1 : name);
    }
    return layout;
}

static int count_names_found(Strings names, Strings wanted) {
    int found = 0;
    for (int i = 0; i < MIN(wanted.count, MOST_NAMES_SOUGHT); i++) {
        bool is_found = false;
        /* A glob such as "*" must not make a header of a row of numbers. */
        for (int j = 0; j < names.count && !is_found; j++)
            is_found =
                strcasecmp(wanted.items[i], names.items[j]) == 0 ||
                (glob_matches(wanted.items[i], names.items[j], true) && !is_number(names.items[j], ';'));
        found += is_found;
    }
    return found;
}

static Proposal propose_header(const Sample *sample, Strings wanted, Arena *arena) {
    Proposal best = {0};
    int usual_width = sample_usual_width(sample), best_rank = -1;
    for (int i = 0; i < sample->rows.count; i++) {
        const SampleRow *row = &sample->rows.items[i];
        TableLayout layout = layout_under(&row->record, sample->separator, arena);
        int names_found = count_names_found(layout.names, wanted);
        bool fits = layout.names.count >= usual_width && sample_agreement(sample, &layout).accepted >= 0.5;
        bool is_data = 2 * row->number_count > row->record.filled_count;
        /* Each reason outweighs all those after it; of equals, the first row wins. */
        int rank = 8 * names_found + 4 * fits + 2 * !is_data + !row->record.is_comment;
        if (rank > best_rank) {
            best_rank = rank;
            best = (Proposal){.layout = layout, .names_found = names_found};
            best.is_header_numeric = !names_found && row->number_count == row->record.filled_count;
        }
        /* Whatever lies below a row of data is not the header, and must not be skipped to. */
        if (is_data && layout.names.count >= usual_width && !row->record.is_comment)
            break;
    }
    return best;
}

/* With the names given, skips only what cannot be data: those names again, or `#` and no number. */
static Proposal propose_headerless(const Sample *sample, Strings names) {
    TableLayout layout = {.separator = sample->separator, .names = names, .header_cell_count = names.count};

    for (int i = 0; i < sample->rows.count; i++) {
        const SampleRow *row = &sample->rows.items[i];
        bool is_header = row->record.filled_count == names.count;
        for (int j = 0; is_header && j < names.count; j++)
            is_header = strcasecmp(row->record.cells[j], names.items[j]) == 0;
        bool is_remark = row->record.cells[0][0] == '#' && names.count > 1;
        if (!row->record.is_comment && (row->number_count || !(is_header || is_remark)))
            break;
        layout.header_line = row->record.line;
    }
    return (Proposal){.layout = layout};
}

static Proposal propose(const Sample *sample, const TableOptions *options, Arena *arena) {
    Proposal proposal = options->names.count ? propose_headerless(sample, options->names)
                                             : propose_header(sample, options->wanted, arena);
    Agreement agreement = sample_agreement(sample, &proposal.layout);
    /* Any separator that does not occur gives one column, with which every row agrees. */
    proposal.agreement = agreement.accepted + agreement.numbers + (proposal.layout.names.count > 1 ? 0.5 : 0);
    proposal.broken_line = sample->broken_line;
    return proposal;
}

static bool proposal_beats(const Proposal *challenger, const Proposal *best) {
    if (challenger->layout.names.count < 2)
        return false;
    if (challenger->names_found != best->names_found)
        return challenger->names_found > best->names_found;
    return !best->layout.names.count || challenger->agreement > best->agreement;
}

static bool proposal_check(const Proposal *proposal, const char *file, Diagnostics *diagnostics) {
    const TableLayout *layout = &proposal->layout;
    bool is_header_doubtful = !layout->names.count || proposal->is_header_numeric;
    if (is_header_doubtful && proposal->broken_line &&
        (!layout->names.count || proposal->broken_line < layout->header_line))
        diagnostic_file_error(diagnostics, file, proposal->broken_line,
                              "the header has a quote out of place");
    else if (!layout->names.count)
        diagnostic_file_error(diagnostics, file, 0, "this file is empty: it has no header and no rows");
    else if (layout->names.count > MOST_COLUMNS)
        diagnostic_file_error(diagnostics, file, layout->header_line,
                              "this row has %d cells, but a table can have at most %d columns",
                              layout->names.count, MOST_COLUMNS);
    else if (proposal->is_header_numeric)
        diagnostic_file_error(diagnostics, file, layout->header_line,
                              "this row holds numbers where the names of the columns should be")
            ->help = "add a header, or name the columns with `--columns a,b,c`";
    return !is_header_doubtful && layout->names.count <= MOST_COLUMNS;
}

bool table_layout_find(TableLayout *layout, Arena *arena, RecordReader *reader, const char *file,
                       const TableOptions *options, Diagnostics *diagnostics) {
    Arena scratch = {0};
    Proposal best = {0};
    bool is_read = true;
    for (const char *separator = ",\t; "; *separator && is_read; separator++) {
        Sample sample = {.separator = *separator};
        is_read = sample_read(&sample, &scratch, reader);
        Proposal proposal = propose(&sample, options, &scratch);
        if (*separator == ',' || proposal_beats(&proposal, &best))
            best = proposal;
    }
    *layout = best.layout;
    layout->names = (Strings){0};
    for (int i = 0; i < best.layout.names.count; i++)
        VECTOR_PUSH(arena, &layout->names, arena_string(arena, best.layout.names.items[i]));
    arena_free(&scratch);
    return is_read && proposal_check(&best, file, diagnostics);
}
