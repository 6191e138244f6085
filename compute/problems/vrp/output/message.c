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
    wm_resource resource;
    double needed, available; /* both 0 if the fleet has enough of everything */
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

static words quoted(wm_span text)
{
    size_t length = WM_MIN(text.size, LONGEST_NAME);
    while (length > 0 && length < text.size && ((unsigned char)text.data[length] & 0xC0) == 0x80) /* in a character */
        length--;
    words w;
    snprintf(w.text, sizeof w.text, "\"%.*s%s\"", (int)length, text.data, length < text.size ? "..." : "");
    return w;
}

static words name_of(const wm_day *day, int32_t stop)
{
    const char *name = wm_vrp_name_of(day, stop);
    if (*name)
        return quoted(wm_span_of(name));
    words w;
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

static void explain_skills(draft *d, const wm_day *day, int32_t root, const char *whose)
{
    for (int32_t row = root; row != WM_NO_STOP; row = day->stops[row].next_in_shipment) {
        const wm_span missing = day->missing_skills[day->stops[row].skills];
        if (missing.size > 0) {
            add(d, "%s needs %s, which no vehicle has", whose, quoted(missing).text);
            return;
        }
    }
    add(d, "no one vehicle has all the skills that %s needs", whose);
}

static void explain(draft *d, const wm_day *day, const wm_verdict *v)
{
    const wm_breach *b = &v->breach;
    const wm_vrp_stop *stop = &day->stops[v->stop];
    const bool is_joined = stop->after != WM_NO_STOP || stop->next_in_shipment != WM_NO_STOP;
    const char *vehicle = v->is_narrowed ? "suitable vehicle" : "vehicle";
    const words value = figure(b->value, b->limit), limit = figure(b->limit, b->value);
    if (b->rule != WM_RULE_NONE && !v->is_certain) /* a route by way of other stops might keep the rule */
        add(d, "when tried alone, ");
    if (b->rule == WM_RULE_NONE) {
        add(d, v->is_certain ? "there are no vehicles" : "it fits alone, but not with the other stops");
    } else if (b->rule == WM_RULE_SKILLS) {
        explain_skills(d, day, stop->root, is_joined ? "its shipment" : "it");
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
        add(d, "there is no direct way from %s to %s", mention(day, v, b->from).text, mention(day, v, b->stop).text);
    } else if (b->rule == WM_RULE_MAX_DISTANCE) {
        add(d, "the trip is %s long, and max_distance is %s", value.text, limit.text);
    } else {
        explain_time(d, day, v, vehicle);
    }
}

/* Notes the shortage, if the fleet would still have too little without the stops that it cannot serve alone. */
static bool note_if_short(outline *o, wm_resource resource)
{
    const shortage s = {resource, wm_vrp_total_need(o->day, resource),
                        wm_vrp_total_supply(o->day, resource, INT32_MAX)};
    double ruled_out = 0;
    for (const wm_verdict *v = o->left_out.verdicts; v < o->left_out.verdicts + o->left_out.count; v++)
        ruled_out += v->breach.rule == WM_RULE_NONE ? 0 : wm_vrp_need_of(o->day, v->stop, resource);
    if (wm_is_within_limit(s.needed - ruled_out, s.available))
        return false;
    o->shortage = s;
    return true;
}

static void find_shortage(outline *o)
{
    for (int type = 0; type < o->day->type_count; type++)
        if (o->day->types[type].count >= o->day->rows) /* the day keeps no larger count, so the totals are not known */
            return;
    for (int kind = 0; kind < WM_LOAD_KINDS; kind++)
        if (note_if_short(o, (wm_resource){WM_ROOM_FOR_LOADS, kind}) ||
            note_if_short(o, (wm_resource){WM_ROOM_FOR_PICKUPS, kind}))
            return;
    note_if_short(o, (wm_resource){WM_ROOM_FOR_STOPS});
}

static void explain_shortage(draft *d, const shortage *s)
{
    const words needed = figure(s->needed, s->available), available = figure(s->available, s->needed);
    const char *suffix = kind_suffixes[s->resource.kind];
    if (s->resource.of == WM_ROOM_FOR_STOPS)
        add(d, "the day has %s required stops, but the fleet's total max_stops is %s. ", needed.text, available.text);
    else
        add(d, "the total %s%s is %s, but the fleet's total capacity%s is %s. ",
            s->resource.of == WM_ROOM_FOR_LOADS ? "load" : "pickup", suffix, needed.text, suffix, available.text);
}

static void advise(draft *d, const outline *o)
{
    const bool may_search_more = !o->left_out.is_proven && !o->is_certain && o->shortage.needed == 0;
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
    if (o->shortage.needed > 0)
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
        find_shortage(&o);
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
