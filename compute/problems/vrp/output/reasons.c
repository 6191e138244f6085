#include "compute/problems/vrp/output/reasons.h"

#include "compute/problems/vrp/output/orders.h"

/* Work is counted in tests of a type's skills or capacity, of a few nanoseconds each. A shipment may spend a share of
 * what is left, so the first, which messages name, are judged in full. */
enum { VISIT_WORK = 32, LEAST_ALLOWANCE = 64 * VISIT_WORK, SHARES = 32, WORK_BETWEEN_YIELDS = 1 << 20 };
static const int64_t ALL_WORK = 1000000000, QUICK_WORK = 100000000;

const char *const wm_reason_names[WM_REASON_COUNT] = {"capacity", "time", "skills", "unreachable", "fleet", "prize"};

typedef struct {
    wm_run *run;
    const wm_day *day;
    const wm_timetabler *timetabler;
    wm_orders orders;
    wm_visit *visits;
    int32_t *suited; /* the types that are worth following through the shipment in hand */
    int suited_count;
    int32_t *needy; /* a stop of that shipment for each set of skills that it needs */
    int needy_count;
    int32_t *needed_by; /* for each set of skills: the root, plus 1, of the last shipment that needed it */
    bool has_open_routes;
    int64_t work, last_yield;
} judge;

wm_reason wm_verdict_reason(const wm_day *day, const wm_verdict *verdict)
{
    const wm_route_rule rule = verdict->breach.rule;
    if (rule == WM_RULE_NONE)
        return isfinite(day->stops[verdict->stop].prize) ? WM_REASON_PRIZE : WM_REASON_FLEET;
    return rule == WM_RULE_SKILLS         ? WM_REASON_SKILLS
           : rule <= WM_RULE_CAPACITY_3   ? WM_REASON_CAPACITY
           : rule <= WM_RULE_MAX_DISTANCE ? WM_REASON_UNREACHABLE
                                          : WM_REASON_TIME;
}

static wm_status open_judge(judge *j, wm_run *run, const wm_timetabler *timetabler, wm_error *err)
{
    const wm_day *day = timetabler->day;
    *j = (judge){run, day, timetabler,
                 .needed_by = wm_arena_zeros(&run->arena, (size_t)day->skill_sets, sizeof(int32_t), err)};
    if (!j->needed_by)
        return WM_UNAVAILABLE;
    WM_TRY_ALLOC(&run->arena, j->needy, day->skill_sets, err);
    WM_TRY_ALLOC(&run->arena, j->visits, day->rows + WM_MOST_OTHER_VISITS, err);
    WM_TRY_ALLOC(&run->arena, j->suited, day->type_count, err);
    for (int type = 0; type < day->type_count; type++)
        j->has_open_routes |= day->types[type].count > 0 && day->types[type].end == WM_NO_STOP;
    return wm_orders_open(&j->orders, day, &run->arena, err);
}

static wm_status yield_if_due(judge *j, wm_error *err)
{
    if (j->work - j->last_yield < WORK_BETWEEN_YIELDS)
        return WM_OK;
    j->last_yield = j->work;
    return wm_run_yield(j->run, err);
}

/* Keeps the breach that is closest to none: that of the latest rule, and by the least margin. */
static void keep_closest(wm_verdict *verdict, wm_breach breach)
{
    const wm_breach *best = &verdict->breach;
    verdict->is_narrowed |= best->rule != WM_RULE_NONE && best->rule != breach.rule;
    if (breach.rule > best->rule ||
        (breach.rule == best->rule && breach.value - breach.limit < best->value - best->limit))
        verdict->breach = breach;
}

/* Lists the shipment's skills, and sets `least_load` to what is aboard at some time whatever the order: the first
 * stop's delivery, all that is collected at one stop, or all the pickups. */
