#include "compute/formula/model/events.h"

#include "compute/formula/model/expression.h"
#include "compute/formula/model/names.h"

static wm_status read_event_option(wm_scanner *s, wm_model_event *event, wm_error *err)
{
    if (wm_scanner_at(s, "priority"))
        return wm_model_refuse(s->model, s->next.place, err, "an event's priority is not supported");
    bool *is_off = wm_scanner_at(s, "t0")            ? &event->may_fire_at_start
                   : wm_scanner_at(s, "persistent")  ? &event->can_be_cancelled
                   : wm_scanner_at(s, "fromTrigger") ? &event->reads_late
                                                     : NULL;
    if (!is_off)
        return wm_scanner_refuse(s, "t0, persistent or fromTrigger", err);
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_scanner_expect(s, "=", err));
    *is_off = wm_scanner_at(s, "false");
    return *is_off || wm_scanner_at(s, "true") ? wm_scanner_advance(s, err)
                                               : wm_scanner_refuse(s, "true or false", err);
}

wm_status wm_event_read(wm_scanner *s, wm_error *err)
{
    wm_buffer *assignments = &s->model->parts[WM_ASSIGNMENTS];
    wm_model_event event = {.first_assignment = WM_ITEM_COUNT(wm_assignment, *assignments)};
    WM_TRY(wm_scanner_advance(s, err));
    WM_TRY(wm_expression_read(s, NULL, &event.trigger, err));
    if (wm_scanner_at(s, "after"))
        return wm_model_refuse(s->model, s->next.place, err, "an event with a delay, by after, is not supported");
    while (wm_scanner_at(s, ",")) {
        WM_TRY(wm_scanner_advance(s, err));
        WM_TRY(read_event_option(s, &event, err));
    }
    if (!wm_scanner_at(s, ":"))
        return wm_scanner_refuse(s, "\":\" and then what the event assigns", err);
    do {
        WM_TRY(wm_scanner_continue(s, err));
        wm_assignment assignment = {.place = s->next.place};
        WM_TRY(wm_symbol_read(s, &assignment.target, err));
        WM_TRY(wm_scanner_expect(s, "=", err));
        WM_TRY(wm_expression_read(s, NULL, &assignment.value, err));
        wm_buffer_append(assignments, &assignment, sizeof assignment);
        event.assignment_count++;
    } while (wm_scanner_at(s, ","));
    wm_buffer_append(&s->model->parts[WM_EVENTS], &event, sizeof event);
    return WM_OK;
}
