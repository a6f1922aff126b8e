// One step of Adam for one parameter of every network, with each member's own weight decay.

extern "C" __global__ __launch_bounds__(THREADS) void adam_step(
    float* __restrict__ parameters, const float* __restrict__ gradients, float* __restrict__ means,
    float* __restrict__ squares, const float* __restrict__ decays, const float* __restrict__ steps,
    int size, int members, float learning_rate) {
  const float decay = decays[blockIdx.y % members];
  // 1 - beta ** steps, without the cancellation.
  const float rate = learning_rate / -expm1f(*steps * log1pf(-0.1f));
  const float root = sqrtf(-expm1f(*steps * log1pf(-0.001f)));
  const size_t network = size_t(blockIdx.y) * size;
  const int first = blockIdx.x * THREADS * AT_ONCE + threadIdx.x;

  // Every load is under way before the first is needed.
  float parameter[AT_ONCE], gradient[AT_ONCE], mean[AT_ONCE], square[AT_ONCE];
#pragma unroll
  for (int n = 0; n < AT_ONCE; n++) {
    const size_t at = network + first + n * THREADS;
    if (first + n * THREADS < size) {
      parameter[n] = parameters[at], gradient[n] = gradients[at];
      mean[n] = means[at], square[n] = squares[at];
    }
  }
#pragma unroll
  for (int n = 0; n < AT_ONCE; n++) {
    const size_t at = network + first + n * THREADS;
    if (first + n * THREADS < size) {
      const float slope = gradient[n] + decay * parameter[n];
      means[at] = mean[n] = 0.9f * mean[n] + 0.1f * slope;
      squares[at] = square[n] = 0.999f * square[n] + 0.001f * slope * slope;
      parameters[at] = parameter[n] - rate * mean[n] / (sqrtf(square[n]) / root + 1e-8f);
    }
  }
}
