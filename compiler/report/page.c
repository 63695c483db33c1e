/* Gathers the figures as JSON. The scripts in page/ draw them, and put a user's names only into text nodes.
 */
#include "report/page.h"

#include "data/text.h"
#include "model/errors.h"
#include "model/json.h"
#include "report/pictures.h"
#include "support/embedded.h"

#include <math.h>
#include <string.h>

enum { WORST_ROWS = 10, SHOWN_CELLS = 9, BINS = 40 };

typedef struct Page {
    Model *model;
    Gallery *gallery;
    bool has_several_files;
    json_t *histograms; /* by field */
    json_t *worst;      /* worst first */
    double worst_errors[WORST_ROWS + 1];
} Page;

/* Each field's first cells. A path has none that stand for it. */
static json_t *cells_json(const Side *side, const double *values) {
    json_t *fields = json_array();
    for (const Field *field = side->fields; field < side->fields + side->count; field++) {
        json_t *cells = json_array();
        for (int i = 0; i < MIN(field->columns.width, SHOWN_CELLS) && !field->is_path; i++) {
            double value = values[field->offset + i];
            Strings labels = field->labels.names.strings;
            bool is_label = field->is_symbol && field->is_name[i] && value >= 0 && value < labels.count;
            json_array_append_new(cells,
                                  is_label ? json_string(labels.items[(int)value]) : json_from_number(value));
        }
        json_array_append_new(fields, cells);
    }
    return fields;
}

static void keep_if_worst(Page *page, MeasuredRow row) {
    const Side *source = model_side(page->model, SIDE_SOURCE), *target = model_side(page->model, SIDE_TARGET);
    double error = isnan(row.errors[0]) ? INFINITY : row.errors[0];
    size_t place = json_array_size(page->worst);
    for (; place > 0 && page->worst_errors[place - 1] < error; place--)
        page->worst_errors[place] = page->worst_errors[place - 1];
    page->worst_errors[place] = error;
    if (place == WORST_ROWS)
        return;
    json_array_insert_new(
        page->worst, place,
        json_pack("{s:s*, s:I, s:o, s:o, s:o, s:o}", "file",
                  page->has_several_files ? text_excerpt(&page->model->arena, basename(row.file)) : NULL,
                  "line", (json_int_t)row.line, "error", json_from_number(error), "input",
                  cells_json(source, row.input), "truth", cells_json(target, row.truth), "prediction",
                  cells_json(target, row.prediction)));
    json_array_remove(page->worst, WORST_ROWS);
}

static void see_row(void *context, MeasuredRow row) {
    Page *page = context;
    keep_if_worst(page, row);
    gallery_add(page->gallery, row);
}

/* The bins end at the 99th percentile, so that one stray row cannot squeeze the rest into the first. */
static json_t *histogram_json(const Page *page, const json_t *evaluation, const Pile *errors, int field) {
    const Side *target = model_side(page->model, SIDE_TARGET);
    const json_t *summary =
        json_object_get(json_object_get(evaluation, "fields"), target->fields[field].columns.name);
    double end = json_number_value(json_object_get(summary, "p99")) ?: json_number_value(json_object_get(summary, "max")) ?: 1;
    json_int_t counts[BINS + 1] = {0};
    for (size_t row = 0; row < errors->count; row++) {
        double error = ((const double *)pile_at(errors, row))[1 + field];
        if (!isnan(error))
            counts[error > end ? BINS : (int)fmax(0, fmin(BINS - 1, error / end * BINS))]++;
    }
    json_t *bins = json_array();
    for (int bin = 0; bin < BINS; bin++)
        json_array_append_new(bins, json_integer(counts[bin]));
    return json_pack("{s:f, s:o, s:I}", "end", end, "bins", bins, "beyond", counts[BINS]);
}

static void review_errors(void *context, const json_t *evaluation, const Pile *errors) {
    Page *page = context;
    for (int field = 0; field < model_side(page->model, SIDE_TARGET)->count; field++)
        json_array_append_new(page->histograms, histogram_json(page, evaluation, errors, field));
}

static json_t *page_json(Page *page, json_t *evaluation, json_t *pictures, const char *path) {
    Model *model = page->model;
    json_t *explanation = model_explain(model, model->trace->plans);
    /* The folders of this machine are nobody else's business. */
    const char *table =
        strcmp(path, "-") == 0 ? "standard input" : text_excerpt(&model->arena, basename(path));
    json_t *all = json_pack("{s:s, s:o, s:s, s:O, s:O, s:O, s:O, s:O}", "table", table, "model",
                            model_describe(model), "declaration", model_declaration_text(model), "stages",
                            json_object_get(explanation, "stages"), "evaluation", evaluation, "histograms",
                            page->histograms, "worst", page->worst, "pictures", pictures);
    json_decref(explanation);
    return all;
}

static void print_part(const char *name, FILE *stream) {
    fputs(embedded_find(name)->bytes, stream);
}

static void print_page(const char *figures, FILE *stream) {
    print_part("compiler/report/page/head.html", stream);
    fputs("<script id=\"figures\" type=\"application/json\">", stream);
    /* With no `<`, nothing in a name can end the element. */
    for (; *figures; figures++)
        *figures == '<' ? fputs("\\u003c", stream) : fputc(*figures, stream);
    fputs("</script>\n<script>\n", stream);
    print_part("compiler/report/page/plot.js", stream);
    print_part("compiler/report/page/pictures.js", stream);
    print_part("compiler/report/page/sections.js", stream);
    fputs("</script>\n</html>\n", stream);
}

bool report_page(Model *model, RowOptions input, FILE *stream) {
    enum { DIGITS = 12 };
    Page page = {model, .gallery = gallery_new(model), .has_several_files = input.files.count > 1};
    if (!page.gallery)
        return false;
    page.worst = json_array();
    page.histograms = json_array();
    json_t *evaluation = evaluation_summarise(model, input, (RowObserver){see_row, review_errors, &page});
    json_t *pictures = gallery_finish(page.gallery);
    bool is_measured = evaluation != NULL;
    if (is_measured)
        print_page(json_to_text(&model->arena, page_json(&page, evaluation, pictures, input.path),
                                JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)),
                   stream);
    json_decref(evaluation);
    json_decref(pictures);
    json_decref(page.worst);
    json_decref(page.histograms);
    return is_measured;
}
