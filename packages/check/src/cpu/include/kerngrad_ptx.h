// Runs the text of an asm statement, after the PTX ISA's own descriptions. It shares no code with the compiler.
#pragma once
#include <initializer_list>

namespace kerngrad::cpu::ptx {
// In the source in double, a float's register is `wide`: it keeps a double, and arrays of floats hold doubles.
struct Register { char name[24]; uint64_t bits; double real; bool wide; void* output; int bytes; };

template <class T> Register operand(const char* constraint, T&& value) {
  using Plain = std::decay_t<T>;
  Plain copy = value;
  Register r = {"", bits_as<uint64_t>(copy), 0, false, nullptr, int(sizeof copy)};
  if constexpr (std::is_signed_v<Plain> && std::is_integral_v<Plain>) r.bits = int64_t(copy);
  if constexpr (std::is_floating_point_v<Plain>) {
    r.wide = sizeof copy == 8 && strchr(constraint, 'f');
    if (r.wide) r.real = copy, r.bits = bits_as<uint32_t>(float(copy));
  }
  if (*constraint == '=' || *constraint == '+') r.output = (void*)&value;
  return r;
}

struct Machine {
  Register registers[96];
  int count = 0;
  bool promoted = false;
  char opcode[96], words[8][160];  // the instruction, with a dot at its end, and its operands
  int word_count;

  bool is(const char* start) const { return !strncmp(opcode, start, strlen(start)); }
  bool has(const char* modifier) const { return strstr(opcode, modifier); }
  [[noreturn]] void unknown() const { printf("the CPU runner does not have the PTX of %s\n", opcode), fail("use a GPU"); }

  // The last type in the instruction, or one before that.
  const char* type(int back = 0) const {
    for (const char* at = opcode + strlen(opcode) - 2; at > opcode; at--)
      if (at[-1] == '.' && strchr("bsufpt", *at) && (strchr("123468", at[1]) || at[1] == 'f' || !strncmp(at, "pred", 4)) && !back--) return at;
    return "b32.";
  }
  static int width(const char* type) { return *type == 'p' ? 1 : strchr(type, '.')[-2] == 'x' ? 32 : atoi(strpbrk(type, "123468")); }
  static bool is_real(const char* type) { return *type == 'f' || type[1] == 'f'; }
  static int numbers(const char* type) { return strchr(type, '.')[-2] == 'x' ? 2 : 1; }

  // The item of a vector such as {a,b}, or the whole operand.
  struct Name { char text[40]; };
  Name item(int word, int index = 0) const {
    const char* at = words[word] + strspn(words[word], "{[");
    while (index--) at += strcspn(at, ",|+") + 1;
    Name name = {};
    return memcpy(name.text, at, strcspn(at, ",|+]}")), name;
  }
  int items(int word) const {
    int n = 1;
    for (const char* at = words[word]; *at; at++) n += *at == ',' || *at == '|' || *at == '+';
    return n;
  }
  Register* find(const Name& name) {
    for (int i = count; i--;) if (!strcmp(registers[i].name, name.text)) return registers + i;
    return nullptr;
  }

