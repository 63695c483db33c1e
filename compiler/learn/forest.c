/* Extremely randomised trees with a vector in each leaf. The node with the largest squared error is split
 * first, so the first nodes of a tree are a smaller tree, and one forest gives the estimates of every size.
 */
#include "forest.h"
#include "learn/learner.h"

#include <float.h>
#include <math.h>
#include <omp.h>
#include <string.h>

enum { LEAVES, TRIED, COUNT };
enum { TABLE_NODES, TABLE_VALUES };
/* A cut is judged on so many of a node's rows. */
enum { JUDGED_ROWS = 256 };

typedef struct Branch {
    int start, count; /* its rows */
    int child;        /* the first of two, or 0 */
    int feature;
    float threshold;
    double error; /* about its mean; 0 once it cannot be split, or has been */
} Branch;

typedef struct Grower {
    const Task *task;
    size_t width, aim_width, row_count;
    float *columns; /* by input, then training row */
    double *aims;   /* by training row */
    int *rows, *spare_rows, *features;
    Branch *branches;
    int branch_count;
    double *means;           /* by branch */
    int *queue, queue_count; /* a heap of branches, by error */
    float *judged_aims;      /* by aim, then row; less the branch's mean */
    Random random;
} Grower;

static double queued_error(const Grower *grower, int place) {
    return grower->branches[grower->queue[place]].error;
}

static void queue_push(Grower *grower, int branch) {
    int place = grower->queue_count++;
    for (; place > 0 && queued_error(grower, (place - 1) / 2) < grower->branches[branch].error;
         place = (place - 1) / 2)
        grower->queue[place] = grower->queue[(place - 1) / 2];
    grower->queue[place] = branch;
}

static int queue_pop(Grower *grower) {
    int top = grower->queue[0], last = grower->queue[--grower->queue_count], place = 0;
    for (int child = 1; child < grower->queue_count; place = child, child = 2 * child + 1) {
        child +=
            child + 1 < grower->queue_count && queued_error(grower, child + 1) > queued_error(grower, child);
        if (queued_error(grower, child) <= grower->branches[last].error)
            break;
        grower->queue[place] = grower->queue[child];
    }
    grower->queue[place] = last;
    return top;
}

static void branch_add(Grower *grower, int start, int count) {
    size_t width = grower->aim_width;
    int number = grower->branch_count++;
    double *mean = memset(grower->means + (size_t)number * width, 0, sizeof(double) * width), squares = 0,
           explained = 0;
    for (int i = start; i < start + count; i++) {
        const double *aim = grower->aims + (size_t)grower->rows[i] * width;
        for (size_t j = 0; j < width; j++) {
            mean[j] += aim[j];
            squares += aim[j] * aim[j];
        }
    }
    for (size_t j = 0; j < width; j++) {
        mean[j] /= count;
        explained += count * mean[j] * mean[j];
    }
    grower->branches[number] = (Branch){.start = start, .count = count, .error = squares - explained};
    if (squares - explained > 1e-12 * squares)
        queue_push(grower, number);
}

/* How much a cut lowers the squared error. The aims sum to about zero, so one side's sums are enough. */
static float cut_gain(const Grower *grower, const float *values, int count, float threshold) {
    float is_above[JUDGED_ROWS], above = 0, squares = 0;
#pragma omp simd reduction(+ : above)
    for (int i = 0; i < count; i++) {
        is_above[i] = values[i] > threshold ? 1 : 0;
        above += is_above[i];
    }
    for (size_t j = 0; j < grower->aim_width; j++) {
        const float *aims = grower->judged_aims + j * JUDGED_ROWS;
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < count; i++)
            sum += is_above[i] * aims[i];
        squares += sum * sum;
    }
    return squares / (above * ((float)count - above));
}

static void take_judged_aims(const Grower *grower, const int *rows, int count) {
    for (size_t j = 0; j < grower->aim_width; j++) {
        float *aims = grower->judged_aims + j * JUDGED_ROWS, mean = 0;
        for (int i = 0; i < count; i++)
            mean += aims[i] = (float)grower->aims[(size_t)rows[i] * grower->aim_width + j];
        for (int i = 0; i < count; i++)
            aims[i] -= mean / (float)count;
    }
}

