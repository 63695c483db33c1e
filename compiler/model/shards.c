/* A table's files are jobs for the ranks, and a file's crew takes its blocks in turn. A rank packs all that
 * it found in a block, bad rows too, and the leader unpacks the blocks in order into its own reader. So
 * outputs, counts and messages are those of one process. */
#include "data/file_list.h"
#include "data/spill.h"
#include "model/scan.h"
#include "support/parcel.h"
#include "support/writer.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

struct Shards {
    Ranks ranks;
    Strings files, own_files;
    RowReader reader; /* of its own files */
    bool is_open;
    Diagnostics errors; /* that end the reading */
    int file;           /* in hand */
    long turn;          /* in that file */
    int ended_count;    /* of its crew, those that have no more of it */
    Arena packets;
};

/* Then come the diagnostics, and then the text or the rows. A count of 0 ends the sender's part of a file. */
typedef struct PacketHead {
    int sender, count, bad_count, error_count;
    long unlabelled_count;
} PacketHead;

static Ranks crew_of(const Shards *shards, int file) {
    return ranks_of_job(shards->ranks, file, shards->files.count);
}

static void carry_diagnostic(Parcel *parcel, Diagnostic *diagnostic) {
    carry(parcel, &diagnostic->line, sizeof diagnostic->line);
    carry_text(parcel, &diagnostic->file);
    carry_text(parcel, &diagnostic->message);
    carry_text(parcel, &diagnostic->detail);
    carry_text(parcel, &diagnostic->help);
}

/* In a fit, a sender numbers an open field's labels afresh in each block, and the leader for the whole table.
 */
static void carry_labels(Parcel *parcel, RowReader *reader, SideKind kind) {
    const Side *side = model_side(reader->model, kind);
    Arena arena = {0};
    for (int f = 0; f < side->count && reader->seen_labels[kind]; f++) {
        StringSet *seen = &reader->seen_labels[kind][f];
        Strings labels = seen->strings;
        carry_strings(parcel, &labels, &arena);
        if (!parcel->next || !labels.count)
            continue;
        int *numbers = ARENA_ARRAY(&arena, int, labels.count);
        for (int i = 0; i < labels.count; i++)
            numbers[i] = string_set_add(seen, &reader->model->arena, labels.items[i]);
        double *value = reader->block.values[kind] + side->fields[f].offset;
        for (int row = 0; row < reader->block.count; row++, value += side->width)
            if (!isnan(*value))
                *value = numbers[(int)*value];
    }
    arena_free(&arena);
}

static void carry_rows(Parcel *parcel, const Scan *scan, RowReader *reader) {
    RowBlock *block = &reader->block;
    size_t count = (size_t)block->count;
    carry(parcel, block->lines, count * sizeof *block->lines);
    carry(parcel, block->is_bad, count * sizeof *block->is_bad);
    for (SideKind kind = 0; kind < SIDE_COUNT && reader->options.reads_target; kind++) {
        carry(parcel, block->values[kind],
              count * sizeof(double) * (size_t)model_side(reader->model, kind)->width);
        carry_labels(parcel, reader, kind);
    }
    for (int i = 0; i < block->count * reader->options.extra.count; i++)
        carry_text(parcel, &block->extra[i]);
    for (int i = 0; i < scan->outputs.count; i++)
        carry(parcel, scan->values[i], count * type_bytes(scan->outputs.items[i]->type));
}

/* Other ranks' blocks are only split into rows. What is wrong in them is for those ranks to say. */
static void pass_over(RowReader *reader, int block_count) {
    TableRow row = {0};
    TableStatus status = TABLE_ROW;
    for (long left = (long)block_count * BLOCK_ROWS; left > 0 && status != TABLE_END && !reader->has_failed;
         left--) {
        status = rows_step(reader, &row);
        reader->has_failed = status == TABLE_FAILED;
    }
}

/* The reader goes no further than the files that it has been told of. */
static void begin_file(Shards *shards, const RowReader *whole) {
    RowOptions options = whole->options;
    options.files = (Strings){shards->own_files.items, 1, 0};
    options.is_shard = true;
    if (shards->is_open)
        shards->reader.options.files.count++;
    else
        rows_open(&shards->reader, whole->model, options);
    shards->is_open = true;
}

