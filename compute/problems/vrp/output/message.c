#include "compute/problems/vrp/output/message.h"

#include <float.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NAMED = 8, MOST_NAMED_OF_MANY = 4, LONGEST_NAME = 48 };

typedef struct {
    char text[64];
} words;

/* Text with room to grow well past a message's length. */
typedef struct {
    char text[2048];
    size_t size;
} draft;

static const char *const kind_suffixes[WM_LOAD_KINDS] = {"", "_2", "_3"};

/* A total that the required stops need, and that is more than the whole fleet has. */
typedef struct {
    enum { ENOUGH, SHORT_FOR_LOADS, SHORT_FOR_PICKUPS, SHORT_FOR_STOPS } of;
    int kind; /* of load */
    double needed, available;
} shortage;

/* What a message says. */
typedef struct {
    const wm_day *day;
    wm_left_out left_out;
    int required;
    bool lacks_vehicles, is_certain;
    shortage shortage;
    const wm_verdict *named[MOST_NAMED];
    bool is_explained[MOST_NAMED];
    int named_count;
} outline;

__attribute__((format(printf, 2, 3))) static void add(draft *d, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(d->text + d->size, sizeof d->text - d->size, format, args);
    va_end(args);
    d->size += strlen(d->text + d->size);
}

void wm_write_clock(char text[WM_CLOCK_BYTES], double minutes)
{
    const long long whole = llround(fmin(minutes, 1e18));
    snprintf(text, WM_CLOCK_BYTES, "%lld:%02lld", whole / 60, whole % 60);
}

static bool is_required(const wm_day *day, int32_t stop)
{
    return !isfinite(day->stops[stop].prize);
}

static words name_of(const wm_day *day, int32_t stop)
{
    const char *name = day->names.count ? day->names.items[stop] : "";
    size_t length = WM_MIN(strlen(name), LONGEST_NAME);
    while (length > 0 && ((unsigned char)name[length] & 0xC0) == 0x80) /* inside a character */
        length--;
    words w;
    if (*name)
        snprintf(w.text, sizeof w.text, "\"%.*s%s\"", (int)length, name, name[length] ? "..." : "");
    else
        snprintf(w.text, sizeof w.text, "stop %d", stop);
    return w;
}

/* How the verdict on one stop refers to a row. Optional stops are never named, lest they seem to be the trouble. */
static words mention(const wm_day *day, const wm_verdict *v, int32_t row)
{
    if (row == v->stop)
        return (words){"it"};
    return day->stops[row].is_depot || is_required(day, row) ? name_of(day, row) : (words){"a stop joined to it"};
}

/* With as many digits as it takes to tell it from `other`. */
static words figure(double value, double other)
{
    words w, o;
    for (int digits = 6; digits <= 15; digits += 3) {
        snprintf(w.text, sizeof w.text, "%.*g", digits, value);
        snprintf(o.text, sizeof o.text, "%.*g", digits, other);
        if (strcmp(w.text, o.text) != 0 && !strstr(w.text, "e+"))
            break;
    }
    return w;
}

/* A breach's value or limit, as a time of day. The value is rounded up and the limit down, so they never look equal. */
static words time_of(const wm_day *day, double time, double other)
{
    words w = figure(time, other);
    if (day->has_clock_times)
        wm_write_clock(w.text, time > other ? ceil(time * (1 - DBL_EPSILON * 1024)) : floor(time));
    return w;
}

/* A place that is days away has most likely had its latitude and longitude swapped, or been put at 0, 0. */
static bool is_misplaced(const wm_day *day, const wm_breach *b)
{
    const double minutes_in_a_day = 24 * 60;
    return wm_metric_on_globe(day->metric) && !day->distances && b->value > b->limit + minutes_in_a_day;
}

