#include "fit/check.h"

#include "fit/candidate.h"
#include "fit/claims.h"
#include "fit/known.h"

/* The other plans of `auto` add nothing that the user wrote. */
static bool plans_can_be_fitted(Model *model) {
    Values plans = model->trace->signature.plans;
    bool is_sound = candidate_new(model, model->trace);
    bool is_auto = !record_field(plans.items[0], "is_scout").number.value;
    for (int plan = 1; is_sound && plan < plans.count && !is_auto; plan++)
        is_sound = candidate_new(
            model, model_trace(model, RECIPE_OF({.plan = plan, .share = 1}), model->trace->is_single));
    return is_sound;
}

bool model_check(Model *model) {
    int errors = model->diagnostics->error_count;
    if (model_trace_first_plan(model) && plans_can_be_fitted(model)) {
        trace_ask(model->trace, "review", trace_plan(model->trace));
        claims_test_on_draws(model->trace->evaluator);
        if (model_is_stand_in(model))
            known_describe(&(Known){0}, model);
    }
    return model->diagnostics->error_count == errors;
}

int model_verify(Model *model) {
    Evaluator *ev = model->trace->evaluator;
    ev->claims.count = 0;
    trace_ask(model->trace, "verify", trace_plan(model->trace));
    return claims_test_on_draws(ev);
}

static void verify_space(Evaluator *ev, void *argument) {
    const Declaration *declaration = argument;
    Value space = evaluate_global(ev, declaration, declaration->span);
    call_library(ev, "verify_declared", VALUES(space), declaration->span);
}

int spaces_verify(Program *program) {
    Evaluator *ev = evaluator_new(program->arena, program, "verify");
    for (int i = 0; i < program->user.count; i++)
        if (program->user.items[i]->kind == DECLARATION_SPACE)
            evaluator_try(ev, program->user.items[i]->span, verify_space, program->user.items[i]);
    return claims_test_on_draws(ev);
}
