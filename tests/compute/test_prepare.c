#include "api/input.h"
#include "tests/support/solve.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(prepare, .timeout = 60);

/* A problem whose model is a number and then any words. Its result is that number times `scale`, and the words. */
typedef struct {
    wm_value model, ballast_mb, scale, parsed;
} input;

typedef struct {
    wm_value number, words;
} outputs;

typedef struct {
    double number;
    const char *words;
} parsed_model;

static _Atomic int made, freed;

static void count_freed(void *context)
{
    freed++;
}

static wm_status parse(const void *sources, const void **product, wm_poller *poller, wm_arena *scratch, wm_arena *arena,
                       wm_error *err)
{
    const input *in = sources;
    made++;
    WM_TRY(wm_arena_defer(arena, count_freed, NULL, err));
    cr_assert(in->scale.kind == WM_ABSENT, "it is no source");
    parsed_model *model;
    char *end;
    WM_TRY_ALLOC(arena, end, in->ballast_mb.integer << 20, err);
    WM_TRY_ALLOC(arena, model, 1, err);
    model->number = strtod(in->model.text, &end);
    model->words = end;
    *product = model;
    wm_poll(poller, WM_POLL_INTERVAL);
    return end > in->model.text ? WM_OK : wm_fail(err, WM_INVALID_INPUT, "model", "line 1, column 1: no number");
}

static wm_status check(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    cost->cpu_s = ((const parsed_model *)((input *)values)->parsed.product)->number;
    return WM_OK;
}

static wm_status multiply(wm_run *run, const void *values, void *results, wm_error *err)
{
    const input *in = values;
    const parsed_model *model = in->parsed.product;
    *(outputs *)results = (outputs){wm_real(model->number * in->scale.real), wm_text(model->words)};
    return WM_OK;
}

static const wm_problem scaler = {
    .name = "scaler",
    .inputs =
        (const wm_field[]){
            {WM_FIELD(input, model, WM_TEXT), .flags = WM_REQUIRED | WM_LONG_TEXT | WM_SOURCE},
            {WM_FIELD(input, ballast_mb, WM_INTEGER), .flags = WM_SOURCE, WM_PRESET(0)},
            {WM_FIELD(input, scale, WM_REAL)},
            {WM_FIELD(input, parsed, WM_PRODUCT), .flags = WM_HIDDEN},
            {0},
        },
    .outputs = (const wm_field[]){{WM_FIELD(outputs, number, WM_REAL)}, {WM_FIELD(outputs, words, WM_TEXT)}, {0}},
    .prepare = parse,
    .check = check,
    .solve = multiply,
};

typedef struct {
    wm_arena arena;
    wm_interrupt interrupt;
    wm_record input;
    wm_cost cost;
    wm_error err;
} submission;

static wm_status submit(submission *s, const char *json)
{
    const wm_input_body body = {wm_span_of(json), .interrupt = s->interrupt};
    return wm_decode_input(&scaler, (wm_query){0}, body, &s->input, &s->cost, &s->arena, &s->err);
}

/* Accepts a request and forgets it. Returns how many products that made, if no other thread makes any. */
static int made_for(int number, int ballast_mb)
{
    char json[100];
    snprintf(json, sizeof json, "{\"model\": \"%d\", \"ballast_mb\": %d}", number, ballast_mb);
    submission s = {0};
    const int before = made;
    cr_assert_eq(submit(&s, json), WM_OK, "%s", s.err.detail);
    cr_assert_eq(s.cost.cpu_s, number);
    wm_arena_free(&s.arena);
    return made - before;
}

static void fill_cache(void)
{
    for (int i = 0; i < WM_CACHED_PRODUCTS; i++)
        made_for(1000 + i, 0);
}

Test(prepare, the_check_and_the_solve_share_one_product_whatever_the_other_inputs)
{
    submission s = {0};
    cr_assert_eq(submit(&s, "{\"model\": \"3\\r\\nm\", \"scale\": 5}"), WM_OK);
    cr_assert_eq(submit(&s, "{\"model\": \"3\\nm\", \"scale\": 2}"), WM_OK);
    cr_assert(s.cost.cpu_s == 3 && !wm_record_find(&s.input, "parsed"));
    wm_run run = {.max_threads = 1};
    wm_record result;
    cr_assert_eq(wm_problem_solve(&scaler, &run, &s.input, &result, &s.err), WM_OK);
    cr_assert(output(&result, "number")->real == 6 && made == 1);
    wm_arena_free(&s.arena);

    fill_cache();
    cr_assert_eq(freed, 0, "the result still points into it");
    cr_assert_str_eq(output(&result, "words")->text, "\nm");
    wm_arena_free(&run.arena);
    cr_assert_eq(freed, 1);

    const wm_input_body small = {wm_span_of("{}")};
    cr_assert(wm_decode_may_be_slow(&scaler, small) && !wm_decode_may_be_slow(wm_problem_find("scan"), small));
}

