#include "fit/calibration.h"

#include "fit/difficulty.h"
#include "fit/novelty.h"
#include "learn/learner.h"
#include "model/errors.h"
#include "model/evidence.h"
#include "model/json.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { ASIDE_KEY = 0xA51DE, NOVELTY_KEY };

static int *shuffled_rows(Arena *arena, int count, Random random) {
    int *rows = ARENA_ARRAY(arena, int, count);
    for (int i = 0; i < count; i++)
        rows[i] = i;
    random_shuffle(&random, rows, count);
    return rows;
}

static size_t width_of(const Node *node) {
    return (size_t)type_elements(node->type);
}

static double *gathered(Arena *arena, const double *matrix, size_t width, const int *rows, size_t count) {
    return rows_gathered(arena, matrix, width, rows, (int)count, NULL, NULL);
}

int calibration_aside_count(size_t row_count) {
    enum { FEWEST_IN_ALL = 5000, ONE_IN = 25, MOST = 2000 };
    return row_count < FEWEST_IN_ALL ? 0 : (int)MIN(row_count / ONE_IN, MOST);
}

/* The other rows close up, so that no step of fitting can see these. */
Dataset calibration_set_aside(Model *model, Dataset *dataset) {
    int all = dataset->rows.count, count = calibration_aside_count((size_t)all), kept = 0;
    if (dataset->rows.keys || !count)
        return (Dataset){0};
    Arena scratch = {0};
    const int *places =
        shuffled_rows(&scratch, all, random_keyed(random_from_seed(dataset->seed), ASIDE_KEY));
    Dataset aside = {.pool = dataset->pool};
    for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
        aside.values[kind] =
            ARENA_ARRAY(&model->arena, double, (size_t)count *(size_t)model_side(model, kind)->width);
    long *lines = dataset->rows.lines ? ARENA_ARRAY(&model->arena, long, all) : NULL;
    const char **files = dataset->rows.files ? ARENA_ARRAY(&model->arena, const char *, all) : NULL;
    for (int row = 0; row < all; row++) {
        bool is_aside = places[row] < count;
        size_t place = (size_t)(is_aside ? aside.rows.count++ : kept++);
        for (SideKind kind = 0; kind < SIDE_COUNT; kind++) {
            size_t width = (size_t)model_side(model, kind)->width;
            memmove((is_aside ? &aside : dataset)->values[kind] + place * width,
                    dataset->values[kind] + (size_t)row * width, sizeof(double) * width);
        }
        if (lines && !is_aside)
            lines[place] = dataset->rows.lines[row];
        if (files && !is_aside)
            files[place] = dataset->rows.files[row];
    }
    dataset->rows.count = kept, dataset->rows.lines = lines, dataset->rows.files = files;
    arena_free(&scratch);
    return aside;
}

/* Rows that the model which predicted them had not seen. */
typedef struct Trials {
    size_t count;
    const double *evidence, *errors, *labels;
} Trials;

typedef struct Calibrator {
    Model *model;
    const Race *race;
    Arena scratch;
    Evidence evidence;
    Compiled features, reading;
    Trials held_out; /* by the folds; the difficulty and the bandwidths come from these */
    Trials scored;   /* the same, unless rows were set aside */
    double *scores;
} Calibrator;

static const double *evidence_at(const Calibrator *calibrator, const Trials *trials, size_t row) {
    return trials->evidence + row * width_of(calibrator->evidence.whole);
}

static double label_at(const Calibrator *calibrator, const Trials *trials, size_t row, size_t position) {
    return trials->labels[row * width_of(calibrator->model->trace->y) + position];
}

static double *features_of(Calibrator *calibrator, const double *inputs, Pool pool, size_t count) {
    double *features =
        ARENA_ARRAY(&calibrator->scratch, double, count *width_of(calibrator->evidence.features));
    compiled_run(&calibrator->features, count, (void *[]){INPUT_COLUMNS(inputs, pool), features}, NULL);
    return features;
}

