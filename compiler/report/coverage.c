#include "report/coverage.h"

#include "model/json.h"

#include <math.h>
#include <string.h>

/* Each coverage, and the quantiles that should hold it between them. */
static const struct {
    double coverage, lower, upper;
} levels[] = {
    {0.5, 0.25, 0.75}, {0.8, 0.1, 0.9}, {0.9, 0.05, 0.95}, {0.95, 0.025, 0.975}, {0.99, 0.005, 0.995}};

enum { LEVEL_COUNT = COUNT_OF(levels) };

typedef struct Tally {
    double rows, hits, size;
} Tally;

struct Coverage {
    Model *model;
    const Evidence *evidence;
    Tally (*radii)[LEVEL_COUNT], (*sets)[LEVEL_COUNT], (*intervals)[LEVEL_COUNT]; /* the last are by field */
    Tally novel;
    unsigned char *marks;
};

Coverage *coverage_new(Model *model, const Evidence *evidence) {
    Arena *arena = &model->arena;
    TrustSizes sizes = evidence->trust.sizes;
    size_t bytes = sizeof(Tally[LEVEL_COUNT]) * sizes.radii;
    Coverage *coverage = ARENA_NEW(arena, Coverage);
    *coverage = (Coverage){model,
                           evidence,
                           arena_allocate(arena, bytes),
                           arena_allocate(arena, bytes),
                           arena_allocate(arena, bytes),
                           .marks = arena_allocate(arena, sizes.shares)};
    return coverage;
}

static void tally_add(Tally *tally, bool is_hit, double size) {
    *tally = (Tally){tally->rows + 1, tally->hits + is_hit, tally->size + size};
}

static void count_sets(Coverage *coverage, const double *label, const double *prediction,
                       const double *evidence) {
    const Trust *trust = &coverage->evidence->trust;
    for (size_t set = 0; set < trust->sizes.sets; set++) {
        const LabelField *field = &trust->label_fields[set];
        double truth = label[field->position];
        for (int k = 0; k < LEVEL_COUNT && truth >= 0 && truth < field->count; k++) {
            trust_candidates(trust, set, evidence, prediction, levels[k].coverage, coverage->marks);
            double size = 0;
            for (size_t i = 0; i < field->count; i++)
                size += coverage->marks[i];
            tally_add(&coverage->sets[set][k], coverage->marks[(size_t)truth], size);
        }
    }
}

/* Scores rise with the value, so comparing them saves solving for each quantile. */
static void count_intervals(Coverage *coverage, const double *label, const double *evidence) {
    const Trust *trust = &coverage->evidence->trust;
    for (size_t real = 0; real < trust->sizes.reals; real++) {
        Marginal marginal = trust_marginal(trust, real, evidence);
        double truth = label[trust->real_positions[real]], score = marginal_score(&marginal, truth);
        for (int k = 0; k < LEVEL_COUNT && !isnan(truth); k++)
            tally_add(
                &coverage->intervals[coverage->evidence->real_fields[real]][k],
                (truth >= marginal.high || score >= trust_quantile_score(trust, real, levels[k].lower)) &&
                    (truth <= marginal.low || score <= trust_quantile_score(trust, real, levels[k].upper)),
                0);
    }
}

/* Whether the novelty is over 1. The first centre that is near enough settles that, long before the nearest
 * is known. */
static bool is_novel(const Trust *trust, const double *evidence) {
    Trust one = *trust;
    one.sizes.centres = 1;
    for (size_t centre = 0; centre < trust->sizes.centres; centre++, one.centres += trust->sizes.features)
        if (!(trust_novelty(&one, evidence) > 1))
            return false;
    return true;
}

void coverage_count(Coverage *coverage, const double *label, const double *prediction, const double *errors,
                    const double *evidence) {
    const Trust *trust = &coverage->evidence->trust;
    for (size_t radius = 0; radius < trust->sizes.radii; radius++) {
        double difficulty = trust_difficulty(trust, radius, evidence);
        /* The error of a blank field is NaN. */
        for (int k = 0; k < LEVEL_COUNT && !isnan(errors[radius]); k++) {
            double length = difficulty * trust_threshold(trust, radius, levels[k].coverage, true);
            tally_add(&coverage->radii[radius][k], errors[radius] <= length, length);
        }
    }
    count_sets(coverage, label, prediction, evidence);
    count_intervals(coverage, label, evidence);
    tally_add(&coverage->novel, is_novel(trust, evidence), 0);
}