/* Inputs that are constant in the branch do not count as tried. */
static bool choose_cut(Grower *grower, Branch *branch) {
    int count = MIN(branch->count, JUDGED_ROWS), width = (int)grower->width;
    int *rows = grower->rows + branch->start;
    for (int i = 0; i < count && branch->count > count; i++) {
        int other = i + random_below(&grower->random, branch->count - i), row = rows[other];
        rows[other] = rows[i], rows[i] = row;
    }
    take_judged_aims(grower, rows, count);
    float best = -1, values[JUDGED_ROWS];
    int wanted = count == 2 ? 1 : (int)ceil(grower->task->knobs[TRIED] * width);
    for (int k = 0; k < width && wanted > 0; k++) {
        uint64_t bits = random_bits(&grower->random);
        int other = k + (int)(((bits >> 32) * (uint64_t)(width - k)) >> 32),
            feature = grower->features[other];
        grower->features[other] = grower->features[k], grower->features[k] = feature;
        const float *column = grower->columns + (size_t)feature * grower->row_count;
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < count; i++) {
            values[i] = column[rows[i]];
            low = MIN(low, values[i]), high = MAX(high, values[i]);
        }
        float threshold = low + (high - low) * (float)(bits & UINT32_MAX) * 0x1p-32F;
        if (!(threshold < high))
            continue;
        wanted--;
        float gain = cut_gain(grower, values, count, threshold);
        if (gain > best)
            best = gain, branch->feature = feature, branch->threshold = threshold;
    }
    return best >= 0;
}

static void branch_split(Grower *grower, Branch *branch) {
    const float *column = grower->columns + (size_t)branch->feature * grower->row_count;
    int *rows = grower->rows + branch->start, below = 0, above = 0;
    for (int i = 0; i < branch->count; i++) {
        int row = rows[i], is_above = column[row] > branch->threshold;
        rows[below] = grower->spare_rows[above] = row;
        above += is_above, below += !is_above;
    }
    memcpy(rows + below, grower->spare_rows, sizeof(int) * (size_t)above);
    branch->child = grower->branch_count;
    branch_add(grower, branch->start, below);
    branch_add(grower, branch->start + below, above);
}

static int branches_for(double leaves) {
    return 2 * (int)leaves - 1;
}

static void tree_grow(Grower *grower, size_t tree, double leaves) {
    grower->random = random_keyed(grower->task->random, tree);
    for (size_t i = 0; i < grower->row_count; i++)
        grower->rows[i] = (int)i;
    for (size_t j = 0; j < grower->width; j++)
        grower->features[j] = (int)j;
    grower->branch_count = grower->queue_count = 0;
    branch_add(grower, 0, (int)grower->row_count);
    while (grower->queue_count > 0 && grower->branch_count < branches_for(leaves)) {
        Branch *branch = &grower->branches[queue_pop(grower)];
        if (choose_cut(grower, branch))
            branch_split(grower, branch);
    }
}

static void tree_estimate(const Grower *grower, size_t first, size_t end) {
    const Task *task = grower->task;
    size_t held_out = (size_t)task->fold.held_out_count, width = grower->aim_width;
    for (size_t i = first; i < end; i++) {
        const double *inputs = task->lesson.inputs + (size_t)task->fold.held_out[i] * grower->width;
        const Branch *branch = grower->branches;
        for (size_t p = 0; p < (size_t)task->path_count; p++) {
            while (branch->child && branch->child < branches_for(task->path[p]))
                branch =
                    &grower->branches[branch->child + ((float)inputs[branch->feature] > branch->threshold)];
            for (size_t j = 0; j < width; j++)
                task->estimates[(p * held_out + i) * width + j] +=
                    grower->means[(size_t)(branch - grower->branches) * width + j] / task->knobs[COUNT];
        }
    }
}

static void tree_store(const Grower *grower, size_t tree, double leaves) {
    double *const *tables = grower->task->tables;
    size_t first = tree * (size_t)branches_for(leaves), width = grower->aim_width, leaf = 0;
    for (size_t b = 0; b < (size_t)grower->branch_count; b++) {
        const Branch *branch = &grower->branches[b];
        double *node = tables[TABLE_NODES] + 2 * (first + b);
        node[0] = branch->child ? branch->threshold : DBL_MAX;
        node[1] = branch->child ? forest_code(branch->feature, branch->child, 0)
                                : forest_code(0, (int64_t)b, (int64_t)leaf);
        for (size_t j = 0; j < width && !branch->child; j++)
            tables[TABLE_VALUES][(tree * (size_t)leaves + leaf) * width + j] =
                grower->means[b * width + j] / grower->task->knobs[COUNT];
        leaf += !branch->child;
    }
}

