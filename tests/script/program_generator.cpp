#include "tests/script/program_generator.hpp"

#include <fmt/core.h>

#include <random>
#include <vector>

namespace psim::script {
namespace {

// Expressions have no side effects, so their order of evaluation cannot matter. In the patterns, I stands for
// an integer expression, R for a real one, N for either, W and V for variables of the two kinds, T for an
// integer type, S for statements, L for a new name and K for the same again, and @ for the seed.
using Patterns = std::vector<std::string>;

const Patterns kIntegerTypes = {"char", "unsigned char", "short", "unsigned short", "int",      "int",
                                "int",  "unsigned",      "long",  "unsigned long",  "long long"};
const Patterns kIntegerLiterals = {"0",   "1",    "2",     "7",          "-3",         "255",        "'a'",
                                   "017", "100u", "65537", "2147483647", "0x80000000", "4000000000", "-5l"};
const Patterns kRealLiterals = {"0.1", "-2.5", "3e2", "1.1f", ".75", "1e-3", "0x1.8p1"};
const Patterns kIntegerVariables = {"a",           "b",         "c",      "list[2]",
                                    "list[a & 3]", "(*cursor)", "pair.n", "link->m[b & 1]"};
const Patterns kRealVariables = {"u", "w", "grid[1][2]", "grid[c & 1][(b & 1) + 1]", "pair.r", "link->r"};

const Patterns kIntegerExpressions = {"(I + I)",
                                      "(I - I)",
                                      "(I * I)",
                                      "(I / ((I & 15) + 1))",
                                      "(I % ((I & 15) + 1))",
                                      "(I / -((int)(I & 7) + 2))",
                                      "(I & I)",
                                      "(I | I)",
                                      "(I ^ I)",
                                      "(I << (I & 15))",
                                      "(I >> (I & 15))",
                                      "(N < N)",
                                      "(N >= N)",
                                      "(N == N)",
                                      "(I != I)",
                                      "(I > I)",
                                      "(I <= I)",
                                      "(N && N)",
                                      "(N || N)",
                                      "(!N)",
                                      "(~I)",
                                      "(- I)",
                                      "(N ? I : I)",
                                      "((T)I)",
                                      "((long)tame@(R))",
                                      "(N, I)",
                                      "sizeof(N)",
                                      "table@[I & 3]",
                                      "(cursor - list)",
                                      "(I + I * I - I)",
                                      "(I | I & I ^ I)",
                                      "(I < I == I > I)",
                                      "sum@(list, I & 3)",
                                      "sizeof(pair@)"};
const Patterns kRealExpressions = {"(R + N)",      "(N - R)",       "(R * N)",     "(N / (fabs(R) + 1))",
                                   "(R * R + R)",  "(- R)",         "(N ? R : N)", "((float)N)",
                                   "((double)I)",  "sqrt(fabs(R))", "floor(R)",    "fmod(R, 3)",
                                   "swap@(pair).r"};
const Patterns kSimpleStatements = {"W = I;",
                                    "W = I;",
                                    "W += I;",
                                    "W -= I;",
                                    "W *= I;",
                                    "W ^= I;",
                                    "W >>= I & 3;",
                                    "W %= (I & 31) + 2;",
                                    "W++;",
                                    "--W;",
                                    "V = tame@(N);",
                                    "V += tame@(R);",
                                    "V /= 3;",
                                    "V++;",
                                    "cursor = list + (I & 3);",
                                    "pair = swap@(*link);",
                                    "link = N ? &pair : &other;",
                                    "bump@(&list[I & 3], I);",
                                    "{ T L = W++; a += K; }",
                                    "W = (int)tame@(R);"};
const Patterns kCompoundStatements = {
    "if (N) { S }",
    "if (N) { S } else if (N) { S } else { S }",
    "{ int L; for (K = 0; K < 3; K++) { if (N) continue; a += K; S } }",
    "{ int L = I & 3; while (K-- > 0) { S if (N) break; } }",
    "{ int L = 2; do { S } while (--K); }",
    "switch (I & 3) { case 0: S case 1: S break; default: S break; case 3: S }"};

constexpr const char* kSetupPattern = R"(
typedef struct { T n; double r; T m[2]; } pair@;
const T table@[] = {3, -1, 200, 70000};
double tame@(double value) { return value > -1e6 && value < 1e6 ? value : 0.5; }
long sum@(long* values, int last) { return last < 0 ? 0 : values[last] + sum@(values, last - 1); }
void bump@(long* target, T amount) { *target += amount; }
pair@ swap@(pair@ given) { pair@ made = {given.m[0], given.r / 2, {given.m[1], given.n}}; return made; }
)";

constexpr const char* kLocalsPattern = R"(
T a = first, b = -77; T c = second; double u = second / 8; float w = 2.7;
long list[4] = {first, 5}, *cursor = &list[1];
double grid[2][3] = {{1.5}, {second, 2, 3}};
pair@ pair = {1, 0.25, {2, 3}}, other = {.r = 9}, *link = &other;
S S
)";

