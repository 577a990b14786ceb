// Row-major matrix products, as the model thinks of them.
#pragma once

#include "sim/device/device.h"

namespace rankdrill {

// A row-major matrix in device memory, or the first of several packed one after another.
struct Matrix {
  View data;
  int rows, columns;
  bool is_transposed = false;

  Matrix transposed() const { return {data, columns, rows, !is_transposed}; }
};

struct MatmulOptions {
  int batches = 1;
  float scale = 1;
  bool accumulate = false;
};

// out = scale * a * b, added to `out` if `accumulate`.
inline void matmul(Device& device, View out, const Matrix& a, const Matrix& b,
                   const MatmulOptions& options = {}) {
  // BLAS reads a row-major matrix as its transpose, so ask it for (a * b)' = b' * a'.
  device.gemm({.transpose_a = b.is_transposed,
               .transpose_b = a.is_transposed,
               .m = b.columns,
               .n = a.rows,
               .k = a.columns,
               .batches = options.batches,
               .alpha = options.scale,
               .beta = options.accumulate ? 1.0F : 0.0F,
               .a = b.data,
               .b = a.data,
               .c = out});
}

}  // namespace rankdrill