static void forget_labels(Shards *shards, const RowReader *whole) {
    for (SideKind kind = 0; kind < SIDE_COUNT && whole->seen_labels[kind]; kind++) {
        int count = model_side(whole->model, kind)->count;
        StringSet **seen = &shards->reader.seen_labels[kind];
        *seen = *seen ? *seen : ARENA_ARRAY(&whole->model->arena, StringSet, count);
        memset(*seen, 0, sizeof **seen * (size_t)count);
    }
}

static bool read_own_block(const Scan *scan, bool is_first) {
    Shards *shards = scan->shards;
    Model *model = scan->reader->model;
    Diagnostics *usual = model->diagnostics;
    Ranks crew = crew_of(shards, shards->file);
    model->diagnostics = &shards->errors;
    if (is_first)
        begin_file(shards, scan->reader);
    pass_over(&shards->reader, is_first ? crew.own - crew.first : ranks_count(crew) - 1);
    diagnostics_clear(&shards->reader.unshown);
    forget_labels(shards, scan->reader);
    bool is_read = !shards->reader.has_failed && scan_read(scan, &shards->reader);
    model->diagnostics = usual;
    return is_read;
}

static Bytes pack_own_block(const Scan *scan, bool is_first, PacketHead *head) {
    Shards *shards = scan->shards;
    RowReader *reader = &shards->reader;
    reader->unlabelled_count = 0;
    int count = read_own_block(scan, is_first) ? reader->block.count : 0;
    *head = (PacketHead){shards->ranks.own, count, reader->unshown.list.count, shards->errors.list.count,
                         reader->unlabelled_count};
    Writer writer;
    Parcel parcel = {.stream = writer_begin(&writer)};
    carry(&parcel, head, sizeof *head);
    for (int i = 0; i < head->bad_count; i++)
        carry_diagnostic(&parcel, reader->unshown.list.items[i]);
    for (int i = 0; i < head->error_count; i++)
        carry_diagnostic(&parcel, shards->errors.list.items[i]);
    if (count && scan->format)
        scan->format(scan->context, &reader->block, parcel.stream);
    else if (count)
        carry_rows(&parcel, scan, reader);
    const char *bytes = writer_finish(&writer, &shards->packets);
    return (Bytes){bytes, writer.length};
}

/* The leader takes a file's blocks only when it has had all the earlier files. So that a rank need not wait
 * for that, it keeps them until it has finished, unless the leader is reading the same file. False if the
 * leader will stop in this file. */
static bool serve_file(const Scan *scan) {
    Shards *shards = scan->shards;
    Ranks ranks = shards->ranks;
    bool is_awaited = crew_of(shards, shards->file).first == ranks.first, may_go_on = true;
    for (bool is_first = true, has_more = true; has_more;) {
        VECTOR(Bytes) packets = {0};
        shards->packets = is_awaited ? (Arena){0} : spill_arena(&shards->errors);
        do {
            PacketHead head;
            VECTOR_PUSH(&shards->packets, &packets, pack_own_block(scan, is_first, &head));
            may_go_on = !head.error_count && (!head.bad_count || scan->reader->options.skips_bad_rows);
            is_first = false, has_more = head.count && may_go_on;
        } while (has_more && !is_awaited);
        for (const Bytes *packet = packets.items; packet < packets.items + packets.count; packet++) {
            ranks.swap(ranks.context, ranks.first, &packet->size, sizeof packet->size, NULL, 0);
            ranks.swap(ranks.context, ranks.first, packet->data, packet->size, NULL, 0);
        }
        arena_free(&shards->packets);
    }
    return may_go_on;
}

static Bytes fetch_block(const Scan *scan) {
    Shards *shards = scan->shards;
    Ranks crew = crew_of(shards, shards->file);
    long turn = shards->turn++;
    int owner = crew.first + (int)(turn % ranks_count(crew));
    arena_free(&shards->packets);
    if (owner == crew.own)
        return pack_own_block(scan, turn == 0, &(PacketHead){0});
    size_t size = 0;
    crew.swap(crew.context, owner, NULL, 0, &size, sizeof size);
    void *bytes = arena_allocate(&shards->packets, size);
    crew.swap(crew.context, owner, NULL, 0, bytes, size);
    return (Bytes){bytes, size};
}

