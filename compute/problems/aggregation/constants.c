#include "compute/problems/aggregation/constants.h"

static wm_status check_order(const char *name, int64_t order, size_t lengths, wm_error *err)
{
    if ((size_t)order <= lengths)
        return WM_OK;
    return wm_fail(err, WM_INVALID_INPUT, name, "must be at most the largest length, %zu, not %lld", lengths,
                   (long long)order);
}

wm_status wm_constants_check(const wm_constants *constants, size_t lengths, const wm_array *concentrations,
                             wm_error *err)
{
    WM_TRY(check_order("n_c", constants->n_c.integer, lengths, err));
    WM_TRY(check_order("n_2", constants->n_2.integer, lengths, err));
    if (!concentrations)
        return WM_OK;

    const double *c = concentrations->data;
    const size_t columns = concentrations->shape[concentrations->rank - 1], count = wm_array_count(concentrations);
    const size_t shortest = (size_t)constants->n_c.integer;
    for (size_t row = 0; row < count; row += columns)
        for (size_t length = 2; length < shortest && length <= columns; length++)
            if (c[row + length - 1] != 0)
                return wm_fail(err, WM_INVALID_INPUT, "concentrations",
                               "%s must be 0, because nothing of length %zu exists when n_c is %zu",
                               wm_array_place_phrase(concentrations, row + length - 1).text, length, shortest);
    return WM_OK;
}

/* A `k_2` of 0 is a control that the user meant, so it earns no warning. */
wm_status wm_constants_warn(wm_run *run, const wm_constants *constants, wm_error *err)
{
    static const char WHY[] = "has no effect without k_2, since it concerns only secondary nucleation";
    if (!constants->k_2.given && constants->saturation.given)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "saturation", "%s", WHY));
    if (!constants->k_2.given && constants->n_2.given)
        WM_TRY(wm_run_warn(run, err, WM_WARN_NO_EFFECT, "n_2", "%s", WHY));
    return WM_OK;
}

double wm_listed(const wm_value *value, size_t set)
{
    return value->kind == WM_ARRAY ? ((const double *)value->array.data)[set] : value->real;
}

wm_kinetics wm_constants_kinetics(const wm_constants *constants, size_t lengths, size_t set)
{
    return (wm_kinetics){.k_n = wm_listed(&constants->k_n, set),
                         .k_2 = wm_listed(&constants->k_2, set),
                         .k_plus = wm_listed(&constants->k_plus, set),
                         .k_off = wm_listed(&constants->k_off, set),
                         .k_minus = wm_listed(&constants->k_minus, set),
                         .k_join = wm_listed(&constants->k_join, set),
                         .saturation = constants->saturation.given ? wm_listed(&constants->saturation, set) : INFINITY,
                         .n_c = (int)constants->n_c.integer,
                         .n_2 = (int)constants->n_2.integer,
                         .lengths = (int)lengths};
}
