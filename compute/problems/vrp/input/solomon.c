/* Both formats give the number of vehicles and their capacity, and then a line for each place, from the depot: its
 * number, x, y, demand, ready time, due date and service time. Solomon's has headings. Li and Lim's has none, gives a
 * speed too, and ends each line with the numbers of its pickup and its delivery. */
#include "compute/problems/vrp/input/solomon.h"

#include "compute/core/words.h"
#include "compute/problems/vrp/input/instance.h"
#include "compute/routing/tsplib_file.h"

enum { SOLOMON_WIDTH = 7, PAIRED_WIDTH = 9, HEAD_BYTES = 512 };
enum { VEHICLES, CAPACITY, SPEED, FLEET_NUMBERS };

typedef struct {
    wm_span text, rest;
    size_t width; /* of a place's line */
    double fleet[FLEET_NUMBERS];
    wm_buffer places;
} parser;

/* The next line that is not blank. It is empty at the end. */
static wm_span next_line(wm_span *rest)
{
    wm_span ahead = *rest;
    const wm_span word = wm_tsplib_next_word(&ahead);
    *rest = wm_span_from(*rest, (size_t)(word.data - rest->data));
    return wm_tsplib_rest_of_line(rest);
}

/* Whether the line is exactly so many numbers. */
static bool read_numbers(wm_span line, double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!wm_word_number(wm_tsplib_next_word(&line), &numbers[i]) || !isfinite(numbers[i]))
            return false;
    return wm_span_trim(line).size == 0;
}

static bool begins_as_li_and_lim(wm_span text)
{
    double numbers[PAIRED_WIDTH];
    return read_numbers(next_line(&text), numbers, FLEET_NUMBERS) &&
           read_numbers(next_line(&text), numbers, PAIRED_WIDTH) && numbers[0] == 0;
}

/* Moves past the instance's name and the word VEHICLE. False if that is not among the first words. */
static bool skip_title(wm_span *rest)
{
    for (int words = 0; words < 8; words++)
        if (wm_span_is(wm_tsplib_next_word(rest), "VEHICLE"))
            return true;
    return false;
}

static bool recognises(wm_span text)
{
    text.size = WM_MIN(text.size, HEAD_BYTES);
    wm_span rest = text;
    if (skip_title(&rest))
        return wm_span_is(wm_tsplib_next_word(&rest), "NUMBER") && memmem(rest.data, rest.size, "CUST", 4);
    return begins_as_li_and_lim(text);
}

/* The two numbers are below their headings, or each beside its own. */
static wm_status read_headings(parser *p, wm_error *err)
{
    skip_title(&p->rest);
    size_t count = 0;
    for (wm_span word; (word = wm_tsplib_next_word(&p->rest)).size && !wm_span_starts(word, "CUST");)
        count += count < FLEET_NUMBERS && wm_word_number(word, &p->fleet[count]);
    if (count != 2)
        return wm_fail(err, WM_INVALID_INPUT, "stops",
                       "is a Solomon file that does not give one NUMBER of vehicles and one CAPACITY");
    wm_tsplib_rest_of_line(&p->rest);
    wm_span ahead = p->rest;
    if (wm_span_starts(next_line(&ahead), "CUST"))
        p->rest = ahead;
    return WM_OK;
}

static wm_status gather(parser *p, wm_poller *poller, wm_error *err)
{
    if (p->width == PAIRED_WIDTH)
        read_numbers(next_line(&p->rest), p->fleet, FLEET_NUMBERS);
    else
        WM_TRY(read_headings(p, err));
    double numbers[PAIRED_WIDTH] = {0}, expected = -1;
    for (wm_span line; (line = next_line(&p->rest)).size; expected = numbers[0] + 1) {
        WM_TRY(wm_poll_status(poller, line.size, err));
        if (!read_numbers(line, numbers, p->width))
            return wm_fail(err, WM_INVALID_INPUT, "stops", "line %zu, \"%.*s\", is not the %zu numbers of a customer",
                           wm_tsplib_line_of(p->text, line.data), WM_QUOTE(line), p->width);
        if (expected < 0 ? numbers[0] != 0 && numbers[0] != 1 : numbers[0] != expected)
            return wm_fail(err, WM_INVALID_INPUT, "stops",
                           "line %zu is the customer %.15g, but %.0f should come there; is a line missing?",
                           wm_tsplib_line_of(p->text, line.data), numbers[0], fmax(expected, 0));
        wm_buffer_append(&p->places, numbers, p->width * sizeof *numbers);
    }
    if (p->places.failed)
        return wm_fail_memory(err);
    return p->places.size ? WM_OK
                          : wm_fail(err, WM_INVALID_INPUT, "stops", "is a Solomon file with no depot or customers");
}

static wm_status shape(const parser *p, wm_reading *reading, wm_arena *arena, wm_error *err)
{
    static const int columns[] = {WM_STOP_X,        WM_STOP_Y,      WM_STOP_LOAD,
                                  WM_STOP_EARLIEST, WM_STOP_LATEST, WM_STOP_SERVICE};
    const double *places = (const double *)p->places.data;
    const size_t first = (size_t)places[0];
    wm_instance_table stops = {wm_vrp_stop_columns, p->places.size / sizeof *places / p->width};
    WM_TRY(wm_instance_number_stops(&stops, first, arena, err));
    for (size_t i = 0; i < WM_COUNT(columns); i++) {
        double *cells = wm_instance_numbers(&stops, columns[i], arena, err);
        if (!cells)
            return WM_UNAVAILABLE;
        for (size_t row = 0; row < stops.rows; row++)
            cells[row] = places[row * p->width + 1 + i];
    }
    if (p->width == PAIRED_WIDTH)
        WM_TRY(wm_instance_pair_stops(&stops, places + SOLOMON_WIDTH, p->width, first, arena, err));
    WM_TRY(wm_instance_offer(reading, "vehicles", wm_real(p->fleet[VEHICLES]), arena, err));
    WM_TRY(wm_instance_offer(reading, "capacity", wm_real(p->fleet[CAPACITY]), arena, err));
    WM_TRY(wm_instance_offer(reading, "rounding", wm_text("tenths"), arena, err));
    if (p->fleet[SPEED] != 0 && p->fleet[SPEED] != 1) /* the published files have either, and mean 1 */
        WM_TRY(wm_instance_offer(reading, "speed", wm_real(p->fleet[SPEED]), arena, err));
    return wm_instance_close(&stops, &reading->value, arena, err);
}

static wm_status read_file(wm_span text, wm_reading *reading, wm_poller *poller, wm_arena *arena, wm_error *err)
{
    if (wm_is_one_line(text))
        return wm_fail(
            err, WM_MALFORMED, "stops",
            "the Solomon file is all on line 1; with curl, send it by --data-binary, as -d strips line ends");
    parser p = {text, text, begins_as_li_and_lim(text) ? PAIRED_WIDTH : SOLOMON_WIDTH, .places.meter = arena->meter};
    wm_status status = gather(&p, poller, err);
    if (status == WM_OK)
        status = shape(&p, reading, arena, err);
    wm_buffer_free(&p.places);
    return status;
}

const wm_reader wm_solomon_reader = {
    .name = "Solomon",
    .media_types = WM_CHOICES("text/plain"),
    .endings = WM_CHOICES(".txt"),
    .recognises = recognises,
    .read = read_file,
};