static wm_status timed_out(void *owner)
{
    return WM_TIMEOUT;
}

Test(prepare, a_worker_that_lacks_the_product_makes_it_again_unless_it_is_stopped)
{
    struct wm_entry stored[] = {{"model", wm_text("4 m")}, {"scale", wm_real(2)}};
    const wm_record record = {WM_COUNT(stored), stored};
    wm_run stopped = {.max_threads = 1, .hooks.stopping = timed_out}, run = {.max_threads = 1};
    wm_record result;
    wm_error err;
    cr_assert_eq(wm_problem_solve(&scaler, &stopped, &record, &result, &err), WM_TIMEOUT);
    cr_assert_eq(wm_problem_solve(&scaler, &run, &record, &result, &err), WM_OK);
    cr_assert(output(&result, "number")->real == 8 && made == 2 && freed == 1);
    wm_arena_free(&stopped.arena);
    wm_arena_free(&run.arena);
}

static bool always(void *context)
{
    return true;
}

static bool take_under_1_mb(void *owner, size_t bytes)
{
    return bytes < 1 << 20;
}

Test(prepare, what_failed_or_was_interrupted_is_not_kept)
{
    submission s = {0};
    cr_assert_eq(submit(&s, "{\"model\": \"m\"}"), WM_INVALID_INPUT);
    cr_assert_str_eq(s.err.detail, "model: line 1, column 1: no number");
    s.arena.meter = &(wm_meter){take_under_1_mb};
    cr_assert_eq(submit(&s, "{\"model\": \"1\", \"ballast_mb\": 1}"), WM_UNAVAILABLE);
    s.interrupt.is_set = always;
    cr_assert_eq(submit(&s, "{\"model\": \"1\", \"ballast_mb\": 0}"), WM_CANCELLED);
    cr_assert(made == 3 && freed == 3);
    cr_assert_eq(made_for(1, 0), 1);
    wm_arena_free(&s.arena);
}

Test(prepare, the_cache_keeps_the_last_used_within_its_count_and_its_bytes)
{
    fill_cache();
    cr_assert(made_for(1000, 0) == 0 && made_for(1, 0) == 1 && freed == 1);
    cr_assert(made_for(1000, 0) == 0 && made_for(1001, 0) == 1);

    cr_assert(made_for(2, 65) == 1 && made_for(2, 65) == 1, "too large to keep");
    cr_assert_eq(made - freed, WM_CACHED_PRODUCTS, "and it pushed nothing out");
    cr_assert(made_for(3, 30) == 1 && made_for(4, 30) == 1 && made_for(3, 30) == 0 && made_for(5, 30) == 1);
    cr_assert_eq(made - freed, 2);
    cr_assert(made_for(3, 30) == 0 && made_for(4, 30) == 1);
}

static void *submit_many(void *argument)
{
    const int step = *(const int *)argument;
    for (int i = 0; i < 3000; i++)
        made_for(i * step % (WM_CACHED_PRODUCTS + 50), 0);
    return NULL;
}

Test(prepare, threads_each_get_their_own_models_product_while_others_are_evicted)
{
    static int steps[] = {1, 1, 7, 101};
    pthread_t threads[WM_COUNT(steps)];
    for (size_t i = 0; i < WM_COUNT(steps); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, submit_many, &steps[i]), 0);
    for (size_t i = 0; i < WM_COUNT(steps); i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(made - freed, WM_CACHED_PRODUCTS);
}

static bool take_from_allowance(void *allowance, size_t bytes)
{
    size_t *left = allowance;
    if (bytes > *left)
        return false;
    *left -= bytes;
    return true;
}

static wm_status check_with_a_megabyte(void *values, wm_cost *cost, wm_arena *scratch, wm_error *err)
{
    return wm_arena_alloc(scratch, 1 << 20, 1, err) ? WM_OK : WM_UNAVAILABLE;
}

Test(prepare, the_working_memory_of_a_check_counts_towards_the_requests)
{
    const wm_problem hungry = {.inputs = (const wm_field[]){{0}}, .check = check_with_a_megabyte};
    for (int has_room = 0; has_room < 2; has_room++) {
        size_t allowance = has_room ? 2 << 20 : 1 << 19;
        submission s = {.arena.meter = &(wm_meter){take_from_allowance, &allowance}};
        cr_expect_eq(wm_problem_accept(&hungry, &(wm_readings){0}, &s.input, &s.cost, s.interrupt, &s.arena, &s.err),
                     has_room ? WM_OK : WM_UNAVAILABLE);
        wm_arena_free(&s.arena);
    }
}
