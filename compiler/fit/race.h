/* Choosing among a model's plans by cross-validation. The choice depends on counted work and never on the
 * clock, unless a deadline cuts it short. */
#ifndef QAS_FIT_RACE_H
#define QAS_FIT_RACE_H

#include "fit/contest.h"
#include "fit/curve.h"
#include "fit/train.h"

#include <jansson.h>

/* The first folds are enough to see a large difference. The others run only when it is close. */
enum { FOLD_COUNT = 4, FIRST_FOLDS = 2, MOST_CONTENDERS = 8 };

/* How one model did on the rows that the first so many folds hold out, fold after fold. */
typedef struct Standing {
    Measurements measured;
    int fold_count;
    void *trained[FOLD_COUNT]; /* by each fold */
} Standing;

typedef struct Study Study;

typedef struct Entrant {
    Ingredient ingredient;
    Value plan;
    Candidate *candidate; /* NULL until it is called up */
    Setup setup;
    Standing standing;
    bool is_complete; /* it has been through every fold, at its full size */
    double flops;     /* of one prediction */
    Curve curve;

    Study *study; /* NULL unless its approximator is a learner */
    int number;   /* among the entrants of its plan, which differ in their random start */
    int steps;
    double weight_decay;
    bool is_still_improving; /* those steps are the most that were tried, and much better than fewer */
    bool is_refitted;        /* or else the model keeps what the first fold trained */
} Entrant;

typedef VECTOR(Entrant *) Entrants;

typedef struct Race {
    Model *model;
    const Dataset *dataset;
    Fold all_rows; /* that the model may learn from */
    Split split;
    Random random;
    int steps;        /* or 0 to choose */
    Contest *contest; /* or NULL */
    Watch watch;
    double deadline;
    void (*progress)(void *context, double share);
    void *context;

    Ranks crew; /* of the watch's ranks, those that train and teach the entrant in hand */
    double max_flops;
    int starts[FOLD_COUNT + 1]; /* each fold's place in a standing */
    int *judged;                /* the row at each place */
    Entrants entrants;
    KernelCache cache;
    int trial_count;
    double work; /* so far, in counted nanoseconds of one core */
} Race;

/* The entrants to average, with their shares set, and how they did together. */
typedef struct Verdict {
    Entrants members;
    Standing standing;
    RowErrors held_out; /* in the standing's order */
} Verdict;

/* The members up to `context` must be set. There are no members after an error. */
Verdict race_run(Race *race);
/* What `qas show` lists. */
json_t *race_table(const Race *race, Verdict verdict);

/* standing.c */
bool race_is_out_of_time(const Race *race);
/* Whether there is work and time to spare for a trial that only refines. */
bool race_can_refine(const Race *race);
void race_count_trial(Race *race);
size_t trained_bytes(const Trace *trace);
Standing standing_new(Arena *arena, const Race *race, const Trace *trace);
void standing_measure(const Race *race, const Standing *standing, int fold, const Candidate *candidate,
                      const Setup *setup, const void *trained);
/* Gives all ranks the folds from `first` up to `end`, which were the crew's jobs. */
void standing_share(const Race *race, const Standing *standing, const Trace *trace, int first, int end);
/* Only now are true distances taken: one can cost a search, and the race compares by the criterion alone. The
 * candidate and the setup are those that the standing was measured with. */
RowErrors standing_errors(Race *race, const Standing *standing, Candidate *candidate, const Setup *setup);
/* The first's loss over the second's, on at most so many of the folds that both have run. */
double standing_ratio(const Race *race, const Standing *first, const Standing *second, int fold_count);
/* That less two standard errors. Where a few rows hold nearly all the loss, it is much less. */
double standing_least_ratio(const Race *race, const Standing *first, const Standing *second);
/* The cost of a prediction, or infinity after an error. */
double recipe_flops(const Race *race, Recipe recipe);

/* contest.c */
/* One, or none. */
Entrants contest_cheapest_sufficient(Race *race);
void contest_record(const Race *race, Verdict verdict);

/* schedule.c: for approximators that are trained by descent. `leader` may be NULL. */
void schedule_choose(Race *race, Entrant *entrant, const Entrant *leader);
void schedule_complete(Race *race, Entrant *entrant);
/* The same network from another start, through every fold; or NULL if that would take long. */
Entrant *schedule_twin(Race *race, const Entrant *entrant, int number);
/* Trains on all rows. Returns the trained tensors, to the leader of the training's ranks. */
const void *schedule_finish(const Race *race, Arena *arena, Entrant *entrant, Training training);

/* study.c: for learners. */
/* False after an error. */
bool study_begin(Race *race, Entrant *entrant);
void study_search(Race *race, Entrant *entrant);
void study_complete(Race *race, Entrant *entrant);
/* Whether completing it would take little time. */
bool study_is_quick(const Race *race, const Entrant *entrant);
/* Teaches on all rows, into the tables of every piece in turn, and returns the tensors that the head trained.
 * NULL if the tables are not of the sizes that the method fills. */
const void *study_finish(const Race *race, Arena *arena, Entrant *entrant, double *const *tables,
                         const size_t *sizes, int table_count);

/* blend.c: the best average of the contenders, which starts from the first; or with `keeps_shares`, the one
 * that their shares give. */
Verdict blend_choose(Race *race, Entrants contenders, bool keeps_shares);
Recipe recipe_of_entrants(Arena *arena, Entrants entrants);
/* Fills a block of the trace's tensors with its members' states, and with what they trained if `trained` is
 * not NULL. */
void members_copy_tensors(const Trace *trace, void *block, Entrants members, const void *const *trained);

#endif
