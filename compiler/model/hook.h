/* Functions of the standard library that are compiled beside a model's pipeline. */
#ifndef QAS_MODEL_HOOK_H
#define QAS_MODEL_HOOK_H

#include "model/model.h"

/* `hook(spaces..., first, second)` as a function of two rows and the model's tensors. NULL after an error. */
IrFunction *model_hook_function(Model *model, const char *hook, Values spaces, Type first, Type second);

#endif
