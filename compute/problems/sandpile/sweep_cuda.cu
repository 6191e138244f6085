/* Sweeps on the GPU: one cooperative kernel for each slice, with a grid sync after each pass of 32 half-sweeps.
 *
 * A word holds 32 cells of one colour in one row. A block keeps a tile of 256 rows by 512 cells in registers for a
 * pass: a thread has 8 rows of one word of each plane. It gets the bit beside its word by shuffle, and the rows above
 * and below through shared memory. Tiles overlap by a halo that goes stale one cell per half-sweep. A tile with no
 * unstable cell in it or next to it is passed over. Logic instructions bound the speed. */
#include "compute/cuda/grid_sync.cuh"

extern "C" {
#include "compute/grid/tiles.h"
#include "compute/problems/sandpile/sweep.h"
}

namespace
{

constexpr int THREADS = 256, ROWS = 8, TILE_WORDS = 8, TILE_ROWS = THREADS / TILE_WORDS * ROWS, WORD_CELLS = 64;
constexpr int HALO = 32; /* half a word */
constexpr int ONES = 0, TWOS = 1, TOPS = 2, PLANES = 3;

struct progress {
    unsigned unstable[3]; /* after each of three passes in turn: one is being summed, one read, and one cleared */
    int passes;           /* the patch is in buffer `passes` % 2 */
    bool ended;
};

struct slice {
    int rows, columns, words; /* `words` in a row of one plane */
    int tiles_across, tiles;
    wm_pile_edge top, left;
    uint64_t *cells; /* WORD_CELLS bytes to a word */
    uint32_t *buffers[2], *first_row;
    uint8_t *unstable[2]; /* whether each tile had such a cell when it wrote that buffer */
    uint8_t *stale;       /* whether a tile's two buffers differ */
    progress *state;
    size_t few;
    int passes, until;
};

__device__ __forceinline__ size_t word_at(const slice &s, int row, int colour, int plane, int word)
{
    return ((static_cast<size_t>(row) * 2 + colour) * PLANES + plane) * s.words + word;
}

/* A thread moves one word of each plane between buffer `passes` % 2 and the bytes. */
template <bool PACKING>
__global__ void convert(const __grid_constant__ slice s)
{
    const size_t count = static_cast<size_t>(s.rows) * s.words;
    for (size_t i = wm_thread_index(); i < count; i += wm_thread_count()) {
        const int row = static_cast<int>(i / s.words), word = static_cast<int>(i % s.words);
        uint32_t planes[2][PLANES], *buffer = s.buffers[s.passes % 2]; /* of the even columns, and the odd */
        WM_UNROLL
        for (int p = 0; p < 2 * PLANES; p++)
            planes[p / PLANES][p % PLANES] =
                PACKING ? 0 : buffer[word_at(s, row, (row + p / PLANES) % 2, p % PLANES, word)];
        for (int group = 0; group < WORD_CELLS / 8; group++) {
            uint64_t bytes = PACKING ? s.cells[i * (WORD_CELLS / 8) + group] : 0;
            WM_UNROLL
            for (int p = 0; p < 2 * PLANES; p++) {
                /* Each product gathers four bits that are 16 apart, or spreads them. */
                constexpr uint64_t SPACED = 0x0001000100010001, MOVES = 0x0000200040008001;
                const int odd = p / PLANES, shift = 8 * odd + p % PLANES;
                if (PACKING)
                    planes[odd][p % PLANES] |= static_cast<uint32_t>((bytes >> shift & SPACED) * MOVES >> 45 & 15)
                                               << 4 * group;
                else
                    bytes |= ((planes[odd][p % PLANES] >> 4 * group & 15) * MOVES & SPACED) << shift;
            }
            if (!PACKING)
                s.cells[i * (WORD_CELLS / 8) + group] = bytes;
        }
        WM_UNROLL
        for (int p = 0; PACKING && p < 2 * PLANES; p++)
            buffer[word_at(s, row, (row + p / PLANES) % 2, p % PLANES, word)] = planes[p / PLANES][p % PLANES];
    }
}

struct tile_memory {
    uint32_t edges[2][2][THREADS];     /* each thread's first and last row; one set for each colour */
    uint32_t pulled[HALO][TILE_WORDS]; /* the top bits of the tile's first row, as each half-sweep found them */
    unsigned unstable;
};

class tile
{
  public:
    __device__ __forceinline__ tile(const slice &of, int index) : s(of)
    {
        top = index / s.tiles_across * (TILE_ROWS - 2 * HALO);
        left = index % s.tiles_across * (TILE_WORDS - 1);
        row = top + static_cast<int>(threadIdx.x) / TILE_WORDS * ROWS;
        word = left + across();
        WM_UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const int cells = (s.columns - word * WORD_CELLS + 1 - odd) / 2;
            real[odd] = cells <= 0 ? 0 : cells >= 32 ? ~0U : (1U << cells) - 1;
        }
    }

