/* `qas report`: one page of HTML that needs no other file. */
#ifndef QAS_REPORT_PAGE_H
#define QAS_REPORT_PAGE_H

#include "model/rows.h"

bool report_page(Model *model, RowOptions input, FILE *stream);

#endif
