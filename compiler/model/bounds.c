#include "model/bounds.h"

#include "data/number.h"
#include "model/kept.h"

#include <stdlib.h>
#include <string.h>

typedef enum BoundKind { BOUND_RADIUS, BOUND_SET, BOUND_QUANTILE, BOUND_NOVELTY } BoundKind;

/* Some neighbouring columns, which make one array. */
typedef struct Bound {
    BoundKind kind;
    const char *name;
    size_t list;  /* which radius or set, or the first real column */
    double share; /* the coverage or the level */
    const Field *field;
    int width;
} Bound;

typedef struct Candidacy {
    double share;
    const char *label;
    uint32_t index;
} Candidacy;

struct Bounds {
    Model *model;
    Evidence evidence;
    bool as_arrays;
    VECTOR(Bound) list;
    Strings columns;
    /* Room for any one set. */
    unsigned char *marks;
    Candidacy *ranking;
    char *text;
};

bool share_parse(const char *text, double *share) {
    char shortest[NUMBER_TEXT_BYTES];
    Decimal typed, kept;
    return number_parse(text, share) == NUMBER_OK && trust_is_share(*share) &&
           number_format(*share, shortest) && decimal_parse(text, &typed) && decimal_parse(shortest, &kept) &&
           decimal_compare(&typed, &kept) == 0;
}

bool bounds_are_wanted(BoundsOptions options) {
    return options.coverage != 0 || options.level_count || options.adds_novelty;
}

static void add_bound(Bounds *bounds, Bound bound) {
    VECTOR_PUSH(&bounds->model->arena, &bounds->list, bound);
    if (bound.width == 1)
        VECTOR_PUSH(&bounds->model->arena, &bounds->columns, bound.name);
}

static void add_radii(Bounds *bounds, double coverage) {
    const Field *fields = model_side(bounds->model, SIDE_TARGET)->fields;
    for (size_t radius = 0; radius < bounds->evidence.trust.sizes.radii; radius++) {
        const char *name =
            radius ? arena_format(&bounds->model->arena, "radius_%s", fields[radius - 1].columns.name)
                   : "radius";
        add_bound(bounds, (Bound){BOUND_RADIUS, name, radius, coverage, .width = 1});
    }
}

static void add_sets(Bounds *bounds, double coverage) {
    Arena *arena = &bounds->model->arena;
    size_t text_bytes = 0;
    for (size_t set = 0; set < bounds->evidence.trust.sizes.sets; set++) {
        const Field *field =
            &model_side(bounds->model, SIDE_TARGET)->fields[bounds->evidence.set_fields[set]];
        Strings labels = field_choices(field);
        Bound bound = {BOUND_SET, arena_format(arena, "%s_set", field->columns.name),
                       set,       coverage,
                       field,     bounds->as_arrays ? labels.count : 1};
        add_bound(bounds, bound);
        for (int i = 0; i < labels.count; i++) {
            text_bytes += 2 * strlen(labels.items[i]) + 1;
            if (bound.width > 1)
                VECTOR_PUSH(arena, &bounds->columns,
                            arena_format(arena, "%s_%s", bound.name, labels.items[i]));
        }
    }
    bounds->marks = arena_allocate(arena, bounds->evidence.trust.sizes.shares);
    bounds->ranking = ARENA_ARRAY(arena, Candidacy, bounds->evidence.trust.sizes.shares);
    bounds->text = arena_allocate(arena, text_bytes);
}

static void add_quantiles(Bounds *bounds, BoundsOptions options) {
    Model *model = bounds->model;
    for (size_t real = 0; real < bounds->evidence.trust.sizes.reals;) {
        const Field *field = &model_side(model, SIDE_TARGET)->fields[bounds->evidence.real_fields[real]];
        int width = field->columns.width;
        for (int k = 0; k < options.level_count; k++) {
            char level[NUMBER_TEXT_BYTES];
            number_format(options.levels[k], level);
            add_bound(bounds, (Bound){BOUND_QUANTILE,
                                      arena_format(&model->arena, "%s_q%s", field->columns.name, level), real,
                                      options.levels[k], field, width});
            for (int i = 0; i < width && width > 1; i++)
                VECTOR_PUSH(&model->arena, &bounds->columns,
                            arena_format(&model->arena, "%s_q%s",
                                         model->bindings[SIDE_TARGET].columns.items[field->offset + i],
                                         level));
        }
        real += (size_t)width;
    }
}

