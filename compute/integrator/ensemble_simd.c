/* One thread's lanes. Each program runs for a whole frame and leaves alone the lanes that did not want it, so which
 * sets share a frame changes only the time that they take. */
#include "compute/core/clock.h"
#include "compute/cpu/simd.h"
#include "compute/cpu/subnormals.h"
#include "compute/integrator/ensemble_cpu.h"
#include "compute/integrator/lane.h"
#include "compute/integrator/sparse_lu.h"

/* Operations between looks at the clock. */
static const double UNTIMED_OPERATIONS = 2e5;

/* With fewer, a step seldom holds two, and take_samples costs more than it saves. */
enum { MANY_SAMPLES = 32 };

#define BIT(program) (1U << (program))
enum { BETWEEN_STEPS = BIT(WM_ODE_IDLE) | BIT(WM_ODE_EXPLICIT) | BIT(WM_ODE_IMPLICIT) };

typedef struct {
    wm_ensemble_slice *slice;
    const wm_ode_layout *at;
    wm_ode_job job;
    bool has_more; /* sets to take */
    bool must_pause;
} worker;

WM_INLINE wm_ode_lane lane_of(const worker *w, double *frame, int index)
{
    return (wm_ode_lane){frame + index, WM_FRAME_LANES, w->at, &w->job};
}

/* A bit for each lane whose number is that. */
WM_INLINE unsigned lanes_equal(const double *numbers, double number)
{
#if WM_LANES == 8
    /* If GCC 12 widens the mask itself, it may spill one byte of it and reload four. */
    unsigned lanes = 0;
    __asm__("kmovb %1, %0"
            : "=r"(lanes)
            : "k"(_mm512_cmp_pd_mask(WM_VEC_AT(numbers), _mm512_set1_pd(number), _CMP_EQ_OQ)));
    return lanes;
#else
    unsigned lanes = 0;
    for (int index = 0; index < WM_FRAME_LANES; index++)
        lanes |= (unsigned)(numbers[index] == number) << index;
    return lanes;
#endif
}

WM_INLINE unsigned lanes_wanting(const double *frame, int program)
{
    return lanes_equal(frame + WM_AT_WANT * WM_FRAME_LANES, program);
}

/* A bit for each program that some lane wants. */
WM_INLINE unsigned programs_wanted(const double *frame)
{
    unsigned programs = 0;
#pragma omp simd reduction(| : programs)
    for (int index = 0; index < WM_FRAME_LANES; index++)
        programs |= BIT((int)frame[WM_AT_WANT * WM_FRAME_LANES + index]);
    return programs;
}

static void run(const worker *w, int program, double *frame, unsigned lanes)
{
    wm_cpu_code_run(&w->slice->code, (uint32_t)program, frame, 32 - __builtin_clz(lanes));
}

/* Where a lane is in its schedule. */
typedef struct {
    const double *next_time, *end_time;
    double *row;
} sample_cursor;

/* A bit for each lane with an output that is not finite. */
WM_INLINE unsigned lanes_with_bad_outputs(const wm_ode_layout *at, const double *frame)
{
    double zeros[WM_FRAME_LANES] = {0};
    for (int i = at->output; i < at->output + at->outputs; i++)
        for (int index = 0; index < WM_FRAME_LANES; index += WM_LANES)
            WM_VEC_AT(zeros + index) += 0 * WM_VEC_AT(frame + i * WM_FRAME_LANES + index);
    return ~lanes_equal(zeros, 0);
}

/* Moves those lanes on to their next samples, and returns the ones whose last step holds that too. It stores whole
 * vectors, since the program that reads them next would wait for single numbers to reach the cache. */
WM_INLINE unsigned move_to_samples(double *frame, unsigned lanes, const double *times)
{
    static const int64_t bits[WM_FRAME_LANES] = {1, 2, 4, 8, 16, 32, 64, 128};
    double is_held[WM_FRAME_LANES];
    for (int index = 0; index < WM_FRAME_LANES; index += WM_LANES) {
#define SLOTS(slot) WM_VEC_AT(frame + (slot)*WM_FRAME_LANES + index)
        const wm_ivec moves = (*(const wm_ivec *)(bits + index) & lanes) != 0, one = (wm_ivec)((wm_vec){0} + 1);
        const wm_vec due = (wm_vec)((moves & (wm_ivec)WM_VEC_AT(times + index)) | (~moves & (wm_ivec)SLOTS(WM_AT_DUE)));
        SLOTS(WM_AT_DUE) = due;
        SLOTS(WM_AT_SAMPLE) += (wm_vec)(moves & one);
        WM_VEC_AT(is_held + index) = (wm_vec)((due < SLOTS(WM_AT_TIME)) & one);
    }
    return lanes & lanes_equal(is_held, 1);
}