static double *evidence_of(Calibrator *calibrator, const double *inputs, Pool pool, const double *opinions,
                           size_t count) {
    size_t width = width_of(calibrator->evidence.whole), first = width_of(calibrator->evidence.features);
    const double *features = features_of(calibrator, inputs, pool, count);
    double *evidence = ARENA_ARRAY(&calibrator->scratch, double, count *width);
    for (size_t row = 0; row < count; row++) {
        memcpy(evidence + row * width, features + row * first, sizeof(double) * first);
        const double *opinion = opinions + row * width_of(calibrator->model->trace->opinion);
        compiled_run(&calibrator->reading, 1, (void *[]){(void *)opinion, evidence + row * width + first},
                     NULL);
    }
    return evidence;
}

static size_t list_count(TrustSizes sizes) {
    return (size_t)sizes.radii + sizes.sets + sizes.reals;
}

/* Every score travels with the model, so a wide target keeps fewer rows. */
static Trials trials_of_folds(Calibrator *calibrator, const Verdict *verdict) {
    enum { FEWEST_ROWS = 500, MOST_ROWS = 5000, USUAL_SCORES = 1 << 17 };
    const Race *race = calibrator->race;
    const Trace *trace = calibrator->model->trace;
    Arena *arena = &calibrator->scratch;
    size_t all = (size_t)race->starts[verdict->standing.fold_count],
           affordable = MAX(FEWEST_ROWS, USUAL_SCORES / list_count(calibrator->evidence.trust.sizes)),
           count = MIN(all, MIN(affordable, MOST_ROWS));
    int *places = ARENA_ARRAY(arena, int, count), *rows = ARENA_ARRAY(arena, int, count);
    for (size_t i = 0; i < count; i++) {
        places[i] = (int)(i * all / count);
        rows[i] = race->judged[places[i]];
    }
    double *const *values = race->dataset->values;
    return (Trials){count,
                    evidence_of(calibrator,
                                gathered(arena, values[SIDE_SOURCE], width_of(trace->x), rows, count),
                                race->dataset->pool,
                                gathered(arena, verdict->standing.measured.opinions, width_of(trace->opinion),
                                         places, count),
                                count),
                    gathered(arena, verdict->held_out.errors, width_of(trace->errors), places, count),
                    gathered(arena, values[SIDE_TARGET], width_of(trace->y), rows, count)};
}

/* There are none after an error. */
static Trials trials_of_model(Calibrator *calibrator, const Dataset *aside) {
    const Trace *trace = calibrator->model->trace;
    size_t count = (size_t)aside->rows.count;
    double *opinions = ARENA_ARRAY(&calibrator->scratch, double, count *width_of(trace->opinion)),
           *errors = ARENA_ARRAY(&calibrator->scratch, double, count *width_of(trace->errors));
    Compiled judge;
    if (!model_compile(calibrator->model, &judge, "errors", NODES(INPUT_NODES(trace), trace->y),
                       NODES(trace->opinion, trace->errors), SCHEDULE_ROW))
        return (Trials){0};
    compiled_run(&judge, count, (void *[]){DATASET_COLUMNS(aside), opinions, errors}, NULL);
    compiled_free(&judge);
    return (Trials){count, evidence_of(calibrator, aside->values[SIDE_SOURCE], aside->pool, opinions, count),
                    errors, aside->values[SIDE_TARGET]};
}

/* NaN where the field is blank, and infinite where the model failed. */
static double *errors_for_radius(Calibrator *calibrator, const Trials *trials, size_t radius) {
    const Model *model = calibrator->model;
    double *errors = ARENA_ARRAY(&calibrator->scratch, double, trials->count);
    for (size_t row = 0; row < trials->count; row++) {
        bool is_blank =
            radius && isnan(label_at(calibrator, trials, row,
                                     (size_t)model_side(model, SIDE_TARGET)->fields[radius - 1].offset));
        errors[row] =
            is_blank ? NAN : fmin(trials->errors[row * width_of(model->trace->errors) + radius], INFINITY);
    }
    return errors;
}

/* Sorts a score for each scored row into a list, leaving out those that are NaN. */
static void keep_scores(Calibrator *calibrator, size_t list, double *scores) {
    size_t count = 0;
    for (size_t row = 0; row < calibrator->scored.count; row++)
        if (!isnan(scores[row]))
            scores[count++] = scores[row];
    double *kept = calibrator->scores + list * (1 + calibrator->scored.count);
    kept[0] = (double)count;
    memcpy(kept + 1, sorted_copy(&calibrator->scratch, scores, count, 1), sizeof(double) * count);
}