static void explain_time(draft *d, const wm_day *day, const wm_verdict *v, const char *vehicle)
{
    const wm_breach *b = &v->breach;
    const words value = time_of(day, b->value, b->limit), limit = time_of(day, b->limit, b->value);
    if (b->rule == WM_RULE_WINDOW && day->stops[b->stop].earliest >= b->value) {
        add(d, "%s opens at %s, but closes at %s", mention(day, v, b->stop).text, value.text, limit.text);
        return;
    }
    if (b->rule == WM_RULE_WINDOW)
        add(d, "no %s can be %s%s before %s, and it closes at %s", vehicle, b->stop == v->stop ? "there" : "at ",
            b->stop == v->stop ? "" : mention(day, v, b->stop).text, value.text, limit.text);
    else if (b->rule == WM_RULE_SHIFT)
        add(d, "the trip would end at %s, and the shift ends at %s", value.text, limit.text);
    else if (b->rule == WM_RULE_MAX_DURATION)
        add(d, "the trip takes %s%s, and max_duration is %s", figure(b->value, b->limit).text,
            day->has_clock_times ? " minutes" : "", figure(b->limit, b->value).text);
    else
        add(d, "the trip leaves no room for a break that begins by %s", limit.text);
    if (is_misplaced(day, b))
        add(d, "; check its coordinates and the depot's");
}

static void explain(draft *d, const wm_day *day, const wm_verdict *v)
{
    const wm_breach *b = &v->breach;
    const wm_vrp_stop *stop = &day->stops[v->stop];
    const bool is_joined = stop->after != WM_NO_STOP || stop->next_in_shipment != WM_NO_STOP;
    const char *vehicle = v->is_narrowed ? "suitable vehicle" : "vehicle";
    const words value = figure(b->value, b->limit), limit = figure(b->limit, b->value);
    if (b->rule == WM_RULE_NONE) {
        add(d, v->is_certain ? "there are no vehicles" : "it fits alone, but not with the other stops");
    } else if (b->rule == WM_RULE_SKILLS) {
        add(d, "no vehicle has all that %s needs", is_joined ? "its shipment" : "it");
    } else if (b->rule == WM_RULE_MAX_STOPS) {
        add(d, "it takes %s stop%s, and no %s may make more than %s", value.text, is_joined ? "s" : "", vehicle,
            limit.text);
    } else if (b->rule <= WM_RULE_CAPACITY_3) {
        const int kind = (int)b->rule - WM_RULE_CAPACITY;
        add(d, "its %s%s of %s is more than any %s's %s",
            is_joined                               ? "shipment's load"
            : stop->pickup[kind] > stop->load[kind] ? "pickup"
                                                    : "load",
            kind_suffixes[kind], value.text, vehicle, limit.text);
    } else if (b->rule == WM_RULE_FORBIDDEN_WAY) {
        add(d, "there is no way from %s to %s", mention(day, v, b->from).text, mention(day, v, b->stop).text);
    } else if (b->rule == WM_RULE_MAX_DISTANCE) {
        add(d, "the trip is %s long, and max_distance is %s", value.text, limit.text);
    } else {
        explain_time(d, day, v, vehicle);
    }
}

/* A load that is collected on the way does not count, since its room can be used again. */
static double need_of(const wm_day *day, int32_t row, const shortage *s)
{
    const wm_vrp_stop *stop = &day->stops[row];
    if (stop->is_depot || !is_required(day, row))
        return 0;
    if (s->of == SHORT_FOR_LOADS)
        return stop->after == WM_NO_STOP ? stop->load[s->kind] : 0;
    return s->of == SHORT_FOR_PICKUPS ? stop->pickup[s->kind] : 1;
}

/* Fills in the totals. The fleet is short only if it still would be without the stops that it cannot serve alone. */
static bool is_short(const outline *o, shortage *s)
{
    const wm_day *day = o->day;
    for (int32_t row = 0; row < day->rows; row++)
        s->needed += need_of(day, row, s);
    double ruled_out = 0;
    for (const wm_verdict *v = o->left_out.verdicts; v < o->left_out.verdicts + o->left_out.count; v++)
        ruled_out += v->breach.rule == WM_RULE_NONE ? 0 : need_of(day, v->stop, s);
    for (const wm_vehicle_type *type = day->types; type < day->types + day->type_count; type++) {
        if (type->count >= day->rows) /* the day keeps no larger count, so the total is not known */
            return false;
        if (type->count > 0)
            s->available += type->count * (s->of == SHORT_FOR_STOPS ? type->max_stops : type->capacity[s->kind]);
    }
    return !wm_is_within_limit(s->needed - ruled_out, s->available);
}

static shortage find_shortage(const outline *o)
{
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++) {
        shortage loads = {SHORT_FOR_LOADS, kind}, pickups = {SHORT_FOR_PICKUPS, kind};
        if (is_short(o, &loads))
            return loads;
        if (is_short(o, &pickups))
            return pickups;
    }
    shortage stops = {SHORT_FOR_STOPS};
    return is_short(o, &stops) ? stops : (shortage){ENOUGH};
}

