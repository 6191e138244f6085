/* Long jobs go on after a stop or a crash. That each solver keeps its bits is tested beside the solvers. */
#include "tests/server/rows.h"

#include <signal.h>
#include <string.h>

TestSuite(checkpoints, .fini = close_store, .timeout = 300);

static const char *box(int iterations)
{
    return text("{\"geometry\": \"box\", \"scale\": 2, \"tolerance\": 0, \"max_iterations\": %d}", iterations);
}

typedef struct {
    const char *request;
    reply answer;
} reference;

/* A job of a few seconds, and what it gives when it is left alone. */
static reference run_alone(const char *device)
{
    for (int iterations = 10;; iterations *= 3) {
        const reply r = post(text("/v1/run/cavity?wait=200&device=%s", device), box(iterations));
        assert_status(r, 200);
        if (number(r, "timing.run_s") > 2.5)
            return (reference){box(iterations), r};
    }
}

static bool has_ended_or_run(const char *id, double seconds)
{
    const reply r = job(id);
    return member(r, "result") || member(r, "error") ||
           (member(r, "timing.run_s") && number(r, "timing.run_s") > seconds);
}

/* Returns the job, after as many lives as it takes. */
static reply run_in_lives(const char *device, words flags, int signal_number)
{
    server_start(flags);
    if (strcmp(device, "cpu") != 0)
        require_gpu();
    const reference alone = run_alone(device);
    const char *id = submit(text("cavity?device=%s", device), alone.request);
    double seconds = 0, progress = 0;
    int lives = 1;
    for (;; lives++) {
        EVENTUALLY(has_ended_or_run(id, seconds + 0.7));
        const reply r = job(id);
        if (strcmp(string(r, "status"), "running") != 0)
            break;
        cr_assert_lt(lives, 60, "it gets no further");
        progress = signal_number == SIGTERM ? number(r, "progress") : progress;
        server_stop(signal_number);
        server_start(flags);
        cr_assert_geq(number(job(id), "progress"), progress);
        seconds = number(r, "timing.run_s");
    }
    const reply end = job(id);
    cr_assert(lives > 1 && member(end, "result.psi"), "%s", end.body.data);
    cr_assert(cJSON_Compare(member(end, "result"), member(alone.answer, "result"), true));
    return end;
}

Test(checkpoints, a_clean_stop_costs_a_job_no_work_and_no_attempt)
{
    cr_assert_eq(number(run_in_lives("cpu", WORDS("--device=cpu"), SIGTERM), "attempts"), 1);
}

Test(checkpoints, so_it_is_on_a_gpu)
{
    cr_assert_eq(number(run_in_lives("cuda:0", WORDS("--streams=1"), SIGTERM), "attempts"), 1);
}

Test(checkpoints, a_job_that_is_killed_again_and_again_gives_the_same_answer)
{
    const reply end = run_in_lives("cpu", WORDS("--device=cpu", "--checkpoint-every=0.1s"), SIGKILL);
    cr_assert_gt(number(end, "attempts"), 1);
}

static wm_last_checkpoint stored_checkpoint(const char *id)
{
    open_store(1000);
    const wm_last_checkpoint last = find_row(id).checkpoint;
    wm_store_close(store);
    store = NULL;
    return last;
}

static const char *stop_with_a_checkpoint(void)
{
    server_start(WORDS("--device=cpu"));
    const char *id = start_endless("");
    EVENTUALLY(has_ended_or_run(id, 0.7) && number(job(id), "progress") > 0);
    cr_assert_eq(server_stop(SIGTERM), 0);
    cr_assert_gt(stored_checkpoint(id).progress, 0);
    return id;
}

Test(checkpoints, crashes_count_only_since_the_last_checkpoint)
{
    const char *id = stop_with_a_checkpoint();
    for (int crash = 0; crash < 4; crash++) {
        const wm_last_checkpoint before = stored_checkpoint(id);
        server_start(WORDS("--device=cpu", "--checkpoint-every=0.05s"));
        EVENTUALLY(has_ended_or_run(id, before.run_s + 1.5));
        server_stop(SIGKILL);
    }
    for (int crash = 0; crash < 3; crash++) {
        server_start(WORDS("--device=cpu"));
        EVENTUALLY(number(job(id), "attempts") == 5 + crash && has_status(id, "running"));
        server_stop(SIGKILL);
    }
    server_start(WORDS("--device=cpu"));
    cr_assert_str_eq(string(ended(id), "error.code"), "internal");
    server_stop(SIGTERM);
    cr_assert_eq(stored_checkpoint(id).blob.bytes, 0);
}

Test(checkpoints, one_from_another_release_is_dropped)
{
    const char *id = stop_with_a_checkpoint();
    const double saved_s = stored_checkpoint(id).run_s;
    damage_stored(wm_span_of(" checkpoint, cpu"));
    server_start(WORDS("--device=cpu"));
    EVENTUALLY(strstr(server_log(), "starts again: its checkpoint is from another release"));

    /* The log comes before the job is queued again, and until then it shows the checkpoint's progress and time. */
    EVENTUALLY(has_ended_or_run(id, saved_s + 0.3));
    cr_assert(has_status(id, "running") && number(job(id), "progress") > 0);
    cr_assert_eq(number(job(id), "attempts"), 1);
}

Test(checkpoints, one_that_is_damaged_is_dropped)
{
    const char *id = stop_with_a_checkpoint();
    wm_loaded loaded = {0};
    wm_span state;
    open_store(1000);
    const wm_row row = find_row(id);
    MUST(wm_store_load_checkpoint(store, &row, false, &loaded, &state, &store_error));
    const wm_span middle = {wm_arena_text(&store_arena, wm_span_from(state, state.size / 2), &store_error), 256};
    wm_loaded_release(&loaded);
    wm_store_close(store);
    store = NULL;
    damage_stored(middle);
    server_start(WORDS("--device=cpu"));
    EVENTUALLY(strstr(server_log(), "starts again: its checkpoint is missing or damaged"));
    EVENTUALLY(has_status(id, "running") && number(job(id), "progress") > 0);
}

Test(checkpoints, old_ones_take_no_room)
{
    server_start(WORDS("--device=cpu", "--checkpoint-every=0.01s"));
    const char *id = submit("cavity", endless_at_scale(8));
    EVENTUALLY(has_ended_or_run(id, 3));
    cancel(id);
    EVENTUALLY(count_stored_files() == 0);
    cr_assert_null(strstr(server_log(), "cannot save"));
    cr_assert_gt(metric("warpmill_checkpoint_seconds_total"), 0);
}
