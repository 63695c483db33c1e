/* Running a learner on a fold, and passing its estimates to the head. */
#include "fit/study.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

static Task task_for(const Study *study, const Dials *dials, int fold) {
    Task task = {.lesson = study->lesson,
                 .fold = study->folds[fold],
                 .knobs = dials->knobs,
                 .path = dials->path,
                 .path_count = dials->path_count,
                 .memory = study->memories[fold]};
    task.fold.training_count = MIN(task.fold.training_count, dials->row_limit);
    return task;
}

void teaching_plan_courses(const Race *race, Entrant *entrant) {
    Arena *arena = &race->model->arena;
    Study *study = entrant->study;
    const Trace *trace = entrant->candidate->trace;
    int subject_count = trace->lesson.subjects.count, rows = race->dataset->rows.count, first = 0;
    study->course_count = study->piece_count * subject_count;
    study->courses = ARENA_ARRAY(arena, Course, study->course_count);
    for (int subject = 0; subject < subject_count; first += trace->lesson.subjects.items[subject++]) {
        Lesson lesson = study->lesson;
        int width = trace->lesson.subjects.items[subject];
        if (subject_count > 1) {
            double *aims = ARENA_ARRAY(arena, double, (size_t)rows *(size_t)width);
            cblas_domatcopy(CblasRowMajor, CblasNoTrans, rows, width, 1, lesson.aims + first,
                            (int)lesson.aim_width, aims, width);
            lesson.aims = aims, lesson.aim_width = (size_t)width;
        }
        for (int piece = 0; piece < study->piece_count; piece++)
            study->courses[piece * subject_count + subject] = (Course){lesson, (size_t)first, piece};
    }
}

/* The pieces share the rows out, so one stands for them all. */
double teaching_work(const Study *study, Dials dials, int fold) {
    Task task = task_for(study, &dials, fold);
    double work = 0;
    for (int course = 0; course < study->course_count / study->piece_count; course++) {
        task.lesson = study->courses[course].lesson;
        work += study->learner->work(&task);
    }
    return work;
}

/* Those that lie in the course's piece and are not blank. `places`, if not NULL, gets where each was among
 * the rows. */
static int *rows_of_course(Arena *arena, const Entrant *entrant, Course course, const int *rows, int *count,
                           int *places) {
    int *kept = ARENA_ARRAY(arena, int, *count), found = 0;
    for (int i = 0; i < *count; i++) {
        if (entrant->setup.pieces[rows[i]] != course.piece ||
            isnan(course.lesson.aims[(size_t)rows[i] * course.lesson.aim_width]))
            continue;
        if (places)
            places[found] = i;
        kept[found++] = rows[i];
    }
    *count = found;
    return kept;
}

static uint64_t task_key(const Study *study, const Task *task) {
    Lesson lesson = task->lesson;
    uint64_t key = key_with(0, study->learner->name, strlen(study->learner->name));
    key = key_with(KEY_WITH(key, task->random), task->knobs, sizeof(double[MOST_KNOBS]));
    key = key_with(key, task->path, sizeof(double) * (size_t)task->path_count);
    key =
        KEY_WITH(key_with(key, task->memory, sizeof(double) * lesson.input_width), task->fold.training_count);
    for (int i = 0; i < task->fold.training_count + task->fold.held_out_count; i++) {
        size_t row =
            (size_t)(i < task->fold.training_count ? task->fold.training[i]
                                                   : task->fold.held_out[i - task->fold.training_count]);
        key = key_with(key, lesson.inputs + row * lesson.input_width, sizeof(double) * lesson.input_width);
        key = key_with(key, lesson.aims + row * lesson.aim_width, sizeof(double) * lesson.aim_width);
    }
    return key;
}

static bool teach_or_recall(Arena *arena, Journal *journal, const Study *study, const Task *task) {
    double start = clock_seconds();
    uint64_t key = journal ? task_key(study, task) : 0;
    size_t sizes[MOST_TABLES] = {0};
    Stretches result = {0};
    VECTOR_PUSH(arena, &result, (Stretch){task->memory, sizeof(double) * task->lesson.input_width});
    VECTOR_PUSH(arena, &result,
                (Stretch){task->estimates, sizeof(double) * (size_t)task->path_count *
                                               (size_t)task->fold.held_out_count * task->lesson.aim_width});
    if (task->tables)
        study->learner->table_sizes(task->lesson, task->knobs, sizes);
    for (int t = 0; task->tables && t < MOST_TABLES && sizes[t]; t++)
        VECTOR_PUSH(
            arena, &result,
            (Stretch){memset(task->tables[t], 0, sizeof(double) * sizes[t]), sizeof(double) * sizes[t]});
    if (journal_recall(journal, key, result))
        return true;
    if (!watch_is_interrupted(task->watch))
        study->learner->teach(task);
    if (watch_is_interrupted(task->watch))
        return false;
    journal_keep(journal, key, result, start);
    return true;
}

