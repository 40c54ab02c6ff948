/* This monitor has no atomic directives, and keeps its bin number in a shared variable. */
DEFINE COMPONENT Strips
SETTING PARAMETERS (int bins=10, xwidth=0.1, string filename="strips.dat")
DECLARE
%{
  DArray1d counts;
  DArray1d sums;
  DArray1d squares;
  int bin;
  long hits;
  double total, total2;
%}
INITIALIZE
%{
  counts = create_darr1d(bins);
  sums = create_darr1d(bins);
  squares = create_darr1d(bins);
%}
TRACE
%{
  PROP_Z0;
  bin = floor((x / xwidth + 0.5) * bins);
  if (bin >= 0 && bin < bins) {
    counts[bin]++;
    sums[bin] = sums[bin] + p;
    squares[bin] += p * p;
    ++hits;
    total += p;
    total2 += p * p;
    SCATTER;
  }
%}
SAVE
%{
  DETECTOR_OUT_1D("Strips", "Position [m]", "Intensity", "x", -xwidth / 2, xwidth / 2, bins, counts, sums, squares,
                  filename);
  DETECTOR_OUT_0D("all", hits, total, total2);
%}
FINALLY
%{
  printf("%s had %ld hits\n", NAME_CURRENT_COMP, hits);
  destroy_darr1d(counts);
%}
END
