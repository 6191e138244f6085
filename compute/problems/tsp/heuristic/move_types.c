/* Makes the table of the types of sequential moves, which round.h describes. */
#include "compute/problems/tsp/heuristic/round.h"

/* The indices of t in the order that the tour meets them: t1 first and t0 last. A segment is two in a row. */
typedef struct {
    uint8_t t[2 * WM_MOST_CUTS];
} layout;

static void follow(wm_move_type *type, const layout *l)
{
    const int ends = 2 * type->cuts;
    int place[2 * WM_MOST_CUTS] = {0}, segments = 0;
    bool seen[WM_MOST_CUTS] = {false};
    for (int i = 0; i < ends; i++)
        place[l->t[i]] = i;
    for (int start = 0; start < ends; start += 2) {
        type->cycles = (uint8_t)(type->cycles + !seen[start / 2]);
        for (int at = start; !seen[at / 2]; segments++) {
            const int to = l->t[at ^ 1];
            seen[at / 2] = true;
            type->segments[segments].from = l->t[at];
            type->segments[segments].to = (uint8_t)to;
            type->segments[segments].forwards = at % 2 == 0;
            at = place[(to + (to % 2 ? 1 : ends - 1)) % ends];
        }
    }
}

void wm_move_types_list(wm_move_type move_types[WM_MOVE_TYPES])
{
    layout layouts[WM_MOVE_TYPES] = {{{1, 0}}};
    move_types[0] = (wm_move_type){.cuts = 1};
    for (int i = 0, count = 1; i < count; i++) {
        const int cuts = move_types[i].cuts;
        follow(move_types + i, layouts + i);
        move_types[i].first_child = (uint16_t)count;
        for (int child = 0; child < 2 * cuts && cuts < WM_MOST_CUTS; child++, count++) {
            const int before = child / 2 * 2 + 1, ahead = child % 2;
            for (int at = 0; at < 2 * cuts; at++)
                layouts[count].t[at < before ? at : at + 2] = layouts[i].t[at];
            layouts[count].t[before + !ahead] = (uint8_t)(2 * cuts);
            layouts[count].t[before + ahead] = (uint8_t)(2 * cuts + 1);
            move_types[count] = (wm_move_type){.cuts = (uint8_t)(cuts + 1)};
        }
    }
}
