#include "fit/chunks.h"

#include "fit/memo.h"
#include "fit/small_matrix.h"

#include <omp.h>
#include <string.h>

struct Chunks {
    const Candidate *candidate;
    const Batches *batches;
    Ranks crew;
    int rows, tile_rows, count;
    int first, own_count; /* this rank's */
    size_t total_bytes;
    char **totals, **works; /* for each of this rank's chunks */
    char *features, *labels, *received;
    Memo *memo;
};

/* The most that a kernel takes at once; a chunk is whole tiles, so that no lane is wasted. */
static int tile_rows(void) {
    return 2 * machines[cpu_detect()].vector_bytes / (int)sizeof(float);
}

static size_t total_bytes_of(const Candidate *candidate) {
    const IrFunction *gradient = candidate->functions[PART_GRADIENT];
    size_t bytes = 0;
    for (int i = 0; i < gradient->totals.count; i++)
        bytes += block_bytes(gradient->totals.items[i]);
    return bytes;
}

/* A power of two. A chunk must be worth handing to another core, and clearing and adding its totals must cost
 * a lone core little. */
static int chunks_count(const Candidate *candidate, int rows) {
    const double least_flops = 8e6, flops_for_each_byte = 6, most_overhead = 0.05;
    const IrFunction *hoisted = candidate->functions[PART_HOISTED];
    double flops = rows * (ir_flops(candidate->functions[PART_GRADIENT]) + (hoisted ? ir_flops(hoisted) : 0)),
           overhead = flops_for_each_byte * (double)total_bytes_of(candidate);
    int count = 1;
    while (2 * count * tile_rows() <= rows && 2 * count * least_flops <= flops &&
           (2 * count - 1) * overhead <= most_overhead * flops)
        count *= 2;
    return count;
}

Ranks chunks_crew(const Candidate *candidate, int rows, Ranks ranks) {
    int size = chunks_count(candidate, rows);
    while (size > ranks_count(ranks))
        size /= 2;
    return ranks_at_most(ranks, size);
}

Chunks *chunks_new(Arena *arena, const Batches *batches, Ranks crew, char *totals) {
    const Candidate *candidate = batches->candidate;
    int rows = batches->size, count = chunks_count(candidate, rows), own_count = count / ranks_count(crew);
    size_t bytes = total_bytes_of(candidate);
    Chunks *chunks = ARENA_NEW(arena, Chunks);
    *chunks = (Chunks){
        .candidate = candidate,
        .batches = batches,
        .crew = crew,
        .rows = rows,
        .tile_rows = tile_rows(),
        .count = count,
        .first = (crew.own - crew.first) * own_count,
        .own_count = own_count,
        .total_bytes = bytes,
        .totals = ARENA_ARRAY(arena, char *, own_count),
        .works = ARENA_ARRAY(arena, char *, own_count),
        .features = arena_allocate(arena, (size_t)rows * type_bytes(candidate->trace->features->type)),
        .labels = arena_allocate(arena, (size_t)rows * type_bytes(candidate->trace->label->type)),
        .received = block_allocate(arena, own_count < count ? bytes : 0)};
    chunks->memo = memo_new(arena, batches);
    size_t work_bytes = MAX(candidate->kernels[PART_GRADIENT]->work_bytes,
                            chunks->memo ? candidate->kernels[PART_HOISTED]->work_bytes : 0);
    for (int i = 0; i < own_count; i++) {
        chunks->totals[i] = i ? block_allocate(arena, bytes) : totals;
        chunks->works[i] =
            i && omp_get_num_threads() == 1 ? chunks->works[0] : arena_allocate(arena, work_bytes);
    }
    return chunks;
}

/* Of one of this rank's chunks, or of the one after them. */
static int first_row(const Chunks *chunks, int chunk) {
    int tile = chunks->tile_rows, tiles = (chunks->rows + tile - 1) / tile;
    return MIN(chunks->rows, (chunks->first + chunk) * tiles / chunks->count * tile);
}

