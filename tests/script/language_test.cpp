#include "tests/script/bench.hpp"

namespace psim::script {
namespace {

TEST(ScriptLanguage, HasTheArithmeticOfC) {
  ScriptBench bench;
  EXPECT_EQ(bench.whole("7 / 2"), 3);
  EXPECT_EQ(bench.whole("-7 % 3"), -1);
  EXPECT_EQ(bench.real("7 / 2."), 3.5);
  EXPECT_EQ(bench.whole("-1 < 1u"), 0);
  EXPECT_EQ(bench.whole("(char)200"), -56);
  EXPECT_EQ(bench.whole("(bool)0.25 + (int)-2.9"), -1);
  EXPECT_EQ(bench.whole("1L << 40"), 1LL << 40);
  EXPECT_EQ(bench.real("0.1f"), 0.1F);
  EXPECT_EQ(bench.whole("(-LONG_MAX - 1) / -1"), std::numeric_limits<std::int64_t>::min());
  EXPECT_EQ(bench.whole("'\\n' + '\\x41' + '\\0' + 010"), 83);
  EXPECT_EQ(bench.whole("0 && 1 / 0"), 0);
}

TEST(ScriptLanguage, InitialisesAggregates) {
  ScriptBench bench(R"(
    struct stop { char name[8]; double at[2]; int count; };
    struct stop stops[] = {{"first", {1, 2}, 3}, "second", 4, 5, 6, [3] = {.count = 9}};
    int grid[][2] = {1, 2, 3};
    const char* words[] = {"one", "t" "wo",};
    enum { kRed, kGreen = 5, kBlue };
    const int size = kBlue;
    double sized[size];
  )");
  EXPECT_EQ(bench.text("stops[1].name"), "second");
  EXPECT_EQ(bench.real("stops[0].at[1] + stops[1].at[0]"), 6);
  EXPECT_EQ(bench.whole("stops[3].count + stops[2].count"), 9);
  EXPECT_EQ(bench.whole("sizeof stops"), 4 * 32);
  EXPECT_EQ(bench.whole("sizeof grid / sizeof *grid * 10 + grid[1][0] + grid[1][1]"), 23);
  EXPECT_EQ(bench.text("words[1]"), "two");
  EXPECT_EQ(bench.whole("sizeof(sized)"), 48);
}

TEST(ScriptLanguage, PassesStructsByValue) {
  ScriptBench bench(R"(
    typedef struct { char label[100]; double value; } Reading;
    Reading doubled(Reading given) { given.value *= 2; strcat(given.label, "!"); return given; }
    Reading first = {"flux", 2}, second;
    second = first.value > 0 ? doubled(first) : first;
  )");
  EXPECT_EQ(bench.real("first.value * 10 + second.value"), 24);
  EXPECT_EQ(bench.text("first.label"), "flux");
  EXPECT_EQ(bench.whole("strlen(doubled(second).label)"), 6);
}

TEST(ScriptLanguage, HasPrototypesRecursionAndStatics) {
  ScriptBench bench(R"(
    int is_odd(unsigned);
    int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
    int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
    int next(void) { static int count = 10; return ++count; }
    double trace(double (*rows)[2]) { return rows[0][0] + rows[1][1]; }
    double matrix[2][2] = {{1, 2}, {3, 4}};
    next();
  )");
  EXPECT_EQ(bench.whole("is_odd(501)"), 1);
  EXPECT_EQ(bench.whole("next()"), 12);
  EXPECT_EQ(bench.real("trace(matrix)"), 5);
}

TEST(ScriptLanguage, AllocatesInTheSetup) {
  ScriptBench bench(R"(
    struct node { int value; struct node* next; } *head = NULL;
    for (int i = 1; i <= 4; i++) {
      struct node* added = malloc(sizeof *added);
      added->value = i;
      added->next = head;
      head = added;
    }
    int total = 0;
    for (struct node* n = head; n; n = n->next) total += n->value;
    for (int i = 0; i < 10; i++) free(calloc(500000, 1));
    double* three = (double*)calloc(3, sizeof(double));
  )");
  EXPECT_EQ(bench.whole("total"), 10);
  EXPECT_EQ(bench.real("three[2]"), 0);
  EXPECT_THAT([&] { bench.value("three[3]"); },
              fails_at<InputError>("test.toml:50", "index 3 is out of bounds"));
}

TEST(ScriptLanguage, GetsBackTheRoomOfBlocksFreedInAnyOrder) {
  ScriptBench bench(R"(
    double* kept = malloc(8);
    *kept = 4;
    for (int i = 0; i < 5000; i++) {
      double *a = malloc(8000), *b = malloc(8000);
      free(i % 2 ? a : b);
      (i % 2 ? b : a)[999] = 1;
      free(i % 2 ? b : a);
    }
  )");
  EXPECT_EQ(bench.real("*kept"), 4);
}

TEST(ScriptLanguage, CopiesAStructOverThePointerToIt) {
  ScriptBench bench(R"(
    struct N { struct N* next; int v; } c = {0, 3}, b = {&c, 2};
    int read, chained, written;
    { struct N n = {&b, 1}, m; m = n = *n.next; read = n.v; chained = m.v; }
    { struct N n = {&n, 1}; *n.next = b; written = n.v; }
  )");
  for (const char* name : {"read", "chained", "written"}) EXPECT_EQ(bench.whole(name), 2) << name;
  EXPECT_EQ(bench.whole("c.v"), 3);
}

TEST(ScriptLanguage, APrototypeIsTheLibrarysOnlyIfNoDefinitionFollows) {
  ScriptBench bench(R"(
    double y1(double), y0(double), sqrt(double), energy(double);
    int abs(int);
    double f(void) { return y1(2) + energy(3) + sqrt(16) + abs(-5); }
    double y1(double x) { return x; }
    double energy(double x) { return x; }
  )");
  EXPECT_EQ(bench.real("f()"), 14);
  testing::internal::CaptureStderr();
  bench.program.run_setup({"double g(void) { return y0(7); } double y0(double x) { return x; }", {}});
  bench.program.run_setup({"int abs(int n) { return 0; }", {}});
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::MatchesRegex("[^\n]*the library's 'abs'[^\n]*\n"));
  EXPECT_EQ(bench.real("g()"), 7);
}

TEST(ScriptLanguage, APrintCostsStepsOnlyWhenItRuns) {
  ScriptBench bench;
  bench.extend("for (int k = 0; k < 100000; k++) { x += 1; if (x < 0) printf(\"never\"); }");
  EXPECT_EQ(bench.ray.position.x, 100000);
  EXPECT_THAT([&] { bench.extend("for (int k = 0; k < 100000; k++) printf(\"\");"); },
              fails_at<RunError>("test.toml:100", "endless"));
}

TEST(ScriptLanguage, Preprocesses) {
  ScriptBench bench(R"(
    #include <math.h>
    #pragma acc declare create(it's ignored)
    #define SQUARE(x) ((x) * \
                       (x))
    #define NAME(x) #x
    #define JOIN(a, b) a##b
    #define FIRST(a, ...) a
    #define LEVEL 2
    #if LEVEL > 2 || defined(MISSING)
      it's not C
    #elif defined LEVEL && !UNKNOWN
      #ifndef PI
        #error not reached
      #endif
      int JOIN(bra, nch) = FIRST(2, 3, 4);
    #else
      int branch = 3;
    #endif
    #undef LEVEL
    #define branch (branch + 1)
  )");
  EXPECT_EQ(bench.whole("SQUARE(SQUARE(branch))"), 81);
  EXPECT_EQ(bench.text("NAME(a + \"b\")"), "a + \"b\"");
  EXPECT_FALSE(bench.program.knows("LEVEL"));
  EXPECT_TRUE(bench.program.knows("SQUARE"));
}

