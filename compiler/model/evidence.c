#include "model/evidence.h"

#include <math.h>

enum { RAMP_NUMBERS = sizeof(Ramp) / sizeof(double) };

const char *const calibration_keys[CALIBRATION_TABLE_COUNT] = {"calibration.ramps", "calibration.scores",
                                                               "calibration.bandwidths",
                                                               "calibration.centres", "calibration.unit"};

typedef struct Inquiry {
    Model *model;
    Node *opinion;
    Evidence *evidence;
} Inquiry;

static void find_label_fields(Model *model, Evidence *evidence) {
    const Side *target = model_side(model, SIDE_TARGET);
    TrustSizes *sizes = &evidence->trust.sizes;
    LabelField *fields = ARENA_ARRAY(&model->arena, LabelField, target->count);
    evidence->set_fields = ARENA_ARRAY(&model->arena, int, target->count);
    evidence->trust.label_fields = fields;
    for (int f = 0; f < target->count && model->trace->shares; f++) {
        uint32_t count = (uint32_t)field_choices(&target->fields[f]).count;
        evidence->set_fields[sizes->sets] = f;
        fields[sizes->sets] = (LabelField){(uint32_t)target->fields[f].offset, sizes->shares, count};
        sizes->sets += count > 0;
        sizes->shares += count;
    }
}

static void find_real_columns(Model *model, Evidence *evidence, Values fields) {
    const Side *target = model_side(model, SIDE_TARGET);
    uint32_t *positions = ARENA_ARRAY(&model->arena, uint32_t, target->width),
             *count = &evidence->trust.sizes.reals;
    evidence->real_fields = ARENA_ARRAY(&model->arena, int, target->width);
    evidence->trust.real_positions = positions;
    for (int f = 0; f < MIN(target->count, fields.count); f++) {
        const Field *field = &target->fields[f];
        for (int i = 0; i < field->columns.width && value_equal(fields.items[f], value_bool(true)); i++) {
            evidence->real_fields[*count] = f;
            positions[(*count)++] = (uint32_t)(field->offset + i);
        }
    }
}

static void inquire(Evaluator *ev, void *argument) {
    const Inquiry *inquiry = argument;
    Model *model = inquiry->model;
    Evidence *evidence = inquiry->evidence;
    const Side *target = model_side(model, SIDE_TARGET);
    Span span = model->declaration->span;
    Value opinion =
        inquiry->opinion ? value_of_node(ev, inquiry->opinion, CLASS_DOUBLE) : value_list((Values){0});
    Value found =
        call_library(ev, "evidence_from", VALUES(target->space, model->trace->outputs, opinion), span);
    *evidence =
        (Evidence){.whole = value_to_node(ev, member_get(ev, found, "whole", span), CLASS_DOUBLE, span),
                   .features = value_to_node(ev, member_get(ev, found, "features", span), CLASS_DOUBLE, span),
                   .reading = value_to_node(ev, member_get(ev, found, "reading", span), CLASS_DOUBLE, span)};
    TrustSizes *sizes = &evidence->trust.sizes;
    sizes->features = (uint32_t)type_elements(evidence->features->type);
    sizes->clues = (uint32_t)value_to_int(ev, member_get(ev, found, "clue_count", span), 0, "a count", span);
    sizes->atoms = (uint32_t)value_to_int(ev, member_get(ev, found, "atom_count", span), 0, "a count", span);
    sizes->radii = target->count > 1 ? 1 + (uint32_t)target->count : 1;
    find_label_fields(model, evidence);
    find_real_columns(model, evidence,
                      value_to_items(ev, member_get(ev, found, "are_real", span), "the fields", span));
    /* A user's space, or the library in a fitted file, could give anything. */
    int64_t size = (int64_t)trust_evidence_size(*sizes);
    if (type_elements(evidence->whole->type) != size ||
        sizes->features + type_elements(evidence->reading->type) != size)
        FAIL(ev, span, "the target's labels and real columns are not those that the model predicts");
}

static bool evidence_trace(Model *model, Evidence *evidence, Node *opinion) {
    return evaluator_try(model->trace->evaluator, model->declaration->span, inquire,
                         &(Inquiry){model, opinion, evidence});
}

bool evidence_of_opinions(Model *model, Evidence *evidence, Node **opinion) {
    *opinion = builder_argument(&model->trace->evaluator->trace, model->trace->opinion->type, ROLE_ROW);
    return evidence_trace(model, evidence, *opinion);
}