  uint64_t bits(Name name) {
    const char* text = name.text;
    if (*text == '!') return memmove(name.text, text + 1, strlen(text)), !bits(name);
    if (Register* r = find(name)) return r->bits;
    if (!strcmp(text, "%laneid")) return lane();
    if (!strcmp(text, "%lanemask_lt")) return (1u << lane()) - 1;
    if (!strncmp(text, "%tid.", 5)) return (&threadIdx.x)[text[5] - 'x'];
    if (!strncmp(text, "%ctaid.", 7)) return (&blockIdx.x)[text[7] - 'x'];
    if (*text == '0' && text[1] && strchr("fFdD", text[1])) return strtoull(text + 2, nullptr, 16);
    if (!strchr("-0123456789", *text)) unknown();
    return strtoull(text, nullptr, 0);
  }
  int64_t integer(const Name& name, const char* type) {
    const int spare = 64 - width(type);
    return *type == 's' ? int64_t(bits(name) << spare) >> spare : bits(name) << spare >> spare;
  }
  double real(const Name& name, const char* type, int half = 0) {
    Register* r = find(name);
    if (r && r->wide) return r->real;
    if (!r && strchr(name.text, '.')) return atof(name.text);
    const uint64_t all = bits(name);
    if (!strncmp(type, "tf32", 4)) return bits_as<float>(uint32_t(all & 0xffffe000));
    if (width(type) == 64) return bits_as<double>(all);
    return type[1] == '3' ? bits_as<float>(uint32_t(all)) : widen(all >> 16 * half, *type == 'b' ? 7 : 10);
  }
  void set(const Name& name, uint64_t value) {
    if (Register* r = find(name)) r->bits = value, r->real = bits_as<float>(uint32_t(value));
  }
  void set_real(const Name& name, const char* type, double low, double high = 0) {
    const int fraction = *type == 'b' ? 7 : 10;
    if (width(type) == 64) return set(name, bits_as<uint64_t>(low));
    if (type[1] != '3') return set(name, narrow(low, fraction) | (numbers(type) == 2 ? uint32_t(narrow(high, fraction)) << 16 : 0));
    set(name, bits_as<uint32_t>(float(low)));
    if (Register* r = find(name)) r->real = low;
  }
  char* address(int word, bool is_shared) {
    const uint64_t sum = bits(item(word)) + (items(word) > 1 ? bits(item(word, 1)) : 0);
    return is_shared ? (char*)__cvta_shared_to_generic(sum) : (char*)sum;
  }

  double finish(double x) const { return has(".sat.") ? fmin(fmax(x, 0), 1) : has(".relu.") ? fmax(x, 0) : x; }

  double calculate(double a, double b, double c) const {
    if (is("add.")) return a + b;
    if (is("sub.")) return a - b;
    if (is("mul.")) return a * b;
    if (is("div.")) return a / b;
    if (is("fma.") || is("mad.")) return fma(a, b, c);
    if (is("neg.")) return -a;
    if (is("abs.")) return fabs(a);
    if (is("min.")) return fmin(a, b);
    if (is("max.")) return fmax(a, b);
    if (is("copysign.")) return copysign(b, a);
    if (is("rcp.")) return 1 / a;
    if (is("sqrt.")) return sqrt(a);
    if (is("rsqrt.")) return 1 / sqrt(a);
    if (is("ex2.")) return exp2(a);
    if (is("lg2.")) return log2(a);
    if (is("sin.")) return sin(a);
    if (is("cos.")) return cos(a);
    if (is("tanh.")) return tanh(a);
    unknown();
  }

  uint64_t calculate(int64_t a, int64_t b, int64_t c, uint64_t d) const {
    const int n = width(type());
    if (has(".cc.") || has(".sat.") || (has(".hi.") && n == 64)) unknown();
    if (is("add.")) return uint64_t(a) + b;
    if (is("sub.")) return uint64_t(a) - b;
    if (is("mul.") || is("mad.")) return (uint64_t(a) * b >> (has(".hi.") ? n : 0)) + c;
    if (is("min.")) return a < b ? a : b;
    if (is("max.")) return a > b ? a : b;
    if (is("and.")) return a & b;
    if (is("or.")) return a | b;
    if (is("xor.")) return a ^ b;
    if (is("not.")) return n == 1 ? !a : ~a;
    if (is("shl.")) return b >= n ? 0 : uint64_t(a) << b;
    if (is("shr.")) return *type() == 's' ? a >> (b >= n ? n - 1 : b) : b >= n ? 0 : uint64_t(a) >> b;
    if (is("popc.")) return __builtin_popcountll(a);
    if (is("bfe.u")) return uint64_t(a) >> b & ((1ull << c) - 1);
    uint32_t result = 0;
    if (is("lop3.")) {
      for (int i = 0; i < 32; i++) result |= (d >> ((a >> i & 1) << 2 | (b >> i & 1) << 1 | (c >> i & 1)) & 1) << i;
    } else if (is("prmt.b32.") && !opcode[9]) {
      for (int i = 0; i < 4; i++) {
        const uint8_t byte = (uint64_t(b) << 32 | a) >> 8 * (c >> 4 * i & 7);
        result |= uint32_t(c >> 4 * i & 8 ? (byte & 128 ? 255 : 0) : byte) << 8 * i;
      }
    } else {
      unknown();
    }
    return result;
  }

