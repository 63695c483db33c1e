#include "fit/curve.h"

#include "model/json.h"

#include <math.h>

json_t *curve_to_json(const Curve *curve) {
    if (!curve->axis)
        return NULL;
    json_t *points = json_array();
    for (int i = 0; i < curve->points.count; i++) {
        CurvePoint point = curve->points.items[i];
        json_array_append_new(points,
                              json_pack("{s:o, s:o, s:o*}", "at", json_from_number(point.at), "loss",
                                        json_from_number(point.loss), "weight_decay",
                                        isnan(point.weight_decay) ? NULL : json_real(point.weight_decay)));
    }
    return json_pack("{s:s, s:o}", "axis", curve->axis, "points", points);
}
