/* qas.h for Python; qaslang/_native.pyi gives the types. A method that fails in libqas returns a false value,
 * and `report` says why. Whatever may take long releases the GIL, so the caller keeps other threads off the
 * handle, except for `predict_into` and `interrupt`. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "api/qas.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    const QasKernel *kernel;
    void *spare_work; /* guarded by the GIL */
} Entry;

typedef struct Handle {
    PyObject head;
    Qas *qas;
    Entry batch, one_row;
    volatile sig_atomic_t interrupted;
} Handle;

#define WITHOUT_GIL(call)                                                                                    \
    __extension__({                                                                                          \
        PyThreadState *thread = PyEval_SaveThread();                                                         \
        bool is_done = (call);                                                                               \
        PyEval_RestoreThread(thread);                                                                        \
        is_done;                                                                                             \
    })

/* Text that libqas prints. */
typedef struct Capture {
    FILE *stream;
    char *text;
    size_t length;
} Capture;

static bool capture_begin(Capture *capture) {
    capture->stream = open_memstream(&capture->text, &capture->length);
    return capture->stream || PyErr_NoMemory();
}

static PyObject *capture_finish(Capture *capture) {
    if (fclose(capture->stream) != 0)
        return PyErr_NoMemory();
    PyObject *text = PyUnicode_DecodeUTF8(capture->text, (Py_ssize_t)capture->length, "replace");
    free(capture->text);
    return text;
}

/* Takes both references. NULL if either is. */
static PyObject *append(PyObject *list, PyObject *item) {
    if (!list || !item || PyList_Append(list, item) != 0)
        Py_CLEAR(list);
    Py_XDECREF(item);
    return list;
}

static bool parse_array(PyObject *view, QasArray *array) {
    int role = 0;
    const char *shape = NULL, *strides = NULL, *lengths = NULL;
    Py_ssize_t shape_bytes = 0, stride_bytes = 0, length_bytes = 0;
    PyObject *address = NULL, *owner = NULL;
    *array = (QasArray){0};
    if (!PyArg_ParseTuple(view, "zisOy#y#z#O", &array->name, &role, &array->type, &address, &shape,
                          &shape_bytes, &strides, &stride_bytes, &lengths, &length_bytes, &owner))
        return false;
    array->role = (QasRole)role;
    array->data = PyLong_AsVoidPtr(address);
    array->rank = (int)((size_t)shape_bytes / sizeof(size_t));
    array->shape = (const size_t *)shape;
    array->strides = (const ptrdiff_t *)strides;
    array->lengths = (const size_t *)lengths;
    array->path_count = (size_t)length_bytes / sizeof(size_t);
    return !PyErr_Occurred();
}

static void table_free(QasTable table) {
    PyMem_Free((void *)table.arrays.items);
}

/* The table points into `views`, a tuple. */
static bool table_parse(PyObject *views, QasTable *table) {
    Py_ssize_t count = PyTuple_Size(views);
    if (count < 0)
        return false;
    QasArray *items = PyMem_Calloc((size_t)count, sizeof(QasArray));
    *table = (QasTable){.arrays = {items, (int)count}};
    bool is_parsed = items || PyErr_NoMemory();
    for (Py_ssize_t i = 0; items && i < count && is_parsed; i++)
        is_parsed = parse_array(PyTuple_GetItem(views, i), &items[i]);
    if (!is_parsed)
        table_free(*table);
    return is_parsed;
}

/* libqas gives arrays by rows without gaps. */
static PyObject *array_to_python(const QasArray *array) {
    PyObject *shape = PyList_New(0);
    for (int axis = 0; axis < array->rank; axis++)
        shape = append(shape, PyLong_FromSize_t(array->shape[axis]));
    return Py_BuildValue(
        "ssNN", array->name, array->type, shape,
        PyByteArray_FromStringAndSize(array->data, (Py_ssize_t)array->shape[0] * array->strides[0]));
}

static PyObject *field_to_python(const QasField *field) {
    PyObject *shape = PyList_New(0), *is_label = PyList_New(0), *labels = PyList_New(0);
    for (int axis = 0; axis < field->rank; axis++)
        shape = append(shape, PyLong_FromLong(field->shape[axis]));
    for (int i = 0; i < field->width; i++)
        is_label = append(is_label, PyBool_FromLong(field->is_label[i]));
    for (int i = 0; i < field->labels.count; i++)
        labels = append(labels, PyUnicode_FromString(field->labels.items[i]));
    return Py_BuildValue("ssiNNNNN", field->name, field->space, field->offset, shape,
                         PyBool_FromLong(field->is_path), is_label, labels,
                         array_to_python(&field->typed_labels));
}

static PyObject *handle_report(Handle *self, PyObject *Py_UNUSED(nothing)) {
    Capture capture;
    if (!capture_begin(&capture))
        return NULL;
    qas_report(self->qas, capture.stream);
    return capture_finish(&capture);
}

