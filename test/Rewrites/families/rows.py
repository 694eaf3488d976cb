"""Kernels in which a thread loops over a row. Many are near misses."""
from shapes import indented, one_thread_each

REWRITES = {"lanes-per-row": 0.5, "wide-access": 0.15}
SIZES = [(1, 1), (3, 0), (2, 270), (35, 31), (5, 37), (6, 64)]


def head(rng, counter="j"):
    kind = rng.choice(["int", "int", "unsigned", "size_t"])
    return rng.choice([
        f"for ({kind} {counter} = 0; {counter} < m; {counter}++)",
        f"for ({kind} {counter} = 0; {counter} < m; ++{counter})",
        f"for (int {counter} = 1; m > {counter}; {counter} += 2)",
        f"for (int {counter} = m - 1; {counter} >= 0; --{counter})",
        f"for (int {counter} = i % 3; {counter} <= m - 1; {counter}++)",
        f"for ({kind} {counter} = 0; {counter} != m; {counter}++)",
        f"for (int {counter} = 0, far = 9; {counter} < m; far -= 2, {counter}++)",
        f"for ({kind} {counter} = 0; {counter} < m && i + {counter} < 33; {counter}++)",
        # For the first row, this start wraps around and the loop is empty.
        f"for (unsigned {counter} = i % 5 - 1; {counter} < m; {counter}++)",
    ])


def extreme(rng):
    order, start = rng.choice([">", "<", ">=", "<="]), rng.choice(["0", "-30", "30", "5"])
    where = rng.choice(["at = j;", "at = 2 * j + 1;", "at = j; tag = a[i * m + m - 1 - j];"])
    return (f"T s = {start}, tag = 7; int at = {rng.choice([-1, 0, 1000])};",
            f"if ({rng.choice(['', 'v[j] > 0 && '])}x {order} s) {{ s = x; {where} }}",
            "s + 64 * at + 1000 * tag")


def in_order(rng):
    """Results for which the order of the rounds matters, but only with some values."""
    order = rng.choice("<>")
    other = "<" if order == ">" else ">"
    factor = rng.choice(["x > 0 ? 2 : 0.5f", "x == 2 ? 0 : x < 0 ? -1 : 1",
                         "j % 2 ? 0x1p40f : 0x1p-40f"])
    return rng.choice([
        (f"float s = {rng.choice(['0', '-30', 'NAN'])}; T t = 3;",
         f"float y = x == 2 && j < 40 ? NAN : x; s = s {order} y ? s : y; t += x;",
         "(s == s ? s : 77) + t"),
        (f"T s = {rng.choice(['0', '30', '-30'])}, t = {rng.choice(['s', '0', '-s'])};",
         f"if (x {order} s) s = x; else if ({rng.choice([f'x {other} t', f'x {order} t'])}) t = x;",
         "s + 100 * t"),
        ("float s = 2;", f"s *= {factor};", "((s > 2) + 2 * (s == 0) + 4 * (s == 2))"),
    ])


