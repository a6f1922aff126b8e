// Enough of CUDA to run a kernel's source on a CPU: a block's threads take turns, as coroutines.
#include <ucontext.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <vector>

#define __global__
#define __shared__ static
#define __align__(bytes)
#define __launch_bounds__(...)
#define __ffs __builtin_ffs
using std::min;

struct float2 { float x, y; };
static struct { unsigned x, y, z; } threadIdx, blockIdx, gridDim;
static struct Barrier { unsigned waiting, turn; } of_block, of_warp[32];
static ucontext_t scheduler, threads[1024];
static unsigned thread_count, running;
static double exchanged[1024];
static std::function<void()> kernel;

static void wait_at(Barrier& barrier, unsigned count) {
  const unsigned turn = barrier.turn;
  if (++barrier.waiting == count) barrier = {0, turn + 1};
  while (barrier.turn == turn) swapcontext(&threads[threadIdx.x], &scheduler);
}

static void __syncthreads() { wait_at(of_block, thread_count); }

template <class Read>
static auto exchange(double own, Read read) {
  exchanged[threadIdx.x] = own;
  wait_at(of_warp[threadIdx.x / 32], 32);
  const auto result = read(exchanged + threadIdx.x / 32 * 32);
  wait_at(of_warp[threadIdx.x / 32], 32);
  return result;
}

template <class Value>
static Value __shfl_sync(unsigned, Value own, int lane) {
  return exchange(own, [=](double* lanes) { return Value(lanes[lane]); });
}

static unsigned __ballot_sync(unsigned, bool own) {
  return exchange(own, [](double* lanes) {
    unsigned votes = 0;
    for (int lane = 0; lane < 32; lane++) votes |= unsigned(lanes[lane]) << lane;
    return votes;
  });
}

static void run_grid(unsigned x, unsigned y, unsigned z, unsigned count, std::function<void()> body) {
  constexpr size_t STACK = 1 << 15;
  std::vector<char> stacks(count * STACK);
  static bool is_done[1024];
  gridDim = {x, y, z}, thread_count = count, kernel = body;
  for (unsigned block = 0; block < x * y * z; block++) {
    blockIdx = {block % x, block / x % y, block / x / y};
    for (unsigned n = 0; n < count; n++) {
      getcontext(&threads[n]);
      threads[n].uc_stack = {&stacks[n * STACK], 0, STACK}, threads[n].uc_link = &scheduler;
      makecontext(&threads[n], [] { kernel(), is_done[threadIdx.x] = true, running--; }, 0);
      is_done[n] = false;
    }
    for (running = count; running;)
      for (threadIdx.x = 0; threadIdx.x < count; threadIdx.x++)
        if (!is_done[threadIdx.x]) swapcontext(&scheduler, &threads[threadIdx.x]);
  }
}