static PyObject *handle_open(Handle *self, PyObject *arguments) {
    const char *path = NULL, *text = NULL, *model = NULL;
    if (!PyArg_ParseTuple(arguments, "yzz", &path, &text, &model))
        return NULL;
    return PyBool_FromLong(
        WITHOUT_GIL(text ? qas_open_text(self->qas, path, text, model) : qas_open(self->qas, path, model)));
}

static PyObject *handle_load(Handle *self, PyObject *arguments) {
    const char *path = NULL;
    return PyArg_ParseTuple(arguments, "y", &path) ? PyBool_FromLong(WITHOUT_GIL(qas_load(self->qas, path)))
                                                   : NULL;
}

static PyObject *handle_save(Handle *self, PyObject *arguments) {
    const char *path = NULL;
    return PyArg_ParseTuple(arguments, "y", &path) ? PyBool_FromLong(WITHOUT_GIL(qas_save(self->qas, path)))
                                                   : NULL;
}

static PyObject *handle_source(Handle *self, PyObject *Py_UNUSED(nothing)) {
    return PyUnicode_FromString(qas_source(self->qas));
}

static PyObject *handle_fields(Handle *self, PyObject *arguments) {
    int role = 0;
    if (!PyArg_ParseTuple(arguments, "i", &role))
        return NULL;
    QasFields fields = qas_side_fields(self->qas, (QasRole)role);
    PyObject *list = PyList_New(0);
    for (int i = 0; i < fields.count && list; i++)
        list = append(list, field_to_python(&fields.items[i]));
    return list;
}

static PyObject *handle_fit(Handle *self, PyObject *arguments) {
    PyObject *views = NULL;
    unsigned long long seed = 0;
    QasFitOptions options = {.interrupted = &self->interrupted};
    QasTable table;
    if (!PyArg_ParseTuple(arguments, "OKidii", &views, &seed, &options.steps, &options.seconds,
                          &options.threads, &options.rows_in_memory) ||
        !table_parse(views, &table))
        return NULL;
    options.seed = seed;
    bool is_fitted = WITHOUT_GIL(qas_fit(self->qas, table, options));
    table_free(table);
    return PyBool_FromLong(is_fitted);
}

static PyObject *handle_interrupt(Handle *self, PyObject *Py_UNUSED(nothing)) {
    self->interrupted = 1;
    return Py_NewRef(Py_None);
}

static PyObject *handle_is_stand_in(Handle *self, PyObject *Py_UNUSED(nothing)) {
    return PyBool_FromLong(qas_is_stand_in(self->qas));
}

static PyObject *handle_meets_tolerance(Handle *self, PyObject *Py_UNUSED(nothing)) {
    return PyBool_FromLong(qas_meets_tolerance(self->qas));
}

static PyObject *handle_describe(Handle *self, PyObject *Py_UNUSED(nothing)) {
    Capture capture;
    if (!capture_begin(&capture))
        return NULL;
    (void)WITHOUT_GIL((qas_show(self->qas, true, capture.stream), true));
    return capture_finish(&capture);
}

static PyObject *handle_evaluate(Handle *self, PyObject *views) {
    QasTable table;
    Capture capture;
    if (!table_parse(views, &table))
        return NULL;
    bool has_stream = capture_begin(&capture);
    if (has_stream)
        (void)WITHOUT_GIL(
            qas_evaluate(self->qas, table, true, capture.stream)); /* a failure prints nothing */
    table_free(table);
    return has_stream ? capture_finish(&capture) : NULL;
}

static PyObject *handle_predict(Handle *self, PyObject *arguments) {
    PyObject *views = NULL;
    int adds_probabilities = 0, gives_atoms = 0, adds_novelty = 0;
    const char *levels = NULL;
    Py_ssize_t level_bytes = 0;
    QasPredictOptions options = {.gives_rows = true};
    QasTable table;
    if (!PyArg_ParseTuple(arguments, "Opppdy#", &views, &adds_probabilities, &gives_atoms, &adds_novelty,
                          &options.coverage, &levels, &level_bytes) ||
        !table_parse(views, &table))
        return NULL;
    options.adds_probabilities = adds_probabilities;
    options.gives_atoms = gives_atoms;
    options.adds_novelty = adds_novelty;
    options.quantiles = (const double *)levels;
    options.quantile_count = (int)((size_t)level_bytes / sizeof(double));
    QasArrays results = {0};
    bool is_predicted = WITHOUT_GIL(qas_predict_arrays(self->qas, table, options, &results));
    table_free(table);
    PyObject *list = PyList_New(0);
    for (int i = 0; i < results.count && is_predicted && list; i++)
        list = append(list, array_to_python(&results.items[i]));
    return list;
}

static Entry *entry_of(Handle *self, PyObject *is_for_one_row) {
    return Py_IsTrue(is_for_one_row) ? &self->one_row : &self->batch;
}

