/* Points in space. */
#ifndef QAS_RUNTIME_POINT_H
#define QAS_RUNTIME_POINT_H

#define POINT_FUNCTION static inline __attribute__((unused))

typedef struct Point {
    double x, y, z;
} Point;

POINT_FUNCTION double lesser(double a, double b) {
    return a < b ? a : b;
}

POINT_FUNCTION double greater(double a, double b) {
    return a > b ? a : b;
}

POINT_FUNCTION double clamped(double value, double low, double high) {
    return lesser(greater(value, low), high);
}

POINT_FUNCTION Point point_minus(Point a, Point b) {
    return (Point){a.x - b.x, a.y - b.y, a.z - b.z};
}

POINT_FUNCTION Point point_times(Point a, double factor) {
    return (Point){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
POINT_FUNCTION Point point_along(Point a, Point b, double factor) {
    return (Point){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

POINT_FUNCTION double point_dot(Point a, Point b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

POINT_FUNCTION Point point_cross(Point a, Point b) {
    return (Point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

POINT_FUNCTION double point_length(Point a) {
    return __builtin_sqrt(point_dot(a, a));
}

POINT_FUNCTION double point_gap(Point a, Point b) {
    return point_length(point_minus(a, b));
}

#endif