    __device__ __forceinline__ void load(const uint32_t *buffer)
    {
        WM_UNROLL
        for (int r = 0; r < ROWS; r++) {
            WM_UNROLL
            for (int p = 0; p < 2 * PLANES; p++)
                bits[r][p / PLANES][p % PLANES] =
                    row + r < s.rows && word < s.words ? buffer[word_at(s, row + r, p / PLANES, p % PLANES, word)] : 0;
        }
    }

    /* Every thread must call it. */
    template <int COLOUR>
    __device__ __forceinline__ void pull(tile_memory &memory, int step)
    {
        constexpr int OTHER = 1 - COLOUR;
        const int thread = static_cast<int>(threadIdx.x);
        memory.edges[COLOUR][0][thread] = bits[0][OTHER][TOPS];
        memory.edges[COLOUR][1][thread] = bits[ROWS - 1][OTHER][TOPS];
        if (thread < TILE_WORDS)
            memory.pulled[step][thread] = bits[0][OTHER][TOPS];
        __syncthreads();
        const uint32_t above = thread >= TILE_WORDS ? memory.edges[COLOUR][1][thread - TILE_WORDS]
                                                    : beyond(s.top, bits[1][OTHER][TOPS], bits[0][COLOUR][TOPS]);
        const uint32_t below = memory.edges[COLOUR][0][WM_MIN(thread + TILE_WORDS, THREADS - 1)];
        WM_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const int odd = (r + COLOUR) % 2;
            uint32_t(&own)[PLANES] = bits[r][COLOUR];
            const uint32_t up = r > 0 ? bits[WM_MAX(r - 1, 0)][OTHER][TOPS] : above;
            const uint32_t down =
                r + 1 < ROWS ? bits[(r + 1) % ROWS][OTHER][TOPS] : (thread < THREADS - TILE_WORDS ? below : 0);
            const uint32_t near = bits[r][OTHER][TOPS], far = odd ? to_the_right(near) : to_the_left(near, own[TOPS]);
            WM_PULL_GRAINS(uint32_t, own[ONES], own[TWOS], own[TOPS], up, down, near, far);
            own[TOPS] &= row + r < s.rows ? real[odd] : 0;
        }
    }

    /* Stores the cells that the tile owns, and returns how many of this thread's have their top bit. */
    __device__ __forceinline__ unsigned store(uint32_t *buffer) const
    {
        const int first = top == 0 ? 0 : top + HALO, end = top + TILE_ROWS >= s.rows ? s.rows : top + TILE_ROWS - HALO;
        const uint32_t owned = word < s.words ? owned_bits(across()) : 0;
        unsigned unstable = 0;
        WM_UNROLL
        for (int r = 0; r < ROWS; r++) {
            if (row + r < first || row + r >= end || owned == 0)
                continue;
            WM_UNROLL
            for (int p = 0; p < 2 * PLANES; p++) {
                const uint32_t value = bits[r][p / PLANES][p % PLANES];
                uint32_t *to = buffer + word_at(s, row + r, p / PLANES, p % PLANES, word);
                if (owned == ~0U)
                    *to = value;
                else
                    reinterpret_cast<uint16_t *>(to)[owned >> 31] = static_cast<uint16_t>(value >> 16 * (owned >> 31));
                unstable += p % PLANES == TOPS ? __popc(value & owned) : 0;
            }
        }
        return unstable;
    }

    /* A thread takes two cells of the patch's first row. The black ones were pulled at the even steps. */
    __device__ __forceinline__ void count_first_row(const tile_memory &memory) const
    {
        const int place = wm_warp_index(), bit = wm_lane_index();
        if (top > 0 || !(owned_bits(place) >> bit & 1))
            return;
        WM_UNROLL
        for (int odd = 0; odd < 2; odd++) {
            const int column = (left + place) * WORD_CELLS + 2 * bit + odd;
            uint32_t times = 0;
            for (int step = 1 - odd; step < HALO; step += 2)
                times += memory.pulled[step][place] >> bit & 1;
            if (column < s.columns)
                s.first_row[column] += times;
        }
    }

  private:
    const slice &s;
    int top, left; /* the tile's first row and word */
    int row, word; /* and this thread's */
    uint32_t real[2], bits[ROWS][2][PLANES];

    static __device__ __forceinline__ int across()
    {
        return static_cast<int>(threadIdx.x) % TILE_WORDS;
    }

    /* What a tile has before its first row or column. Within the patch that is halo, where anything will do. */
    static __device__ __forceinline__ uint32_t beyond(wm_pile_edge edge, uint32_t second, uint32_t first)
    {
        return (edge == WM_EDGE_THROUGH ? second : 0) | (edge == WM_EDGE_BESIDE ? first : 0);
    }

    __device__ __forceinline__ uint32_t to_the_left(uint32_t near, uint32_t own) const
    {
        const uint32_t before = __shfl_up_sync(WM_ALL_LANES, near, 1);
        return near << 1 | (across() > 0 ? before >> 31 : beyond(s.left, near, own) & 1);
    }

    static __device__ __forceinline__ uint32_t to_the_right(uint32_t near)
    {
        const uint32_t next = __shfl_down_sync(WM_ALL_LANES, near, 1);
        return near >> 1 | (across() + 1 < TILE_WORDS ? next : 0) << 31;
    }

    __device__ __forceinline__ uint32_t owned_bits(int place) const
    {
        return place == 0 && left > 0                                   ? 0xFFFF0000
               : place == TILE_WORDS - 1 && left + TILE_WORDS < s.words ? 0x0000FFFF
                                                                        : ~0U;
    }
};

