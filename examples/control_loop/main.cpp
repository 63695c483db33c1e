// A simulated gimbal turns to a wanted orientation and holds it, at 1 kHz. Each cycle the model turns one
// noisy reading into an orientation, and its Jacobian says how far a Kalman filter should trust that.
#include "attitude.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;
using Vector = std::array<double, 3>;
using Quaternion = std::array<double, 4>;
using Reading = std::array<double, ATTITUDE_INPUT_SIZE>;

constexpr int cycles = 2000;
constexpr std::chrono::microseconds period(1000);
constexpr double dt = std::chrono::duration<double>(period).count();
// The world and the sensor that the model was fitted to, and a gyroscope's noise in radians a second.
constexpr Vector gravity = {0, 0, 9.81}, field = {20, 0, -44};
constexpr Reading reading_noise = {0.05, 0.05, 0.05, 0.3, 0.3, 0.3};
constexpr double gyro_noise = 0.05;

Quaternion operator*(const Quaternion &p, const Quaternion &q) {
    return {p[0] * q[0] - p[1] * q[1] - p[2] * q[2] - p[3] * q[3],
            p[0] * q[1] + p[1] * q[0] + p[2] * q[3] - p[3] * q[2],
            p[0] * q[2] - p[1] * q[3] + p[2] * q[0] + p[3] * q[1],
            p[0] * q[3] + p[1] * q[2] - p[2] * q[1] + p[3] * q[0]};
}

Quaternion inverse(const Quaternion &q) {
    return {q[0], -q[1], -q[2], -q[3]};
}

// q, turned about its own axes by `share` of an axis times an angle.
Quaternion turned(const Quaternion &q, const Vector &turn, double share) {
    const double angle = std::hypot(turn[0], turn[1], turn[2]);
    const double scale = angle > 0 ? std::sin(share * angle / 2) / angle : 0;
    return q * Quaternion{std::cos(share * angle / 2), scale * turn[0], scale * turn[1], scale * turn[2]};
}

// The shortest turn from one orientation to the other.
Vector turn_between(const Quaternion &from, const Quaternion &to) {
    const Quaternion q = inverse(from) * to;
    const double sine = std::hypot(q[1], q[2], q[3]);
    const double scale = sine > 0 ? std::copysign(2 * std::atan2(sine, std::abs(q[0])) / sine, q[0]) : 0;
    return {scale * q[1], scale * q[2], scale * q[3]};
}

void expect_success(int status) {
    if (status != ATTITUDE_OK) {
        std::fprintf(stderr, "attitude: %s\n", attitude_status_message(status));
        std::exit(1);
    }
}

class Gimbal {
  public:
    Reading read() {
        const Quaternion down = seen(gravity), north = seen(field);
        Reading reading = {down[1], down[2], down[3], north[1], north[2], north[3]};
        for (size_t i = 0; i < reading.size(); i++)
            reading[i] += reading_noise[i] * normal(random);
        return reading;
    }

    Vector read_gyro() {
        Vector measured = rate;
        for (double &axis : measured)
            axis += gyro_noise * normal(random);
        return measured;
    }

    void drive(const Vector &acceleration) {
        for (size_t i = 0; i < rate.size(); i++)
            rate[i] += acceleration[i] * dt;
        truth = turned(truth, rate, dt);
    }

    const Quaternion &orientation() const {
        return truth;
    }

  private:
    Quaternion seen(const Vector &world) const {
        return inverse(truth) * Quaternion{0, world[0], world[1], world[2]} * truth;
    }

    Quaternion truth = {1, 0, 0, 0};
    Vector rate = {};
    std::mt19937 random;
    std::normal_distribution<double> normal;
};

class Filter {
  public:
    const Quaternion &update(const Quaternion &measured, double measured_variance, const Vector &rate) {
        estimate = turned(estimate, rate, dt);
        variance += 3 * std::pow(gyro_noise * dt, 2);
        const double gain = variance / (variance + measured_variance);
        estimate = turned(estimate, turn_between(estimate, measured), gain);
        variance *= 1 - gain;
        return estimate;
    }

  private:
    Quaternion estimate = {1, 0, 0, 0};
    double variance = 10;
};

// The mean squared angle that the sensor's noise turns a prediction by. An angle is twice a quaternion's
// move.
double angle_variance(const double *jacobian) {
    double sum = 0;
    for (int i = 0; i < ATTITUDE_OUTPUT_SIZE * ATTITUDE_INPUT_SIZE; i++)
        sum += std::pow(2 * jacobian[i] * reading_noise[i % ATTITUDE_INPUT_SIZE], 2);
    return sum;
}

// Critically damped, at 10 radians a second.
Vector control(const Vector &error, const Vector &rate) {
    return {100 * error[0] - 20 * rate[0], 100 * error[1] - 20 * rate[1], 100 * error[2] - 20 * rate[2]};
}

double microseconds(Clock::duration duration) {
    return std::chrono::duration<double, std::micro>(duration).count();
}

void print_times(const char *name, std::vector<double> &times) {
    std::sort(times.begin(), times.end());
    std::printf("%-19s median %.1f us, 99th percentile %.1f us, worst %.1f us\n", name,
                times[times.size() / 2], times[times.size() * 99 / 100], times.back());
}

} // namespace

int main() {
    static char work[ATTITUDE_WORK_BYTES];
    const Quaternion wanted = turned({1, 0, 0, 0}, {0.3, -0.4, 1.2}, 1);
    Gimbal gimbal;
    Filter filter;
    Quaternion measured;
    double jacobian[ATTITUDE_OUTPUT_SIZE * ATTITUDE_INPUT_SIZE];
    std::vector<double> latencies(cycles), delays(cycles);

    // These also bring the code and the parameters into memory, so that the first cycle is like the rest.
    expect_success(attitude_check(ATTITUDE_MODEL_HASH));
    expect_success(attitude_jacobian(gimbal.read().data(), jacobian, work));

    Clock::time_point due = Clock::now();
    for (int cycle = 0; cycle < cycles; cycle++) {
        std::this_thread::sleep_until(due += period);
        delays[cycle] = microseconds(Clock::now() - due);
        const Reading reading = gimbal.read();
        const Vector rate = gimbal.read_gyro();

        const Clock::time_point start = Clock::now();
        expect_success(attitude_predict(reading.data(), measured.data(), work));
        expect_success(attitude_jacobian(reading.data(), jacobian, work));
        latencies[cycle] = microseconds(Clock::now() - start);

        const Quaternion &estimate = filter.update(measured, angle_variance(jacobian), rate);
        gimbal.drive(control(turn_between(estimate, wanted), rate));
    }

    double miss = 0;
    expect_success(attitude_distance(gimbal.orientation().data(), wanted.data(), &miss, work));
    std::printf("miss: %.2f degrees after %d cycles, from 74.5 at the start\n", miss * 180 / std::acos(-1),
                cycles);
    print_times("model and Jacobian:", latencies);
    print_times("late waking:", delays);
    return 0;
}