def carried(rng):
    """What comes before a loop, its body for the element x, and its result."""
    return rng.choice([
        ("T s = 0;", "s += x;", "s"),
        ("T s = 3;", "if (x > 0) s = s + x * v[j]; else s -= 1;", "s"),
        ("T s = 0, t = -99;", "s += x; t = max(t, x);", "s + t"),
        ("T s = 99;", "if (x == 1) continue; if (x < s) s = x;", "s"),
        ("int s = 5;", "s ^= (int)x;", "s"),
        ("int s = 0;", "s += x;", "s"),
        ("T s = 0, t;", "t = x * 2; s += t;", "s"),
        ("T s[2] = {1, 2};", "s[0] += x; s[1] -= v[j];", "s[0] * s[1]"),
        ("T s = 0, p[2];", "p[0] = x; p[1] = v[j]; s += p[0] * p[1];", "s"),
        ("T s[4] = {1, 2, 3, 4};", "s[j % 4] += x; s[0] -= 1;", "s[0] + 3 * s[1] - s[3]"),
        ("Pair s = {1, 2};", "s += Pair{x, v[j]};", "s.x * s.y"),
        ("int s[3] = {1, 2, 3};", "s[x > 1]++; --s[2];", "s[0] + 3 * s[1] - s[2]"),
        ("T s = 1;", "addTo(&s, x);", "s"),
        ("T s = 0; const T *p = v;", "s += x * *p++;", "s"),
        ("T s = 0; int at = 7;", "s += x * at; at -= n; s += at;", "s"),
        ("double s = -3;", "float y = x; if (y > s) s = y;", "s"),
        extreme(rng), extreme(rng), extreme(rng), in_order(rng), in_order(rng), in_order(rng),
        rng.choice([
            ("T s = 0, t = 0;", "s += x; t = max(t, s);", "t"),
            ("T s = 0;", "s += x; if (s < 0) s = 0;", "s"),
            ("T s = 0;", "if (x == 2) break; s += x;", "s"),
            ("T s = 0, t = 0;", "s += x * t; t = x;", "s"),
            ("T s = 0, t = 0;", "t = x; s += t;", "s + t"),
            ("T s = 0, p[2] = {0, 0};", "if (x > 0) p[0] = x; s += p[0];", "s"),
            ("T s = 0;", "s = x - s;", "s"),
            ("T s[4] = {};", "s[j % 4] += x + (s[0] > 0);", "s[0] + s[1]"),
            ("T s = 0; int at = 0;", "s += x * at++;", "s + at"),
        ]),
    ])


def effects(rng, result):
    return rng.choice([
        f"out[i] = {result};",
        f"out[i] += {result};",
        f"if ({result} > 3) atomicAdd(count, 1); out[i] = {result};",
        f"T old = out[i]; out[i] = old + {result}; if (old > 0) out[i] *= 2;",
    ])


def reduction(rng):
    before, step, result = carried(rng)
    stop = rng.choice(["", "", "", "", "int end = i + j;\n  if (end >= 20) break;\n  ",
                       rng.choice(["if (j < i) break;\n  ", "if (j % 7 > 5) break;\n  "])])
    return (f"{before}\n{head(rng)} {{\n  {stop}T x = a[i * m + j];\n  {step}\n}}\n"
            + effects(rng, result))


def in_memory(rng):
    update = rng.choice(["if (a[i * m + j] > 0) count[4 + i]++;",
                         "out[i] += a[i * m + j];", "out[i] = out[i] - a[i * m + j];",
                         "out[i] += out[i] > 0 ? a[i * m + j] : 1;", "out[i] = a[i * m + j];",
                         "atomicAdd(&count[j % 4], (int)a[i * m + j]);"])
    return f"{rng.choice(['', 'out[i] = 1;'])}\n{head(rng)}\n  {update}\nout[i] *= 2;"


def in_turn(rng):
    """A loop that writes the row, and one that reads it in another order."""
    store = rng.choice(["a[i * m + j] * s", "b[i * m + j] + s", "b[i * m + j / 2] + 1",
                        "j ? b[i * m + j - 1] + a[i * m + j] : 0"])
    both = (f"{head(rng)}\n  b[i * m + j] = {store};\nT t = 0;\n"
            f"{head(rng, 'k')} t += b[i * m + m - 1 - k];\nout[i] += t;")
    if rng.random() < 0.5:
        return f"T s = 2;\n{both}"
    return f"T s = 2;\nfor (int pass = 0; pass < 3; pass++) {{\n{both}\n" \
           "if (out[i] > 20) break;\ns = -s;\n}"


def nested(rng):
    before, step, result = carried(rng)
    return (f"{before}\n{head(rng)} {{\n  T x = 0;\n  {head(rng, 'k')}\n"
            f"    x += a[i * m + k] * (v[(j + k) % m] > 0);\n  {step}\n}}\nout[i] = {result};")


def ragged(rng):
    kind = rng.choice(["int", "unsigned"])
    return f"T s = 0;\nfor ({kind} j = first[i]; j < first[i + 1]; j++)\n  s += a[j];\nout[i] = s;"


