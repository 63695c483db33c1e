/* Averaging entrants. Shares are tried on the opinions that the members gave of held-out rows. */
#include "fit/race.h"
#include "model/bundles.h"

#include <math.h>
#include <string.h>

/* Shares are whole numbers of parts. */
enum { PARTS = 20, MOST_MEMBERS = 4 };
/* What another member must gain to be worth running, and what a change of shares must. */
static const double member_ratio = 0.995, move_ratio = 0.9995;

typedef struct Blend {
    Race *race;
    Entrants members;
    Candidate *judge;
    Setup setup;
    Standing standing;
} Blend;

Recipe recipe_of_entrants(Arena *arena, Entrants entrants) {
    Recipe recipe = {0};
    for (int i = 0; i < entrants.count; i++)
        VECTOR_PUSH(arena, &recipe, entrants.items[i]->ingredient);
    return recipe;
}

void members_copy_tensors(const Trace *trace, void *block, Entrants members, const void *const *trained) {
    Arena arena = {0};
    for (int t = trace->given_count; t < (trained ? trace->trained_end : trace->state_count); t++) {
        int number = 0;
        const char *name = tensor_name_in_member(&arena, trace->tensors.items[t].name, &number);
        const Trace *own = members.items[number]->candidate->trace;
        for (int o = own->given_count; o < (trained ? own->trained_end : own->state_count); o++) {
            if (strcmp(own->tensors.items[o].name, name) != 0)
                continue;
            const char *values = o < own->state_count || !trained
                                     ? (char *)members.items[number]->setup.states + tensor_offset(own, o)
                                     : (const char *)trained[number] +
                                           (tensor_offset(own, o) - tensor_offset(own, own->state_count));
            memcpy(tensor_in(trace, block, t), values, type_bytes(trace->tensor_nodes.items[t]->type));
        }
    }
    arena_free(&arena);
}

/* A row of features holds the shares, and then each member's opinion. */
static bool blend_begin(Blend *blend, Race *race, Entrants members) {
    Model *model = race->model;
    const Trace *trace =
        model_trace(model, recipe_of_entrants(&model->arena, members), model->trace->is_single);
    *blend = (Blend){race, members, .judge = trace ? candidate_for_judging(model, trace) : NULL};
    if (!blend->judge)
        return false;
    candidates_compile(&model->arena, &race->cache, &blend->judge, 1);
    size_t width = (size_t)type_elements(trace->features->type);
    double *features = ARENA_ARRAY(&model->arena, double, (size_t)race->dataset->rows.count *width);
    blend->setup = (Setup){.states = block_with_given(&model->arena, trace->tensors, trace->state_count),
                           .features = (char *)features,
                           .labels = members.items[0]->setup.labels};
    members_copy_tensors(trace, blend->setup.states, members, NULL);
    blend->standing = standing_new(&model->arena, race, trace);
    blend->standing.fold_count = race->split.count;
    for (int m = 0, offset = members.count; m < members.count; m++) {
        const Entrant *member = members.items[m];
        size_t size = (size_t)type_elements(member->candidate->trace->opinion->type);
        blend->standing.fold_count = MIN(blend->standing.fold_count, member->standing.fold_count);
        for (int place = 0; place < race->starts[member->standing.fold_count]; place++)
            memcpy(features + (size_t)race->judged[place] * width + offset,
                   member->standing.measured.opinions + (size_t)place * size, sizeof(double) * size);
        offset += (int)size;
    }
    return true;
}

/* Measures up to `row_limit` rows of each fold, and gives their mean loss. */
static double blend_measure(const Blend *blend, const double *shares, int row_limit) {
    const Race *race = blend->race;
    const Trace *trace = blend->judge->trace;
    double totals[FOLD_COUNT] = {0}, total = 0;
#pragma omp parallel for schedule(dynamic)
    for (int fold = 0; fold < blend->standing.fold_count; fold++) {
        const Fold *rows = &race->split.folds[fold];
        int count = MIN(rows->held_out_count, row_limit);
        for (int i = 0; i < count; i++)
            memcpy(blend->setup.features + (size_t)rows->held_out[i] * type_bytes(trace->features->type),
                   shares, sizeof(double) * (size_t)blend->members.count);
        Measurements measured = measurements_from(blend->standing.measured, trace, race->starts[fold]);
        measure(blend->judge, &blend->setup, NULL, rows->held_out, count, measured);
        for (int i = 0; i < count; i++)
            totals[fold] += isfinite(measured.losses[i]) ? fmin(measured.losses[i], STRAY_LOSS) : INFINITY;
    }
    for (int fold = 0; fold < FOLD_COUNT; fold++)
        total += totals[fold];
    return total;
}

typedef struct Mixture {
    double parts[MOST_CONTENDERS], loss;
    bool has_twins;
} Mixture;

/* The newcomer's parts come from the others in proportion, as nearly as whole numbers allow. */
static Mixture with_newcomer(Mixture mixture, int newcomer, int parts) {
    Mixture before = mixture;
    for (; mixture.parts[newcomer] < parts; mixture.parts[newcomer]++) {
        int fullest = -1;
        for (int m = 0; m < MOST_CONTENDERS; m++)
            if (before.parts[m] > 0 &&
                (fullest < 0 || (mixture.parts[m] - 0.5) / before.parts[m] >
                                    (mixture.parts[fullest] - 0.5) / before.parts[fullest]))
                fullest = m;
        mixture.parts[fullest]--;
    }
    return mixture;
}

