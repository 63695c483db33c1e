/* Each round fits a larger model to more cases, and probes it on new ones, of which the worst join the next
 * round. A model that does well on its probe is tested on a sample that shapes no model. The k-th test may
 * err with a chance of 1% / 2^k, so all of them together err with a chance under 1%. */
#include "fit/stand_in.h"

#include "fit/binomial.h"
#include "model/errors.h"
#include "model/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUND_COUNT = 7,
    FIRST_ROWS = 1024,
    FIRST_STEPS = 2000,
    HELD_OUT_ROWS = 1024,
    FEWEST_ROWS = 16,
    CHUNK_ROWS = 256,
    MOST_NUMBERS = 1 << 24, /* in a probe */
};
enum {
    STREAM_HELD_OUT,
    STREAM_FIRST,
    STREAM_PROBE,
    STREAM_TEST = STREAM_PROBE + ROUND_COUNT,
    STREAM_FILE = STREAM_TEST + ROUND_COUNT
};
static const double confidence = 0.99, promising_share = 0.8, kept_ratio = 1.5;
/* Sample sizes, as the misses that they would hold if the coverage were just reached. */
static const double probe_misses = 10, most_test_misses = 400;

/* How a model did on a sample. */
typedef struct Tally {
    int rows, misses, failures; /* the misses include the function's failures */
} Tally;

typedef struct Round {
    Model model; /* as it was fitted; its arena and program are out of date */
    VECTOR(Diagnostic *) remarks;
    Cases probe;
    Tally tally, test;
    double reached; /* the error that the probe's share `coverage` stays under */
    double trivial_error;
    double shown; /* the coverage that the test shows */
} Round;

typedef struct Growth {
    Model *model;
    const FitOptions *options;
    Known known;
    Random random;
    double deadline;
    bool is_timed; /* the deadline stops the sampling in hand */
    int *order;    /* of a file's rows: those kept for tests, and then the others */
    int reserved, next_listed;
    Cases cases; /* the held-out ones come first */
    Contest contest;
    Round rounds[ROUND_COUNT];
    int round_count, test_count;
} Growth;

static bool must_stop(const void *context) {
    const Growth *growth = context;
    return watch_is_interrupted(growth->options->watch) ||
           (growth->is_timed && clock_seconds() > growth->deadline);
}

static double allowed_misses(const Growth *growth) {
    return 1 - growth->known.coverage;
}

static double miss_share(Tally tally) {
    return (double)tally.misses / tally.rows;
}

static int most_test_rows(const Growth *growth) {
    enum { MOST_ROWS = 1 << 23 };
    return (int)fmin(MOST_ROWS, ceil(most_test_misses / allowed_misses(growth)));
}

static void shuffle_file(Growth *growth) {
    int count = growth->known.listed.rows.count;
    Random random = random_keyed(growth->random, STREAM_FILE);
    growth->order = ARENA_ARRAY(&growth->model->arena, int, count);
    for (int row = 0; row < count; row++)
        growth->order[row] = row;
    random_shuffle(&random, growth->order, count);
    growth->next_listed = growth->reserved = MIN(count / 2, most_test_rows(growth));
}

/* The inputs of the chunk of a stream that starts at its row `start`. A file's rows are taken from
 * `first_listed` on. */
static bool draw_chunk(Growth *growth, int stream, int first_listed, int start, Cases chunk) {
    Known *known = &growth->known;
    size_t width = known->widths[SIDE_SOURCE];
    for (int row = 0; row < chunk.count && known->file; row++)
        memcpy(chunk.values[SIDE_SOURCE] + (size_t)row * width,
               known->listed.values[SIDE_SOURCE] + (size_t)growth->order[first_listed + start + row] * width,
               sizeof(double) * width);
    Random random = random_keyed(random_keyed(growth->random, (uint64_t)stream), (uint64_t)start);
    return known->file || known_draw(known, random, chunk.count, chunk.values[SIDE_SOURCE]);
}