  void arithmetic() {
    const char* t = type();
    auto number = [&](int word, int half) { return word < word_count ? real(item(word), t, half) : 0; };
    auto whole = [&](int word) { return word >= word_count ? 0 : word == 3 && has(".wide.") ? int64_t(bits(item(3))) : integer(item(word), t); };
    auto result = [&](int half) { return finish(calculate(number(1, half), number(2, half), number(3, half))); };
    if (is_real(t)) set_real(item(0), t, result(0), result(numbers(t) - 1));
    else set(item(0), calculate(whole(1), whole(2), whole(3), whole(4)));
  }

  void compare() {
    const char* t = type();
    auto value = [&](int word) { return is_real(t) ? (long double)real(item(word), t) : (long double)integer(item(word), t); };
    const long double a = value(1), b = value(2);
    const bool holds = is("setp.eq") ? a == b : is("setp.ne") ? a != b : is("setp.lt") || is("setp.lo") ? a < b
                     : is("setp.le") || is("setp.ls") ? a <= b : is("setp.gt") || is("setp.hi") ? a > b : a >= b;
    set(item(0), a != a || b != b ? opcode[7] == 'u' : holds);
  }

  void convert() {
    const char *to = type(1), *from = type();
    if (has(".satfinite.") || has(".e4m3") || has(".e5m2") || has(".rz.") || has(".rm.") || has(".rp.")) unknown();
    if (!is_real(from) && !is_real(to)) return set(item(0), integer(item(1), from));
    auto number = [&](int word) {
      const double x = is_real(from) ? real(item(word), from) : double(integer(item(word), from));
      return has(".rni.") ? rint(x) : has(".rzi.") ? trunc(x) : has(".rmi.") ? floor(x) : has(".rpi.") ? ceil(x) : x;
    };
    if (!strncmp(to, "tf32", 4)) set(item(0), (bits(item(1)) + 0x1000) & 0xffffe000);
    else if (is_real(to)) set_real(item(0), to, finish(number(word_count - 1)), finish(number(1)));
    else set(item(0), int64_t(number(1)));
  }

  void assign(const Name& to, const Name& from) {
    Register* source = find(from);
    if (source && source->wide) set_real(to, "f32.", source->real);
    else if (is_real(type()) && numbers(type()) == 1) set_real(to, type(), real(from, type()));
    else set(to, bits(from));
  }

  void move() {
    const int targets = items(0), sources = items(1), part = width(type()) / (targets * sources);
    if (targets * sources == 1) return assign(item(0), item(1));
    uint64_t all = 0;
    for (int i = 0; i < sources; i++) all |= (sources > 1 ? bits(item(1, i)) & ((1ull << part) - 1) : bits(item(1))) << i * part;
    for (int i = 0; i < targets; i++) set(item(0, i), all >> i * part);
  }

  void access() {
    const bool loads = is("ld"), wide = promoted && !strncmp(type(), "f32", 3);
    const int data = loads ? 0 : 1, bytes = wide ? 8 : width(type()) / 8;
    char* place = address(1 - data, has(".shared"));
    if (!wide && uintptr_t(place) % (bytes * items(data))) fail("a misaligned access");
    const char* t = wide ? "f64." : type();
    for (int i = 0; i < items(data); i++, place += bytes) {
      const Name name = item(data, i);
      Register& cell = registers[count++] = {"[]"};
      memcpy(&cell.bits, place, bytes);
      if (is("red.")) {
        if (!has(".add.")) unknown();
        auto sum = [&](int half) { return real({"[]"}, t, half) + real(name, type(), half); };
        is_real(t) ? set_real({"[]"}, t, sum(0), sum(numbers(t) - 1)) : set({"[]"}, cell.bits + bits(name));
      } else if (!loads) {
        cell.bits = wide ? bits_as<uint64_t>(real(name, type())) : bits(name);
      }
      if (!loads) memcpy(place, &cell.bits, bytes);
      else if (wide) set_real(name, type(), bits_as<double>(cell.bits));
      else set(name, integer({"[]"}, t));
      count--;
    }
  }

