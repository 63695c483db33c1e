#include "model/scan.h"

static void run_compiled(const Scan *scan, const RowReader *reader, int32_t *failures) {
    const RowBlock *block = &reader->block;
    double *const *values = scan->values;
    void *with_target[] = {INPUT_COLUMNS(block->values[SIDE_SOURCE], reader->pool),
                           block->values[SIDE_TARGET], values[0], values[1], values[2]},
         *without[] = {INPUT_COLUMNS(block->values[SIDE_SOURCE], reader->pool), values[0], values[1],
                       values[2]};
    compiled_run(scan->compiled, (size_t)block->count, reader->options.reads_target ? with_target : without,
                 failures);
}

bool scan_read(const Scan *scan, RowReader *reader) {
    if (!rows_next(reader))
        return false;
    int32_t failures[BLOCK_ROWS];
    if (scan->judge)
        scan->judge(scan->context, reader, failures);
    else
        run_compiled(scan, reader, failures);
    return rows_report_failures(reader, failures);
}

/* A path's points may lie in any of the files, so the leader takes paths by itself. */
bool scan_next(Scan *scan) {
    RowReader *reader = scan->reader;
    for (int i = 0; i < scan->outputs.count && !scan->values[i]; i++)
        scan->values[i] =
            arena_allocate(&reader->model->arena, BLOCK_ROWS * type_bytes(scan->outputs.items[i]->type));
    if (ranks_count(reader->options.ranks) > 1 && reader->options.files.count && !reader->paths)
        return shards_next(scan);
    return ranks_is_leader(reader->options.ranks) && scan_read(scan, reader);
}

void scan_close(Scan *scan) {
    if (scan->shards)
        shards_free(scan->shards);
}
