#include "compute/problems/vrp/input/columns.h"

#include "compute/routing/places.h"

enum { WITHOUT_COORDINATES = 1 << 2 };

// clang-format off
/* A dispatcher's sheet has many columns that are not ours, and a loose match must not take "Pickup time" for an amount,
 * "Service level" for a time, or "Lunch until" for the end of a shift. */
#define LABEL_WORDS "id", "no", "nr", "ref", "code", "type", "class", "status", "name", "address", "date", "day"
#define UNLIKE_TIME LABEL_WORDS, "days", "level", "area", "zone", "cost", "fee", "charge", "price", "notes", "ship", \
                    "distance", "km", "miles"
#define UNLIKE_SHIFT UNLIKE_TIME, "break", "lunch", "rest", "pause"

static const char *const unlike_amount[] = {LABEL_WORDS, "time", "min", "minutes", "duration", "window", "limit", "unit",
                                            "location", "lat", "lon", "x", "y", NULL};
static const char *const unlike_capacity[] = {"fuel", "tank", "battery", "engine", "unit", "type", NULL};
static const char *const unlike_time[] = {UNLIKE_TIME, NULL};

/* A blank cell arrives as NaN. A limit may be infinite. */
#define LIMIT .kind = WM_REAL, .flags = WM_MISSING, WM_AT_LEAST(0)
#define FINITE .max = {WM_OPEN, WM_FORBIDDEN_FROM}
#define NUMBER LIMIT, FINITE
#define AMOUNT NUMBER, .unlike = unlike_amount
#define CAPACITY LIMIT, .unlike = unlike_capacity
#define CLOCK .kind = WM_REAL, .flags = WM_MISSING | WM_CLOCK_TIMES, WM_AT_LEAST(0)
#define TIME_LIMIT CLOCK, .unlike = unlike_time
#define TIME TIME_LIMIT, FINITE

const wm_field wm_vrp_stop_columns[] = {
    [WM_STOP_NAME] = {"name", .kind = WM_TEXT, .flags = WM_ROW_NAMES,
     .help = "by default the first column, if it holds labels"},
    [WM_STOP_LAT] = WM_COORDINATE_COLUMNS(WM_MISSING, "on a plane", "on a plane"),
    /* Naming the third form here makes it one. Its other columns are those that belong to every form. */
    [WM_STOP_LOAD] = {"load", AMOUNT, .forms = WM_ON_GLOBE | WM_ON_PLANE | WITHOUT_COORDINATES,
     .spellings = WM_CHOICES("demand", "weight", "kg"),
     .help = "delivered from the vehicle's start, or from the stop that after names"},
    {"load_2", AMOUNT, .spellings = WM_CHOICES("demand_2", "weight_2"),
     .help = "a second kind of load, such as volume"},
    {"load_3", AMOUNT, .spellings = WM_CHOICES("demand_3", "weight_3"), .help = "a third kind"},
    [WM_STOP_PICKUP] = {"pickup", AMOUNT,
     .spellings = WM_CHOICES("pickup_load", "pickup_demand", "pickup_weight", "pickup_kg"),
     .help = "collected, and carried to the vehicle's end"},
    {"pickup_2", AMOUNT, .help = "the same, of the second kind"},
    {"pickup_3", AMOUNT, .help = "the same, of the third kind"},
    [WM_STOP_AFTER] = {"after", .kind = WM_TEXT,
     .help = "the name of the stop where the same vehicle collects this one's load, earlier"},
    [WM_STOP_SERVICE] = {"service", TIME, .exact_spellings = WM_CHOICES("stop_time", "dwell_time"),
     .help = "the time spent there, as a number or as 0:20"},
    [WM_STOP_EARLIEST] = {"earliest", TIME, .spellings = WM_CHOICES("from", "window_start"),
     .exact_spellings = WM_CHOICES("ready_time", "opens", "tw_start"),
     .help = "when service may begin, as a number or a clock time such as 8:30; at a depot, when vehicles may leave"},
    [WM_STOP_LATEST] = {"latest", TIME_LIMIT, .spellings = WM_CHOICES("until", "window_end"),
     .exact_spellings = WM_CHOICES("to", "due_time", "due_date", "deadline", "closes", "tw_end"),
     .help = "when service must have begun; at a depot, when vehicles must be back"},
    [WM_STOP_PRIZE] = {"prize", NUMBER, .help = "makes the stop optional: leaving it out costs this"},
    [WM_STOP_SKILLS] = {"skills", .kind = WM_TEXT, .spellings = WM_CHOICES("skill"),
     .help = "words, all of which its vehicle must have"},
    [WM_STOP_COLUMNS] = {0},
};

