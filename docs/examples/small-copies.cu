// Each x[i] is a copy from the device, for which the host waits.
#include <thrust/device_vector.h>

float total(const thrust::device_vector<float> &x) {
  float sum = 0;
  for (size_t i = 0; i < x.size(); ++i) sum += x[i];
  return sum;
}
