/* Prints starting points in the Heisenberg group, and where one fixed rough path carries each.
 * Usage: simulate ROWS SEED */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FINE_STEPS = 1024, INCREMENTS = 64 };
static const double hurst = 0.4;

/* Logarithmic coordinates: a displacement and a signed area. */
typedef struct Element {
    double x, y, area;
} Element;

static double normal(void) {
    return sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
}

static double covariance(int lag) {
    double power = 2 * hurst;
    return (pow(lag + 1, power) - 2 * pow(lag, power) + pow(abs(lag - 1), power)) / 2 /
           pow(FINE_STEPS, power);
}

/* The Cholesky factor of the covariance of fractional Brownian steps. */
static void factorise(double factor[][FINE_STEPS]) {
    for (int i = 0; i < FINE_STEPS; i++) {
        for (int j = 0; j <= i; j++) {
            double rest = covariance(i - j);
            for (int k = 0; k < j; k++)
                rest -= factor[i][k] * factor[j][k];
            factor[i][j] = i == j ? sqrt(rest) : rest / factor[j][j];
        }
    }
}

/* Half a planar fractional Brownian motion, as increments that keep the area of their finer steps. */
static void make_driver(Element increments[INCREMENTS]) {
    static double factor[FINE_STEPS][FINE_STEPS];
    double noise[FINE_STEPS][2];
    factorise(factor);
    for (int i = 0; i < FINE_STEPS; i++) {
        noise[i][0] = normal();
        noise[i][1] = normal();
        double dx = 0, dy = 0;
        for (int j = 0; j <= i; j++) {
            dx += factor[i][j] * noise[j][0] / 2;
            dy += factor[i][j] * noise[j][1] / 2;
        }
        Element *sum = &increments[i / (FINE_STEPS / INCREMENTS)];
        *sum = (Element){sum->x + dx, sum->y + dy, sum->area + (sum->x * dy - sum->y * dx) / 2};
    }
}

/* The two vector fields, weighed by the increment, and their bracket, weighed by its area. */
static Element velocity(Element at, Element increment) {
    double u[] = {cos(at.y), sin(at.x) / 2}, v[] = {sin(at.y) / 2, cos(at.x)};
    double bracket[] = {cos(at.y) / 2 * u[1] + sin(at.y) * v[1], -sin(at.x) * u[0] - cos(at.x) / 2 * v[0]};
    double dx = increment.x * u[0] + increment.y * v[0] + increment.area * bracket[0];
    double dy = increment.x * u[1] + increment.y * v[1] + increment.area * bracket[1];
    return (Element){dx, dy, (at.x * dy - at.y * dx) / 2 + increment.area * (u[0] * v[1] - u[1] * v[0])};
}

static Element moved(Element from, Element direction, double share) {
    return (Element){from.x + share * direction.x, from.y + share * direction.y,
                     from.area + share * direction.area};
}

static Element runge_kutta_step(Element at, Element increment) {
    Element a = velocity(at, increment), b = velocity(moved(at, a, 0.5), increment);
    Element c = velocity(moved(at, b, 0.5), increment), d = velocity(moved(at, c, 1), increment);
    return moved(moved(moved(moved(at, a, 1.0 / 6), b, 1.0 / 3), c, 1.0 / 3), d, 1.0 / 6);
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: simulate ROWS SEED\n", stderr);
        return 2;
    }
    Element driver[INCREMENTS] = {{0, 0, 0}};
    srand48(0);
    make_driver(driver);
    srand48(strtol(words[2], NULL, 10));
    puts("start_x,start_y,start_area,end_x,end_y,end_area");
    for (long row = strtol(words[1], NULL, 10); row > 0; row--) {
        Element at;
        at.x = 2 * drand48() - 1;
        at.y = 2 * drand48() - 1;
        at.area = 2 * drand48() - 1;
        printf("%.9g,%.9g,%.9g,", at.x, at.y, at.area);
        for (int i = 0; i < INCREMENTS; i++)
            at = runge_kutta_step(at, driver[i]);
        printf("%.9g,%.9g,%.9g\n", at.x, at.y, at.area);
    }
    return 0;
}
