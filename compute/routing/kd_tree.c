#include "compute/routing/kd_tree.h"

typedef struct {
    wm_point place;
    int32_t number;
} point;

static double along(const point *p, int axis)
{
    return axis == 0 ? p->place.x : axis == 1 ? p->place.y : p->place.z;
}

/* Hoare's selection, with scattered pivots so that sorted or patterned input is no slower. */
static void split_at(point *points, int count, int middle, int axis)
{
    uint32_t random = 1;
    for (int low = 0, high = count - 1; low < high;) {
        random = random * 1664525 + 1013904223;
        const double pivot = along(points + low + (random >> 8) % (uint32_t)(high - low + 1), axis);
        int i = low, j = high;
        while (i <= j) {
            while (along(points + i, axis) < pivot)
                i++;
            while (along(points + j, axis) > pivot)
                j--;
            if (i <= j) {
                const point moved = points[i];
                points[i++] = points[j];
                points[j--] = moved;
            }
        }
        low = middle > j ? i : low;
        high = middle < i ? j : high;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the count's logarithm
static void halve(point *points, int count)
{
    if (count <= WM_KD_LEAF)
        return;
    wm_kd_box box = wm_box_at(points->place);
    for (int i = 1; i < count; i++)
        box = wm_box_round(box, wm_box_at(points[i].place));
    int widest = 0;
    for (int axis = 1; axis < 3; axis++)
        widest = box.high[axis] - box.low[axis] > box.high[widest] - box.low[widest] ? axis : widest;
    split_at(points, count, count / 2, widest);
    halve(points, count / 2);
    halve(points + count / 2, count - count / 2);
}

wm_status wm_kd_order(wm_metric metric, const wm_point *written, int32_t *chosen, int count, wm_arena *arena,
                      wm_error *err)
{
    point *points;
    WM_TRY_ALLOC(arena, points, count, err);
    for (int i = 0; i < count; i++)
        points[i] = (point){wm_metric_place(metric, written[chosen[i]]), chosen[i]};
    halve(points, count);
    for (int i = 0; i < count; i++)
        chosen[i] = points[i].number;
    return WM_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the count's logarithm
static void build(const wm_point *places, wm_kd_node *nodes, size_t index, int begin, int end)
{
    wm_kd_node *node = nodes + index;
    *node = (wm_kd_node){wm_box_at(places[begin]), begin, end};
    if (wm_kd_is_leaf(node)) {
        for (int i = begin; i < end; i++)
            node->box = wm_box_round(node->box, wm_box_at(places[i]));
        return;
    }
    build(places, nodes, 2 * index, begin, begin + (end - begin) / 2);
    build(places, nodes, 2 * index + 1, begin + (end - begin) / 2, end);
    node->box = wm_box_round(nodes[2 * index].box, nodes[2 * index + 1].box);
}

wm_status wm_kd_build(const wm_point *places, int count, wm_kd_node **nodes, wm_arena *arena, wm_error *err)
{
    WM_TRY_ALLOC(arena, *nodes, wm_kd_node_count(count), err);
    build(places, *nodes, 1, 0, count);
    return WM_OK;
}