__device__ __forceinline__ bool is_near_unstable(const slice &s, const uint8_t *unstable, int index)
{
    const int y = index / s.tiles_across, x = index % s.tiles_across;
    bool found = false;
    for (int j = WM_MAX(y - 1, 0); j <= y + 1 && j * s.tiles_across < s.tiles; j++)
        for (int i = WM_MAX(x - 1, 0); i <= x + 1 && i < s.tiles_across; i++)
            found |= unstable[j * s.tiles_across + i] != 0;
    return found;
}

/* A tile that has just come to rest is copied once, so that both buffers hold it. */
__device__ __forceinline__ void pass_over(const slice &s, tile_memory &memory, int index, int pass)
{
    const int from = pass % 2;
    const bool busy = pass == 0 || is_near_unstable(s, s.unstable[from], index);
    if (!busy && !s.stale[index])
        return;
    tile t(s, index);
    t.load(s.buffers[from]);
    if (threadIdx.x == 0)
        memory.unstable = 0;
    __syncthreads();
    for (int step = 0; busy && step < HALO; step += 2) {
        t.pull<0>(memory, step);
        t.pull<1>(memory, step + 1);
    }
    if (busy)
        t.count_first_row(memory);
    const unsigned unstable = wm_warp_sum(t.store(s.buffers[1 - from]));
    if (wm_lane_index() == 0)
        atomicAdd(&memory.unstable, unstable);
    __syncthreads();
    if (threadIdx.x == 0) {
        s.unstable[1 - from][index] = memory.unstable > 0;
        s.stale[index] = busy;
        atomicAdd(&s.state->unstable[pass % 3], memory.unstable);
    }
}

__global__ void __launch_bounds__(THREADS, 2) sweep_tiles(const __grid_constant__ slice s)
{
    __shared__ tile_memory memory;
    const bool leads = blockIdx.x == 0 && threadIdx.x == 0;
    int pass = s.passes;
    bool ended = false;
    for (; !ended && pass < s.until; pass++) {
        if (leads)
            s.state->unstable[(pass + 1) % 3] = 0;
        for (int index = static_cast<int>(blockIdx.x); index < s.tiles; index += static_cast<int>(gridDim.x))
            pass_over(s, memory, index, pass);
        wm_grid_sync();
        ended = s.state->unstable[pass % 3] <= s.few;
    }
    if (leads) {
        s.state->passes = pass;
        s.state->ended = ended;
    }
}

