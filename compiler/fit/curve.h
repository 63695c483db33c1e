/* A learning curve: the held-out losses that an entrant's trials found along one of its settings. */
#ifndef QAS_FIT_CURVE_H
#define QAS_FIT_CURVE_H

#include "support/arena.h"

#include <jansson.h>

typedef struct CurvePoint {
    double at, loss;
    double weight_decay; /* NaN for a learner */
} CurvePoint;

typedef struct Curve {
    const char *axis; /* NULL if nothing was tried */
    VECTOR(CurvePoint) points;
} Curve;

/* NULL if it has no axis. */
json_t *curve_to_json(const Curve *curve);

#endif
