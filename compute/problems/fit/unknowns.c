#include "compute/problems/fit/unknowns.h"

#include "compute/formula/interpreter.h"
#include "compute/formula/random.h"

static const double LEAST_SHARE_OF_HIGH = 1e-6;

/* The formulas' own functions, since the C library's may round otherwise on another machine. */
static double logarithm(double x)
{
    return wm_op_value(WM_OP_LN, x, 0, 0);
}

double wm_fit_stepped(const wm_fit_unknown *unknown, double value, double step)
{
    const double change = step * unknown->width;
    return unknown->is_logarithmic ? value * wm_op_value(WM_OP_EXP, change, 0, 0) : value + change;
}

double wm_fit_step_between(const wm_fit_unknown *unknown, double from, double to)
{
    return (unknown->is_logarithmic ? logarithm(to / from) : to - from) / unknown->width;
}

static double at_share(const wm_fit_unknown *unknown, double share)
{
    return fmin(wm_fit_stepped(unknown, unknown->low, share * unknown->span / unknown->width), unknown->high);
}

/* A bound of 0 often means only that a rate is positive, and says nothing of its size. */
static double at_share_of_decades(const wm_fit_unknown *unknown, double share)
{
    return unknown->high * wm_op_value(WM_OP_POWER, LEAST_SHARE_OF_HIGH, 1 - share, 0);
}

static double cell_of(const wm_table *table, const char *name, size_t row, double otherwise)
{
    const wm_column *column = wm_table_column(table, name);
    return column ? wm_array_get(&column->numbers, row) : otherwise;
}

static wm_status read_unknown(wm_fit_unknown *u, const wm_fit_input *in, size_t row, wm_error *err)
{
    const wm_table *table = &in->unknowns.table;
    *u = (wm_fit_unknown){in->unknown_names.texts.items[row], (uint32_t)row, .low = cell_of(table, "low", row, NAN),
                          .high = cell_of(table, "high", row, NAN)};
    if (!(u->low < u->high))
        return wm_fail(
            err, WM_INVALID_INPUT, "unknowns",
            "for %.60s, low is %.15g, which is not below high, %.15g; to hold it at one value, give it that in "
            "the model and leave it out here",
            u->name, u->low, u->high);
    u->is_logarithmic = u->low > 0;
    u->span = u->is_logarithmic ? logarithm(u->high / u->low) : u->high - u->low;
    if (!isfinite(u->span))
        return wm_fail(err, WM_INVALID_INPUT, "unknowns", "the bounds of %.60s are too far apart to search between",
                       u->name);
    u->width = u->is_logarithmic ? fmin(u->span, 1) : u->span;
    const double given = cell_of(table, "start", row, NAN),
                 own = ((const wm_fit_product *)in->compiled.product)->own_values[row];
    u->first = given >= u->low && given <= u->high ? given : own >= u->low && own <= u->high ? own : at_share(u, 0.5);
    return WM_OK;
}

wm_status wm_fit_unknowns_of(wm_fit_unknowns *unknowns, const wm_fit_input *in, wm_error *err)
{
    const wm_table *table = &in->unknowns.table;
    unknowns->count = (int)table->rows;
    unknowns->each = 0;
    for (size_t row = 0; row < table->rows; row++)
        unknowns->each += cell_of(table, "each", row, 0) > 0;
    for (size_t row = 0, own = 0, shared = (size_t)unknowns->each; row < table->rows; row++)
        WM_TRY(read_unknown(&unknowns->items[cell_of(table, "each", row, 0) > 0 ? own++ : shared++], in, row, err));
    return WM_OK;
}

void wm_fit_spread_starts(const wm_fit_unknowns *unknowns, size_t starts, uint64_t seed, double *values)
{
    const size_t stride = (size_t)unknowns->count;
    for (size_t j = 0; j < stride; j++) {
        const wm_fit_unknown *u = &unknowns->items[j];
        const uint64_t key = wm_split_mix(seed, u->row);
        double *spread = values + stride + j;
        values[j] = u->first;

        /* Fisher and Yates's shuffle, done as the values are made. */
        for (size_t i = 0; i + 1 < starts; i++) {
            const size_t other = wm_split_mix(key, 2 * i) % (i + 1);
            spread[i * stride] = other < i ? spread[other * stride] : 0;
            spread[other * stride] = ((double)i + wm_random_share(key, 2 * i + 1)) / (double)(starts - 1);
        }
        for (size_t i = 0; i + 1 < starts; i++)
            spread[i * stride] = (u->low == 0 && i % 2 ? at_share_of_decades : at_share)(u, spread[i * stride]);
    }
}