static void run_chunk(const Chunks *chunks, int chunk, const void *derived, double share) {
    enum { HOISTED_COLUMN = 3 }; /* before the losses, if there is one */
    const Trace *trace = chunks->candidate->trace;
    size_t start = (size_t)first_row(chunks, chunk), rows = (size_t)first_row(chunks, chunk + 1) - start;
    double losses[BATCH_ROWS], progress[BATCH_ROWS];
    for (size_t row = 0; row < rows; row++)
        progress[row] = share;
    void *columns[] = {chunks->features + start * type_bytes(trace->features->type),
                       chunks->labels + start * type_bytes(trace->label->type), progress, losses, losses};
    batches_read(chunks->batches, (int)start, (int)rows, columns[0], columns[1]);
    if (chunks->memo) {
        columns[HOISTED_COLUMN] = memo_column(chunks->memo, (int)start);
        if (!memo_recall(chunks->memo, (int)start, (int)rows))
            chunks->candidate->kernels[PART_HOISTED]->run(rows, columns, derived, NULL, NULL,
                                                          chunks->works[chunk]);
    }
    chunks->candidate->kernels[PART_GRADIENT]->run(rows, columns, derived, chunks->totals[chunk], NULL,
                                                   chunks->works[chunk]);
}

static WIDE_LOOPS void add_strip(char *restrict sums, const char *restrict terms, size_t bytes,
                                 Scalar scalar) {
    if (scalar == SCALAR_F32)
        for (size_t i = 0; i < bytes / sizeof(float); i++)
            ((float *)sums)[i] += ((const float *)terms)[i];
    else
        for (size_t i = 0; i < bytes / sizeof(double); i++)
            ((double *)sums)[i] += ((const double *)terms)[i];
}

/* Up the tree into the first, and clears the others. A strip at a time, so that it takes one trip through
 * memory. */
static void add_totals(const Chunks *chunks, char *const *totals, int count) {
    enum { STRIP_BYTES = 2048 };
    const IrFunction *gradient = chunks->candidate->functions[PART_GRADIENT];
    for (size_t t = 0, end = 0; t < (size_t)gradient->totals.count && count > 1; t++) {
        Type type = gradient->totals.items[t];
        size_t at = end;
        for (end += block_bytes(type); at < end; at += STRIP_BYTES) {
            size_t bytes = MIN(STRIP_BYTES, end - at);
            for (int reach = 1; reach < count; reach *= 2)
                for (int i = 0; i < count; i += 2 * reach)
                    add_strip(totals[i] + at, totals[i + reach] + at, bytes, type.scalar);
            for (int i = 1; i < count; i++)
                memset(totals[i] + at, 0, bytes);
        }
    }
}

/* MPI's own all-reduce adds in an order that it chooses. Here partners add the same two terms. */
void chunks_sum(const Chunks *chunks, const void *derived, double progress) {
    Ranks crew = chunks->crew;
    memset(chunks->totals[0], 0, chunks->total_bytes);
    for (int chunk = 1; chunk < chunks->own_count; chunk++)
#pragma omp task if (omp_get_num_threads() > 1)
        run_chunk(chunks, chunk, derived, progress);
    run_chunk(chunks, 0, derived, progress);
#pragma omp taskwait
    add_totals(chunks, chunks->totals, chunks->own_count);
    int first = first_row(chunks, 0);
    if (chunks->memo)
        memo_keep(chunks->memo, first, first_row(chunks, chunks->own_count) - first);
    for (int reach = 1; reach < ranks_count(crew); reach *= 2) {
        crew.swap(crew.context, crew.first + ((crew.own - crew.first) ^ reach), chunks->totals[0],
                  chunks->total_bytes, chunks->received, chunks->total_bytes);
        add_totals(chunks, (char *[]){chunks->totals[0], chunks->received}, 2);
    }
}
