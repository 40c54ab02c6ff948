#include "tests/script/bench.hpp"

namespace psim::script {
namespace {

struct FaultyText {
  std::string text;
  std::string cause;
};

std::string times(int count, const std::string& text) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

TEST(ScriptErrors, InTheSetupNameLineAndCause) {
  const FaultyText faults[] = {
      {"double lambda;\nlamda = 1;", "Did you mean 'lambda'?"},
      {"\ndouble a = 1\ndouble b;", "expected ';' before 'double'"},
      {"\nif (1) {\n\n", "no closing '}'"},
      {"\n/* open", "no closing */"},
      {"\nprintf(\"open);", "does not end on its line"},
      {"\ndouble a = 3 \xE2\x88\x92 1;", "is not ASCII"},
      {"\ndouble a = 1.2.3;", "'1.2.3' is not a number"},
      {"\ndouble a = 1e999;", "out of range"},
      {"\ndouble a = 2.0 ^ 3;", "pow(a, b)"},
      {"\ndouble a = \"4\";", "cannot convert char* to double"},
      {"double a;\nchar* bytes = (char*)&a;", "cannot convert double* to char*"},
      {"\ndouble* made = (double*)4096;", "cannot convert int to double*"},
      {"int a;\ndouble a;", "declared twice"},
      {"const int a = 1;\na = 2;", "only a variable"},
      {"int n = 2;\ndouble a[n];", "must be a constant"},
      {"\ndouble a[2000][2000];", "at most"},
      {"\ndouble* a = malloc(1e12);", "no room"},
      {"\nint a[2] = {1, 2, 3};", "more values"},
      {"struct s { int width; } a;\na.widht = 1;", "Did you mean 'width'?"},
      {"\nsin(1, 2);", "takes 1 argument(s), not 2"},
      {"int f(void);\nf();", "never defined"},
      {"\nbreak;", "not in a loop"},
      {"switch (1) { case 1:\ncase 1: ; }", "same case twice"},
      {"\n#if 1\n", "no #endif"},
      {"\n#include \"mine.h\"", "cannot #include"},
      {"\n#error too old", "too old"},
      {"\nint f = fopen(\"a\", \"w\");", "cannot touch files"},
      {"\nsystem(\"true\");", "cannot start programs"},
      {"\nABSORB;", "need a ray"},
      {"\ndouble v = vz;", "only in a when or an extend"},
      {"int zero = 0;\nint a = 1 / zero;", "by zero"},
      {"\nint a = 1 % 0;", "by zero"},
      {"int a[3];\na[3] = 1;", "index 3 is out of bounds"},
      {"int a[2][3], i = 3;\na[0][i] = 1;", "index 3 is out of bounds"},
      {"int a[3];\na[1L << 40] = 1;", "out of bounds"},
      {"int* none = NULL;\n*none = 1;", "null pointer"},
      {"double d = -1.5; void* any = &d;\n**(int**)any = 1;", "out of bounds"},
      {"char s[4];\nstrcpy(s, \"long\");", "index 4 is out of bounds"},
      {"char s[4];\nsprintf(s, \"%d\", 1000);", "index 4 is out of bounds"},
      {"char s[2] = \"ab\";\nprintf(\"%s\", s);", "no closing zero"},
      {"\nprintf(\"%s\", 1);", "%s needs a string"},
      {"\nprintf(\"%g %g\", 1.0);", "more values than are given"},
      {"double a[2];\nmemset(a, 1, sizeof a);", "only to 0"},
      {"int f(int n) {\nreturn f(n + 1); }\nf(0);", "nested too deeply"},
      {"\nwhile (1) printf(\"\");", "endless"},
      {"double a = 5;\ndouble f(void) { static double k = 2 * a; return k; }", "must be a constant"},
      {"\nexit(printf(\"\") + 3);", "exit(3)"},
  };
  for (const FaultyText& fault : faults) {
    EXPECT_THAT([&] { ScriptBench bench(fault.text); }, fails_at<InputError>("test.toml:11: ", fault.cause))
        << fault.text;
  }
}

TEST(ScriptErrors, DeepTextIsRefusedWithinTheStack) {
  std::string doubling = "#define M0" + times(100, " +1") + "\n";
  for (int i = 1; i < 40; ++i)
    doubling += "#define M" + std::to_string(i) + times(2, " M" + std::to_string(i - 1)) + "\n";
  for (const std::string& text :
       {times(5000, "("), times(5000, "{"), times(5000, "!"), times(5000, "1?1:"), times(5000, "if(1)"),
        "int a" + times(5000, "[1]"), times(5000, "struct{"), "int a=" + times(5000, "{"),
        "int" + times(5000, "*"), "#define F(x) x\n" + times(300, "F(") + times(300, ")"),
        doubling + "M39"}) {
    EXPECT_THAT([&] { ScriptBench bench(text); }, fails_at<InputError>("test.toml:", " too "))
        << text.substr(0, 30);
  }
  EXPECT_EQ(ScriptBench("int n = 0;" + times(2000, "if (n) n = 1; else ") + "n = 2;").whole("n"), 2);
}

TEST(ScriptErrors, PastingMakesNoComment) {
  EXPECT_THAT([] { ScriptBench("#define A / ## / ## x\nA"); },
              fails_at<InputError>("test.toml:11", "comment"));
}

TEST(ScriptErrors, AnExpressionMustBeOneValue) {
  ScriptBench bench("Coords c;");
  for (const FaultyText& fault : {FaultyText{"", "expected a value"},
                                  {"2 PI", "expected an operator"},
                                  {"1,5", "decimal mark"},
                                  {"c", "a number or a string"},
                                  {"sin", "is a function"}}) {
    EXPECT_THAT([&] { bench.value(fault.text); }, fails_at<InputError>("test.toml:50: ", fault.cause));
  }
}

TEST(ScriptErrors, WritesToSharedStateAreRefusedWhenCompiled) {
  ScriptBench bench("int count, bins[4]; struct { int n; } totals;\nvoid tally(void) { count++; }");
  const std::string place = "test.toml:101: component 'slit': ";
  for (const FaultyText& fault : {FaultyText{"\ncount++;", "count"},
                                  {"\nbins[(int)x] = 1;", "bins"},
                                  {"\ntotals.n = 1;", "totals"},
                                  {"static int calls;\ncalls++;", "calls"}}) {
    EXPECT_THAT([&] { bench.statements(fault.text); },
                fails_at<SharedWriteError>(place + "'" + fault.cause + "'", "uservars"));
  }
  EXPECT_THAT([&] { bench.statements("tally();"); },
              fails_at<InputError>("test.toml:11: component 'slit'", "'count'"));
  EXPECT_THAT([&] { bench.statements("\nint* a = malloc(4);"); }, fails_at<InputError>(place, "malloc"));
  EXPECT_THAT([&] { bench.statements("\nm = 2;", {{"m", 1.0}}); }, fails_at<InputError>(place, "parameter"));
}

TEST(ScriptErrors, PerRayFaultsNameLineAndComponent) {
  ScriptBench bench("double table[3]; char name[8];");
  const FaultyText faults[] = {
      {"\nfor (;;) {\n}", "endless"},
      {"int i = -1;\nx = table[i];", "index -1 is out of bounds"},
      {"\nx = 1 / (int)y;", "by zero"},
      {"double* shared = table;\n*shared = 1;", "uservars"},
      {"\nstrcpy(name, \"a\");", "shared by all rays"},
      {"\nif (vz > 0) exit(1);", "exit(1)"},
  };
  for (const FaultyText& fault : faults) {
    EXPECT_THAT([&] { bench.extend(fault.text); },
                fails_at<RunError>("test.toml:101: component 'slit': ", fault.cause));
  }
}

TEST(ScriptErrors, ComponentsThatShareCodeKeepTheirOwnPlace) {
  ScriptBench bench;
  const RayScript first = bench.statements("x = 1 / i;", {{"i", std::int64_t{1}}});
  const RayScript second = bench.program.compile_statements({"x = 1 / i;", {"other.toml", 7, "guide"}},
                                                            {{"i", std::int64_t{0}}}, {"type"});
  ASSERT_EQ(first.entry, second.entry);
  EXPECT_TRUE(bench.run(first));
  EXPECT_THAT([&] { bench.run(second); }, fails_at<RunError>("other.toml:7: component 'guide'", "by zero"));
}

TEST(ScriptErrors, UservarsAreChecked) {
  for (const FaultyText& fault : {FaultyText{"x", "every ray has"},
                                  {"a; int a", "declared twice"},
                                  {"int a = 1", "starts at 0"},
                                  {"double a[]", "known size"}}) {
    EXPECT_THAT([&] { ScriptBench bench("", fault.text); },
                fails_at<InputError>("test.toml:1: ", fault.cause));
  }
}

}  // namespace
}  // namespace psim::script