void set_size(slice *s, int rows, int columns)
{
    s->rows = rows;
    s->columns = columns;
    s->words = WM_CEIL_DIV(columns, WORD_CELLS);
    s->tiles_across = wm_tiles_along(s->words * WORD_CELLS, TILE_WORDS * WORD_CELLS, HALO);
    s->tiles = s->tiles_across * wm_tiles_along(rows, TILE_ROWS, HALO);
}

wm_status open_sweeper(wm_run *run, int rows, int columns, void **work, wm_error *err)
{
    slice *s = static_cast<slice *>(wm_arena_zeros(&run->arena, 1, sizeof(slice), err));
    if (!s)
        return err->status;
    set_size(s, rows, columns);
    const size_t words = static_cast<size_t>(rows) * s->words;
    WM_TRY_RUN_ALLOC(run, s->cells, words * (WORD_CELLS / 8), err);
    for (int i = 0; i < 2; i++) {
        WM_TRY_RUN_ALLOC(run, s->buffers[i], words * 2 * PLANES, err);
        WM_TRY_RUN_ALLOC(run, s->unstable[i], s->tiles, err);
    }
    WM_TRY_RUN_ALLOC(run, s->stale, s->tiles, err);
    WM_TRY_RUN_ALLOC(run, s->first_row, columns, err);
    WM_TRY_RUN_ALLOC(run, s->state, 1, err);
    *work = s;
    return WM_OK;
}

wm_layout layout_of(const slice &s)
{
    return {static_cast<size_t>(s.rows), static_cast<size_t>(s.columns), static_cast<size_t>(s.words) * WORD_CELLS};
}

wm_launch_shape each_word(const slice &s)
{
    return {WM_CEIL_DIV(static_cast<size_t>(s.rows) * s.words, THREADS), THREADS};
}

wm_status fetch(wm_run *run, void *work, const wm_pile_patch *patch, wm_error *err)
{
    const slice &s = *static_cast<slice *>(work);
    WM_TRY(wm_launch(run->stream, convert<false>, each_word(s), s, err));
    WM_TRY(wm_run_download(run, patch->cells, s.cells, layout_of(s), err));
    return wm_run_copy_out(run, patch->first_row, s.first_row, s.columns * sizeof *s.first_row, err);
}

wm_status sweep(wm_pile_job *job, void *work, const wm_pile_patch *patch)
{
    wm_run *run = job->run;
    wm_error *err = job->err;
    slice &s = *static_cast<slice *>(work);
    set_size(&s, patch->rows, patch->columns);
    s.top = patch->top;
    s.left = patch->left;
    s.few = patch->few;
    s.passes = 0;
    WM_TRY(wm_run_upload(run, s.cells, patch->cells, layout_of(s), err));
    WM_TRY(wm_run_clear(run, s.first_row, s.columns * sizeof *s.first_row, err));
    WM_TRY(wm_run_clear(run, s.state, sizeof *s.state, err));
    WM_TRY(wm_launch(run->stream, convert<true>, each_word(s), s, err));

    progress state = {};
    for (wm_pacer pacer = wm_run_pacer(run, 16); !state.ended; wm_pacer_next(&pacer)) {
        s.until = s.passes + static_cast<int>(WM_MIN(pacer.size, 1 << 20));
        WM_TRY(wm_launch_cooperative(run->stream, sweep_tiles, {static_cast<size_t>(s.tiles), THREADS}, s, err));
        WM_TRY(wm_run_copy_out(run, &state, s.state, sizeof state, err));
        job->sweeps += static_cast<int64_t>(state.passes - s.passes) * HALO / 2;
        s.passes = state.passes;
        WM_TRY(wm_pile_checkpoint(job));
    }
    return fetch(run, work, patch, err);
}

} // namespace

const wm_sweep_ops wm_sand_sweep_cuda = {open_sweeper, sweep, fetch, 1e6};