static bool options_are_sound(const Bounds *bounds, BoundsOptions options) {
    Model *model = bounds->model;
    bool are_shares = options.coverage == 0 || trust_is_share(options.coverage);
    for (int k = 0; k < options.level_count; k++)
        are_shares &= trust_is_share(options.levels[k]);
    if (!are_shares) {
        diagnostic_error(model->diagnostics, (Span){0},
                         "a coverage or a quantile's level must lie between 0 and 1");
        return false;
    }
    if (!options.level_count || bounds->evidence.trust.sizes.reals)
        return true;
    bool is_random = model->trace->signature.is_random;
    diagnostic_error(model->diagnostics, (Span){0}, "%s, so it has no quantiles",
                     is_random ? "this model's target has no real field" : "this model predicts a point")
        ->help = is_random ? "--coverage gives a radius in any space"
                           : "use --coverage; or declare the model with `-> random`, and fit it again";
    return false;
}

Bounds *bounds_new(Model *model, BoundsOptions options, bool as_arrays) {
    Bounds *bounds = ARENA_NEW(&model->arena, Bounds);
    *bounds = (Bounds){.model = model, .as_arrays = as_arrays};
    if (!kept_evidence(model, &bounds->evidence) || !options_are_sound(bounds, options))
        return NULL;
    if (options.coverage != 0) {
        add_radii(bounds, options.coverage);
        add_sets(bounds, options.coverage);
    }
    add_quantiles(bounds, options);
    if (options.adds_novelty)
        add_bound(bounds, (Bound){BOUND_NOVELTY, "novelty", .width = 1});
    return bounds;
}

Node *bounds_evidence(const Bounds *bounds) {
    return bounds->evidence.whole;
}

Strings bounds_columns(const Bounds *bounds) {
    return bounds->columns;
}

void bounds_join_arrays(const Bounds *bounds, ArrayWriter *writer, int first, const char *prefix) {
    for (int i = 0; i < bounds->list.count; first += bounds->list.items[i++].width) {
        const Bound *bound = &bounds->list.items[i];
        const char *name = arena_format(&bounds->model->arena, "%s%s", prefix, bound->name);
        if (bound->kind == BOUND_SET)
            array_writer_join(writer, first, name, &bound->width, 1);
        else if (bound->width > 1)
            array_writer_join(writer, first, name, bound->field->written_shape.sizes,
                              bound->field->written_shape.rank);
    }
}

static int compare_candidacies(const void *first, const void *second) {
    const Candidacy *a = first, *b = second;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : (a->index > b->index) - (a->index < b->index);
}

/* The marked labels, likeliest first, with bars between them. */
static const char *set_text(const Bounds *bounds, const Bound *bound, const double *evidence) {
    Strings labels = field_choices(bound->field);
    const double *shares = trust_shares(&bounds->evidence.trust, bound->list, evidence);
    size_t count = 0;
    for (uint32_t i = 0; i < (uint32_t)labels.count; i++)
        if (bounds->marks[i])
            bounds->ranking[count++] = (Candidacy){shares[i], labels.items[i], i};
    qsort(bounds->ranking, count, sizeof(Candidacy), compare_candidacies);
    char *end = bounds->text;
    for (size_t i = 0; i < count; i++) {
        if (i)
            *end++ = '|';
        for (const char *letter = bounds->ranking[i].label; *letter; *end++ = *letter++)
            if (*letter == '|' || *letter == '\\')
                *end++ = '\\';
    }
    *end = '\0';
    return bounds->text;
}

static double bound_value(const Bounds *bounds, const Bound *bound, size_t column, const double *evidence) {
    const Trust *trust = &bounds->evidence.trust;
    switch (bound->kind) {
    case BOUND_RADIUS: return trust_radius(trust, bound->list, evidence, bound->share);
    case BOUND_SET: return bounds->marks[column];
    case BOUND_QUANTILE: return trust_quantile(trust, bound->list + column, evidence, bound->share);
    case BOUND_NOVELTY: break;
    }
    return trust_novelty(trust, evidence);
}

void bounds_write(const Bounds *bounds, TableWriter *writer, const double *prediction,
                  const double *evidence) {
    for (int i = 0; i < bounds->list.count; i++) {
        const Bound *bound = &bounds->list.items[i];
        if (evidence && bound->kind == BOUND_SET)
            trust_candidates(&bounds->evidence.trust, bound->list, evidence, prediction, bound->share,
                             bounds->marks);
        for (size_t column = 0; column < (size_t)bound->width; column++) {
            if (!evidence)
                table_write_text(writer, "");
            else if (bound->kind == BOUND_SET && !bounds->as_arrays)
                table_write_text(writer, set_text(bounds, bound, evidence));
            else
                table_write_number(writer, bound_value(bounds, bound, column, evidence));
        }
    }
}
