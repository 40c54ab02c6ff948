// These tests check what the statements of an .instr file do.
#include "tests/formats/mcstas/instr_text.hpp"
#include "tests/support/run.hpp"
#include "tests/support/temporary_folder.hpp"

namespace psim::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

void expect_at(const Outcome& run, const std::string& name, const Vector& expected) {
  EXPECT_NEAR(length(run.component(name).placement.origin - expected), 0, 1e-12) << name;
}

TEST(McStasMeaning, RotatedHasItsOwnFrameAndOtherwiseThatOfAt) {
  const InstrRun run = run_instr(instr(R"(
    COMPONENT turned = Arm() AT (0, 0, 1) ABSOLUTE ROTATED (0, 90, 0) ABSOLUTE
    COMPONENT straight = Arm() AT (0, 0, 1) RELATIVE turned ROTATED (0, 0, 0) RELATIVE ABSOLUTE
    COMPONENT a = Arm() AT (0, 0, 1) RELATIVE PREVIOUS
    COMPONENT follower = Arm() AT (0, 0, 2) RELATIVE PREVIOUS(3)
    COMPONENT b = Arm() AT (0, 0, 1) RELATIVE follower)"));
  expect_at(run, "a", {1, 0, 2});
  expect_at(run, "b", {3, 0, 1});
}

TEST(McStasMeaning, CountsAreRoundedAsInMcStas) {
  const InstrRun run =
      run_instr(instr("SPLIT COMPONENT ten = Arm() AT (0, 0, 0) ABSOLUTE\n" + counter("first") +
                      "SPLIT 2.9 COMPONENT two = PSD_monitor(nx=7.9, ny=7/2) AT (0, 0, 1) ABSOLUTE\n" +
                      counter("second") + counter("third") + "JUMP MYSELF ITERATE 2.1"));
  EXPECT_EQ(run.rays("first"), 10000);
  EXPECT_EQ(run.monitor("two").layout.axes[0].bins * run.monitor("two").layout.axes[1].bins, 21);
  EXPECT_EQ(run.rays("second"), 20000);
  EXPECT_EQ(run.rays("third"), 60000);
  EXPECT_EQ(run.printed, "");
}

TEST(McStasMeaning, PercentAndASpaceStartAComment) {
  const InstrRun run =
      run_instr(instr("COMPONENT s = Slit(xwidth=9, % wide\n yheight=9) AT (0, 0, 1) ABSOLUTE\n" +
                      counter("passes") + "JUMP MYSELF ITERATE 7 % 4"));
  EXPECT_EQ(run.rays("passes"), 7000);
}

TEST(McStasMeaning, AnIfMayHoldIncludes) {
  const TemporaryFolder folder;
  folder.write("inner.h", "#define FEW 300\n");
  folder.write("outer.h",
               "#ifndef OUTER\n#define OUTER\n#include \"outer.h\"\n#include \"inner.h\"\n#endif\n");
  const std::string declare =
      "DECLARE %{\n#ifdef NO\n#include \"outer.h\"\n#else\n#include \"outer.h\"\n#endif\n%}";
  const Instrument instrument =
      parse_mcstas_instrument(instr(counter("few", "_uid < FEW"), declare), folder.path("t.instr"));
  EXPECT_EQ(simulate(instrument, options(1000)).monitors[0].total.rays, 300);
  const Instrument unclosed = read_instr(instr(counter("all"), "DECLARE %{\n#if 1\n%}"));
  EXPECT_THAT(input_error_of([&] { const Simulation simulation(unclosed, options()); }),
              ::testing::HasSubstr("t.instr:3: this #if has no #endif"));
}

TEST(McStasMeaning, WarnsWhereMcStasMayGiveAnotherResult) {
  const std::string copied = instr(
      "COMPONENT a = Slit(radius=1) AT (0, 0, 1) ABSOLUTE GROUP g\nCOMPONENT b = COPY(a) AT (0, 0, 1) "
      "ABSOLUTE");
  EXPECT_THAT(run_instr(copied).printed, ::testing::HasSubstr("Write GROUP g here"));
}

TEST(McStasMeaning, TheLastJumpThatAppliesWins) {
  const InstrRun run =
      run_instr(instr("COMPONENT fork = Arm() AT (0, 0, 50) ABSOLUTE EXTEND %{ z = -1; %}\n"
                      "JUMP NEXT(2) WHEN _uid < 700 JUMP last WHEN _uid < 100\n" +
                      counter("neither") + counter("second") + counter("last")));
  EXPECT_EQ(run.rays("neither"), 300);
  EXPECT_EQ(run.rays("second"), 900);
  EXPECT_EQ(run.rays("last"), 1000);
}

TEST(McStasMeaning, TargetIndexCountsOnlyTheFilesComponents) {
  const InstrRun run = run_instr(instr(R"(
    COMPONENT source = Source_simple(radius=0.01, target_index=1, focus_xw=0.01, focus_yh=0.01, lambda0=4, dlambda=1)
      AT (0, 0, 0) ABSOLUTE JUMP NEXT WHEN 0 JUMP NEXT WHEN 0
    COMPONENT target = Monitor(xwidth=0.0101, yheight=0.0101) AT (0, 0, 5) ABSOLUTE)"));
  EXPECT_EQ(run.rays("target"), 1000);
}

TEST(McStasMeaning, ExpressionsAskOtherComponents) {
  const InstrRun run = run_instr(instr(R"(
    COMPONENT g = Guide(w1=2, h1=2, l=3) AT (0, 0, 1) ABSOLUTE
    COMPONENT h = COPY(g)(l=COMP_GETPAR(PREVIOUS, l) + 1) AT (0, 0, COMP_GETPAR(PREVIOUS, l)) RELATIVE PREVIOUS
    COMPONENT k = COPY(h) AT (0, 0, COMP_GETPAR(h, l)) RELATIVE h
    COMPONENT end = Arm() AT (0, 0, COMP_GETPAR(k, l)) RELATIVE k ROTATED (0, 90, 0) ABSOLUTE EXTEND %{
      Coords forward = rot_apply(ROT_A_CURRENT_COMP, coords_set(0, 0, 1));
      if (_uid == 0) printf("%s %s %d %g %g %g\n", NAME_INSTRUMENT, NAME_CURRENT_COMP, INDEX_CURRENT_COMP,
                            POS_A_CURRENT_COMP.z, POS_A_COMP(h).z, forward.x);
    %})"));
  expect_at(run, "end", {0, 0, 12});
  EXPECT_EQ(run.printed, "demo end 5 12 4 -1\n");
  EXPECT_THAT(instr_refusal(instr("COMPONENT a = Slit(radius=1) AT (0, 0, COMP_GETPAR(a, raduis)) ABSOLUTE")),
              AllOf(StartsWith("t.instr:5: "), HasSubstr("Did you mean 'radius'?")));
  EXPECT_THAT(instr_refusal(instr("", "INITIALIZE %{ COMP_GETPAR(a, b); %}")),
              HasSubstr("only in a component's"));
}

TEST(McStasMeaning, NamesHaveMcStassScopes) {
  const InstrRun run =
      run_instr(instr(counter("by_parameter", "t == 5 && INSTRUMENT_GETPAR(t) == 5") +
                          counter("by_global", "c == 1 && a == 3"),
                      "DECLARE %{ double c = 1, a = 8; %} INITIALIZE %{ double c = 2; %}", "t=5, a=3"));
  EXPECT_EQ(run.rays("by_parameter"), 1000);
  EXPECT_EQ(run.rays("by_global"), 1000);
  EXPECT_THAT(run.printed, HasSubstr("t.instr:2: 'a' is a parameter"));
}

TEST(McStasMeaning, InitializeSeesTheNcountThatItHasSet) {
  const std::string text =
      instr(arm_with("weigh", "p = w;") + counter("all"),
            "DECLARE %{ double w; %} INITIALIZE %{ mcset_ncount(50); w = 1.0 / mcget_ncount(); %}");
  RunOptions chosen = options(20);
  EXPECT_NEAR(run_instr(text, chosen).intensity("all").value, 1, 1e-12);
  chosen.ncount.reset();
  EXPECT_NEAR(run_instr(text, chosen).intensity("all").value, 1, 1e-12);
}

TEST(McStasMeaning, InitializeSetsDefaultsForTheRun) {
  const std::string text =
      instr(counter("all"), "INITIALIZE %{ mcset_ncount(50); mcgravitation = 1; mcseed = 9; %}");
  RunOptions chosen = options();
  chosen.ncount.reset();
  const InstrRun free = run_instr(text, chosen);
  EXPECT_EQ(free.rays("all"), 50);
  EXPECT_TRUE(free.options.flag("gravity"));
  EXPECT_THAT(free.printed, HasSubstr("sets mcseed = 9, but the seed stays 1"));
  chosen.gravity = false;
  const InstrRun overruled = run_instr(text, chosen);
  EXPECT_FALSE(overruled.options.flag("gravity"));
  EXPECT_THAT(overruled.printed, HasSubstr("--no-gravity wins"));
}

TEST(McStasMeaning, FilesAndProgramsAreRefusedWhereTheyAreReached) {
  const auto with = [](const std::string& call) {
    return instr(
        "",
        "DECLARE %{ void dump(void) { FILE* f = fopen(\"a\", \"r\"); fscanf(f, \"%d\", abs(1)); } %}\n"
        "INITIALIZE %{ " +
            call + " %}");
  };
  EXPECT_EQ(instr_refusal(with("if (getpid()) dump();")), "");
  EXPECT_THAT(instr_refusal(with("dump();")),
              StartsWith("t.instr:2: scripts cannot read files, such as 'a'"));
  EXPECT_THAT(instr_refusal(with("system(\"true\");")), StartsWith("t.instr:3: 'system' is not available"));
  EXPECT_THAT(instr_refusal(instr(arm_with("a", "if (x > 9) system(\"true\");"))),
              HasSubstr("'system' is not"));
}

TEST(McStasMeaning, ComponentsFindTheFilesThatInitializeWrites) {
  const InstrRun run = run_instr(instr(
      "COMPONENT filter = Filter_gen(filename=\"./made.trm\", options=\"wavelength multiply\", xwidth=9, "
      "yheight=9) AT (0, 0, 1) ABSOLUTE\n" +
          counter("after"),
      R"(INITIALIZE %{ FILE* f = fopen("made.trm", "w"); if (!f) exit(1); fputs("1 0.25\n", f); fclose(f);
                       f = fopen("made.trm", "a"); fprintf(f, "%d %g\n", 9, 0.25); fclose(f); %})"));
  EXPECT_NEAR(run.intensity("after").value, 0.25, 1e-9);
  EXPECT_THAT(run.printed, HasSubstr("t.instr:2: 'made.trm' is not saved"));
  EXPECT_THAT(instr_refusal(instr("", R"(INITIALIZE %{ FILE* f = NULL; fprintf(f, "a"); %})")),
              HasSubstr("or a file from fopen"));
  EXPECT_THAT(instr_refusal(instr(arm_with("a", R"(fprintf(f, "%g", x);)"), "DECLARE %{ FILE* f; %}")),
              HasSubstr("a per-ray script cannot write a file"));
}

TEST(McStasMeaning, AllowBackpropHoldsForTheNextFlight) {
  const auto monitor_at = [](const std::string& name, const std::string& z) {
    return "COMPONENT " + name + " = Monitor(xwidth=9, yheight=9) AT (0, 0, " + z + ") ABSOLUTE\n";
  };
  // The rays are turned at the far monitor, so that only the permission can take them back.
  const std::string start =
      monitor_at("far", "3") + "EXTEND %{ vx = 1; if (_uid < 300) ALLOW_BACKPROP; // back\n%}\n";
  const InstrRun run = run_instr(instr(start + arm_with("a", "") + counter("off", "0") +
                                       monitor_at("near", "2") + monitor_at("nearer", "1")));
  EXPECT_EQ(run.rays("near"), 300);
  EXPECT_EQ(run.rays("nearer"), 0);
  const std::string twice = arm_with("a", "ALLOW_BACKPROP; PROP_Z0; z = 1; PROP_Z0;");
  EXPECT_EQ(run_instr(instr(twice + counter("after"))).rays("after"), 0);
  EXPECT_THAT(
      run_instr(instr(start + "COMPONENT all = PSD_monitor_4PI(radius=9) AT (0, 0, 0) ABSOLUTE")).printed,
      HasSubstr("the ALLOW_BACKPROP before it has no effect"));
}

TEST(McStasMeaning, SplitByAUservarIsAutomatic) {
  const InstrRun run =
      run_instr(instr(arm_with("a", "copies = x > 0 ? 10 : 1;") +
                          "SPLIT copies COMPONENT b = Arm() AT (0, 0, 0) ABSOLUTE\n" + counter("all"),
                      "USERVARS %{ int copies; %}"));
  EXPECT_NEAR(run.intensity("all").value, 1, 1e-9);
  EXPECT_THAT(run.printed, HasSubstr("'copies' differs from ray to ray"));
}

TEST(McStasMeaning, MonitorNdReadsZeroForAUservarThatIsNone) {
  const InstrRun run = run_instr(
      instr("COMPONENT nd = Monitor_nD(xwidth=9, yheight=9, options=\"user1 limits=[-0.1 0.1] bins=3\") "
            "AT (0, 0, 1) ABSOLUTE"));
  EXPECT_EQ(run.rays("nd"), 1000);
  EXPECT_THAT(run.printed, HasSubstr("so it reads as 0"));
}

TEST(McStasMeaning, ARayCannotSwitchGravity) {
  EXPECT_THAT(instr_refusal(instr(arm_with("a", "mcgravitation = 0;"))),
              HasSubstr("gravity holds for the whole instrument"));
}

TEST(McStasMeaning, SaveAndFinallyRunLastOrSayWhyNot) {
  const std::string trace = arm_with("a", "if (_uid == 0) printf(\"ray \");");
  EXPECT_EQ(
      run_instr(instr(trace + "SAVE %{ printf(\"save \"); %} FINALLY %{ printf(\"%g\", a); %}", "", "a=2"))
          .printed,
      "ray save 2");
  EXPECT_THAT(run_instr(instr("FINALLY %{ none(); %}")).printed,
              HasSubstr("is not run. t.instr:5: unknown name"));
  EXPECT_THAT(run_instr(instr("FINALLY %{ system(\"true\"); %}")).printed, HasSubstr("the results stand"));
}

TEST(McStasMeaning, WhatMcStasLetsPassIsAWarning) {
  const InstrRun run = run_instr(
      instr(counter("title") + counter("entry_flux") +
            "COMPONENT nd = Monitor_nD(xwidth=2, yheight=2, options=\"x, banaan\") AT (0, 0, 1) ABSOLUTE\n"
            "COMPONENT open = Diaphragm(radius=UNSET, xwidth=1, yheight=1) AT (0, 0, 2) ABSOLUTE"));
  EXPECT_EQ(run.rays("title_"), 1000);
  EXPECT_EQ(run.rays("_entry_flux"), 1000);
  EXPECT_EQ(run.rays("nd"), 1000);
  EXPECT_THAT(run.printed, AllOf(HasSubstr("is called 'title_'"), HasSubstr("'banaan' is no option")));
}

TEST(McStasMeaning, MissingTypesAreListedTogetherAndLast) {
  const auto with = [](const std::string& argument, const std::string& extend) {
    return instr("COMPONENT a = Gide(r={1, 2}, table=row, s=\"text\", l=" + argument +
                     ") AT (0, 0, 0) ABSOLUTE\n" +
                     "COMPONENT b = Mine() AT (0, 0, COMP_GETPAR(a, l)) ABSOLUTE EXTEND %{ " + extend +
                     " %}\n" + "COMPONENT c = Mine() AT (0, 0, 0) ABSOLUTE",
                 "DECLARE %{ double row[2]; %}");
  };
  EXPECT_EQ(
      instr_refusal(with("1", "if (its_own_name) ABSORB;")),
      "t.instr: psim lacks 2 component types; `psim components` lists those it has. For a .comp file, name "
      "its folder with -I, or set MCSTAS.\n"
      "  t.instr:5: component 'a': 'Gide'. Did you mean 'Guide'?\n"
      "  t.instr:6: component 'b': 'Mine'.");
  EXPECT_THAT(instr_refusal(with("none", "")), HasSubstr("unknown name 'none'"));
  EXPECT_THAT(instr_refusal(with("1", "none();")),
              AllOf(HasSubstr("unknown name 'none'"), Not(HasSubstr("Gide"))));
}

// Each ray's weight is the solid angle that the function gives.
double solid_angle_of(const std::string& call, const std::string& is_inside) {
  const InstrRun run = run_instr(
      instr("COMPONENT a = Arm() AT (0, 0, 0) ABSOLUTE ROTATED (0, 0, 90) ABSOLUTE EXTEND %{ double angle; " +
            call + "; p *= angle; %}\n" + arm_with("b", "if (!(" + is_inside + ")) ABSORB; vx = vy = 0;") +
            counter("all")),
      options(100000));
  EXPECT_EQ(run.rays("all"), 100000);
  return run.intensity("all").value;
}

TEST(McStasMeaning, RandomTargetsStandUprightAndHaveTheirSolidAngles) {
  // The weights of the first call scatter by 20 %.
  EXPECT_NEAR(solid_angle_of("randvec_target_rect(&vx, &vy, &vz, &angle, 0, 0, 2, 3, 1, ROT_A_CURRENT_COMP)",
                             "fabs(vx) < 1.5 && fabs(vy) < 0.5 && fabs(vz - 2) < 1e-9"),
              4 * std::asin(3 / std::sqrt((9 + 16) * (1 + 16.0))), 4.5 * 0.6 * 0.2 / std::sqrt(1e5));
  EXPECT_NEAR(solid_angle_of(
                  "randvec_target_rect_angular(&vx, &vy, &vz, &angle, 0, 0, 1, 2, 0.2, ROT_A_CURRENT_COMP)",
                  "fabs(atan2(vx, vz)) < 1 && fabs(vy) < sin(0.1)"),
              4 * std::sin(0.1), 1e-9);
}

}  // namespace
}  // namespace psim::test
