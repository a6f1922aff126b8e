// A "conv" layer with its 2x2 max-pool and its ReLU, for many networks. pooled.py has the sizes.
//
// Images are [row, group and channel, y, x], and weights [network, output, channel, y, x].
// Results, their gradients and their places are [row, network and output, window]. A place is the
// 2 * y + x that won the window's pool, or BLOCKED where the ReLU passed nothing on.
// No sum is atomic, so a run repeats itself to the bit.

constexpr int POOLED = (SIDE - KERNEL + 1) / 2, WINDOWS = POOLED * POOLED, PATCH = KERNEL + 1;
constexpr int PIXELS = SIDE * SIDE, AREA = KERNEL * KERNEL, TAPS = CHANNELS * AREA;
constexpr int BLOCKED = 4, WARP = 32;
constexpr unsigned ALL_LANES = ~0u;
static_assert(SIDE % 2 == 0 && KERNEL % 2 == 1, "pixels are loaded in pairs");

// A thread sums FORWARD_WINDOWS windows for FORWARD_OUTPUTS outputs, in registers.
extern "C" __global__ __launch_bounds__(THREADS, FORWARD_BLOCKS) void forward(
    const float* __restrict__ images, const float* __restrict__ weights,
    const float* __restrict__ biases, float* __restrict__ results,
    unsigned char* __restrict__ places, int rows, int members) {
  __shared__ __align__(16) float taps[TAPS][(FORWARD_OUTPUTS + 3) / 4 * 4];
  const int networks = gridDim.z, first = blockIdx.z * OUTPUTS + blockIdx.y * FORWARD_OUTPUTS;
  for (int n = threadIdx.x; n < TAPS * FORWARD_OUTPUTS; n += THREADS) {
    const int tap = n / FORWARD_OUTPUTS, output = n % FORWARD_OUTPUTS;
    taps[tap][output] = weights[(first + output) * TAPS + tap];
  }
  __syncthreads();

  const float* corners[FORWARD_WINDOWS];
  float sums[FORWARD_WINDOWS][FORWARD_OUTPUTS][4] = {};
#pragma unroll
  for (int w = 0; w < FORWARD_WINDOWS; w++) {
    const int item = (blockIdx.x * FORWARD_WINDOWS + w) * THREADS + threadIdx.x;
    const int row = min(item / WINDOWS, rows - 1), window = item % WINDOWS;
    const size_t image = size_t(row) * (networks / members) + blockIdx.z / members;
    corners[w] = images + image * CHANNELS * PIXELS + 2 * (window / POOLED * SIDE + window % POOLED);
  }
#pragma unroll 1
  for (int channel = 0; channel < CHANNELS; channel++) {
    float2 patch[FORWARD_WINDOWS][PATCH][PATCH / 2];
#pragma unroll
    for (int n = 0; n < FORWARD_WINDOWS * PATCH * PATCH / 2; n++) {
      const int x = n % (PATCH / 2), w = n / (PATCH / 2) % FORWARD_WINDOWS;
      const int y = n / (PATCH / 2 * FORWARD_WINDOWS);
      patch[w][y][x] = reinterpret_cast<const float2*>(corners[w] + channel * PIXELS + y * SIDE)[x];
    }
#pragma unroll
    for (int tap = 0; tap < AREA; tap++)
#pragma unroll
      for (int output = 0; output < FORWARD_OUTPUTS; output++)
#pragma unroll
        for (int n = 0; n < FORWARD_WINDOWS * 4; n++) {
          const int w = n / 4, place = n % 4;
          const int y = tap / KERNEL + place / 2, x = tap % KERNEL + place % 2;
          const float pixel = x % 2 ? patch[w][y][x / 2].y : patch[w][y][x / 2].x;
          sums[w][output][place] += taps[channel * AREA + tap][output] * pixel;
        }
  }

#pragma unroll
  for (int w = 0; w < FORWARD_WINDOWS; w++) {
    const int item = (blockIdx.x * FORWARD_WINDOWS + w) * THREADS + threadIdx.x;
    if (item >= rows * WINDOWS) return;
    const size_t at = (size_t(item / WINDOWS) * networks * OUTPUTS + first) * WINDOWS + item % WINDOWS;
#pragma unroll
    for (int output = 0; output < FORWARD_OUTPUTS; output++) {
      float best = sums[w][output][0];
      int won = 0;
#pragma unroll
      for (int place = 1; place < 4; place++)
        if (sums[w][output][place] > best) best = sums[w][output][place], won = place;
      best += biases[first + output];
      // Written so that a diverged network's NaN stays NaN.
      results[at + output * WINDOWS] = best <= 0 ? 0 : best;
      places[at + output * WINDOWS] = best <= 0 ? BLOCKED : won;
    }
  }
}