/* Writes all the samples that the lanes' last steps hold, as wm_lane_after_sample would one by one. Measured curves
 * have several to a step, and then this is most of the work. A last sample or a bad one is left to that function. */
static void take_samples(const worker *w, double *frame, unsigned lanes)
{
    const wm_ode_layout *at = w->at;
    const size_t outputs = (size_t)at->outputs;
    sample_cursor cursors[WM_FRAME_LANES];
    for (unsigned left = lanes; left; left &= left - 1) {
        const wm_ode_lane lane = lane_of(w, frame, __builtin_ctz(left));
        const wm_ode_schedule schedule = wm_schedule_of(&w->job, (size_t)(int64_t)WM_SLOT(WM_AT_SET));
        const double *times = w->job.times + schedule.first_time;
        const int64_t sample = (int64_t)WM_SLOT(WM_AT_SAMPLE);
        cursors[__builtin_ctz(left)] = (sample_cursor){times + sample + 1, times + schedule.samples,
                                                       w->job.values + (schedule.first_row + (size_t)sample) * outputs};
    }
    unsigned ended = 0;
    double next_times[WM_FRAME_LANES] = {0};
    for (unsigned going = lanes; going; going = move_to_samples(frame, going & ~ended, next_times)) {
        for (unsigned left = going; left; left &= left - 1) {
            sample_cursor *c = &cursors[__builtin_ctz(left)];
            if (c->next_time == c->end_time)
                ended |= left & -left;
            else
                next_times[__builtin_ctz(left)] = *c->next_time++;
        }
        run(w, WM_ODE_SAMPLE, frame, going);
        ended |= w->job.keeps_bad_outputs ? 0 : going & lanes_with_bad_outputs(at, frame);
        for (unsigned left = going; left; left &= left - 1) {
            const wm_ode_lane lane = lane_of(w, frame, __builtin_ctz(left));
            double *row = cursors[__builtin_ctz(left)].row;
            for (size_t i = 0; i < outputs; i++)
                row[i] = WM_SLOT((size_t)at->output + i);
            cursors[__builtin_ctz(left)].row += outputs;
        }
    }
    for (; lanes; lanes &= lanes - 1) {
        const wm_ode_lane lane = lane_of(w, frame, __builtin_ctz(lanes));
        if (ended & lanes & -lanes)
            wm_lane_after(lane, WM_ODE_SAMPLE);
        else
            wm_lane_go_on(lane);
    }
}

/* Returns the programs that are then wanted. */
static unsigned come_to_steps(const worker *w, double *frame)
{
    unsigned programs = programs_wanted(frame);
    for (; programs & ~BETWEEN_STEPS; programs = programs_wanted(frame)) {
        const int program = __builtin_ctz(programs & ~BETWEEN_STEPS);
        unsigned lanes = lanes_wanting(frame, program);
        if (program == WM_ODE_SAMPLE && w->job.values && w->job.samples >= MANY_SAMPLES) {
            take_samples(w, frame, lanes);
            continue;
        }
        if (program != WM_ODE_REVIEW)
            run(w, program, frame, lanes);
        for (; lanes; lanes &= lanes - 1)
            wm_lane_after(lane_of(w, frame, __builtin_ctz(lanes)), program);
    }
    return programs;
}

static void fill_idle_lanes(worker *w, double *frame)
{
    wm_ensemble_slice *s = w->slice;
    for (unsigned lanes = lanes_wanting(frame, WM_ODE_IDLE); lanes && w->has_more; lanes &= lanes - 1) {
        const wm_ode_lane lane = lane_of(w, frame, __builtin_ctz(lanes));
        const bool may_resume = __atomic_load_n(&s->resumed, __ATOMIC_RELAXED) < s->waiting.count;
        const size_t parked = may_resume ? __atomic_fetch_add(&s->resumed, 1, __ATOMIC_RELAXED) : s->waiting.count;
        if (parked >= s->waiting.count)
            w->has_more = wm_lane_take_set(lane);
        for (int slot = 0; parked < s->waiting.count && slot < w->at->scratch; slot++)
            WM_SLOT(slot) = s->waiting.slots[parked * (size_t)w->at->scratch + (size_t)slot];
    }
}