static void calibrate_radii(Calibrator *calibrator) {
    Trust *trust = &calibrator->evidence.trust;
    const Trials *held_out = &calibrator->held_out, *scored = &calibrator->scored;
    const Clues *clues = clues_new(&calibrator->scratch, held_out->evidence,
                                   width_of(calibrator->evidence.whole), held_out->count, trust->sizes);
    Ramp(*found)[MOST_RAMPS] = arena_allocate(&calibrator->scratch, sizeof *found * trust->sizes.radii);
    size_t *counts = ARENA_ARRAY(&calibrator->scratch, size_t, trust->sizes.radii);
    double *unseen = ARENA_ARRAY(&calibrator->scratch, double, held_out->count);
    for (size_t radius = 0; radius < trust->sizes.radii; radius++) {
        counts[radius] =
            difficulty_fit(clues, errors_for_radius(calibrator, held_out, radius), found[radius], unseen);
        trust->sizes.ramps = MAX(trust->sizes.ramps, (uint32_t)counts[radius]);
        double *scores = errors_for_radius(calibrator, scored, radius);
        for (size_t row = 0; row < scored->count; row++) {
            double scale =
                scored->evidence == held_out->evidence
                    ? unseen[row]
                    : ramps_product(found[radius], counts[radius], evidence_at(calibrator, scored, row));
            /* Where errors tie, a radius that rounded down would miss them all. */
            double score = scores[row] / scale;
            scores[row] = score * scale < scores[row] ? nextafter(score, INFINITY) : score;
        }
        keep_scores(calibrator, radius, scores);
    }
    Ramp *ramps =
        ARENA_ARRAY(&calibrator->model->arena, Ramp, (size_t)trust->sizes.radii * trust->sizes.ramps);
    trust->ramps = ramps;
    for (size_t radius = 0; radius < trust->sizes.radii; radius++)
        for (size_t i = 0; i < trust->sizes.ramps; i++)
            *ramps++ = i < counts[radius] ? found[radius][i] : (Ramp){.at_low = 1, .at_high = 1};
}

static void calibrate_sets(Calibrator *calibrator) {
    const Trust *trust = &calibrator->evidence.trust;
    const Trials *scored = &calibrator->scored;
    double *scores = ARENA_ARRAY(&calibrator->scratch, double, scored->count);
    for (size_t set = 0; set < trust->sizes.sets; set++) {
        for (size_t row = 0; row < scored->count; row++) {
            double label = label_at(calibrator, scored, row, trust->label_fields[set].position);
            const double *shares = trust_shares(trust, set, evidence_at(calibrator, scored, row));
            scores[row] = label >= 0 && label < trust->label_fields[set].count ? -shares[(size_t)label] : NAN;
        }
        keep_scores(calibrator, trust->sizes.radii + set, scores);
    }
}

/* A tenth of a typical miss, so that even a single atom has a scale. */
static double least_bandwidth(Calibrator *calibrator, size_t real) {
    const Trust *trust = &calibrator->evidence.trust;
    const Trials *trials = &calibrator->held_out;
    double *misses = ARENA_ARRAY(&calibrator->scratch, double, trials->count);
    size_t count = 0;
    for (size_t row = 0; row < trials->count; row++) {
        misses[count] = fabs(label_at(calibrator, trials, row, trust->real_positions[real]) -
                             trust_marginal(trust, real, evidence_at(calibrator, trials, row)).mean);
        count += misses[count] > 0 && isfinite(misses[count]);
    }
    return count ? quantile_of(misses, count, 1, 0.5) / 10 + DBL_MIN : DBL_EPSILON;
}

static void calibrate_quantiles(Calibrator *calibrator) {
    Trust *trust = &calibrator->evidence.trust;
    const Trials *scored = &calibrator->scored;
    double *scores = ARENA_ARRAY(&calibrator->scratch, double, scored->count),
           *bandwidths = ARENA_ARRAY(&calibrator->model->arena, double, trust->sizes.reals);
    trust->bandwidths = bandwidths;
    for (size_t real = 0; real < trust->sizes.reals; real++) {
        bandwidths[real] = least_bandwidth(calibrator, real);
        for (size_t row = 0; row < scored->count; row++) {
            Marginal marginal = trust_marginal(trust, real, evidence_at(calibrator, scored, row));
            scores[row] =
                marginal_score(&marginal, label_at(calibrator, scored, row, trust->real_positions[real]));
        }
        keep_scores(calibrator, trust->sizes.radii + trust->sizes.sets + real, scores);
    }
}

