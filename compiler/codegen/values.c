/* Operations on LLVM scalars and vectors. */
#include "codegen/emitter.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <string.h>

enum { MAX_WIDTH = 64 };

static LLVMTypeRef vector_of(LLVMTypeRef element, int width) {
    return width > 1 ? LLVMVectorType(element, (unsigned)width) : element;
}

LLVMTypeRef value_type(const Emitter *e, Scalar scalar, int width) {
    switch (scalar) {
    case SCALAR_BOOL: return vector_of(LLVMInt1TypeInContext(e->context), width);
    case SCALAR_INT: return vector_of(LLVMInt32TypeInContext(e->context), width);
    case SCALAR_F32: return vector_of(LLVMFloatTypeInContext(e->context), width);
    case SCALAR_F64: break;
    }
    return vector_of(LLVMDoubleTypeInContext(e->context), width);
}

LLVMValueRef value_constant(const Emitter *e, Scalar scalar, double number) {
    LLVMTypeRef type = value_type(e, scalar, 1);
    return scalar_is_real(scalar) ? LLVMConstReal(type, number)
                                  : LLVMConstInt(type, (uint64_t)(int64_t)number, true);
}

LLVMValueRef value_offset(const Emitter *e, int64_t offset) {
    return LLVMConstInt(LLVMInt64TypeInContext(e->context), (uint64_t)offset, true);
}

int value_width(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? (int)LLVMGetVectorSize(type) : 1;
}

LLVMValueRef value_widen(const Emitter *e, LLVMValueRef value, int width) {
    if (value_width(value) == width)
        return value;
    assert(value_width(value) == 1);
    LLVMValueRef empty = LLVMGetPoison(vector_of(LLVMTypeOf(value), width));
    LLVMValueRef first = LLVMBuildInsertElement(e->builder, empty, value, value_offset(e, 0), "");
    return LLVMBuildShuffleVector(e->builder, first, empty, LLVMConstNull(value_type(e, SCALAR_INT, width)),
                                  "");
}

static LLVMValueRef integer_vector(const Emitter *e, const int *numbers, int count) {
    LLVMValueRef elements[MAX_WIDTH];
    assert(count <= MAX_WIDTH);
    for (int i = 0; i < count; i++)
        elements[i] = value_constant(e, SCALAR_INT, numbers ? numbers[i] : i);
    return LLVMConstVector(elements, (unsigned)count);
}

LLVMValueRef value_lane_numbers(const Emitter *e, int lanes) {
    return integer_vector(e, NULL, lanes);
}

LLVMValueRef value_shuffle(const Emitter *e, LLVMValueRef first, LLVMValueRef second, const int *picks,
                           int count) {
    return LLVMBuildShuffleVector(e->builder, first, second, integer_vector(e, picks, count), "");
}

LLVMValueRef value_intrinsic(const Emitter *e, const char *name, LLVMTypeRef *overloads, int overload_count,
                             LLVMValueRef *arguments, int count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(e->module, id, overloads, (size_t)overload_count);
    return LLVMBuildCall2(e->builder, LLVMGlobalGetValueType(callee), callee, arguments, (unsigned)count, "");
}