/* A test never takes its answers from a checkpoint. Nor does the first failure, whose reason is wanted. */
static bool answer_or_recall(Growth *growth, Cases chunk) {
    Known *known = &growth->known;
    Watch watch = growth->options->watch;
    double start = clock_seconds();
    uint64_t key = key_with(0, chunk.values[SIDE_SOURCE],
                            sizeof(double) * (size_t)chunk.count * known->widths[SIDE_SOURCE]);
    Stretches answers = {&(Stretch){chunk.values[SIDE_TARGET],
                                    sizeof(double) * (size_t)chunk.count * known->widths[SIDE_TARGET]},
                         1, 0};
    bool is_recalled = watch_recall(watch, key, answers);
    for (int row = 0; row < chunk.count && !known->first_failure; row++)
        is_recalled = is_recalled && case_is_answered(known, chunk, row);
    known->call_count += is_recalled ? chunk.count : 0;
    if (!is_recalled &&
        !known_answer(known, chunk.count, chunk.values[SIDE_SOURCE], chunk.values[SIDE_TARGET]))
        return false;
    if (ranks_is_leader(watch.ranks))
        journal_keep(watch.journal, key, answers, start);
    return true;
}

static void report_progress(const Growth *growth, const char *phase, int done, int count) {
    if (growth->options->progress)
        growth->options->progress(growth->options->context, phase, (double)done / count);
}

/* Fewer if a file runs out, or if it must stop. */
static Cases sample(Growth *growth, int stream, int count) {
    const Known *known = &growth->known;
    count = known->file ? MIN(count, known->listed.rows.count - growth->next_listed) : count;
    Cases cases = cases_new(&growth->model->arena, known, count);
    while (cases.count < count) {
        Cases chunk = {.count = MIN(CHUNK_ROWS, count - cases.count)};
        for (SideKind kind = 0; kind < SIDE_COUNT; kind++)
            chunk.values[kind] = cases.values[kind] + (size_t)cases.count * known->widths[kind];
        report_progress(growth, "sampling", cases.count, count);
        if (!draw_chunk(growth, stream, growth->next_listed, cases.count, chunk) ||
            !answer_or_recall(growth, chunk))
            break;
        cases.count += chunk.count;
    }
    growth->next_listed += cases.count;
    return cases;
}

static void tally_add(const Known *known, Tally *tally, Cases cases, const double *errors) {
    for (int row = 0; row < cases.count; row++) {
        tally->misses += !(errors[row] < known->tolerance);
        tally->failures += !case_is_answered(known, cases, row);
    }
    tally->rows += cases.count;
}

/* Appends the answered ones among the first `count` of `order`, or of the cases themselves. */
static void keep_cases(Growth *growth, Cases more, const int *order, int count) {
    const Known *known = &growth->known;
    Cases all = cases_new(&growth->model->arena, known, growth->cases.count + count);
    for (int row = 0; row < growth->cases.count; row++)
        cases_add(known, &all, growth->cases, row);
    for (int i = 0; i < count; i++)
        if (case_is_answered(known, more, order ? order[i] : i))
            cases_add(known, &all, more, order ? order[i] : i);
    growth->cases = all;
}

static bool has_failed(const Growth *growth) {
    return growth->model->diagnostics->error_count > 0;
}

static bool sample_first(Growth *growth) {
    const Known *known = &growth->known;
    int left = known->listed.rows.count - growth->reserved;
    Cases first = sample(growth, STREAM_HELD_OUT, known->file ? MIN(HELD_OUT_ROWS, left / 4) : HELD_OUT_ROWS);
    keep_cases(growth, first, NULL, first.count);
    growth->contest.held_out_count = growth->cases.count;
    Cases second = has_failed(growth) ? (Cases){0} : sample(growth, STREAM_FIRST, FIRST_ROWS);
    keep_cases(growth, second, NULL, second.count);
    if (!has_failed(growth) && watch_is_interrupted(growth->options->watch))
        diagnostic_error(growth->model->diagnostics, (Span){0},
                         "the fit was interrupted before it had a model");
    if (has_failed(growth))
        return false;
    if (MIN(growth->contest.held_out_count, growth->cases.count - growth->contest.held_out_count) >=
        FEWEST_ROWS)
        return true;
    if (known->first_failure)
        diagnostic_error(growth->model->diagnostics, growth->model->declaration->span,
                         "the function answered only %d of %d inputs: %s", growth->cases.count,
                         first.count + second.count, known->first_failure);
    else
        diagnostic_file_error(growth->model->diagnostics, known->file, 0,
                              "there are %d inputs, and a stand-in needs at least %d",
                              known->listed.rows.count, 8 * FEWEST_ROWS);
    return false;
}

static double mark_of(const Growth *growth, int plan, const char *name) {
    return record_field(growth->known.trace->signature.plans.items[plan], name).number.value;
}