static PyObject *handle_compile(Handle *self, PyObject *is_for_one_row) {
    const QasKernel *kernel = NULL;
    Entry *entry = entry_of(self, is_for_one_row);
    bool is_compiled = WITHOUT_GIL(qas_kernel(self->qas, entry == &self->one_row, &kernel));
    entry->kernel = kernel;
    return PyBool_FromLong(is_compiled);
}

static bool kernel_takes(const QasKernel *kernel, const Py_buffer *x) {
    return strcmp(x->format, "d") == 0 && (uintptr_t)x->buf % _Alignof(double) == 0 &&
           PyBuffer_IsContiguous(x, 'C') && qas_kernel_takes(kernel, x->ndim, (const size_t *)x->shape);
}

static bool run_kernel(Entry *entry, const Py_buffer *x, const Py_buffer *y) {
    const QasKernel *kernel = entry->kernel;
    void *work = entry->spare_work ? entry->spare_work : calloc(1, qas_kernel_work_bytes(kernel) + 1);
    entry->spare_work = NULL;
    bool is_run = work && WITHOUT_GIL(qas_kernel_run(kernel, (size_t)x->shape[0], x->buf, y->buf, work));
    free(entry->spare_work); /* another thread's */
    entry->spare_work = work;
    return is_run;
}

/* Any obstacle gives False, and leaves the rows to `predict`, which reads more and explains. */
static PyObject *handle_predict_into(Handle *self, PyObject *const *arguments, Py_ssize_t count) {
    Py_buffer x = {0}, y = {0};
    Entry *entry = count == 3 ? entry_of(self, arguments[2]) : NULL;
    bool is_run = entry && entry->kernel && PyObject_GetBuffer(arguments[0], &x, PyBUF_RECORDS_RO) == 0 &&
                  kernel_takes(entry->kernel, &x) &&
                  PyObject_GetBuffer(arguments[1], &y, PyBUF_WRITABLE) == 0 && run_kernel(entry, &x, &y);
    PyErr_Clear();
    PyBuffer_Release(&x);
    PyBuffer_Release(&y);
    return PyBool_FromLong(is_run);
}

static PyObject *handle_build(Handle *self, PyObject *arguments) {
    QasBuildOptions options = {0};
    int is_static = 0;
    if (!PyArg_ParseTuple(arguments, "yzzzzp", &options.folder, &options.name, &options.target, &options.cpu,
                          &options.emit, &is_static))
        return NULL;
    options.is_static = is_static;
    return PyBool_FromLong(WITHOUT_GIL(qas_build(self->qas, options)));
}

static PyObject *handle_new(PyTypeObject *type, PyObject *Py_UNUSED(arguments),
                            PyObject *Py_UNUSED(keywords)) {
    Handle *self = (Handle *)PyType_GenericAlloc(type, 0);
    if (self)
        self->qas = qas_new();
    return (PyObject *)self;
}

static void handle_free(Handle *self) {
    PyTypeObject *type = Py_TYPE(&self->head);
    qas_free(self->qas);
    free(self->batch.spare_work);
    free(self->one_row.spare_work);
    PyObject_Free(self);
    Py_DECREF(type);
}

#define METHOD(name, convention) {#name, (PyCFunction)(void (*)(void))handle_##name, convention, NULL}

static PyMethodDef methods[] = {
    METHOD(report, METH_NOARGS),
    METHOD(open, METH_VARARGS),
    METHOD(load, METH_VARARGS),
    METHOD(save, METH_VARARGS),
    METHOD(source, METH_NOARGS),
    METHOD(fields, METH_VARARGS),
    METHOD(fit, METH_VARARGS),
    METHOD(interrupt, METH_NOARGS),
    METHOD(is_stand_in, METH_NOARGS),
    METHOD(meets_tolerance, METH_NOARGS),
    METHOD(describe, METH_NOARGS),
    METHOD(evaluate, METH_O),
    METHOD(predict, METH_VARARGS),
    METHOD(compile, METH_O),
    METHOD(predict_into, METH_FASTCALL),
    METHOD(build, METH_VARARGS),
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, (void *)handle_new}, {Py_tp_dealloc, (void *)handle_free}, {Py_tp_methods, methods}, {0}};
static PyType_Spec handle_type = {"qaslang._native.Handle", sizeof(Handle), 0, Py_TPFLAGS_DEFAULT, slots};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "qaslang._native"};

PyMODINIT_FUNC PyInit__native(void); // NOLINT(readability-identifier-naming): Python looks for this name

PyMODINIT_FUNC PyInit__native(void) {
    PyObject *module = PyModule_Create(&definition), *type = PyType_FromSpec(&handle_type);
    if (!module || !type || PyModule_AddObjectRef(module, "Handle", type) ||
        PyModule_AddStringConstant(module, "VERSION", qas_version()) ||
        PyModule_AddIntMacro(module, QAS_BY_NAME) || PyModule_AddIntMacro(module, QAS_SOURCE) ||
        PyModule_AddIntMacro(module, QAS_TARGET) || PyModule_AddIntMacro(module, QAS_GROUPS) ||
        PyModule_AddIntMacro(module, QAS_TIMES))
        Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