/* A course with no training rows keeps estimates and tables of zeros, which stand for the middle of the
 * labels. */
bool teaching_run(const Race *race, const Entrant *entrant, Dials dials, int fold, bool may_abandon,
                  double *estimates, double *const *tables) {
    const Study *study = entrant->study;
    size_t held_out = (size_t)study->folds[fold].held_out_count;
    bool is_whole = true;
    for (int number = 0; number < study->course_count && is_whole; number++) {
        Arena arena = {0};
        Course course = study->courses[number];
        Task task = task_for(study, &dials, fold);
        int *places = ARENA_ARRAY(&arena, int, held_out);
        task.lesson = course.lesson;
        task.fold.training =
            rows_of_course(&arena, entrant, course, task.fold.training, &task.fold.training_count, NULL);
        task.fold.held_out =
            rows_of_course(&arena, entrant, course, task.fold.held_out, &task.fold.held_out_count, places);
        size_t own = (size_t)task.fold.held_out_count, width = course.lesson.aim_width;
        task.random = random_keyed(random_keyed(race->random, (uint64_t)fold), (uint64_t)number);
        task.estimates = ARENA_ARRAY(&arena, double, (size_t)dials.path_count *own *width);
        task.memory += (size_t)number * study->lesson.input_width;
        task.tables = tables ? tables + (size_t)number * MOST_TABLES : NULL;
        task.watch = may_abandon ? race->watch : (Watch){0};
        is_whole = !task.fold.training_count || teach_or_recall(&arena, race->watch.journal, study, &task);
        for (size_t i = 0; i < (size_t)dials.path_count * own; i++)
            memcpy(estimates + (i / own * held_out + (size_t)places[i % own]) * study->lesson.aim_width +
                       course.first_aim,
                   task.estimates + i * width, sizeof(double) * width);
        arena_free(&arena);
    }
    return is_whole;
}

void teaching_hand_over(const Entrant *entrant, const Fold *fold, const double *estimates) {
    Type type = entrant->candidate->trace->features->type;
    size_t width = entrant->study->lesson.aim_width;
    for (size_t i = 0; i < (size_t)fold->held_out_count; i++) {
        void *row = entrant->setup.features + (size_t)fold->held_out[i] * type_bytes(type);
        for (size_t j = 0; j < width; j++) {
            if (type.scalar == SCALAR_F32)
                ((float *)row)[j] = (float)estimates[i * width + j];
            else
                ((double *)row)[j] = estimates[i * width + j];
        }
    }
}

/* A head with something to train is not ready to judge, so the squared error in the aims stands in for it. */
double teaching_loss(const Race *race, const Entrant *entrant, int fold, const double *estimates) {
    Arena arena = {0};
    const Fold *rows = &race->split.folds[fold];
    Lesson lesson = entrant->study->lesson;
    Measurements measured = measurements_new(&arena, entrant->candidate->trace, rows->held_out_count);
    teaching_hand_over(entrant, rows, estimates);
    if (!entrant->candidate->trained_size)
        measure(entrant->candidate, &entrant->setup, NULL, rows->held_out, rows->held_out_count, measured);
    double total = 0;
    for (size_t i = 0; i < (size_t)rows->held_out_count; i++) {
        double loss = measured.losses[i];
        const double *aims = lesson.aims + (size_t)rows->held_out[i] * lesson.aim_width;
        for (size_t j = 0; j < lesson.aim_width && entrant->candidate->trained_size; j++)
            loss += isnan(aims[j]) ? 0 : pow(estimates[i * lesson.aim_width + j] - aims[j], 2);
        total += isfinite(loss) ? fmin(loss, STRAY_LOSS * (double)lesson.aim_width) : INFINITY;
    }
    arena_free(&arena);
    return total;
}

void *teaching_train_head(const Race *race, Arena *arena, const Entrant *entrant, int fold_count,
                          int left_out) {
    enum { FEW_PARAMETERS = 500, FEW_STEPS = 150, MANY_STEPS = 600 };
    if (!entrant->candidate->trained_size)
        return arena_allocate(arena, 0);
    Fold rows = {.training = ARENA_ARRAY(arena, int, race->starts[fold_count])};
    for (int fold = 0; fold < fold_count; fold++)
        for (int place = race->starts[fold];
             place < race->starts[fold + 1] && (fold != left_out || fold_count == 1); place++)
            rows.training[rows.training_count++] = race->judged[place];
    int steps = entrant->candidate->trained_size < FEW_PARAMETERS ? FEW_STEPS : MANY_STEPS;
    Training training = {race->steps ? race->steps : steps, 0, random_keyed(race->random, (uint64_t)left_out),
                         .deadline = INFINITY, .watch = race->watch};
    training.watch.ranks = (Ranks){0}; /* a head is small */
    return train(arena, entrant->candidate, &entrant->setup, &rows, &training);
}
