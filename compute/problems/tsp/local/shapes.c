#include "compute/problems/tsp/local/shapes.h"

/* The indices of t in the order that the tour meets them: t1 first and t0 last. A segment is two in a row. */
typedef struct {
    uint8_t t[2 * WM_MOST_CUTS];
} layout;

static void follow(wm_shape *shape, const layout *l)
{
    const int ends = 2 * shape->cuts;
    int place[2 * WM_MOST_CUTS] = {0}, segments = 0;
    bool seen[WM_MOST_CUTS] = {false};
    for (int i = 0; i < ends; i++)
        place[l->t[i]] = i;
    for (int start = 0; start < ends; start += 2) {
        shape->cycles = (uint8_t)(shape->cycles + !seen[start / 2]);
        for (int at = start; !seen[at / 2]; segments++) {
            const int to = l->t[at ^ 1];
            seen[at / 2] = true;
            shape->segments[segments].from = l->t[at];
            shape->segments[segments].to = (uint8_t)to;
            shape->segments[segments].forwards = at % 2 == 0;
            at = place[(to + (to % 2 ? 1 : ends - 1)) % ends];
        }
    }
}

void wm_shapes_list(wm_shape shapes[WM_SHAPES])
{
    layout layouts[WM_SHAPES] = {{{1, 0}}};
    shapes[0] = (wm_shape){.cuts = 1};
    for (int i = 0, count = 1; i < count; i++) {
        const int cuts = shapes[i].cuts;
        follow(shapes + i, layouts + i);
        shapes[i].first_child = (uint16_t)count;
        for (int child = 0; child < 2 * cuts && cuts < WM_MOST_CUTS; child++, count++) {
            const int before = child / 2 * 2 + 1, ahead = child % 2;
            for (int at = 0; at < 2 * cuts; at++)
                layouts[count].t[at < before ? at : at + 2] = layouts[i].t[at];
            layouts[count].t[before + !ahead] = (uint8_t)(2 * cuts);
            layouts[count].t[before + ahead] = (uint8_t)(2 * cuts + 1);
            shapes[count] = (wm_shape){.cuts = (uint8_t)(cuts + 1)};
        }
    }
}
