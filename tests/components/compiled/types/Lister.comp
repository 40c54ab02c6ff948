DEFINE COMPONENT Lister
DECLARE
%{
  double* rows;
  long count;
%}
INITIALIZE
%{
  rows = calloc(2 * mcget_ncount(), sizeof(double));
%}
TRACE
%{
  PROP_Z0;
  rows[2 * count] = p;
  rows[2 * count + 1] = x;
  count++;
%}
SAVE
%{
  mcdetector_out_list("Events", "List", "p x", -count, 2, rows, "events", NAME_CURRENT_COMP, POS_A_CURRENT_COMP,
                      ROT_A_CURRENT_COMP, "", INDEX_CURRENT_COMP);
%}
END