static LLVMValueRef unary_intrinsic(const Emitter *e, const char *name, LLVMValueRef x) {
    return value_intrinsic(e, name, (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, &x, 1);
}

static int mantissa_bits(Scalar scalar) {
    return (scalar == SCALAR_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
}

/* Adding this to a small whole number leaves the number in the low bits of the sum. */
static double integer_shift(Scalar scalar) {
    return ldexp(1, mantissa_bits(scalar));
}

/* Without a rounding instruction LLVM would call libm once for each lane. */
static LLVMValueRef round_by_adding(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x) {
    LLVMValueRef shift = value_constant(e, scalar, integer_shift(scalar)),
                 size = value_unary(e, OP_ABS, scalar, x);
    LLVMValueRef whole =
        value_binary(e, OP_SUBTRACT, scalar, value_binary(e, OP_ADD, scalar, size, shift), shift);
    whole =
        value_intrinsic(e, "llvm.copysign", (LLVMTypeRef[]){LLVMTypeOf(x)}, 1, (LLVMValueRef[]){whole, x}, 2);
    whole = value_select(e, value_binary(e, OP_LESS, scalar, size, shift), whole, x);
    if (op == OP_ROUND)
        return whole;
    LLVMValueRef below = value_binary(e, OP_SUBTRACT, scalar, whole, value_constant(e, scalar, 1));
    return value_select(e, value_binary(e, OP_LESS, scalar, x, whole), below, whole);
}

/* Moves a whole number into the exponent field, or out of it. */
static LLVMValueRef exponent_field(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x) {
    int width = value_width(x), bias = (scalar == SCALAR_F32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
    LLVMTypeRef bits = LLVMIntTypeInContext(e->context, 8U * (unsigned)scalar_bytes(scalar)),
                all_bits = vector_of(bits, width);
    LLVMValueRef distance = value_widen(e, LLVMConstInt(bits, (uint64_t)mantissa_bits(scalar), false), width);
    LLVMValueRef biased_shift = value_constant(e, scalar, integer_shift(scalar) + bias);
    if (op == OP_POW2) {
        LLVMValueRef low =
            LLVMBuildBitCast(e->builder, value_binary(e, OP_ADD, scalar, x, biased_shift), all_bits, "");
        return LLVMBuildBitCast(e->builder, LLVMBuildShl(e->builder, low, distance, ""), LLVMTypeOf(x), "");
    }
    LLVMValueRef high = LLVMBuildBitCast(e->builder, value_unary(e, OP_ABS, scalar, x), all_bits, "");
    LLVMValueRef shift =
        value_widen(e, LLVMConstBitCast(value_constant(e, scalar, integer_shift(scalar)), bits), width);
    LLVMValueRef sum = LLVMBuildOr(e->builder, LLVMBuildLShr(e->builder, high, distance, ""), shift, "");
    return value_binary(e, OP_SUBTRACT, scalar, LLVMBuildBitCast(e->builder, sum, LLVMTypeOf(x), ""),
                        biased_shift);
}

LLVMValueRef value_unary(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x) {
    bool is_real = scalar_is_real(scalar);
    switch (op) {
    case OP_NEGATE: return is_real ? LLVMBuildFNeg(e->builder, x, "") : LLVMBuildNeg(e->builder, x, "");
    case OP_ABS:
        return is_real ? unary_intrinsic(e, "llvm.fabs", x)
                       : value_binary(e, OP_MAX, scalar, x, LLVMBuildNeg(e->builder, x, ""));
    case OP_SQRT: return unary_intrinsic(e, "llvm.sqrt", x);
    case OP_FLOOR:
    case OP_ROUND:
        return e->machine->rounds ? unary_intrinsic(e, op == OP_FLOOR ? "llvm.floor" : "llvm.roundeven", x)
                                  : round_by_adding(e, op, scalar, x);
    case OP_POW2:
    case OP_EXPONENT: return exponent_field(e, op, scalar, x);
    default: assert(op == OP_NOT); return LLVMBuildNot(e->builder, x, "");
    }
}

LLVMValueRef value_select(const Emitter *e, LLVMValueRef condition, LLVMValueRef then,
                          LLVMValueRef otherwise) {
    int width = MAX(value_width(condition), MAX(value_width(then), value_width(otherwise)));
    then = value_widen(e, then, width);
    return LLVMBuildSelect(e->builder, condition, then, value_widen(e, otherwise, width), "");
}

LLVMValueRef value_binary(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x, LLVMValueRef y) {
    int width = MAX(value_width(x), value_width(y));
    bool is_real = scalar_is_real(scalar);
    LLVMBuilderRef b = e->builder;
    x = value_widen(e, x, width);
    y = value_widen(e, y, width);
    switch (op) {
    case OP_ADD: return LLVMBuildBinOp(b, is_real ? LLVMFAdd : LLVMAdd, x, y, "");
    case OP_SUBTRACT: return LLVMBuildBinOp(b, is_real ? LLVMFSub : LLVMSub, x, y, "");
    case OP_MULTIPLY: return LLVMBuildBinOp(b, is_real ? LLVMFMul : LLVMMul, x, y, "");
    case OP_DIVIDE: return LLVMBuildFDiv(b, x, y, "");
    /* This form is one instruction on x86, where llvm.minnum is three. */
    case OP_MIN: return value_select(e, value_binary(e, OP_LESS, scalar, y, x), y, x);
    case OP_MAX: return value_select(e, value_binary(e, OP_LESS, scalar, x, y), y, x);
    case OP_LESS:
        return is_real ? LLVMBuildFCmp(b, LLVMRealOLT, x, y, "") : LLVMBuildICmp(b, LLVMIntSLT, x, y, "");
    case OP_AT_MOST:
        return is_real ? LLVMBuildFCmp(b, LLVMRealOLE, x, y, "") : LLVMBuildICmp(b, LLVMIntSLE, x, y, "");
    case OP_EQUAL:
        return is_real ? LLVMBuildFCmp(b, LLVMRealOEQ, x, y, "") : LLVMBuildICmp(b, LLVMIntEQ, x, y, "");
    case OP_AND: return LLVMBuildAnd(b, x, y, "");
    default: assert(op == OP_OR); return LLVMBuildOr(b, x, y, "");
    }
}

LLVMValueRef value_cast(const Emitter *e, LLVMValueRef x, Scalar from, Scalar to) {
    LLVMTypeRef type = value_type(e, to, value_width(x));
    if (from == SCALAR_BOOL)
        return value_select(e, x, value_constant(e, to, 1), value_constant(e, to, 0));
    if (from == SCALAR_INT)
        return LLVMBuildSIToFP(e->builder, x, type, "");
    if (to != SCALAR_INT)
        return LLVMBuildFPCast(e->builder, x, type, "");
    /* Out of range, or for NaN, LLVM's conversion is undefined. */
    double highest = from == SCALAR_F32 ? nextafterf((float)INT32_MAX, 0) : (double)INT32_MAX;
    x = value_binary(e, OP_MAX, from, value_constant(e, from, INT32_MIN), x);
    return LLVMBuildFPToSI(e->builder, value_binary(e, OP_MIN, from, x, value_constant(e, from, highest)),
                           type, "");
}

LLVMValueRef value_multiply_add(const Emitter *e, LLVMValueRef x, LLVMValueRef y, LLVMValueRef addend) {
    int width = MAX(value_width(addend), MAX(value_width(x), value_width(y)));
    LLVMValueRef arguments[] = {x, y, addend};
    for (int i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = value_widen(e, arguments[i], width);
    return value_intrinsic(e, "llvm.fmuladd", (LLVMTypeRef[]){LLVMTypeOf(arguments[0])}, 1, arguments,
                           COUNT_OF(arguments));
}

LLVMValueRef value_reduce(const Emitter *e, Op op, Scalar scalar, LLVMValueRef x) {
    int width = value_width(x), picks[MAX_WIDTH];
    if (width == 1)
        return x;
    for (int i = 0; i < width; i++)
        picks[i] = i;
    for (; width > 2 && width % 2 == 0; width /= 2) {
        LLVMValueRef low = value_shuffle(e, x, x, picks, width / 2);
        x = value_binary(e, op, scalar, low, value_shuffle(e, x, x, picks + width / 2, width / 2));
    }
    LLVMValueRef result = LLVMBuildExtractElement(e->builder, x, value_offset(e, 0), "");
    for (int i = 1; i < width; i++)
        result = value_binary(e, op, scalar, result,
                              LLVMBuildExtractElement(e->builder, x, value_offset(e, i), ""));
    return result;
}

LLVMValueRef value_any(const Emitter *e, LLVMValueRef condition) {
    return value_width(condition) > 1 ? unary_intrinsic(e, "llvm.vector.reduce.or", condition) : condition;
}

LLVMValueRef value_masked(const Emitter *e, LLVMValueRef condition) {
    return e->mask ? value_binary(e, OP_AND, SCALAR_BOOL, e->mask, condition) : condition;
}