const wm_field wm_vrp_fleet_columns[] = {
    [WM_FLEET_NAME] = {"name", .kind = WM_TEXT, .flags = WM_ROW_NAMES,
     .unlike = WM_CHOICES("start", "end", "depot"),
     .help = "by default the first column, if it holds labels; several are called NAME-1, NAME-2 and so on"},
    [WM_FLEET_COUNT] = {"count", LIMIT, .exact_spellings = WM_CHOICES("vehicles", "quantity", "number_of_vehicles"),
     .unlike = WM_CHOICES("seat", "axle", "door", "wheel", "crew", "stop", "stops", "pallet", "box"),
     .help = "how many such vehicles there are; by default 1"},
    [WM_FLEET_START] = {"start", .kind = WM_TEXT, .exact_spellings = WM_CHOICES("depot", "depot_name"),
     .unlike = WM_CHOICES("date", "lat", "lon", "x", "y"),
     .help = "the name of the row of stops that it leaves from; by default the first row"},
    [WM_FLEET_END] = {"end", .kind = WM_TEXT, .unlike = WM_CHOICES("date", "lat", "lon", "x", "y", "break"),
     .help = "the name of the row where it ends, or anywhere; by default its start"},
    [WM_FLEET_CAPACITY] = {"capacity", CAPACITY, .spellings = WM_CHOICES("payload", "max_load", "max_weight"),
     .help = "the most load that it carries at once"},
    {"capacity_2", CAPACITY, .help = "the same, of the second kind"},
    {"capacity_3", CAPACITY, .help = "the same, of the third kind"},
    [WM_FLEET_SKILLS] = {"skills", .kind = WM_TEXT, .spellings = WM_CHOICES("skill"),
     .help = "words that stops may ask for"},
    [WM_FLEET_EARLIEST] = {"earliest", CLOCK, FINITE, .spellings = WM_CHOICES("from", "start_time", "shift_start"),
     .unlike = WM_CHOICES(UNLIKE_SHIFT, "end", "return"),
     .help = "when its shift begins, as a number or a clock time such as 8:30"},
    [WM_FLEET_LATEST] = {"latest", CLOCK, .spellings = WM_CHOICES("until", "end_time", "shift_end"),
     .exact_spellings = WM_CHOICES("to"), .unlike = WM_CHOICES(UNLIKE_SHIFT, "start", "departure"),
     .help = "when its shift ends"},
    [WM_FLEET_MAX_DURATION] = {"max_duration", TIME_LIMIT,
     .exact_spellings = WM_CHOICES("maximum_duration", "max_time", "max_hours", "max_minutes"),
     .help = "the longest time from leaving to returning"},
    [WM_FLEET_MAX_DISTANCE] = {"max_distance", LIMIT,
     .exact_spellings = WM_CHOICES("maximum_distance", "max_km", "max_miles"), .help = "the longest route"},
    [WM_FLEET_MAX_STOPS] = {"max_stops", LIMIT, .exact_spellings = WM_CHOICES("maximum_stops"),
     .help = "the most stops that it serves"},
    [WM_FLEET_BREAK_DURATION] = {"break_duration", TIME,
     .exact_spellings = WM_CHOICES("break", "break_length", "break_minutes"),
     .help = "of one break, which it takes only if its route goes on past break_latest"},
    [WM_FLEET_BREAK_EARLIEST] = {"break_earliest", TIME,
     .spellings = WM_CHOICES("break_from", "break_start", "earliest_break"), .help = "when the break may begin"},
    [WM_FLEET_BREAK_LATEST] = {"break_latest", TIME_LIMIT, .spellings = WM_CHOICES("break_until", "latest_break"),
     .help = "when the break must have begun"},
    [WM_FLEET_FIXED_COST] = {"fixed_cost", NUMBER, .help = "if it is used; by default 0"},
    [WM_FLEET_DISTANCE_COST] = {"distance_cost", NUMBER, .exact_spellings = WM_CHOICES("cost_per_km", "cost_per_mile"),
     .help = "for each unit of distance; by default 1"},
    [WM_FLEET_TIME_COST] = {"time_cost", NUMBER, .exact_spellings = WM_CHOICES("cost_per_hour", "cost_per_minute"),
     .help = "for each unit of its route's duration; by default 0"},
    [WM_FLEET_COLUMNS] = {0},
};
// clang-format on
