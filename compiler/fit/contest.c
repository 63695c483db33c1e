#include "fit/race.h"
#include "model/errors.h"

#include <math.h>

static bool is_sufficient(Race *race, Entrant *entrant) {
    RowErrors found = standing_errors(race, &entrant->standing, entrant->candidate, &entrant->setup);
    return quantile_of(found.errors, (size_t)race->starts[1],
                       (size_t)type_elements(entrant->candidate->trace->errors->type),
                       race->contest->coverage) < race->contest->sufficient_error;
}

Entrants contest_cheapest_sufficient(Race *race) {
    Entrant *cheapest = NULL;
    for (int i = 0; i < race->entrants.count && !watch_is_interrupted(race->watch); i++) {
        Entrant *entrant = race->entrants.items[i];
        if (entrant->standing.fold_count && entrant->flops <= race->max_flops &&
            (!cheapest || entrant->flops < cheapest->flops) && is_sufficient(race, entrant))
            cheapest = entrant;
    }
    race->contest->sufficient_error /= cheapest ? 2 : 1;
    Entrants found = {0};
    if (cheapest)
        VECTOR_PUSH(&race->model->arena, &found, cheapest);
    return found;
}

void contest_record(const Race *race, Verdict verdict) {
    for (int plan = 0; plan < race->model->trace->signature.plans.count; plan++)
        race->contest->losses[plan] = INFINITY;
    for (int i = 0; i < race->entrants.count; i++) {
        const Entrant *entrant = race->entrants.items[i];
        if (entrant->standing.fold_count)
            race->contest->losses[entrant->ingredient.plan] =
                standing_ratio(race, &entrant->standing, &verdict.standing, FOLD_COUNT);
    }
}