def by_cursor(rng):
    """Loops whose head does not simply count."""
    before, step, result = carried(rng)
    loop = rng.choice([
        "int j = 0;\nwhile (j < m) {\n  T x = a[i * m + j];\n  STEP\n  j++;\n}",
        "int j = m;\nwhile (j > 0) {\n  --j;\n  T x = a[i * m + j];\n  STEP\n}",
        "int j = i % 2;\nfor (; j < m; j += 2) {\n  T x = a[i * m + j];\n  STEP\n}",
        "int j, k;\nfor (j = 0, k = i * m; j < m; j++, k++) {\n  T x = a[k];\n  STEP\n}",
        "for (int j = 0, k = j + i * m; j < m; j++, k++) {\n  T x = a[k];\n  STEP\n}",
        "int j = 0;\nfor (const T *q = a + i * m; q != a + i * m + m; ++q, ++j) {\n"
        "  T x = *q;\n  STEP\n}",
    ])
    # In these loops, a `continue` could pass over the counter.
    loop = loop.replace("STEP", step.replace("continue", "x = 2"))
    return f"{before}\n{loop}\nout[i] = {result};"


def unbraced(rng):
    """Nested statements that all end in one place."""
    outer = rng.choice(["if (m > 31)", "for (int r = 0; r < 2; r++)",
                        "for (int r = 0; r < 2; r++)\n  if (i % 2 == r)"])
    loop = rng.choice(["for (j = 0; j < m; j++)\n    s += a[i * m + j];",
                       "for (j = 0; j < m; j++)\n    out[i] += a[i * m + j];",
                       "for (j = 0; j < m; j++)\n    b[i * m + j] += 1;",
                       "for (j = 0; j < m;)\n    s += a[i * m + j++];"])
    return f"T s = 1;\nint j;\n{outer}\n  {loop}{rng.choice(['', ' // Done.'])}\nout[i] += s;"


def strided(rng):
    """A stride that is zero for some sizes, and then the last store must win."""
    where = rng.choice(["i * m + j * (m % 2)", "i * m + j * apart", "i * m + j * apart * apart",
                        "i * m + j * (1 - apart)", "i + j * n"])
    return f"{head(rng)}\n  b[{where}] {rng.choice(['=', '+='])} v[j] + i;"


def filled(rng):
    """An inner loop fills a run for each round. Some runs overlap."""
    width, rounds = rng.choice([("3", "3"), ("3", "2"), ("3", "4"), ("apart", "apart"),
                                ("(apart + 1)", "apart + 1"), ("apart", "apart + 1")])
    return (f"for (int j = 0; j < m / 4; j++)\n  for (int k = 0; k < {rounds}; k++)\n"
            f"    b[i * m + j * {width} + k] = v[j] + k;")


def held(rng):
    """Arrays that a struct or PyTorch's accessors hold."""
    if rng.random() < 0.4:
        read = rng.choice(["view[i][j]", "view[i][j]", "view.flat(i * m + j)", "view.shrink(j)"])
        return (f"T s = 0;\nfor (int j = 0; j < view.size(1); j++) {{\n  s += {read};\n"
                f"  {rng.choice(['', 'b[i * m + j] = a[i * m + j] + 1;'])}\n}}\nout[i] = s;",
                "View view", "View{a, {n, m}}")
    if rng.random() < 0.5:
        return (f"{head(rng)}\n  to[i][j] = from[i][j] + j;",
                "at::PackedTensorAccessor<T, 2> from, at::PackedTensorAccessor<T, 2> to",
                "at::PackedTensorAccessor<T, 2>{a, {m, 1}}, "
                "at::PackedTensorAccessor<T, 2>{b, {m, m % 2}}")
    return (f"{head(rng)}\n  both.to[i * m + j * both.apart] = both.from[i * m + m - 1 - j];",
            "Arrays both", "Arrays{a, m % 2, b}")


def in_batches(rng, body):
    """Each block takes ten rows, so the threads' index is no global one."""
    return (f"  for (int row = threadIdx.x; row < 10; row += blockDim.x) {{\n"
            f"    int i = blockIdx.x * 10 + row;\n    if (i >= n) continue;\n"
            f"{indented(body, 2)}\n  }}",
            f"kernel<<<(n + 9) / 10, {rng.choice([4, 64, 'm % 5 + 1'])}>>>")