static bool is_affordable(const Growth *growth, int plan) {
    double limit =
        record_field(record_field(growth->known.trace->signature.plans.items[plan], "settings"), "max_flops")
            .number.value;
    const Trace *trace =
        isinf(limit) ? NULL : model_trace(growth->model, RECIPE_OF({.plan = plan, .share = 1}), true);
    return !trace || trace_flops(trace) <= limit;
}

/* With `auto`, one network takes part, on the last winner's features, and it grows. Other plans stay while
 * they are near the best. */
static void choose_entrants(Growth *growth) {
    static const int sizes[ROUND_COUNT] = {0, 1, 2, 2, 3, 3, 4};
    const Known *known = &growth->known;
    int count = known->trace->signature.plans.count, round = growth->round_count, size = 0;
    double family = -1,
           features = mark_of(growth, growth->model->trace->recipe.items[0].plan, "source_number");
    for (int plan = 0; plan < count; plan++)
        if (known->grows[plan] && mark_of(growth, plan, "family") != family &&
            (family < 0 || (size++ < sizes[round] && is_affordable(growth, plan))))
            family = mark_of(growth, plan, "family");
    Contest *contest = &growth->contest;
    contest->is_entered = ARENA_ARRAY(&growth->model->arena, bool, count);
    for (int plan = 0; plan < count; plan++)
        contest->is_entered[plan] =
            known->grows[plan] ? mark_of(growth, plan, "family") == family &&
                                     (round == 0 || mark_of(growth, plan, "source_number") == features)
                               : family < 0 || round == 0 || contest->losses[plan] < kept_ratio;
    contest->losses = ARENA_ARRAY(&growth->model->arena, double, count);
    contest->steps = growth->options->steps ? growth->options->steps : FIRST_STEPS << round;
    contest->effort = 1 << round;
}

/* What a fit has to say is kept aside, since its model may not be the one that is written. */
static bool fit_round(Growth *growth, Round *round) {
    Model *model = growth->model;
    Diagnostics *diagnostics = model->diagnostics;
    int earlier = diagnostics->list.count;
    FitOptions options = *growth->options;
    options.seconds = options.seconds > 0 ? fmax(growth->deadline - clock_seconds(), 1e-3) : 0;
    choose_entrants(growth);
    model->fitting = NULL;
    if (!model_fit_dataset(model, cases_as_dataset(&model->arena, &growth->known, growth->cases), &options,
                           &growth->contest))
        return false;
    *round = (Round){.model = *model,
                     .trivial_error = json_number_value(
                         json_object_get(json_object_get(model->fitting, "trivial"), "mean"))};
    growth->round_count++;
    for (int i = earlier; i < diagnostics->list.count; i++)
        VECTOR_PUSH(&model->arena, &round->remarks, diagnostics->list.items[i]);
    diagnostics->list.count = earlier;
    return true;
}

static int compare_by_error(const void *a, const void *b, void *errors) {
    int first = *(const int *)a, second = *(const int *)b;
    double x = ((const double *)errors)[first], y = ((const double *)errors)[second];
    return x != y ? (x < y) - (x > y) : first - second;
}

/* The training cases double: half of the new ones are the probe's worst, and the others are drawn as they
 * came. A file's rows are too few to pass over. */
static void keep_worst(Growth *growth, Cases probe, double *errors) {
    int wanted = growth->known.file ? probe.count
                                    : MIN(probe.count, growth->cases.count - growth->contest.held_out_count);
    int *order = ARENA_ARRAY(&growth->model->arena, int, probe.count);
    for (int row = 0; row < probe.count; row++) {
        order[row] = row;
        errors[row] = case_is_answered(&growth->known, probe, row) ? errors[row] : -1;
    }
    qsort_r(order, (size_t)probe.count, sizeof(int), compare_by_error, errors);
    Random random = random_keyed(growth->random, ~(uint64_t)growth->round_count);
    random_shuffle(&random, order + wanted / 2, probe.count - wanted / 2);
    keep_cases(growth, probe, order, wanted);
}

