// Compiled only for an architecture that this machine does not have.
__global__ void foreign_kernel() {}

const void* kernel_without_code() { return reinterpret_cast<const void*>(foreign_kernel); }
