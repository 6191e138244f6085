/* How far a chosen step may go without passing over a pulse that some cell meets at a time of its own. A step that ends
 * inside the pulse is enough, since the estimate of its error then sees it. */
#include "compute/problems/stencil/job.h"

/* A peak counts if it passes both ends of a step by this share of its term's size there, or by so many times the
 * tolerance. One that fits between two stages lasts for about a hundredth of the span at most. */
static const double NOTICED_SHARE = 0.1, NOTICED_TOLERANCES = 1000;

/* Bounds that are only too wide shrink with the step. A real peak keeps this share of its height in one half. */
static const double KEPT_SHARE = 0.6;

/* As a share of the span. */
static const double BRIEFEST_PULSE = 1e-12;

typedef struct {
    wm_pulse_totals terms[WM_MOST_PULSE_TERMS];
    double noticed_share;
    bool hides_any;
} view;

static bool hides(const view *v, int term)
{
    return v->terms[term].hidden > v->noticed_share * v->terms[term].size;
}

static wm_status look(wm_stencil_job *job, wm_engine *engine, double from, double to, view *v, wm_error *err)
{
    double totals[WM_MOST_GRIDS] = {0};
    job->scalars[WM_SCALAR_SINCE] = job->time;
    job->scalars[WM_SCALAR_UNTIL] = to;
    WM_TRY(wm_stencil_take(job, engine, &job->rule->pulses, (wm_stencil_pass){from, 1}, err));
    WM_TRY(wm_stencil_collect(job, engine, totals, err));
    memcpy(v->terms, totals, sizeof v->terms);
    v->noticed_share = fmin(NOTICED_SHARE, NOTICED_TOLERANCES * job->in->tolerance.real);
    v->hides_any = false;
    for (int term = 0; term < WM_MOST_PULSE_TERMS; term++)
        v->hides_any |= hides(v, term);
    return WM_OK;
}

/* Whether a peak or a dip that the whole hides shows in this half, at its ends or between them. */
static bool has_peak(const view *half, const view *whole)
{
    for (int term = 0; term < WM_MOST_PULSE_TERMS; term++) {
        const wm_pulse_totals part = half->terms[term], all = whole->terms[term];
        const double shown = fmax(fmax(part.size - all.size, part.change - all.change), 0);
        if (hides(whole, term) && part.hidden + shown > KEPT_SHARE * all.hidden)
            return true;
    }
    return false;
}

/* By bisection, towards the first peak. Bounds on a comparison of two things that move together may never narrow. Even
 * the briefest step then seems to hide a peak in each half, and the search is of no use. */
wm_status wm_stencil_stop_at_pulse(wm_stencil_job *job, wm_engine *engine, double *end, wm_error *err)
{
    view whole, halves[2];
    double from = job->time, to = *end, stop = *end;
    WM_TRY(look(job, engine, from, to, &whole, err));
    while (whole.hides_any) {
        const double middle = from + (to - from) / 2;
        WM_TRY(look(job, engine, from, middle, &halves[0], err));
        WM_TRY(look(job, engine, middle, to, &halves[1], err));
        if (!has_peak(&halves[0], &whole) && !has_peak(&halves[1], &whole))
            break;
        if (to - from < BRIEFEST_PULSE * job->in->t_end.real) {
            stop = from == job->time && halves[0].hides_any && halves[1].hides_any ? *end : stop;
            break;
        }
        const bool is_later = !halves[0].hides_any;
        stop = is_later || from == job->time ? middle : from;
        *(is_later ? &from : &to) = middle;
        whole = halves[is_later];
    }
    *end = stop;
    return WM_OK;
}
