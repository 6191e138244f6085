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
    if (constants->k_join.real > 0)
        return wm_fail(err, WM_INVALID_INPUT, "k_join", "joining is not supported yet; it must be 0");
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

wm_kinetics wm_constants_kinetics(const wm_constants *constants, size_t lengths)
{
    return (wm_kinetics){.k_n = constants->k_n.real,
                         .k_2 = constants->k_2.real,
                         .k_plus = constants->k_plus.real,
                         .k_off = constants->k_off.real,
                         .k_minus = constants->k_minus.real,
                         .saturation = constants->saturation.given ? constants->saturation.real : INFINITY,
                         .n_c = (int)constants->n_c.integer,
                         .n_2 = (int)constants->n_2.integer,
                         .lengths = (int)lengths};
}
