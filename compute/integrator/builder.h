/* What the functions that write a model's programs share. Each writes one program into a fresh graph. */
#pragma once

#include "compute/integrator/analysis.h"
#include "compute/integrator/frame.h"

typedef struct {
    const wm_ode_system *system;
    const wm_ode_analysis *analysis;
    const wm_ode_layout *at;
    bool interpolates;

    wm_arena *arena; /* lasts as long as the graph */
    wm_error *err;
    wm_dag *dag;
    wm_expr *inputs;   /* for pasting the system's parts; at first the time and the variables as the frame has them */
    wm_expr is_active; /* in a lane that wants this program. Any other must be left as it was */
} wm_ode_builder;

static inline wm_expr wm_ode_slot(const wm_ode_builder *b, int slot)
{
    return wm_lane_input(b->dag, (uint32_t)slot);
}

static inline wm_expr wm_ode_scratch(const wm_ode_builder *b, int slot)
{
    return wm_ode_slot(b, b->at->scratch + slot);
}

/* A slot that holds 0 or 1, as a truth. */
static inline wm_expr wm_ode_flag(const wm_ode_builder *b, int slot)
{
    return wm_less(b->dag, WM_ZERO, wm_ode_slot(b, slot));
}

/* In every lane: for a slot that means nothing in those that want other programs. */
static inline void wm_ode_put(const wm_ode_builder *b, int slot, wm_expr value)
{
    wm_write_slot(b->dag, (uint32_t)slot, value);
}

static inline void wm_ode_put_if(const wm_ode_builder *b, wm_expr condition, int slot, wm_expr value)
{
    wm_ode_put(b, slot, wm_select(b->dag, condition, value, wm_ode_slot(b, slot)));
}

/* `slopes` gets one more than there are states; see wm_ode_analysis. */
void wm_ode_evaluate(const wm_ode_builder *b, wm_expr time, const wm_expr *states, wm_expr *slopes);

/* steps.c */
wm_status wm_ode_write_explicit(wm_ode_builder *b);
wm_status wm_ode_write_implicit(wm_ode_builder *b);
wm_status wm_ode_write_slopes(wm_ode_builder *b);

/* between_steps.c */
wm_status wm_ode_write_start(wm_ode_builder *b);
wm_status wm_ode_write_restart(wm_ode_builder *b);
wm_status wm_ode_write_sample(wm_ode_builder *b);
wm_status wm_ode_write_move(wm_ode_builder *b);
wm_status wm_ode_write_events(wm_ode_builder *b);
wm_status wm_ode_write_find_switch(wm_ode_builder *b);
wm_status wm_ode_write_find_event(wm_ode_builder *b);