// An image in shared memory is padded so that consecutive taps lie in consecutive banks.
constexpr int PITCH = SIDE + (KERNEL + WARP - SIDE % WARP) % WARP;
constexpr int PLANE = SIDE * PITCH + (AREA + WARP - SIDE * PITCH % WARP) % WARP;
constexpr int TAPS_A_LANE = (TAPS + WARP - 1) / WARP, WARPS = OUTPUTS / WARP_OUTPUTS;

// A warp has WARP_OUTPUTS outputs, and its lanes share their taps. It visits only the windows that
// passed something on. `sums` is [slice of the rows, network and output, the taps and the bias].
extern "C" __global__ __launch_bounds__(WARPS * WARP, WEIGHT_BLOCKS) void weight_gradient(
    const float* __restrict__ images, const unsigned char* __restrict__ places,
    const float* __restrict__ gradient, float* __restrict__ sums, int rows, int members) {
  __shared__ float image[CHANNELS * PLANE];
  const int networks = gridDim.z, lane = threadIdx.x % WARP;
  const int first = blockIdx.z * OUTPUTS + threadIdx.x / WARP * WARP_OUTPUTS;
  int offsets[TAPS_A_LANE];
#pragma unroll
  for (int n = 0; n < TAPS_A_LANE; n++) {
    const int tap = min(n * WARP + lane, TAPS - 1);
    offsets[n] = tap / AREA * PLANE + tap % AREA / KERNEL * PITCH + tap % KERNEL;
  }

  float totals[WARP_OUTPUTS][TAPS_A_LANE] = {}, of_bias[WARP_OUTPUTS] = {};
  for (int row = blockIdx.x; row < rows; row += gridDim.x) {
    const size_t own = size_t(row) * (networks / members) + blockIdx.z / members;
    __syncthreads();
#pragma unroll
    for (unsigned n = threadIdx.x; n < CHANNELS * PIXELS; n += WARPS * WARP)
      image[n / PIXELS * PLANE + n % PIXELS / SIDE * PITCH + n % SIDE] =
          images[own * CHANNELS * PIXELS + n];
    __syncthreads();
#pragma unroll
    for (int output = 0; output < WARP_OUTPUTS; output++)
#pragma unroll 1
      for (int window = lane; window - lane < WINDOWS; window += WARP) {
        const size_t at = (size_t(row) * networks * OUTPUTS + first + output) * WINDOWS + window;
        const int place = window < WINDOWS ? places[at] : BLOCKED;
        const float slope = window < WINDOWS ? gradient[at] : 0;
        const int corner = (window / POOLED * 2 + place / 2) * PITCH + window % POOLED * 2 + place % 2;
        for (unsigned left = __ballot_sync(ALL_LANES, place != BLOCKED && slope != 0); left;
             left &= left - 1) {
          const float* patch = image + __shfl_sync(ALL_LANES, corner, __ffs(left) - 1);
          const float factor = __shfl_sync(ALL_LANES, slope, __ffs(left) - 1);
          of_bias[output] += factor;
#pragma unroll
          for (int n = 0; n < TAPS_A_LANE; n++) totals[output][n] += factor * patch[offsets[n]];
        }
      }
  }

#pragma unroll
  for (int output = 0; output < WARP_OUTPUTS; output++) {
    float* line = sums + (size_t(blockIdx.x) * networks * OUTPUTS + first + output) * (TAPS + 1);
#pragma unroll
    for (int n = 0; n < TAPS_A_LANE; n++)
      if (n * WARP + lane < TAPS) line[n * WARP + lane] = totals[output][n];
    if (!lane) line[TAPS] = of_bias[output];
  }
}

