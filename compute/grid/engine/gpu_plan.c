/* Each depth and tile is tried against a model of its cost, in cycles of one multiprocessor for a cell's step. */
#include "compute/grid/engine/gpu_plan.h"

enum {
    MOST_GENERATED_INSTRUCTIONS = 8000,
    MOST_WAVEFRONT_OPERATIONS = 700, /* of all its steps, so that its loop stays in the instruction cache */
    DEEPEST = 16,
    SHARED_BYTES = 48 << 10,
    REGISTERS = 64 << 10,
    OWN_REGISTERS = 46, /* of a thread, beside its windows */
    MOST_INTERPRETING_THREADS = 1 << 17,
    MOST_FRAMES_BYTES = 64 << 20,
};

/* What a multiprocessor of an H100 does in a cycle. */
static const double FLOAT32_LANES = 128, SHARED_BYTES_PER_CYCLE = 128, MEMORY_BYTES_PER_CYCLE = 13;

static size_t pool_room(const wm_cell_program *program)
{
    return WM_GPU_POOL_BYTES / wm_program_cell_bytes(program);
}

bool wm_gpu_can_generate(const wm_cell_program *program)
{
    return wm_code_length(program->code, 0) + (uint32_t)program->tap_count <= MOST_GENERATED_INSTRUCTIONS &&
           program->code->uniforms <= pool_room(program);
}

int wm_gpu_pool_stride(const wm_cell_program *program)
{
    return program->code->uniforms > 0 ? (int)WM_ITEM_COUNT(double, program->code->pool) : 0;
}

static bool is_shared(const wm_cell_program *program, wm_tap tap)
{
    return tap.source < program->fields && (tap.offset[WM_Y] != 0 || tap.offset[WM_X] != 0);
}

int wm_gpu_plane_of(const wm_cell_program *program, int tap)
{
    const wm_tap *taps = program->taps;
    if (tap < program->tap_count && !is_shared(program, taps[tap]))
        return -1;
    uint32_t offsets_seen[WM_MOST_GRIDS] = {0}; /* a bit for each offset, of each field */
    int planes = 0;
    for (int i = 0; i < program->tap_count; i++) {
        const uint32_t bit = 1U << (taps[i].offset[WM_Z] + program->reach[WM_Z]);
        if (!is_shared(program, taps[i]) || (offsets_seen[taps[i].source] & bit))
            continue;
        if (tap < program->tap_count && taps[i].source == taps[tap].source &&
            taps[i].offset[WM_Z] == taps[tap].offset[WM_Z])
            break;
        offsets_seen[taps[i].source] |= bit;
        planes++;
    }
    return planes;
}

/* Units that work at the same time overlap well, but not wholly. */
static double overlapped(double a, double b)
{
    return fmax(a, b) + 0.3 * fmin(a, b);
}

static double cycles_of(const wm_cell_program *program, wm_gpu_plan plan)
{
    const int *reach = program->reach, cell_bytes = (int)wm_program_cell_bytes(program), words = cell_bytes / 4;
    const double operations = wm_program_operations(program), arithmetic = operations * words / FLOAT32_LANES;
    if (plan.depth == 1)
        return overlapped(arithmetic, (program->source_count + program->fields) * cell_bytes / MEMORY_BYTES_PER_CYCLE);

    const int planes = wm_gpu_plane_of(program, program->tap_count), threads = plan.height * plan.width;
    const int rows = plan.height - 2 * plan.depth * reach[WM_Y], columns = plan.width - 2 * plan.depth * reach[WM_X];
    const int registers = OWN_REGISTERS + plan.depth * program->fields * (2 * reach[WM_Z] + 1) * words;
    if (rows <= 0 || columns <= 0 || registers * threads * plan.resident > REGISTERS ||
        plan.depth * planes * (plan.width + 1) * (plan.height + (reach[WM_Y] > 0)) * cell_bytes >= SHARED_BYTES ||
        plan.depth * operations > MOST_WAVEFRONT_OPERATIONS ||
        (size_t)plan.depth * (size_t)wm_gpu_pool_stride(program) > pool_room(program))
        return INFINITY;
    int accesses = planes; /* of shared memory, and of the first cache, which is the same unit */
    for (int i = 0; i < program->tap_count; i++)
        accesses += is_shared(program, program->taps[i]) || program->taps[i].source >= program->fields;
    const double excess = (double)threads / (rows * columns);
    const double on_chip = excess * overlapped(arithmetic, accesses * cell_bytes / SHARED_BYTES_PER_CYCLE);
    const double moved_bytes = (excess * program->source_count + program->fields) * cell_bytes / plan.depth;
    return overlapped(on_chip, moved_bytes / MEMORY_BYTES_PER_CYCLE);
}

wm_gpu_plan wm_gpu_plan_of(const wm_cell_program *program, const wm_domain *domain, int most_depth)
{
    /* One block alone on a multiprocessor leaves it idle at every barrier, so such a tile must gain to be taken. */
    static const wm_gpu_plan flat[] = {{0, 1, 256, 2}}, solid[] = {{0, 16, 32, 2}, {0, 32, 32, 1}, {0, 16, 32, 1}};
    const bool is_flat = domain->axes[WM_Y].side == 1 && program->reach[WM_Y] == 0;
    wm_gpu_plan best = {1};
    for (size_t i = 0; i < (is_flat ? WM_COUNT(flat) : WM_COUNT(solid)); i++) {
        wm_gpu_plan plan = is_flat ? flat[i] : solid[i];
        for (plan.depth = 2; plan.depth <= WM_MIN(most_depth, DEEPEST); plan.depth++)
            best = cycles_of(program, plan) < 0.985 * cycles_of(program, best) ? plan : best;
    }
    return best;
}

static size_t frame_bytes(const wm_cell_program *program)
{
    return (program->code->slots - program->code->named_slots + 1) * sizeof(double);
}

size_t wm_gpu_interpreting_threads(const wm_cell_program *program, const wm_domain *domain)
{
    const size_t useful = (size_t)wm_domain_rows(domain) *
                          (size_t)WM_CEIL_DIV(wm_axis_cells(&domain->axes[WM_X]), WM_PIECE_CELLS) * WM_SEGMENT_LANES;
    const size_t affordable = WM_MIN(MOST_FRAMES_BYTES / frame_bytes(program), MOST_INTERPRETING_THREADS);
    return WM_ROUND_UP(WM_MAX(WM_MIN(useful, affordable), 1), WM_DIRECT_THREADS);
}

double wm_gpu_plan_device_bytes(const wm_cell_program *program, const wm_domain *domain)
{
    const wm_code *code = program->code;
    enum { ROUNDING_BYTES = 8 << 10 }; /* of its several allocations */
    return (double)(wm_gpu_interpreting_threads(program, domain) * frame_bytes(program) + code->instructions.size +
                    code->pool.size + (size_t)program->tap_count * sizeof(wm_tap) +
                    (size_t)program->source_count * sizeof(wm_cell_source) + ROUNDING_BYTES);
}