/* Returns whether any lane has a set. The lanes are left between steps. */
static bool take_step(worker *w, double *frame)
{
    unsigned programs = come_to_steps(w, frame);
    if ((programs & BIT(WM_ODE_IDLE)) && w->has_more) {
        fill_idle_lanes(w, frame);
        programs = come_to_steps(w, frame);
    }
    if (programs & w->slice->uncompiled) {
        __atomic_fetch_or(&w->slice->awaited, programs, __ATOMIC_RELAXED);
        w->must_pause = true;
        return false;
    }
    if (programs & BIT(WM_ODE_EXPLICIT))
        run(w, WM_ODE_EXPLICIT, frame, lanes_wanting(frame, WM_ODE_EXPLICIT));
    if ((programs & BIT(WM_ODE_IMPLICIT)) &&
        (!(programs & BIT(WM_ODE_EXPLICIT)) || (come_to_steps(w, frame) & BIT(WM_ODE_IMPLICIT))))
        run(w, WM_ODE_IMPLICIT, frame, lanes_wanting(frame, WM_ODE_IMPLICIT));
    return programs != BIT(WM_ODE_IDLE) || w->has_more;
}

static void park(const worker *w, double *frame)
{
    wm_parked_sets *left = &w->slice->left;
    come_to_steps(w, frame);
    for (int index = 0; index < WM_FRAME_LANES; index++) {
        const wm_ode_lane lane = lane_of(w, frame, index);
        if (WM_SLOT(WM_AT_WANT) == WM_ODE_IDLE)
            continue;
        double *to = left->slots + __atomic_fetch_add(&left->count, 1, __ATOMIC_RELAXED) * (size_t)w->at->scratch;
        for (int slot = 0; slot < w->at->scratch; slot++)
            to[slot] = WM_SLOT(slot);
        WM_SLOT(WM_AT_WANT) = WM_ODE_IDLE;
    }
}

static void work(void *context, size_t index, int thread)
{
    wm_ensemble_slice *s = context;
    const wm_ode_plan *plan = s->ensemble->plan;
    const size_t count = s->size.cpu_frames_each, doubles = (size_t)plan->code->slots * WM_FRAME_LANES;
    double *frames = s->frames + index * count * doubles;
    worker w = {s, &plan->layout, s->ensemble->job, true};
    const int untimed = 1 + (int)(UNTIMED_OPERATIONS / (plan->step_operations + 1000));
    const unsigned mode = wm_subnormals_flush();
    for (bool is_busy = true; is_busy; is_busy &= wm_clock_s() < s->until_s && !wm_run_stopping(s->run)) {
        for (int turn = 0; turn < untimed && is_busy; turn++) {
            is_busy = false;
            for (size_t i = 0; i < count; i++)
                is_busy |= take_step(&w, frames + i * doubles);
            is_busy &= !w.must_pause;
        }
    }
    for (size_t i = 0; i < count; i++)
        park(&w, frames + i * doubles);
    wm_float_mode_set(mode);
}

static void routines(const void *context, uint32_t number, double *frame, int lanes)
{
    const wm_ode_plan *plan = context;
    const wm_lu_pattern pattern = plan->lu;
    for (int lane = 0; lane < lanes; lane += WM_LANES) {
        double *matrix = frame + (size_t)plan->layout.matrix * WM_FRAME_LANES + lane;
        double *vector = frame + (size_t)plan->layout.vector * WM_FRAME_LANES + lane;
#define ENTRY(e) WM_VEC_AT(matrix + (size_t)(e)*WM_FRAME_LANES)
#define ITEM(row) WM_VEC_AT(vector + (size_t)(row)*WM_FRAME_LANES)
        WM_LU_ROUTINE(number, &pattern, ENTRY, ITEM, (wm_vec){0})
    }
}

const wm_lane_runner WM_SIMD_NAME(wm_lane_runner_ops) = {work, routines};
