#include "api/picture/scale.h"

#include "compute/core/common.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double NARROWEST = 1e-12, SMALLEST = 1e-300;

wm_scale wm_scale_over(double least, double most, double margin)
{
    const double size = fmax(fabs(least), fabs(most)), half = most / 2 - least / 2;
    const bool flat = half <= fmax(NARROWEST * size, SMALLEST);
    const double extra = !flat ? half * (2 * margin) : size > 10 * SMALLEST ? size / 10 : 1;
    return (wm_scale){fmax(least - extra, -DBL_MAX), fmin(most + extra, DBL_MAX)};
}

double wm_scale_share(wm_scale scale, double value)
{
    return (value / 2 - scale.from / 2) / (scale.to / 2 - scale.from / 2);
}

/* All of an axis's labels take one form, with just the digits that its step needs. */
static void write_label(char *label, size_t capacity, double value, double largest, int step_power)
{
    if (value == 0) {
        snprintf(label, capacity, "0");
    } else if (largest >= 1e-3 && largest < 1e6) {
        snprintf(label, capacity, "%.*f", WM_MAX(-step_power, 0), value);
    } else {
        const int digits = (int)floor(log10(largest) + 1e-9) - step_power;
        snprintf(label, capacity, "%.*e", WM_MIN(WM_MAX(digits, 0), 16), value);
        char *exponent = strchr(label, 'e') + 1;
        snprintf(exponent, capacity - (size_t)(exponent - label), "%ld", strtol(exponent, NULL, 10));
    }
}

wm_ticks wm_scale_ticks(wm_scale scale, double wanted, bool whole)
{
    const double least = fmin(scale.from, scale.to), most = fmax(scale.from, scale.to);
    const double rough = fmax((most / 2 - least / 2) / fmin(fmax(wanted, 2), 8) * 2, whole ? 1 : SMALLEST);
    int power = (int)floor(log10(rough));
    const double digit = rough / pow(10, power);
    power += digit >= 7;
    const double step = pow(10, power) * (digit < 1.5 || digit >= 7 ? 1 : digit < 3.2 ? 2 : 5);

    wm_ticks ticks = {.step = step};
    const double first = ceil(least / step - 1e-9), last = floor(most / step + 1e-9);
    for (; ticks.count < WM_MOST_TICKS && first + ticks.count <= last; ticks.count++) {
        const double value = ticks.values[ticks.count] = fmin(fmax((first + ticks.count) * step, -DBL_MAX), DBL_MAX);
        write_label(ticks.labels[ticks.count], sizeof *ticks.labels, value, fmax(-least, most), power);
    }
    return ticks;
}

wm_ticks wm_scale_decades(wm_scale exponents, double wanted, bool with_zero)
{
    static const int digits[] = {1, 2, 5};
    const double span = exponents.to - exponents.from, most = fmin(fmax(wanted, 2), WM_MOST_TICKS - 2);
    if (span < 1 && !with_zero)
        return wm_scale_ticks((wm_scale){pow(10, exponents.from), fmin(pow(10, exponents.to), DBL_MAX)}, wanted, false);
    const int step = (int)fmax(ceil(span / most), 1), per_decade = span < 2.5 && 3 * span <= most + 2 ? 3 : 1;
    wm_ticks ticks = {with_zero, .labels = {"0"}};
    for (int power = step * (int)floor(exponents.from / step); power <= fmin(exponents.to + 1e-9, DBL_MAX_10_EXP);
         power += step) {
        for (int i = 0; i < per_decade && ticks.count < WM_MOST_TICKS; i++) {
            const double value = digits[i] * pow(10, power);
            if (log10(value) < exponents.from - 1e-9 || log10(value) > exponents.to + 1e-9)
                continue;
            if (exponents.from > -4 && exponents.to < 5)
                snprintf(ticks.labels[ticks.count], sizeof *ticks.labels, "%g", value);
            else
                snprintf(ticks.labels[ticks.count], sizeof *ticks.labels, power ? "%de%d" : "%d", digits[i], power);
            ticks.values[ticks.count++] = value;
        }
    }
    return ticks;
}

/* Hours go on past 24, as they do in a plan's `clock`. */
wm_ticks wm_scale_clock_ticks(wm_scale minutes, double wanted)
{
    static const double steps[] = {1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720};
    const double rough = (minutes.to - minutes.from) / fmin(fmax(wanted, 2), WM_MOST_TICKS - 1);
    wm_ticks ticks = {.step = 1440 * ceil(rough / 1440)};
    for (size_t i = WM_COUNT(steps); i-- > 0 && steps[i] >= rough;)
        ticks.step = steps[i];
    const double first = ceil(fmax(minutes.from, 0) / ticks.step);
    for (; ticks.count < WM_MOST_TICKS && (first + ticks.count) * ticks.step <= minutes.to; ticks.count++) {
        const double time = ticks.values[ticks.count] = (first + ticks.count) * ticks.step;
        snprintf(ticks.labels[ticks.count], sizeof *ticks.labels, "%.15g:%02.0f", floor(time / 60), fmod(time, 60));
    }
    return ticks;
}

wm_colour wm_palette_colour(wm_palette palette, double share)
{
    /* Samples of viridis (van der Walt and Smith) and of ColorBrewer's red and blue (Brewer). Both suit readers who
     * are colour-blind. */
    enum { STOPS = 9 };
    static const wm_colour stops[][STOPS] = {
        [WM_PALETTE_RISING] = {{68, 1, 84},
                               {71, 45, 123},
                               {59, 82, 139},
                               {44, 114, 142},
                               {33, 145, 140},
                               {40, 174, 128},
                               {94, 201, 98},
                               {173, 220, 48},
                               {253, 231, 37}},
        [WM_PALETTE_SIGNED] = {{33, 102, 172},
                               {67, 147, 195},
                               {146, 197, 222},
                               {209, 229, 240},
                               {247, 247, 247},
                               {253, 219, 199},
                               {244, 165, 130},
                               {214, 96, 77},
                               {178, 24, 43}},
    };
    const double place = fmin(fmax(share, 0), 1) * (STOPS - 1);
    const int below = WM_MIN((int)place, STOPS - 2);
    return wm_colour_mix(stops[palette][below], stops[palette][below + 1], place - below);
}