  void copy() {
    if (is("cp.async.commit_group")) return __pipeline_commit();
    if (is("cp.async.wait_all")) return __pipeline_commit(), __pipeline_wait_prior(0);
    if (is("cp.async.wait_group")) return __pipeline_wait_prior(bits(item(0)));
    if (!is("cp.async.c")) unknown();
    const size_t bytes = bits(item(2));
    Register* limit = word_count - has("cache_hint") > 3 ? find(item(3)) : nullptr;
    const size_t given = word_count - has("cache_hint") == 3 ? bytes : limit && !limit->bytes ? (limit->bits ? 0 : bytes) : uint32_t(bits(item(3)));
    __pipeline_memcpy_async(address(0, true), address(1, false), bytes, bytes - given);
  }

  void shuffle() {
    const int self = lane(), b = bits(item(2)) & 31, c = bits(item(3)) & 31, fixed = bits(item(3)) >> 8 & 31;
    const int last = (self & fixed) | (c & ~fixed);
    const int source = has(".up.") ? self - b : has(".down.") ? self + b : has(".bfly.") ? self ^ b : (self & fixed) | (b & ~fixed);
    const bool valid = has(".up.") ? source >= last : source <= last;
    const bool wide = find(item(1))->wide;
    const uint64_t got = cpu::shuffle(bits(item(4)), wide ? bits_as<uint64_t>(find(item(1))->real) : bits(item(1)), valid ? source : self, 32);
    wide ? set_real(item(0), "f32.", bits_as<double>(got)) : set(item(0), got);
    if (items(0) > 1) set(item(0, 1), valid);
  }

  // Each lane puts its part into a whole matrix, and takes its part of the result. Only one warp is here at a time.
  void load_matrices() {
    static const uint16_t* rows[32];
    __syncwarp();
    rows[lane()] = (const uint16_t*)address(1, has(".shared"));
    __syncwarp();
    for (int m = 0; m < items(0); m++) {
      const int row = lane() / 4, column = lane() % 4 * 2;
      if (uintptr_t(rows[8 * m + row]) % 16) fail("a misaligned row for ldmatrix");
      auto at = [&](int i) { return uint32_t(has(".trans.") ? rows[8 * m + column + i][row] : rows[8 * m + row][column + i]); };
      set(item(0, m), at(0) | at(1) << 16);
    }
    __syncwarp();
  }

  void multiply_matrices() {
    static double a[16][16], b[16][8];
    if (!has(".row.col.") || !is_real(type(1)) || width(type(1)) < 16 || has(".sp")) unknown();
    const int group = lane() >> 2, member = lane() % 4, depth = atoi(strchr(opcode, 'k') + 1), packed = width(type(1)) == 16 ? 2 : 1;
    auto element = [&](int word, const char* t, int i) { return width(t) == 16 ? real(item(word, i / 2), t, i % 2) : real(item(word, i), t); };
    __syncwarp();
    for (int i = 0; i < items(1) * packed; i++) {
      if (packed == 2) a[group + (i & 2 ? 8 : 0)][member * 2 + (i & 1) + (i >= 4 ? 8 : 0)] = element(1, type(2), i);
      else a[group + (i & 1 ? 8 : 0)][member + (i >= 2 ? 4 : 0)] = element(1, type(2), i);
    }
    for (int i = 0; i < items(2) * packed; i++)
      b[packed == 2 ? member * 2 + (i & 1) + (i >= 2 ? 8 : 0) : member + 4 * i][group] = element(2, type(1), i);
    __syncwarp();
    double d[4];
    const int results = has(".m16") ? 4 : 2;
    for (int i = 0; i < results; i++) {
      d[i] = element(3, type(), i);
      for (int k = 0; k < depth; k++) d[i] += a[group + (i >= 2 ? 8 : 0)][k] * b[k][member * 2 + (i & 1)];
    }
    for (int i = 0; i < items(0); i++)
      width(type(3)) == 16 ? set_real(item(0, i), "f16x2.", d[2 * i], d[2 * i + 1]) : set_real(item(0, i), type(3), d[i]);
    __syncwarp();
  }