class Generator {
 public:
  explicit Generator(unsigned seed) : seed_(seed), random_(seed) {}

  std::string fill(const std::string& pattern, int depth) {
    std::string text;
    std::string name;
    for (const char c : pattern) {
      if (c == 'L') name = fmt::format("k{}", ++names_);
      text += c == 'L' || c == 'K' ? name : expansion(c, depth);
    }
    return text;
  }

 private:
  static constexpr int kExpressionDepth = 2;

  // This avoids the standard distributions, whose numbers differ between libraries.
  std::size_t below(std::size_t count) { return random_() % count; }
  const std::string& one_of(const Patterns& patterns) { return patterns[below(patterns.size())]; }

  std::string operand(int depth, const Patterns& expressions, const Patterns& variables,
                      const Patterns& literals) {
    if (depth > 0 && below(5) > 0) return fill(one_of(expressions), depth - 1);
    return one_of(below(3) > 0 ? variables : literals);
  }

  std::string statements(int depth) {
    std::string text;
    for (int i = 0; i < 2; ++i) {
      const bool nests = depth > 1 && below(3) == 0;
      text += (nests ? fill(one_of(kCompoundStatements), depth - 1)
                     : fill(one_of(kSimpleStatements), kExpressionDepth)) +
              "\n";
    }
    return text;
  }

  std::string expansion(char c, int depth) {
    switch (c) {
      case 'I': return operand(depth, kIntegerExpressions, kIntegerVariables, kIntegerLiterals);
      case 'R': return operand(depth, kRealExpressions, kRealVariables, kRealLiterals);
      case 'N': return expansion(below(2) == 0 ? 'I' : 'R', depth);
      case 'W': return one_of(kIntegerVariables);
      case 'V': return one_of(kRealVariables);
      case 'T': return one_of(kIntegerTypes);
      case 'S': return statements(depth);
      case '@': return std::to_string(seed_);
      default: return {c};
    }
  }

  unsigned seed_;
  std::mt19937 random_;
  int names_ = 0;
};

}  // namespace

GeneratedProgram generate_program(unsigned seed) {
  constexpr int kDepth = 3;
  const std::string locals = kLocalsPattern;
  Generator generator(seed);
  GeneratedProgram program;
  program.setup =
      generator.fill(kSetupPattern + ("T work@(T first, short second) {" + locals + "return I; }\n"), kDepth);
  program.statements = generator.fill(
      "long first = work@(12345, -9); short second = work@(first, 300);" + locals +
          "whole[0] = a * 31l + b; whole[1] = c ^ sum@(list, 3); whole[2] = pair.n + pair.m[0] + "
          "other.m[1];\n"
          "whole[3] = I; real[0] = u + w + pair.r + other.r + grid[0][1] + grid[1][2]; real[1] = tame@(R);\n",
      kDepth);
  return program;
}

}  // namespace psim::script
