/* K29 with the Sobolev kernel, for objects of one coordinate. It speaks to `k29 duel`. */
#include <math.h>
#include <stdio.h>

#define MOST_ROUNDS 100000

static double objects[MOST_ROUNDS], forecasts[MOST_ROUNDS], residuals[MOST_ROUNDS];
static double weights[MOST_ROUNDS], rising[MOST_ROUNDS], falling[MOST_ROUNDS];

static double u(double s) { return cosh(s); }
static double v(double t) { return cosh(1 - t) / sinh(1); }
static double kernel(double s, double t) { return u(fmin(s, t)) * v(fmax(s, t)); }

/* S at p, after n rounds. `own` is the kernel of the new object with itself. */
static double stake(int n, double own, double p) {
    double below = 0, above = 0;
    for (int i = 0; i < n; i++) {
        if (forecasts[i] <= p) below += weights[i] * rising[i];
        else above += weights[i] * falling[i];
    }
    return below * v(p) + above * u(p) + own * kernel(p, p) * (0.5 - p);
}

static double forecast(int n, double x) {
    double own = kernel(x, x), lo = 0, hi = 1;
    for (int i = 0; i < n; i++) weights[i] = residuals[i] * kernel(objects[i], x);
    if (stake(n, own, 1) >= 0) return 1;
    if (stake(n, own, 0) <= 0) return 0;
    for (int step = 0; step < 52; step++) {
        double middle = (lo + hi) / 2;
        if (stake(n, own, middle) > 0) lo = middle;
        else hi = middle;
    }
    return (lo + hi) / 2;
}

int main(void) {
    int y;
    for (int n = 0; n < MOST_ROUNDS && scanf(" x %lf", &objects[n]) == 1; n++) {
        double p = forecasts[n] = forecast(n, objects[n]);
        printf("%.17g\n", p);
        fflush(stdout);
        if (scanf(" y %d", &y) != 1) break;
        residuals[n] = y - p, rising[n] = u(p), falling[n] = v(p);
    }
    return 0;
}
