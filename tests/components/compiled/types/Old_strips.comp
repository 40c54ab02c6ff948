/* This is in McStas 2's style. */
DEFINE COMPONENT Old_strips
DEFINITION PARAMETERS (nx=4, string filename=0, factors={1, 1})
SETTING PARAMETERS (xwidth=0.1)
OUTPUT PARAMETERS (N, I, I2)
STATE PARAMETERS (x, y, z, vx, vy, vz, t, s1, s2, p)
DECLARE
%{
#define LAST (nx - 1)
  typedef struct { double x, xwidth; } Place;
  double N[nx], I[nx], I2[nx];
  static double gains[] = factors, offset = 0.5;
  int bin_of(Place place) { return floor((place.x / xwidth + offset) * nx); }
%}
TRACE
%{
  Place place;
  int i;
  PROP_Z0;
  place.x = x;
  place.xwidth = xwidth;
  i = bin_of(place);
  if (i >= 0 && i <= LAST) {
    double t = p * gains[1];
    N[i]++;
    I[i] += t;
    I2[i] += t * t;
  }
%}
SAVE
%{
  DETECTOR_OUT_1D("Strips", "x [m]", "Intensity", "x", -xwidth / 2, xwidth / 2, nx, &N[0], &I[0], &I2[0],
                  filename ? filename : mccompcurname);
%}
END