def with_barriers(rng):
    """The block stages a table before its rows, and joins their results after them."""
    before, step, result = carried(rng)
    block = rng.choice([4, 8, 32])
    join = rng.choice([
        f"for (int half = {block // 2}; half > 0; half /= 2) {{\n"
        "    if (threadIdx.x < half) all[threadIdx.x] += all[threadIdx.x + half];\n"
        "    __syncthreads();\n  }\n  if (threadIdx.x == 0) out[blockIdx.x] += all[0];",
        "if (i < n) out[i] += all[blockDim.x - 1 - threadIdx.x];"])
    return f"""  __shared__ T table[300], all[{block}];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = threadIdx.x; k < m; k += blockDim.x)
    table[k] = v[k];
  all[threadIdx.x] = 1;
  __syncthreads();
  if (i < n) {{
    {before}
    {head(rng)} {{
      T x = a[i * m + j] + table[j];
      {step}
    }}
    all[threadIdx.x] += {result};
  }}
  __syncthreads();
  {join}""", f"kernel<<<(n + {block - 1}) / {block}, {block}>>>"


def generate(rng):
    helpers, more, parameters, arguments = "", "", "int unused", "0"
    form = rng.random()
    if form < 0.16:
        before, step, result = carried(rng)
        helpers = ("__device__ T fold(const T *a, const T *v, int i, int n, int m) {\n"
                   f"  {before}\n  {head(rng)} {{ T x = a[i * m + j]; {step} }}\n"
                   f"  return {result};\n}}\n")
        if rng.random() < 0.5:
            # nvcc lets a function for both sides call no function of the device's.
            sides = rng.choice(["", "" if "Pair" in step or "addTo" in step else "__host__ "])
            helpers = sides + helpers + (
                "__global__ void other(T *to, const T *v, int m) { *to += fold(v, v, 0, 1, m); }\n")
            more = "other<<<1, 1>>>(out, v, m);"
        again = rng.choice(["", " - fold(v, v, 0, n, m)"])
        body = f"out[i] {rng.choice(['=', '+='])} fold(a, v, i, n, m){again};"
    elif form < 0.28:
        body, parameters, arguments = held(rng)
    else:
        body = rng.choice([reduction] * 4 + [by_cursor, by_cursor, in_memory, in_turn, in_turn,
                                             nested, ragged, strided, filled, unbraced])(rng)
    kernel, launch = (in_batches if rng.random() < 0.15 else one_thread_each)(rng, body)
    if form > 0.85:
        kernel, launch = with_barriers(rng)
    return f"""typedef {rng.choice(["float", "float", "int", "double"])} T;
struct Pair {{ T x, y; }};
struct Arrays {{ const T *from; int apart; T *to; }};
struct View {{
  const T *data;
  int sizes[2];
  __device__ int size(int axis) const {{ return sizes[axis]; }}
  __device__ const T *operator[](int row) {{ return data + row * sizes[1]; }}
  __device__ T flat(int at) {{ return data[at]; }}
  __device__ T shrink(int at) {{ int *last = sizes + 1; *last -= 1; return at; }}
}};
__device__ void operator+=(Pair &sum, Pair more) {{ sum.x += more.x; sum.y += more.y; }}
__device__ void addTo(T *sum, T more) {{ *sum = *sum + more; }}
{helpers}__global__ void kernel(const T *a, const T *v, T *b, T *out, int *count,
                       const unsigned *first, int n, int m, int apart, {parameters}) {{
{kernel}
}}
void run(Trial &t) {{
  int n = t.n, m = t.m;
  T *a = t.numbers<T>(n * m), *v = t.numbers<T>(m), *b = t.maybe(a, n * m);
  T *out = t.numbers<T>(n);
  int *count = t.numbers<int>(4 + n);
  unsigned *first = t.starts<unsigned>(n);
  {launch}(a, v, b, out, count, first, n, m, m % 2, {arguments});
  {more}
}}
"""
