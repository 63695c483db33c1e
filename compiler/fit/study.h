/* What study.c and teaching.c share. */
#ifndef QAS_FIT_STUDY_H
#define QAS_FIT_STUDY_H

#include "fit/race.h"
#include "learn/learner.h"

/* A value for each knob, and the stretch of the first knob's values that one run covers. */
typedef struct Dials {
    double knobs[MOST_KNOBS];
    const double *path;
    int path_count;
    int row_limit; /* on the training rows */
} Dials;

typedef struct Course {
    Lesson lesson;
    size_t first_aim;
    int piece;
} Course;

struct Study {
    const Learner *learner;
    Lesson lesson;
    /* Each piece of the source is taught each run of the aims apart. */
    Course *courses;
    int course_count, piece_count;
    bool is_free[MOST_KNOBS];
    Dials best;
    double allowance; /* of work, for a run on one fold */
    /* For each fold and then for all rows: the training rows in a random order, and the learner's memory. */
    Fold folds[FOLD_COUNT + 1];
    double *memories[FOLD_COUNT + 1];
};

/* teaching.c. `fold` may be FOLD_COUNT. */
void teaching_plan_courses(const Race *race, Entrant *entrant);
/* False if an interruption has spoilt the results, which it does only with `may_abandon`. */
bool teaching_run(const Race *race, const Entrant *entrant, Dials dials, int fold, bool may_abandon,
                  double *estimates, double *const *tables);
double teaching_work(const Study *study, Dials dials, int fold);
/* Puts estimates for the held-out rows where the head reads them. */
void teaching_hand_over(const Entrant *entrant, const Fold *fold, const double *estimates);
/* The held-out loss of such estimates, summed. It hands them over. */
double teaching_loss(const Race *race, const Entrant *entrant, int fold, const double *estimates);
/* Trains the head on the estimates that the first folds have handed over, but for the fold `left_out`. */
void *teaching_train_head(const Race *race, Arena *arena, const Entrant *entrant, int fold_count,
                          int left_out);

#endif
