#include "compute/formula/time/search.h"

/* Intervals overestimate wherever the time appears twice, and some questions they cannot settle however narrow they
 * are, such as whether sin(2*time) < 2*sin(time)*cos(time). So after CAREFUL_PROBES a search stops where it has got to.
 * If that is too small a share of the span, it lowers its standards and goes on. */
enum { CAREFUL_PROBES = 400, MOST_PROBES = 4000 };

/* A walk through time, in strides that halve when one cannot be settled and double when two in a row have been. */
typedef struct {
    const wm_time_search *search;
    double start, limit;
    double at, next; /* all is settled up to the first, and the latest probe reaches to the second */
    double stride;
    bool was_halved;
    int probes;
} walk;

static wm_time_probe probe_ahead(walk *w)
{
    w->next = w->stride >= w->limit - w->at ? w->limit : fmax(w->at + w->stride, nextafter(w->at, INFINITY));
    w->probes++;
    return wm_time_probe_over(w->search->probe, w->at, w->next, w->search->room);
}

static bool is_at_last_bit(const walk *w)
{
    return w->next <= nextafter(w->at, INFINITY);
}

static void advance(walk *w)
{
    w->stride = (w->next - w->at) * (w->was_halved ? 1 : 2);
    w->was_halved = false;
    w->at = w->next;
}

static void halve(walk *w)
{
    w->stride = (w->next - w->at) / 2;
    w->was_halved = true;
}

static bool has_covered(const walk *w, double share)
{
    return w->at - w->start > share * w->search->end;
}

double wm_time_search_jump(const wm_time_search *search, double from, double to, bool *jumps)
{
    walk w = {search, from, to, from, .stride = to - from};
    *jumps = false;
    while (w.at < to && !(w.probes == CAREFUL_PROBES && has_covered(&w, 1e-5)) &&
           !(w.probes > MOST_PROBES && w.at > from)) {
        const wm_time_probe probe = probe_ahead(&w);
        *jumps = probe.has_jumped && is_at_last_bit(&w);
        if (*jumps)
            break;
        const bool is_trusted = w.probes > CAREFUL_PROBES && !probe.condition_differs;
        if (is_at_last_bit(&w) || is_trusted || !(probe.may_jump || probe.has_jumped))
            advance(&w);
        else
            halve(&w);
    }
    return w.at;
}

/* The rises and falls that a walk has passed. A leg is one of them, and ends once the value has come back from the
 * furthest that it got by more than is negligible. */
typedef struct {
    int direction;                /* of this leg: 1, -1, or 0 before the first */
    double origin;                /* the value at which it began */
    double furthest, furthest_at; /* the value and the time */
    int turns;
    double first_turn_at, first_leg;
} course;

static void follow(course *c, double time, double value, double negligible)
{
    const double change = value - c->furthest;
    if (change * c->direction <= 0 && fabs(change) <= negligible)
        return;
    if (change * c->direction < 0) {
        if (c->turns++ == 0) {
            c->first_turn_at = c->furthest_at;
            c->first_leg = fabs(c->furthest - c->origin);
        }
        c->origin = c->furthest;
    }
    c->direction = change > 0 ? 1 : -1;
    c->furthest = value;
    c->furthest_at = time;
}

/* Whether the value moves one way only, but for what is negligible. */
static bool is_monotonic(const wm_time_probe *probe, double length, double negligible)
{
    return probe->high - probe->low <= negligible || -probe->least_slope * length <= negligible ||
           probe->greatest_slope * length <= negligible;
}

