/* The simulator: a ball the size of a golf ball, under gravity, drag and lift, in a wind that grows with
 * height. The coefficients are plausible, not measured. */
#include "flight.h"

#include <math.h>

enum { X, Y, HEIGHT, SPEED_X, SPEED_Y, SPEED_UP, SPIN, STATE_SIZE };
enum { SHOT_SPEED, SHOT_ELEVATION, SHOT_SPIN, WIND_X, WIND_Y };

typedef struct State {
    double at[STATE_SIZE];
} State;

static const double gravity = 9.81, radius = 0.0213, mass = 0.0459, air_density = 1.2, spin_lifetime = 25,
                    step = 0.01;

static State rates(const double *shot, State state) {
    const double *s = state.at;
    double height = fmax(s[HEIGHT], 0), shear = log1p(height) / log1p(10);
    double u = s[SPEED_X] - shear * shot[WIND_X], v = s[SPEED_Y] - shear * shot[WIND_Y], w = s[SPEED_UP];
    double airspeed = sqrt(u * u + v * v + w * w), spin_ratio = radius * s[SPIN] / airspeed;
    double push = air_density * M_PI * radius * radius / (2 * mass) * airspeed;
    double drag = push * (0.22 + 0.3 * spin_ratio + 0.25 / (1 + exp((airspeed - 18) / 3))),
           lift = push * 0.32 * tanh(5 * spin_ratio);
    return (State){{s[SPEED_X], s[SPEED_Y], w, -drag * u - lift * w, -drag * v, lift * u - drag * w - gravity,
                    -s[SPIN] / spin_lifetime}};
}

static State moved(State state, State rate, double time) {
    for (int i = 0; i < STATE_SIZE; i++)
        state.at[i] += time * rate.at[i];
    return state;
}

/* One step of the classical Runge-Kutta method. */
static State advanced(const double *shot, State state) {
    State a = rates(shot, state), b = rates(shot, moved(state, a, step / 2)),
          c = rates(shot, moved(state, b, step / 2)), d = rates(shot, moved(state, c, step));
    return moved(moved(moved(moved(state, a, step / 6), b, step / 3), c, step / 3), d, step / 6);
}

int fly(const double *shot, double *place) {
    double angle = shot[SHOT_ELEVATION] * M_PI / 180;
    State state = {{[SPEED_X] = shot[SHOT_SPEED] * cos(angle),
                    [SPEED_UP] = shot[SHOT_SPEED] * sin(angle),
                    [SPIN] = shot[SHOT_SPIN]}};
    for (int steps = 0; steps * step < 60; steps++) {
        State next = advanced(shot, state);
        if (next.at[HEIGHT] < 0) {
            double share = state.at[HEIGHT] / (state.at[HEIGHT] - next.at[HEIGHT]);
            for (int i = X; i <= Y; i++)
                place[i] = state.at[i] + share * (next.at[i] - state.at[i]);
            return 0;
        }
        state = next;
    }
    return 1;
}