/* If there are hardly any new cases, the held-out ones stand in for them. */
static void probe(Growth *growth, Round *round, const Judge *judge) {
    const Known *known = &growth->known;
    double wanted = fmax(2.0 * (growth->cases.count - growth->contest.held_out_count),
                         probe_misses / allowed_misses(growth));
    double most =
        fmax(FIRST_ROWS, MOST_NUMBERS / (double)(known->widths[SIDE_SOURCE] + known->widths[SIDE_TARGET]));
    Cases fresh = sample(growth, STREAM_PROBE + growth->round_count - 1, (int)fmin(wanted, most)),
          held_out = growth->cases;
    held_out.count = growth->contest.held_out_count;
    round->probe = fresh.count >= held_out.count ? fresh : held_out;
    Arena arena = {0};
    const double *errors = judge_cases(judge, &arena, round->probe).errors;
    tally_add(known, &round->tally, round->probe, errors);
    round->reached = quantile_of(errors, (size_t)round->probe.count, 1, known->coverage);
    keep_worst(growth, fresh, judge_cases(judge, &arena, fresh).errors);
    arena_free(&arena);
}

/* Enough rows to pass, unless the model is somewhat worse than its probe suggests. */
static int test_size(const Growth *growth, Tally probed, double risk) {
    int most = growth->known.file ? growth->reserved : most_test_rows(growth),
        rows = (int)ceil(probe_misses / allowed_misses(growth));
    for (; rows < most; rows *= 2) {
        double expected = rows * (probed.misses + 1.0) / probed.rows;
        if (binomial_upper_bound((int)ceil(expected + 2 * sqrt(expected)), rows, risk) <=
            allowed_misses(growth))
            break;
    }
    return MIN(rows, most);
}

/* A file's tests share their rows. That is sound, since no model and no later test depends on what they find.
 * A test that is cut short shows nothing. */
static void test(Growth *growth, Round *round, const Judge *judge) {
    double risk = ldexp(1 - confidence, -++growth->test_count);
    int count = test_size(growth, round->tally, risk);
    Cases chunk = cases_new(&growth->model->arena, &growth->known, CHUNK_ROWS);
    Tally tally = {0};
    while (tally.rows < count) {
        chunk.count = MIN(CHUNK_ROWS, count - tally.rows);
        report_progress(growth, "testing", tally.rows, count);
        if (!draw_chunk(growth, STREAM_TEST + growth->round_count - 1, 0, tally.rows, chunk) ||
            !known_answer(&growth->known, chunk.count, chunk.values[SIDE_SOURCE], chunk.values[SIDE_TARGET]))
            return;
        Arena arena = {0};
        tally_add(&growth->known, &tally, chunk, judge_cases(judge, &arena, chunk).errors);
        arena_free(&arena);
    }
    round->test = tally;
    round->shown = 1 - binomial_upper_bound(tally.misses, tally.rows, risk);
}

static bool run_round(Growth *growth) {
    Round *round = &growth->rounds[growth->round_count];
    Judge judge;
    if (!fit_round(growth, round) || !judge_compile(&judge, &growth->known))
        return false;
    growth->is_timed = true;
    probe(growth, round, &judge);
    if (!has_failed(growth) && miss_share(round->tally) <= promising_share * allowed_misses(growth))
        test(growth, round, &judge);
    compiled_free(&judge.compiled);
    return !has_failed(growth);
}

static bool is_met(const Growth *growth, const Round *round) {
    return round->shown >= growth->known.coverage;
}

/* Whether a measure could fall to its goal in the rounds that are left, at twice its best recent pace. */
static bool is_within_reach(const double measures[3], double goal, int rounds_left) {
    double gain = fmax(1, fmax(measures[0] / measures[1], measures[1] / measures[2]));
    return fmin(measures[1], measures[2]) <= goal * pow(gain, 2 * rounds_left);
}

/* Why there is no further round, or NULL. */
static const char *reason_to_end(const Growth *growth) {
    const Round *last = &growth->rounds[growth->round_count - 1];
    double allowed = allowed_misses(growth);
    if (known_must_stop(&growth->known))
        return watch_is_interrupted(growth->options->watch) ? "the fit was interrupted" : "the time ran out";
    if (1 - binomial_upper_bound(last->tally.rows - last->tally.failures, last->tally.rows, 1 - confidence) >
        allowed)
        return "the function itself fails too often";
    if (growth->known.file &&
        binomial_upper_bound(0, growth->reserved, ldexp(1 - confidence, -1 - growth->test_count)) > allowed)
        return "the file has too few inputs to show that coverage";
    if (growth->round_count == ROUND_COUNT)
        return "the model has grown as far as it may";
    /* A function with fine detail shows no progress until the model is large enough to see it. */
    bool has_begun = last->reached < last->trivial_error;
    if (growth->round_count < (has_begun ? 3 : 4))
        return NULL;
    double errors[3], odds[3];
    for (int i = 0; i < 3; i++) {
        Tally tally = last[i - 2].tally;
        errors[i] = last[i - 2].reached;
        odds[i] = (tally.misses + 10.0) / (tally.rows - tally.misses + 10.0 + tally.rows / 10.0);
    }
    int left = ROUND_COUNT - growth->round_count;
    return is_within_reach(errors, growth->known.tolerance, left) ||
                   (miss_share(last->tally) < 0.5 && is_within_reach(odds, allowed, left))
               ? NULL
               : "the error falls too slowly as the model grows";
}