static void list_needs(judge *j, double *least_load)
{
    const int32_t root = j->orders.stops[0];
    double pickups[WM_LOAD_KINDS] = {0};
    j->needy_count = 0;
    for (int i = 0; i < j->orders.count; i++) {
        const int32_t row = j->orders.stops[i];
        const wm_vrp_stop *stop = &j->day->stops[row];
        if (j->needed_by[stop->skills] != root + 1)
            j->needy[j->needy_count++] = row;
        j->needed_by[stop->skills] = root + 1;
        for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
            pickups[kind] += stop->pickup[kind];
            const double here = fmax(stop->load[kind], j->timetabler->collected[row][kind]);
            least_load[kind] = fmax(least_load[kind], fmax(here, pickups[kind]));
        }
    }
}

/* A rule that this type breaks in any order of the shipment. */
static wm_breach unsuitability(const judge *j, int32_t type, const double *least_load)
{
    const wm_vehicle_type *vehicle = &j->day->types[type];
    for (int i = 0; i < j->needy_count; i++)
        if (!wm_type_has_skills(j->day, type, j->needy[i]))
            return (wm_breach){WM_RULE_SKILLS, .stop = j->needy[i]};
    if (j->orders.count > vehicle->max_stops)
        return (wm_breach){WM_RULE_MAX_STOPS, j->orders.count, vehicle->max_stops};
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        if (!wm_is_within_limit(least_load[kind], vehicle->capacity[kind]))
            return (wm_breach){(wm_route_rule)(WM_RULE_CAPACITY + kind), least_load[kind], vehicle->capacity[kind]};
    return (wm_breach){WM_RULE_NONE};
}

static void list_suited_types(judge *j, wm_verdict *verdict)
{
    double least_load[WM_LOAD_KINDS] = {0};
    list_needs(j, least_load);
    j->suited_count = 0;
    for (int32_t type = 0; type < j->day->type_count; type++) {
        if (j->day->types[type].count == 0)
            continue;
        const wm_breach breach = unsuitability(j, type, least_load);
        if (breach.rule == WM_RULE_NONE)
            j->suited[j->suited_count++] = type;
        else
            keep_closest(verdict, breach);
    }
    j->work += (int64_t)j->day->type_count * j->needy_count;
}

static wm_breach follow(judge *j, int32_t type, int32_t break_after)
{
    const wm_vrp_route route = {type, 0, j->orders.count, break_after};
    j->work += (int64_t)(route.count + 2) * VISIT_WORK;
    return wm_timetable_make(j->timetabler, route, j->orders.stops, j->visits).breach;
}

/* A break mends nothing but the lack of one, so only then are its places tried. */
static wm_breach try_type(judge *j, int32_t type, int64_t work_limit)
{
    const wm_breach breach = follow(j, type, WM_NO_BREAK);
    for (int32_t place = 0; breach.rule == WM_RULE_BREAK && place <= j->orders.count && j->work < work_limit; place++)
        if (follow(j, type, place).rule == WM_RULE_NONE)
            return (wm_breach){WM_RULE_NONE};
    return breach;
}

/* Whether the matrix gives the stop no way in, or no way out when every route must end at a depot. */
static bool is_cut_off(judge *j, int32_t stop)
{
    bool has_way_in = false, has_way_out = j->has_open_routes;
    for (int32_t other = 0; other < j->day->rows && !(has_way_in && has_way_out); other++, j->work += 4) {
        has_way_in = has_way_in || (other != stop && isfinite(wm_vrp_way_length(j->day, other, stop)));
        has_way_out = has_way_out || (other != stop && isfinite(wm_vrp_way_length(j->day, stop, other)));
    }
    return !has_way_in || !has_way_out;
}

/* Whether a shipment that fails alone on this rule fails in company too. Other stops add no room. They may give a place
 * for the break, and with a matrix or with rounding they may make a way shorter. */
static bool holds_in_company(const wm_day *day, wm_route_rule rule)
{
    const bool direct_is_shortest = !day->distances && day->metric.rounding == WM_UNROUNDED;
    return rule <= WM_RULE_CAPACITY_3 || (direct_is_shortest && rule != WM_RULE_BREAK);
}