static void set_tally(json_t *object, Tally tally, const char *share_key, const char *size_key) {
    if (!tally.rows)
        return;
    json_object_set_new(object, share_key, json_real(tally.hits / tally.rows));
    if (size_key)
        json_object_set_new(object, size_key, json_from_number(tally.size / tally.rows));
}

static json_t *summarise_level(const Coverage *coverage, int k) {
    const Evidence *evidence = coverage->evidence;
    const Side *target = model_side(coverage->model, SIDE_TARGET);
    json_t *level = json_pack("{s:f}", "level", levels[k].coverage), *fields = json_object();
    set_tally(level, coverage->radii[0][k], "covered", "mean_radius");
    for (int f = 0; f < target->count; f++) {
        json_t *field = json_object();
        set_tally(field, coverage->radii[evidence_radius_of(evidence, f)][k], "covered", "mean_radius");
        for (size_t set = 0; set < evidence->trust.sizes.sets; set++)
            if (evidence->set_fields[set] == f)
                set_tally(field, coverage->sets[set][k], "in_set", "mean_set_size");
        set_tally(field, coverage->intervals[f][k], "between_quantiles", NULL);
        json_object_set_new(fields, target->fields[f].columns.name, field);
    }
    json_object_set_new(level, "fields", fields);
    return level;
}

json_t *coverage_summarise(const Coverage *coverage) {
    json_t *calibration = calibration_describe(coverage->model), *list = json_array();
    for (int k = 0; k < LEVEL_COUNT; k++)
        json_array_append_new(list, summarise_level(coverage, k));
    json_t *summary =
        json_pack("{s:O?, s:o}", "guaranteed", json_object_get(calibration, "guaranteed"), "levels", list);
    set_tally(summary, coverage->novel, "novel", NULL);
    json_decref(calibration);
    return summary;
}

static const struct {
    const char *key, *heading;
    bool is_share;
} lines[] = {
    {"covered", "within the radius", true},
    {"mean_radius", "mean radius", false},
    {"in_set", "in the set", true},
    {"mean_set_size", "mean size of the set", false},
    {"between_quantiles", "between the quantiles", true},
};

enum { HEADING_WIDTH = 24 };

/* Of one field, or of the whole target if that is NULL. */
static void print_lines(const json_t *list, const char *field, FILE *stream) {
    for (int i = 0; i < COUNT_OF(lines); i++) {
        for (size_t k = 0; k < json_array_size(list); k++) {
            const json_t *level = json_array_get(list, k);
            const json_t *figure = json_object_get(
                field ? json_object_get(json_object_get(level, "fields"), field) : level, lines[i].key);
            if (!figure)
                break;
            if (k == 0)
                fprintf(stream, "  %-*s", HEADING_WIDTH - 2, lines[i].heading);
            if (lines[i].is_share)
                fprintf(stream, " %9.1f%%", 100 * json_number_value(figure));
            else
                fprintf(stream, " %10.4g", json_is_number(figure) ? json_number_value(figure) : INFINITY);
            fputs(k + 1 == json_array_size(list) ? "\n" : "", stream);
        }
    }
}

void coverage_print(const json_t *summary, FILE *stream) {
    const json_t *list = json_object_get(summary, "levels");
    fprintf(stream, "\n%-*s", HEADING_WIDTH,
            json_is_true(json_object_get(summary, "guaranteed")) ? "Guaranteed coverage"
                                                                 : "Estimated coverage");
    for (int k = 0; k < LEVEL_COUNT; k++)
        fprintf(stream, " %9g%%", 100 * levels[k].coverage);
    fputc('\n', stream);
    json_t *fields = json_object_get(json_array_get(list, 0), "fields"), *field = NULL;
    const char *name = NULL;
    json_object_foreach(fields, name, field) {
        fprintf(stream, "%s\n", name);
        print_lines(list, name, stream);
    }
    if (json_object_size(fields) > 1) {
        fputs("all fields\n", stream);
        print_lines(list, NULL, stream);
    }
    fprintf(stream, "%.1f%% of the inputs have a novelty over 1; about 1%% is usual.\n",
            100 * json_number_value(json_object_get(summary, "novel")));
}