double wm_time_search_turn(const wm_time_search *search, double from, double to, double negligible)
{
    walk w = {search, from, to, from, .stride = to - from};
    course c = {0};
    double may_miss = negligible;
    while (w.at < to && c.turns < 2 && !(w.probes >= CAREFUL_PROBES && has_covered(&w, 1e-3))) {
        const wm_time_probe probe = probe_ahead(&w);
        if (!isfinite(probe.first) || !isfinite(probe.last))
            return w.next; /* where asking for the value will name the fault */
        if (w.probes == 1)
            c.origin = c.furthest = probe.first;
        if (w.probes > CAREFUL_PROBES)
            may_miss *= 1.05;
        if (is_monotonic(&probe, w.next - w.at, may_miss) || is_at_last_bit(&w) || w.probes > MOST_PROBES) {
            follow(&c, w.next, probe.last, negligible);
            advance(&w);
        } else {
            halve(&w);
        }
    }
    /* One turn near either end is no surprise, since the ends then differ by most of the longer leg. */
    const double last_leg = fabs(c.furthest - c.origin);
    const bool is_plain =
        c.turns == 0 || (c.turns == 1 && 2 * fmin(c.first_leg, last_leg) <= fmax(c.first_leg, last_leg));
    return is_plain ? w.at : c.first_turn_at;
}

enum { FIRST_PIECES = 16, MOST_PIECES = 256 };

/* A part of the span, and bounds on the values in it. */
typedef struct {
    double from, to, low, high;
} piece;

typedef struct {
    const wm_time_search *search;
    double least, greatest;
    piece pieces[MOST_PIECES];
    size_t count;
} survey;

/* How far beyond the values met so far the piece may go. */
static double promise_of(const survey *s, const piece *p)
{
    return fmax(p->high - s->greatest, s->least - p->low);
}

/* The piece with the most promise, or with `sign` -1 the least. Ties go to the narrowest, or the widest. */
static size_t rank_pieces(const survey *s, int sign)
{
    size_t best = 0;
    for (size_t i = 1; i < s->count; i++) {
        const piece *a = &s->pieces[i], *b = &s->pieces[best];
        const double mine = sign * promise_of(s, a), theirs = sign * promise_of(s, b);
        if (mine > theirs || (mine == theirs && sign * (a->to - a->from) < sign * (b->to - b->from)))
            best = i;
    }
    return best;
}

static void add_piece(survey *s, double from, double to)
{
    const wm_time_probe probe = wm_time_probe_over(s->search->probe, from, to, s->search->room);
    const double ends[] = {probe.first, probe.last};
    for (int i = 0; i < 2; i++) {
        s->least = isfinite(ends[i]) ? fmin(s->least, ends[i]) : s->least;
        s->greatest = isfinite(ends[i]) ? fmax(s->greatest, ends[i]) : s->greatest;
    }
    const bool is_monotonic = !probe.may_jump && (probe.least_slope >= 0 || probe.greatest_slope <= 0);
    if (is_monotonic || to - from <= 0x1p-52 * s->search->end || !(isfinite(probe.first) || isfinite(probe.last)))
        return;
    const size_t place = s->count < MOST_PIECES ? s->count++ : rank_pieces(s, -1);
    s->pieces[place] =
        (piece){from, to, isnan(probe.low) ? -INFINITY : probe.low, isnan(probe.high) ? INFINITY : probe.high};
}

/* Branch and bound, until no piece could widen the range by a hundredth. */
void wm_time_search_extremes(const wm_time_search *search, size_t probes, double *least, double *greatest)
{
    survey s = {search, INFINITY, -INFINITY};
    for (int i = 0; i < FIRST_PIECES; i++)
        add_piece(&s, search->end * i / FIRST_PIECES, search->end * (i + 1) / FIRST_PIECES);
    for (size_t used = FIRST_PIECES; used < probes && s.count > 0; used += 2) {
        const size_t best = rank_pieces(&s, 1);
        const piece p = s.pieces[best];
        if (promise_of(&s, &p) <= (s.greatest - s.least) / 100)
            break;
        s.pieces[best] = s.pieces[--s.count];
        const double middle = p.from + (p.to - p.from) / 2;
        add_piece(&s, p.from, middle);
        add_piece(&s, middle, p.to);
    }
    *least = s.least <= s.greatest ? s.least : 0;
    *greatest = s.least <= s.greatest ? s.greatest : 0;
}