static void describe_tables(const Trust *trust, StoredTensor tables[CALIBRATION_TABLE_COUNT]) {
    TrustSizes sizes = trust->sizes;
    tables[CALIBRATION_RAMPS] = (StoredTensor){
        .rank = 3, .shape = {sizes.radii, sizes.ramps, RAMP_NUMBERS}, .values = (const double *)trust->ramps};
    tables[CALIBRATION_SCORES] =
        (StoredTensor){.rank = 2,
                       .shape = {(size_t)sizes.radii + sizes.sets + sizes.reals, 1 + (size_t)sizes.rows},
                       .values = trust->scores};
    tables[CALIBRATION_BANDWIDTHS] =
        (StoredTensor){.rank = 1, .shape = {sizes.reals}, .values = trust->bandwidths};
    tables[CALIBRATION_CENTRES] =
        (StoredTensor){.rank = 2, .shape = {sizes.centres, sizes.features}, .values = trust->centres};
    tables[CALIBRATION_UNIT] = (StoredTensor){.rank = 1, .shape = {1}, .values = trust->unit};
    for (int i = 0; i < CALIBRATION_TABLE_COUNT; i++)
        tables[i].name = calibration_keys[i];
}

void calibration_keep(Model *model, const Trust *trust) {
    describe_tables(trust, model->calibration);
}

/* A file could hold anything, and the runtime indexes by these numbers. */
static bool tables_are_sound(const Model *model, const Trust *trust) {
    StoredTensor wanted[CALIBRATION_TABLE_COUNT];
    describe_tables(trust, wanted);
    for (int i = 0; i < CALIBRATION_TABLE_COUNT; i++)
        if (stored_tensor_count(&wanted[i]) != stored_tensor_count(&model->calibration[i]))
            return false;
    TrustSizes sizes = trust->sizes;
    bool is_sound = true;
    for (size_t i = 0; i < (size_t)sizes.radii * sizes.ramps; i++)
        is_sound &= trust->ramps[i].input >= 0 && trust->ramps[i].input < sizes.features + sizes.clues;
    for (size_t i = 0; i < wanted[CALIBRATION_SCORES].shape[0]; i++) {
        double count = trust->scores[i * (1 + (size_t)sizes.rows)];
        is_sound &= count >= 0 && count <= sizes.rows;
    }
    return is_sound;
}

bool evidence_open(Model *model, Evidence *evidence) {
    enum { MOST_SIZE = 1 << 20 };
    if (!evidence_trace(model, evidence, NULL))
        return false;
    const StoredTensor *tables = model->calibration;
    Trust *trust = &evidence->trust;
    trust->sizes.ramps = (uint32_t)MIN(tables[CALIBRATION_RAMPS].shape[1], MOST_SIZE);
    trust->sizes.rows = (uint32_t)MIN(tables[CALIBRATION_SCORES].shape[1] - 1, MOST_SIZE);
    trust->sizes.centres = (uint32_t)MIN(tables[CALIBRATION_CENTRES].shape[0], MOST_SIZE);
    trust->ramps = (const Ramp *)tables[CALIBRATION_RAMPS].values;
    trust->scores = tables[CALIBRATION_SCORES].values;
    trust->bandwidths = tables[CALIBRATION_BANDWIDTHS].values;
    trust->centres = tables[CALIBRATION_CENTRES].values;
    trust->unit = tables[CALIBRATION_UNIT].values;
    if (tables_are_sound(model, trust))
        return true;
    diagnostic_error(model->diagnostics, (Span){0}, "the fitted file's calibration is not that of its model")
        ->help = "fit the model again";
    return false;
}

size_t evidence_radius_of(const Evidence *evidence, int field) {
    return evidence->trust.sizes.radii > 1 ? 1 + (size_t)field : 0;
}

static const char *reason_for_doubt(const Model *model, const json_t *calibration) {
    SplitMethod split = model->trace->signature.split.method;
    if (model_side(model, SIDE_SOURCE)->is_moved || model_side(model, SIDE_TARGET)->is_moved)
        return "were on the grids that the model was fitted on";
    if (split != SPLIT_SHUFFLED)
        return split == SPLIT_BY_TIME ? "are ordered in time" : "come in groups";
    return json_is_true(json_object_get(calibration, "set_aside"))
               ? NULL
               : "also served to choose and fit the model";
}

json_t *calibration_describe(Model *model) {
    json_t *calibration = json_deep_copy(json_object_get(model->fitting, "calibration"));
    const char *doubt = reason_for_doubt(model, calibration);
    long long rows = json_integer_value(json_object_get(calibration, "rows"));
    const char *promise =
        doubt ? arena_format(&model->arena,
                             "Coverage is an estimate, not a guarantee: the %lld held-out rows that "
                             "calibrated it %s.",
                             rows, doubt)
              : arena_format(&model->arena,
                             "Coverage is guaranteed on average, if new rows are exchangeable with the "
                             "training rows: the %lld rows that calibrated it took no part in fitting.",
                             rows);
    json_object_set_new(calibration, "guaranteed", json_boolean(!doubt));
    json_object_set_new(calibration, "promise", json_string(promise));
    return calibration;
}
