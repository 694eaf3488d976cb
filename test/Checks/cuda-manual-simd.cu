// RUN: %check cuda-manual-simd %s

__device__ unsigned darker(unsigned a, unsigned b) {
  unsigned packed = 0;
#pragma unroll
  for (int k = 0; k < 4; ++k) { // note safe: the bytes of 'a' and 'b' are compared one by one, where '__vminu4'
    unsigned x = (a >> 8 * k) & 0xff, y = (b >> 8 * k) & 0xff;
    packed |= (x < y ? x : y) << 8 * k;
  }
  return packed;
}
// FIXED:      unsigned packed = 0;
// FIXED-NEXT: packed |= __vminu4(a, b);
// FIXED-NEXT: return packed;

__global__ void forms(unsigned *out, const unsigned *in, unsigned a, unsigned b, int c, int d) {
  unsigned r = 0;
  for (int i = 0; i < c; ++i)
    r += darker(in[i], b);
  for (int s = 0; s < 32; s += 8) // note safe: r += __vsadu4(in[0], b);
    r += abs(int(in[0] >> s & 255) - int(b >> s & 255));
  for (int s = 24; s >= 0; s -= 8) // note safe: r |= __vmaxs4(a, b);
    r |= (max((signed char)(a >> s), (signed char)(b >> s)) & 0xff) << s;
  for (int s = 0; s < 32; s += 8) // note safe: r |= __vcmpgtu4(a, b);
    if ((a >> s & 0xff) > (b >> s & 0xff))
      r |= 0xffu << s;
  for (int s = 0; s < 32; s += 8) // note safe: r += __popc(__vseteq4(a, b));
    r += (unsigned char)(a >> s) == (unsigned char)(b >> s);
  out[0] = max(a & 0xffff, b & 0xffff) | max(a >> 16, b >> 16) << 16; // note safe: halfwords
  // FIXED: out[0] = __vmaxu2(a, b);
  out[1] = (min(short(c), short(d)) & 0xffff) | min(c >> 16, d >> 16) << 16; // note safe
  // FIXED: out[1] = (int)__vmins2(c, d);
  r |= min(a & 0xff, b & 0xff); // note safe: r |= __vminu4(a, b);
  r |= min(a & 0xff00, b & 0xff00);
  r |= min(a & 0xff0000, b & 0xff0000);
  r |= min(a & 0xff000000, b & 0xff000000);
  auto lighter = [](unsigned x, unsigned y) {
    unsigned low = max(x & 0xffff, y & 0xffff), high = max(x >> 16, y >> 16);
    return low | high << 16; // note manual: variables of their own
  };
  out[2] = lighter(r, a);
}

__device__ uchar4 brightest(uchar4 p, uchar4 q) {
  return make_uchar4(max(p.x, q.x), max(p.y, q.y), max(p.z, q.z), max(p.w, q.w)); // note manual: __vmaxu4
}

struct Pixel {
  unsigned rgba;
  template <class Word> __device__ unsigned distance(Word other) const {
    unsigned packed = 0;
    for (int k = 0; k < 4; ++k) { // note safe: __vabsdiffu4(rgba, other)
      unsigned char x = rgba >> (k * 8), y = other >> (k * 8);
      packed |= (x > y ? x - y : y - x) << (k * 8);
    }
    return packed;
  }
};
__device__ unsigned distanceOf(Pixel p) { return p.distance(7u); }

__host__ __device__ unsigned anywhere(unsigned a, unsigned b) {
  return min(a & 0xffff, b & 0xffff) | min(a >> 16, b >> 16) << 16; // note manual: the host may run
}

// Near misses.
__global__ void fine(unsigned *out, const unsigned *in, unsigned a, unsigned b, int c) {
  unsigned r = __vminu4(a, b);
  for (int s = 0; s < 24; s += 8)
    r |= min(a >> s & 0xff, b >> s & 0xff) << s;
  for (int s = 0; s < 32; s += 8)
    r |= min(a >> s & 0xff, b >> s & 0xff) << (24 - s);
  for (int s = 0; s < 32; s += 8)
    r |= min(a >> s & 0xff, b >> (24 - s) & 0xff) << s;
  for (int s = 0; s < 32; s += 8)
    r |= min(a >> s & 0x7f, b >> s & 0x7f) << s;
  for (int s = 0; s < 32; s += 8)
    r |= min(in[s] >> s & 0xff, b >> s & 0xff) << s;
  for (int s = 0; s < 32; s += 8)
    r |= min(r >> s & 0xff, b >> s & 0xff) << s;
  for (int s = 0; s < 32; s += 8)
    r += (a >> s & 0xff) * (b >> s & 0xff);
  // The sign of a lane spills into those above it.
  for (int s = 0; s < 32; s += 8)
    r |= max((signed char)(a >> s), (signed char)(b >> s)) << s;
  // The top lane is signed and the other is not.
  r += min(c & 0xffff, -c & 0xffff) | min(c >> 16, -c >> 16) << 16;
  // This intrinsic is no faster.
  r += abs(int(a & 0xffff) - int(b & 0xffff)) + abs(int(a >> 16) - int(b >> 16));
  *out = r + min(a & 0xff, b & 0xff);
}

unsigned onHost(unsigned a, unsigned b) {
  return min(a & 0xffff, b & 0xffff) | min(a >> 16, b >> 16) << 16;
}
