/* %I
 * A type with every section
 * %P
 * gain: [1] Factor for the weight
 * %E */
DEFINE COMPONENT Sections INHERIT Base
DEFINITION PARAMETERS (nx=4, list={1, 2})
SETTING PARAMETERS (gain=2*PI, int n, string file="a.dat", vector v={1, 2.5})
OUTPUT PARAMETERS (sums)
DEPENDENCY "-lm -DFINE=1" NOACC
SHARE %{
#ifndef TWICE
#define TWICE(a) (2 * (a))
#endif
typedef struct { double x, *y; } Pair;
static double half(double x) { return x / 2; }
%}
USERVARS %{ int mark; %}
DECLARE %{
  double sums[nx], (*law)(double) = half;
  enum { LOW, HIGH } level;
  int bin_of(double x) { return floor(x * nx); }
%}
INITIALIZE COPY Base EXTEND %{ level = HIGH; %}
TRACE %{
  PROP_Z0;
  for (int n = 0; n < 3; ++n) sums[n] = sums[n] + p;
  if (++level > 5) printf("%s\n", "a } brace"); else p *= gain;
%}
SAVE %{ DETECTOR_OUT_0D("Sum", sums[0], sums[1], sums[2]); %}
FINALLY %{ free(v); %}
MCDISPLAY %{ line(0, 0, 0, 0, 0, 1); %}
END
