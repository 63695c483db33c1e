/* What the commands print about a model. */
#ifndef QAS_REPORT_REPORT_H
#define QAS_REPORT_REPORT_H

#include "model/rows.h"

/* The errors of the model's predictions, as `qas predict` writes them, on a table with the truth. */
bool report_evaluation(Model *model, RowOptions input, bool as_json, FILE *stream);
void report_model(Model *model, bool as_json, FILE *stream);
/* A line with a checked model's name and spaces. */
void report_signature(Model *model, FILE *stream);
/* A checked model's stages, then its guarantee. */
void report_explanation(Model *model, FILE *stream);
void report_guarantee(const json_t *explanation, FILE *stream);
/* The errors that fitting measured. */
void report_held_out(const Model *model, FILE *stream);

#endif