static const Round *best_round(const Growth *growth) {
    const Round *best = &growth->rounds[growth->round_count - 1];
    for (const Round *round = growth->rounds;
         round < growth->rounds + growth->round_count && !is_met(growth, best); round++)
        if (round->reached < best->reached ||
            (round->reached == best->reached && miss_share(round->tally) < miss_share(best->tally)))
            best = round;
    return best;
}

static void restore(Model *model, const Round *round) {
    Model fitted = round->model;
    fitted.arena = model->arena;
    fitted.program = model->program;
    *model = fitted;
    json_incref(model->fitting);
    for (int i = 0; i < round->remarks.count; i++)
        VECTOR_PUSH(&model->diagnostics->arena, &model->diagnostics->list, round->remarks.items[i]);
}

static bool record(Growth *growth, const Round *round, const char *reason) {
    Model *model = growth->model;
    Known *known = &growth->known;
    Tally tally = round->test.rows ? round->test : round->tally;
    Judge judge = {0};
    growth->is_timed = false;
    json_t *parts = !known_must_stop(known) && judge_compile(&judge, known)
                        ? error_parts_estimate(known, &judge, round->probe)
                        : NULL;
    compiled_free(&judge.compiled);
    json_object_set_new(model->fitting, "stand_in",
                        json_pack("{s:b, s:f, s:f, s:f, s:i, s:i, s:i, s:o*, s:o, s:i, s:i, s:I, s:o*, s:s*}",
                                  "is_met", is_met(growth, round), "tolerance", known->tolerance, "coverage",
                                  known->coverage, "confidence", confidence, "rows", tally.rows, "misses",
                                  tally.misses, "failures", tally.failures, "coverage_shown",
                                  round->test.rows ? json_real(round->shown) : NULL, "error_at_coverage",
                                  json_from_number(round->reached), "rounds", growth->round_count, "tests",
                                  growth->test_count, "calls", (json_int_t)known->call_count, "error_parts",
                                  parts, "reason", reason));
    if (watch_is_interrupted(growth->options->watch))
        json_object_set_new(model->fitting, "was_interrupted", json_true());
    if (known->first_failure)
        diagnostic_remark(model->diagnostics, SEVERITY_WARNING,
                          "the function failed on some inputs, which count as misses: %s",
                          known->first_failure);
    return !has_failed(growth);
}

static bool grow(Growth *growth) {
    growth->known.must_stop = must_stop;
    growth->known.context = growth;
    growth->known.ranks = growth->options->watch.ranks;
    growth->contest.sufficient_error = growth->known.tolerance;
    growth->contest.coverage = 1 - allowed_misses(growth) / 2;
    if (growth->known.file)
        shuffle_file(growth);
    if (!sample_first(growth))
        return false;
    const char *reason = NULL;
    bool is_sound = run_round(growth);
    while (is_sound && !is_met(growth, &growth->rounds[growth->round_count - 1]) &&
           !(reason = reason_to_end(growth)))
        is_sound = run_round(growth);
    if (!is_sound)
        return false;
    const Round *best = best_round(growth);
    restore(growth->model, best);
    return record(growth, best, reason);
}

bool stand_in_fit(Model *model, FitOptions options) {
    Growth growth = {.model = model,
                     .options = &options,
                     .random = random_keyed(random_from_seed(options.seed), UINT32_MAX),
                     .deadline = options.seconds > 0 ? clock_seconds() + options.seconds : INFINITY};
    bool is_open = known_open(&growth.known, model, options.input);
    Strings libraries = {(const char *[]){growth.known.function.library, growth.known.draw.library}, 2, 0};
    bool is_fitted =
        is_open && fit_open_journal(model, &options, &growth.known.listed, libraries) && grow(&growth);
    journal_close(options.watch.journal, watch_is_interrupted(options.watch));
    known_close(&growth.known);
    for (int i = 0; i < growth.round_count; i++)
        json_decref(growth.rounds[i].model.fitting);
    return is_fitted;
}