static wm_verdict judge_shipment(judge *j, int32_t root)
{
    wm_verdict verdict = {root};
    wm_orders_begin(&j->orders, root);
    list_suited_types(j, &verdict);
    if (j->suited_count == 0) {
        verdict.is_certain = true;
        return verdict;
    }
    const int64_t work_limit = j->work + WM_MAX((ALL_WORK - j->work) / SHARES, LEAST_ALLOWANCE);
    do {
        for (int i = 0; i < j->suited_count && j->work < work_limit; i++) {
            const wm_breach breach = try_type(j, j->suited[i], work_limit);
            if (breach.rule == WM_RULE_NONE)
                return (wm_verdict){root};
            keep_closest(&verdict, breach);
        }
    } while (j->work < work_limit && wm_orders_next(&j->orders));
    const bool tried_all = j->work < work_limit && wm_orders_are_all(&j->orders);
    verdict.is_certain = tried_all && holds_in_company(j->day, verdict.breach.rule);
    for (int i = 0; i < j->orders.count && verdict.breach.rule == WM_RULE_FORBIDDEN_WAY && !verdict.is_certain; i++)
        verdict.is_certain = is_cut_off(j, j->orders.stops[i]);
    return verdict;
}

/* The same, with the work of ordering a large shipment counted, and a pause if one is due. */
static wm_status judge_in_turn(judge *j, int32_t root, wm_verdict *verdict, wm_error *err)
{
    *verdict = judge_shipment(j, root);
    j->work += (int64_t)j->orders.count * WM_MIN(j->orders.count, 1000) * VISIT_WORK / 4;
    return yield_if_due(j, err);
}

wm_status wm_vrp_judge(wm_run *run, const wm_timetabler *timetabler, const int32_t *stops, int count,
                       wm_verdict **verdicts, wm_error *err)
{
    judge j;
    int32_t *place_of; /* of each root, in `stops` */
    WM_TRY(open_judge(&j, run, timetabler, err));
    WM_TRY_ALLOC(&run->arena, place_of, j.day->rows, err);
    WM_TRY_ALLOC(&run->arena, *verdicts, count, err);
    for (int i = 0; i < count; i++) {
        place_of[stops[i]] = i;
        if (j.day->stops[stops[i]].root == stops[i])
            WM_TRY(judge_in_turn(&j, stops[i], &(*verdicts)[i], err));
    }
    for (int i = 0; i < count; i++) {
        (*verdicts)[i] = (*verdicts)[place_of[j.day->stops[stops[i]].root]];
        (*verdicts)[i].stop = stops[i];
    }
    return WM_OK;
}

static int32_t next_required(const wm_day *day, int32_t stop)
{
    while (stop != WM_NO_STOP && isfinite(day->stops[stop].prize))
        stop = day->stops[stop].next_in_shipment;
    return stop;
}

wm_status wm_vrp_find_hopeless(wm_run *run, const wm_timetabler *timetabler, wm_verdict **verdicts, int *count,
                               wm_error *err)
{
    const wm_day *day = timetabler->day;
    judge j;
    WM_TRY(open_judge(&j, run, timetabler, err));
    WM_TRY_ALLOC(&run->arena, *verdicts, day->rows, err);
    *count = 0;
    for (int32_t root = 0; root < day->rows && j.work < QUICK_WORK; root++) {
        if (day->stops[root].is_depot || day->stops[root].root != root || next_required(day, root) == WM_NO_STOP)
            continue;
        wm_verdict verdict;
        WM_TRY(judge_in_turn(&j, root, &verdict, err));
        for (verdict.stop = next_required(day, root); verdict.is_certain && verdict.stop != WM_NO_STOP;
             verdict.stop = next_required(day, day->stops[verdict.stop].next_in_shipment))
            (*verdicts)[(*count)++] = verdict;
    }
    return WM_OK;
}

double wm_vrp_judge_bytes(const wm_day *day)
{
    const double each_row = sizeof(wm_visit) + sizeof(wm_verdict) + 2 * sizeof(int32_t) + sizeof(bool);
    return (day->rows + WM_MOST_OTHER_VISITS) * each_row + (day->type_count + 2.0 * day->skill_sets) * sizeof(int32_t);
}
