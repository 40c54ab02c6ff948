/*
* %I
* Written by: the psim project
*
* A grey filter behind a rectangular opening
*
* %P
* transmission: [1] Share of the neutrons that pass
* xwidth: [m] Width of the opening
* %E
*/
DEFINE COMPONENT Grey
SETTING PARAMETERS (transmission=0.5, xwidth=1)
DECLARE
%{
  double half;
  double distance;
  int side;
%}
INITIALIZE
%{
  half = xwidth / 2;
%}
TRACE
%{
  PROP_Z0;
  double before = p;
  distance = fabs(x);
  side = x < 0 ? 1 : 3;
  if (distance > half) ABSORB;
  p *= transmission;
  SCATTER;
%}
MCDISPLAY
%{
  rectangle("xy", 0, 0, 0, xwidth, 0.125);
%}
END