static void report(Diagnostics *diagnostics, Diagnostic found) {
    Arena *arena = &diagnostics->arena;
    Diagnostic *error = diagnostic_file_error(diagnostics, found.file, found.line, "%s", found.message);
    error->detail = found.detail ? arena_string(arena, found.detail) : NULL;
    error->help = found.help ? arena_string(arena, found.help) : NULL;
}

static void unpack_block(Scan *scan, Bytes packet) {
    RowReader *reader = scan->reader;
    Parcel parcel = {.next = packet.data};
    PacketHead head;
    carry(&parcel, &head, sizeof head);
    diagnostics_clear(&reader->unshown);
    for (int i = 0; i < head.bad_count + head.error_count && !rows_have_enough_errors(reader); i++) {
        Diagnostic found = {0};
        carry_diagnostic(&parcel, &found);
        report(i < head.bad_count ? reader->faults : reader->model->diagnostics, found);
        if (i < head.bad_count)
            rows_count_bad(reader, true);
        else
            reader->has_failed = true;
        /* A fault with no place in a file, such as a full disk, may be that machine's alone. */
        if (!found.file && head.sender != scan->shards->ranks.first)
            diagnostic_remark(reader->model->diagnostics, SEVERITY_NOTE, "this was on rank %d", head.sender);
    }
    reader->block.count = reader->has_failed ? 0 : head.count;
    reader->row_count += head.count;
    reader->unlabelled_count += head.unlabelled_count;
    for (int row = 0; row < reader->block.count; row++)
        reader->block.files[row] = scan->shards->files.items[scan->shards->file];
    if (scan->format)
        scan->text = (Bytes){parcel.next, packet.size - (size_t)(parcel.next - (const char *)packet.data)};
    else if (reader->block.count)
        carry_rows(&parcel, scan, reader);
}

/* Of what a rank that saw other files would get wrong without a word. */
static uint64_t scan_key(const RowReader *reader) {
    uint64_t keys[] = {model_hash(reader->model), file_list_key(reader->options.files)};
    return XXH3_64bits(keys, sizeof keys);
}

static void shards_begin(Scan *scan) {
    RowReader *reader = scan->reader;
    Arena *arena = &reader->model->arena;
    Shards *shards = scan->shards = ARENA_NEW(arena, Shards);
    shards->ranks = reader->options.ranks;
    shards->files = reader->options.files;
    for (int file = 0; file < shards->files.count; file++)
        if (ranks_include_own(crew_of(shards, file)))
            VECTOR_PUSH(arena, &shards->own_files, shards->files.items[file]);
    table_close(reader->table);
    reader->table = NULL;
    int odd = ranks_find_odd(shards->ranks, scan_key(reader));
    if (odd >= 0)
        diagnostic_error(reader->model->diagnostics, (Span){0}, "rank %d has another model, or other files",
                         odd)
            ->help = "every rank must see the same files as rank 0";
    reader->has_failed = odd >= 0;
}

bool shards_next(Scan *scan) {
    static const int32_t no_failures[BLOCK_ROWS];
    if (!scan->shards)
        shards_begin(scan);
    Shards *shards = scan->shards;
    RowReader *reader = scan->reader;
    while (shards->file < shards->files.count && !reader->has_failed) {
        Ranks crew = crew_of(shards, shards->file);
        if (!ranks_is_leader(shards->ranks)) {
            if (ranks_include_own(crew) && !serve_file(scan))
                return false;
            shards->file++;
            continue;
        }
        unpack_block(scan, fetch_block(scan));
        if (reader->block.count)
            return rows_report_failures(reader, no_failures);
        if (++shards->ended_count == ranks_count(crew))
            shards->file++, shards->turn = shards->ended_count = 0;
    }
    return false;
}

void shards_free(Shards *shards) {
    if (shards->is_open)
        rows_close(&shards->reader);
    diagnostics_clear(&shards->errors);
    arena_free(&shards->packets);
}
