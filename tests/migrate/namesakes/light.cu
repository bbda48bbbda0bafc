// heavy.cu has a kernel with the same symbol.

// NOLINTNEXTLINE(misc-use-anonymous-namespace)
static __global__ void step(unsigned* out, int rounds) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = static_cast<unsigned>(rounds);
}

void run_light(unsigned* out) { step<<<1, 1024>>>(out, 3); }