static void calibrate_novelty(Calibrator *calibrator) {
    const Race *race = calibrator->race;
    Trust *trust = &calibrator->evidence.trust;
    Random random = random_keyed(race->random, NOVELTY_KEY);
    size_t count = MIN((size_t)race->dataset->rows.count, novelty_row_limit(trust->sizes));
    const int *rows = shuffled_rows(&calibrator->scratch, race->dataset->rows.count, random);
    const double *inputs = gathered(&calibrator->scratch, race->dataset->values[SIDE_SOURCE],
                                    width_of(race->model->trace->x), rows, count);
    novelty_fit(trust, &race->model->arena, features_of(calibrator, inputs, race->dataset->pool, count),
                count, random_keyed(random, 1));
}

/* At one usual coverage: the mean radius, and what a radius that ignored the input would be. */
static json_t *summarise(Calibrator *calibrator, bool is_set_aside) {
    const double coverage = 0.9;
    const Trials *scored = &calibrator->scored;
    const double *errors =
        sorted_copy(&calibrator->scratch, errors_for_radius(calibrator, scored, 0), scored->count, 1);
    size_t rank = rank_above(coverage, (uint32_t)scored->count);
    double total = 0;
    for (size_t row = 0; row < scored->count; row++)
        total += trust_radius(&calibrator->evidence.trust, 0, evidence_at(calibrator, scored, row), coverage);
    return json_pack("{s:I, s:b, s:f, s:o, s:o}", "rows", (json_int_t)scored->count, "set_aside",
                     is_set_aside, "coverage", coverage, "mean_radius",
                     json_from_number(total / (double)scored->count), "constant_radius",
                     json_from_number(rank > scored->count ? INFINITY : errors[rank - 1]));
}

static bool run_calibration(Calibrator *calibrator, const Verdict *verdict, const Dataset *aside) {
    Model *model = calibrator->model;
    Evidence *evidence = &calibrator->evidence;
    Node *opinion = NULL;
    if (!evidence_of_opinions(model, evidence, &opinion) ||
        !model_compile(model, &calibrator->features, "features", NODES(INPUT_NODES(model->trace)),
                       NODES(evidence->features), SCHEDULE_SCALAR) ||
        !model_compile(model, &calibrator->reading, "evidence", NODES(opinion), NODES(evidence->reading),
                       SCHEDULE_SCALAR))
        return false;
    calibrator->held_out = trials_of_folds(calibrator, verdict);
    calibrator->scored = aside->rows.count ? trials_of_model(calibrator, aside) : calibrator->held_out;
    if (!calibrator->scored.count)
        return false;
    /* The folds had only a sample to learn from, so their errors may be far larger than the model's. */
    if (aside->rows.count && calibrator->race->dataset->store)
        json_object_set_new(model->fitting, "held_out",
                            errors_summarise(model_side(model, SIDE_TARGET), model->trace->score_names,
                                             calibrator->scored.errors, calibrator->scored.count));
    Trust *trust = &evidence->trust;
    trust->sizes.rows = (uint32_t)calibrator->scored.count;
    trust->scores = calibrator->scores =
        ARENA_ARRAY(&model->arena, double, list_count(trust->sizes) * (1 + calibrator->scored.count));
    calibrate_radii(calibrator);
    calibrate_sets(calibrator);
    calibrate_quantiles(calibrator);
    calibrate_novelty(calibrator);
    calibration_keep(model, trust);
    json_object_set_new(model->fitting, "calibration", summarise(calibrator, aside->rows.count > 0));
    return true;
}

bool calibrate(const Race *race, Verdict verdict, const Dataset *aside) {
    Calibrator calibrator = {.model = race->model, .race = race};
    bool is_done = run_calibration(&calibrator, &verdict, aside);
    compiled_free(&calibrator.features);
    compiled_free(&calibrator.reading);
    arena_free(&calibrator.scratch);
    return is_done;
}