/* It has the rows, which all growers share, but no room for a tree. */
static Grower grower_begin(Arena *arena, const Task *task) {
    Lesson lesson = task->lesson;
    size_t count = (size_t)task->fold.training_count;
    Grower grower = {
        .task = task,
        .width = lesson.input_width,
        .aim_width = lesson.aim_width,
        .row_count = count,
        .columns = ARENA_ARRAY(arena, float, count *lesson.input_width),
        .aims =
            rows_gathered(arena, lesson.aims, lesson.aim_width, task->fold.training, (int)count, NULL, NULL),
    };
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < grower.width; j++)
            grower.columns[j * count + i] =
                (float)lesson.inputs[(size_t)task->fold.training[i] * grower.width + j];
    return grower;
}

static Grower with_room(Arena *arena, Grower grower, double leaves) {
    size_t branches = (size_t)branches_for(leaves);
    grower.rows = ARENA_ARRAY(arena, int, grower.row_count);
    grower.spare_rows = ARENA_ARRAY(arena, int, grower.row_count);
    grower.features = ARENA_ARRAY(arena, int, grower.width);
    grower.branches = ARENA_ARRAY(arena, Branch, branches);
    grower.means = ARENA_ARRAY(arena, double, branches *grower.aim_width);
    grower.queue = ARENA_ARRAY(arena, int, branches);
    grower.judged_aims = ARENA_ARRAY(arena, float, JUDGED_ROWS *grower.aim_width);
    return grower;
}

/* Idle threads grow a wave of trees side by side. Each row's estimate still adds the trees in order. */
static void forest_teach(const Task *task) {
    enum { ESTIMATED_ROWS = 512 };
    Arena arena = {0};
    double leaves = task->path[task->path_count - 1];
    size_t count = (size_t)task->knobs[COUNT], wave = MIN(count, 2 * (size_t)omp_get_num_threads()),
           held_out = (size_t)task->fold.held_out_count;
    Grower common = grower_begin(&arena, task), *growers = ARENA_ARRAY(&arena, Grower, wave);
    for (size_t i = 0; i < wave; i++)
        growers[i] = with_room(&arena, common, leaves);
    for (size_t first = 0; first < count && !watch_is_interrupted(task->watch); first += wave) {
        size_t size = MIN(wave, count - first);
#pragma omp taskloop grainsize(1)
        for (size_t i = 0; i < size; i++) {
            Grower own = growers[i]; /* neighbours would share cache lines */
            tree_grow(&own, first + i, leaves);
            if (task->tables)
                tree_store(&own, first + i, leaves);
            growers[i] = own;
        }
#pragma omp taskloop grainsize(1)
        for (size_t row = 0; row < held_out; row += ESTIMATED_ROWS)
            for (size_t i = 0; i < size; i++)
                tree_estimate(&growers[i], row, MIN(row + ESTIMATED_ROWS, held_out));
    }
    arena_free(&arena);
}

static double forest_work(const Task *task) {
    double rows = task->fold.training_count, leaves = fmin(task->path[task->path_count - 1], rows);
    double aims = (double)task->lesson.aim_width,
           tried = ceil(task->knobs[TRIED] * (double)task->lesson.input_width);
    double levels = log2(leaves) + 2,
           judged = fmin(rows * fmax(levels - log2(fmax(rows / JUDGED_ROWS, 1)), 0), leaves * JUDGED_ROWS);
    return task->knobs[COUNT] *
           (tried * (judged * (1.2 + aims / 6) + leaves * (20 + 4 * aims)) + rows * levels * (4 + aims));
}

static void forest_table_sizes(Lesson lesson, const double *knobs, size_t *sizes) {
    sizes[TABLE_NODES] = 2 * (size_t)knobs[COUNT] * (size_t)branches_for(knobs[LEAVES]);
    sizes[TABLE_VALUES] = (size_t)knobs[COUNT] * (size_t)knobs[LEAVES] * lesson.aim_width;
}

const Learner forest_learner = {
    .name = "forest",
    .knobs =
        {
            [LEAVES] = {"leaves", KNOB_PATH, 256, {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}, true},
            [TRIED] = {"tried", KNOB_SEARCHED, 0.4, {0.15, 0.4, 1}, false},
            [COUNT] = {"count", KNOB_SIZE, 96, {4, 8, 16, 32, 48, 64, 96}, false},
        },
    .path_adds_cost = true,
    .teach = forest_teach,
    .work = forest_work,
    .table_sizes = forest_table_sizes,
};