#if BLOCK_ROWS
// A thread sums the patch under one window, for THREAD_CHANNELS channels. A block has whole rows.
extern "C" __global__ __launch_bounds__(THREADS, INPUT_BLOCKS) void input_gradient(
    const float* __restrict__ weights, const unsigned char* __restrict__ places,
    const float* __restrict__ gradient, float* __restrict__ found, int rows) {
  constexpr int OWN_TAPS = THREAD_CHANNELS * AREA, OWN_PIXELS = THREAD_CHANNELS * PIXELS;
  __shared__ __align__(16) float taps[OUTPUTS][(OWN_TAPS + 3) / 4 * 4];
  __shared__ __align__(16) float images[BLOCK_ROWS * OWN_PIXELS];
  const int networks = gridDim.z, first_channel = blockIdx.y * THREAD_CHANNELS;
  for (int n = threadIdx.x; n < OUTPUTS * OWN_TAPS; n += THREADS)
    taps[n / OWN_TAPS][n % OWN_TAPS] =
        weights[(blockIdx.z * OUTPUTS + n / OWN_TAPS) * TAPS + first_channel * AREA + n % OWN_TAPS];
  for (int n = threadIdx.x; n < BLOCK_ROWS * OWN_PIXELS; n += THREADS) images[n] = 0;
  __syncthreads();

  const int own_row = threadIdx.x / WINDOWS, window = threadIdx.x % WINDOWS;
  const int row = min(int(blockIdx.x) * BLOCK_ROWS + own_row, rows - 1);
  const size_t at = (size_t(row) * networks + blockIdx.z) * OUTPUTS * WINDOWS + window;
  float patch[THREAD_CHANNELS][PATCH][PATCH] = {};
  int next_place = places[at];
  float next_slope = gradient[at];
#pragma unroll 1
  for (int output = 0; output < OUTPUTS; output++) {
    const int won = next_place;
    const float slope = next_slope;
    next_place = places[at + min(output + 1, OUTPUTS - 1) * WINDOWS];
    next_slope = gradient[at + min(output + 1, OUTPUTS - 1) * WINDOWS];
    if (!__ballot_sync(ALL_LANES, won != BLOCKED && slope != 0)) continue;
#pragma unroll
    for (int tap = 0; tap < OWN_TAPS; tap++)
#pragma unroll
      for (int place = 0; place < 4; place++)
        patch[tap / AREA][tap % AREA / KERNEL + place / 2][tap % KERNEL + place % 2] +=
            (won == place ? slope : 0) * taps[output][tap];
  }

  // Patches overlap, but no two have the same 2x2 tile of theirs in one spot.
#pragma unroll
  for (int tile = 0; tile < PATCH * PATCH / 4; tile++) {
    if (own_row < BLOCK_ROWS)
#pragma unroll
      for (int n = 0; n < THREAD_CHANNELS * 4; n++) {
        const int y = tile / (PATCH / 2) * 2 + n % 4 / 2, x = tile % (PATCH / 2) * 2 + n % 2;
        const int pixel = (window / POOLED * 2 + y) * SIDE + window % POOLED * 2 + x;
        images[own_row * OWN_PIXELS + n / 4 * PIXELS + pixel] += patch[n / 4][y][x];
      }
    __syncthreads();
  }
  for (int n = threadIdx.x; n < BLOCK_ROWS * OWN_PIXELS; n += THREADS) {
    const size_t to = blockIdx.x * BLOCK_ROWS + n / OWN_PIXELS;
    if (to < rows)
      found[((to * networks + blockIdx.z) * CHANNELS + first_channel) * PIXELS + n % OWN_PIXELS] =
          images[n];
  }
}
#endif
