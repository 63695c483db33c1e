/* The pictures that a model's target declares (stdlib/pictures.qas), filled with rows. */
#ifndef QAS_REPORT_PICTURES_H
#define QAS_REPORT_PICTURES_H

#include "report/evaluate.h"

typedef struct Gallery Gallery;

/* NULL after an error. Otherwise it must be finished. */
Gallery *gallery_new(Model *model);
void gallery_add(Gallery *gallery, MeasuredRow row);
/* A list of pictures, each with an even sample of the rows; a confusion matrix counts them all. */
json_t *gallery_finish(Gallery *gallery);

#endif