  void declare() {
    for (int word = 0; word < word_count; word++) {
      char* range = strchr(words[word], '<');
      for (int i = 0; i < (range ? atoi(range + 1) : 1); i++) {
        Register& r = registers[count++] = {"", 0, 0, promoted && has(".f32."), nullptr, width(type()) / 8};
        range ? snprintf(r.name, sizeof r.name, "%.*s%d", int(range - words[word]), words[word], i) : snprintf(r.name, sizeof r.name, "%s", words[word]);
      }
    }
  }

  void execute() {
    if (is(".reg")) declare();
    else if (is("mov.")) move();
    else if (is("selp.")) assign(item(0), item(bits(item(3)) ? 1 : 2));
    else if (is("setp.")) compare();
    else if (is("cvt.")) convert();
    else if (is("cvta.")) set(item(0), is("cvta.to.shared") ? __cvta_generic_to_shared((void*)bits(item(1))) : bits(item(1)));
    else if (is("ld.") || is("ldu.") || is("st.") || is("red.")) access();
    else if (is("cp.")) copy();
    else if (is("shfl.sync.")) shuffle();
    else if (is("ldmatrix.")) load_matrices();
    else if (is("mma.")) multiply_matrices();
    else if (is("bar.warp.sync")) __syncwarp(bits(item(0)));
    else if ((is("bar.sync") || is("barrier.sync")) && word_count == 1) __syncthreads();
    else if (is("trap")) __trap();
    else if (is("createpolicy")) set(item(0), 0);
    else if (!is("prefetch") && !is("nanosleep") && !is("membar") && !is("fence") && !is("griddepcontrol")) arithmetic();
  }

  // Reads one statement, runs it, and gives where the next one starts.
  const char* step(const char* at) {
    const char* blank = " \t\n";
    at += strspn(at, " \t\n{};");
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\n");
    if (!*at) return at;
    Name guard = {"1"};
    if (*at == '@') guard = {}, memcpy(guard.text, at + 1, strcspn(at, blank) - 1), at += strcspn(at, blank), at += strspn(at, blank);
    int length = 0;
    for (; !strchr(" \t\n;{[%", *at) || (*at == ' ' && at[strspn(at, blank)] == '.'); at++) if (*at != ' ') opcode[length++] = *at;
    strcpy(opcode + length, ".");
    word_count = length = 0;
    for (int depth = 0; *at && *at != ';'; at++) {
      depth += !!strchr("{[", *at) - !!strchr("}]", *at);
      if (*at == ',' && !depth) length = 0;
      else if (!strchr(blank, *at) && !(at[0] == '%' && at[1] == '%')) word_count += !length, words[word_count - 1][length++] = *at, words[word_count - 1][length] = 0;
    }
    if (bits(guard)) execute();
    return at;
  }
};

inline void run(const char* text, std::initializer_list<Register> operands) {
  Machine machine;
  for (Register r : operands) {
    snprintf(r.name, sizeof r.name, "%%%d", machine.count);
    machine.promoted |= r.wide, machine.registers[machine.count++] = r;
  }
  while (*text) text = machine.step(text);
  for (const Register* r = machine.registers; r < machine.registers + operands.size(); r++)
    if (r->output) memcpy(r->output, r->wide ? (const void*)&r->real : (const void*)&r->bits, r->bytes);
}
}  // namespace kerngrad::cpu::ptx