TEST(ScriptLanguage, ReadsTextAsEditorsSaveIt) {
  ScriptBench bench(
      "\xEF\xBB\xBF#define TWO 1 + \\\r\n 1\r\n\tint n = TWO; // 5 \xC3\x85\r\n/* \xC2\xB5 */ n++;\r\n");
  EXPECT_EQ(bench.whole("n"), 3);
}

TEST(ScriptLanguage, UsersNamesHideTheLibrarys) {
  ScriptBench bench("double x = 1, t = 2; int abs(int n) { return 7; }", "u");
  for (const char* name : {"y0", "time", "energy", "NA", "SCATTER"}) bench.program.define(name, 10.0, {});
  EXPECT_EQ(bench.real("x + t + y0 + time + energy + NA + SCATTER + abs(-1)"), 60);
  bench.extend("u = energy() / energy + x + INSTRUMENT_GETPAR(t)");
  EXPECT_NEAR(bench.uservars[0].real, 2.5227, 1e-4);
}

TEST(ScriptLanguage, SetupChangesParameters) {
  Program program({});
  program.define("file", std::string("a"), {});
  program.define("count", std::int64_t{3}, {});
  program.run_setup({"strcat(file, \".laz\"); count /= 2; mcset_ncount(1e10);", {}});
  EXPECT_EQ(program.evaluate({"file", {}}), Value("a.laz"));
  EXPECT_EQ(program.evaluate({"count", {}}), Value(std::int64_t{1}));
  EXPECT_EQ(program.evaluate({"count * 2", {}}, {{"count", 0.25}}), Value(0.5));
  EXPECT_EQ(program.requested_ncount(), 10000000000U);
}

TEST(ScriptLanguage, ExpressionsLeaveNothingInSharedMemory) {
  ScriptBench bench;
  const std::size_t before = bench.program.shared_memory().size();
  EXPECT_EQ(bench.program.evaluate({"strcmp(s, \"a\") ? \"b\" : s", {}}, {{"s", "a"}}), Value("a"));
  EXPECT_EQ(bench.program.shared_memory().size(), before);
}

TEST(ScriptLanguage, ListsTheNamesThatMayNeedADefinition) {
  EXPECT_THAT(names_in({"(int)sin(energy) + energy() + sizeof(double)", {}}), testing::ElementsAre("energy"));
  EXPECT_FALSE(Program({}).knows("energy"));
  EXPECT_TRUE(Program({}).knows("PI"));
  EXPECT_THAT(names_in({"a.b + f(c->d, 1e3, \"e\") * a // g", {}}), testing::ElementsAre("a", "f", "c"));
}

}  // namespace
}  // namespace psim::script