static void explain_shortage(draft *d, const shortage *s)
{
    const words needed = figure(s->needed, s->available), available = figure(s->available, s->needed);
    if (s->of == SHORT_FOR_STOPS)
        add(d, "the day has %s required stops, but the fleet's total max_stops is %s. ", needed.text, available.text);
    else
        add(d, "the total %s%s is %s, but the fleet's total capacity%s is %s. ",
            s->of == SHORT_FOR_LOADS ? "load" : "pickup", kind_suffixes[s->kind], needed.text, kind_suffixes[s->kind],
            available.text);
}

static void advise(draft *d, const outline *o)
{
    const bool may_search_more = !o->left_out.is_proven && !o->is_certain && o->shortage.of == ENOUGH;
    if (o->lacks_vehicles || may_search_more)
        add(d, ". Try %s%s%s", o->lacks_vehicles ? "more vehicles" : "",
            o->lacks_vehicles && may_search_more ? " or " : "", may_search_more ? "more effort" : "");
    if (!o->left_out.is_allowed)
        add(d, "%s unserved=allow to plan the rest", o->lacks_vehicles || may_search_more ? ", or give" : ". Give");
}

static draft write_out(const outline *o)
{
    draft d = {""};
    const bool is_one = o->required == 1;
    if (o->shortage.of != ENOUGH)
        explain_shortage(&d, &o->shortage);
    add(&d, "%d required stop%s %s: ", o->required, is_one ? "" : "s",
        !o->left_out.is_allowed && o->is_certain ? "cannot be served"
        : is_one                                 ? "is left out"
                                                 : "are left out");
    for (int i = 0; i < o->named_count; i++) {
        const wm_verdict *v = o->named[i];
        add(&d, "%s%s (%s", i > 0 ? ", " : "", name_of(o->day, v->stop).text,
            wm_reason_names[wm_verdict_reason(o->day, v)]);
        if (o->is_explained[i]) {
            add(&d, ": ");
            explain(&d, o->day, v);
        }
        add(&d, ")");
    }
    if (o->required > o->named_count)
        add(&d, ", and %d more", o->required - o->named_count);
    advise(&d, o);
    return d;
}

static bool fits(const outline *o)
{
    return write_out(o).size < sizeof(wm_vrp_message);
}

/* The first stop with each reason comes first, so that a short list still shows every kind of trouble. */
static void choose_stops(outline *o)
{
    const wm_verdict *others[MOST_NAMED];
    int other_count = 0;
    bool is_met[WM_REASON_COUNT] = {0};
    for (const wm_verdict *v = o->left_out.verdicts; v < o->left_out.verdicts + o->left_out.count; v++) {
        if (!is_required(o->day, v->stop))
            continue;
        const wm_reason reason = wm_verdict_reason(o->day, v);
        o->required++;
        o->is_certain &= v->is_certain;
        if (!is_met[reason])
            o->named[o->named_count++] = v;
        else if (other_count < MOST_NAMED)
            others[other_count++] = v;
        is_met[reason] = true;
    }
    o->lacks_vehicles = is_met[WM_REASON_FLEET];
    const int most = o->required > MOST_NAMED ? MOST_NAMED_OF_MANY : MOST_NAMED;
    for (int i = 0; i < other_count && o->named_count < most; i++)
        o->named[o->named_count++] = others[i];
}

wm_vrp_message wm_vrp_describe_left_out(const wm_day *day, wm_left_out left_out)
{
    wm_vrp_message message = {""};
    outline o = {day, left_out, .is_certain = true, .is_explained = {true}};
    choose_stops(&o);
    if (o.required == 0)
        return message;
    if (o.lacks_vehicles && !o.is_certain)
        o.shortage = find_shortage(&o);
    while (o.named_count > 1 && !fits(&o))
        o.named_count--;
    bool is_fleet_explained = o.named[0]->breach.rule == WM_RULE_NONE; /* its words are the same for every stop */
    for (int i = 1; i < o.named_count; i++) {
        const bool is_fleet = o.named[i]->breach.rule == WM_RULE_NONE;
        o.is_explained[i] = !(is_fleet && is_fleet_explained);
        o.is_explained[i] = o.is_explained[i] && fits(&o);
        is_fleet_explained |= is_fleet;
    }
    wm_text_copy(message.text, sizeof message.text, write_out(&o).text);
    return message;
}