/* A network's parts are spread evenly over it and its twins, since to choose among them would be to choose by
 * luck. */
static void shares_of(const Blend *blend, Mixture mixture, double *shares) {
    Entrants members = blend->members;
    for (int m = 0; m < members.count; m++) {
        double parts = 0, size = 0;
        for (int other = 0; other < MIN(members.count, MOST_CONTENDERS); other++) {
            bool is_alike = mixture.has_twins
                                ? members.items[other]->ingredient.plan == members.items[m]->ingredient.plan
                                : other == m;
            parts += is_alike ? mixture.parts[other] : 0;
            size += is_alike;
        }
        shares[m] = round(1000 * parts / size / PARTS) / 1000;
    }
}

static double mixture_loss(const Blend *blend, Mixture mixture, int row_limit) {
    double shares[MOST_CONTENDERS], flops = 0;
    shares_of(blend, mixture, shares);
    for (int m = 0; m < blend->members.count; m++)
        flops += shares[m] > 0 ? blend->members.items[m]->flops : 0;
    return flops > blend->race->max_flops ? INFINITY : blend_measure(blend, shares, row_limit);
}

static bool improves(const Blend *blend, Mixture *best, Mixture next, int row_limit) {
    if (watch_is_interrupted(blend->race->watch))
        return false;
    next.loss = mixture_loss(blend, next, row_limit);
    bool is_better = next.loss < move_ratio * best->loss;
    *best = is_better ? next : *best;
    return is_better;
}

static void rebalance(const Blend *blend, Mixture *best, int row_limit) {
    enum { MOVED_PARTS = 2 };
    for (int i = 0; i < blend->members.count * blend->members.count; i++) {
        int from = i / blend->members.count, to = i % blend->members.count;
        for (bool goes_on = from != to; goes_on && best->parts[to] > 0 && best->parts[from] >= MOVED_PARTS;) {
            Mixture next = *best;
            next.parts[from] -= MOVED_PARTS, next.parts[to] += MOVED_PARTS;
            goes_on = improves(blend, best, next, row_limit);
        }
    }
}

static Mixture mixture_search(const Blend *blend) {
    enum { FEWEST_ROWS = 100, PARTS_STEP = 4 };
    const double flops_for_each_fold = 5e7;
    int row_limit = (int)fmin(
        1e9, fmax(FEWEST_ROWS, flops_for_each_fold / ir_flops(blend->judge->functions[PART_EVALUATE])));
    Mixture best = {.parts = {PARTS}, .has_twins = true};
    best.loss = mixture_loss(blend, best, row_limit);
    for (int size = 1; size < MOST_MEMBERS; size++) {
        Mixture grown = best;
        for (int m = 0; m < blend->members.count; m++) {
            Mixture own = best;
            for (int parts = PARTS_STEP; best.parts[m] == 0 && !blend->members.items[m]->number &&
                                         parts < PARTS &&
                                         improves(blend, &own, with_newcomer(best, m, parts), row_limit);)
                parts += PARTS_STEP;
            grown = own.loss < grown.loss ? own : grown;
        }
        rebalance(blend, &grown, row_limit);
        if (!(grown.loss < member_ratio * best.loss))
            break;
        best = grown;
    }
    Mixture lean = best;
    lean.has_twins = false;
    return best.loss < member_ratio * mixture_loss(blend, lean, row_limit) ? best : lean;
}

static Verdict verdict_of(Race *race, Entrants members) {
    Entrant *first = members.items[0];
    if (members.count == 1)
        return (Verdict){members, first->standing,
                         standing_errors(race, &first->standing, first->candidate, &first->setup)};
    Blend blend;
    if (!blend_begin(&blend, race, members))
        return (Verdict){0};
    double *shares = ARENA_ARRAY(&race->model->arena, double, members.count);
    for (int m = 0; m < members.count; m++)
        shares[m] = members.items[m]->ingredient.share;
    blend_measure(&blend, shares, race->dataset->rows.count);
    return (Verdict){members, blend.standing,
                     standing_errors(race, &blend.standing, blend.judge, &blend.setup)};
}

Verdict blend_choose(Race *race, Entrants contenders, bool keeps_shares) {
    Arena *arena = &race->model->arena;
    if (keeps_shares || contenders.count == 1)
        return verdict_of(race, contenders);

    Blend blend;
    if (!blend_begin(&blend, race, contenders))
        return (Verdict){0};
    double shares[MOST_CONTENDERS];
    shares_of(&blend, mixture_search(&blend), shares);
    Entrants members = {ARENA_ARRAY(arena, Entrant *, contenders.count), 0, contenders.count};
    for (int m = 0; m < contenders.count; m++)
        if (shares[m] > 0)
            VECTOR_PUSH(arena, &members, contenders.items[m])->ingredient.share = shares[m];
    if (recipe_flops(race, recipe_of_entrants(arena, members)) > race->max_flops) {
        members = contenders, members.count = 1;
        members.items[0]->ingredient.share = 1;
    }
    return verdict_of(race, members);
}
