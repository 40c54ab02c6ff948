// This is the interface of McStas's read_table-lib. The functions that read files are in host_tables.c.
#define READ_TABLE_LIB_H
#define READ_TABLE_STEPTOL 0.04  // Steps within this share of their mean count as constant.

typedef struct struct_table {
  char filename[1024];
  long filesize;
  char* header;
  double* data;  // The numbers are stored row after row.
  double min_x, max_x, step_x;
  long rows, columns, begin, end, block_number, array_length;
  char monotonic, constantstep, method[32], quiet;
} t_Table;

// McStas passes a table by value. These macros spare the copy.
#define Table_Index(table, row, column) psim_table_element(&(table), row, column)
#define Table_Value(table, place, column) psim_table_value(&(table), place, column)

// A row or column beyond the table stands for the nearest one. In a vector, either index counts along it.
PSIM_C_FN long psim_table_offset(const t_Table* table, long row, long column) {
  if (table->rows == 1 || table->columns == 1)
    return MAX(0, MIN(row + column, table->rows * table->columns - 1));
  return MAX(0, MIN(row, table->rows - 1)) * table->columns + MAX(0, MIN(column, table->columns - 1));
}

PSIM_C_FN double psim_table_element(const t_Table* table, long row, long column) {
  return table->data && table->rows > 0 && table->columns > 0
             ? table->data[psim_table_offset(table, row, column)]
             : 0;
}

PSIM_C_FN double Table_Interp1d(double x, double x1, double y1, double x2, double y2) {
  return x1 == x2 ? (y1 + y2) / 2 : y1 + (x - x1) * (y2 - y1) / (x2 - x1);
}

PSIM_C_FN double Table_Interp1d_nearest(double x, double x1, double y1, double x2, double y2) {
  return fabs(x - x1) < fabs(x - x2) ? y1 : y2;
}

PSIM_C_FN double Table_Interp2d(double x, double y, double x1, double y1, double x2, double y2, double z11,
                                double z12, double z21, double z22) {
  return Table_Interp1d(x, x1, Table_Interp1d(y, y1, z11, y2, z12), x2, Table_Interp1d(y, y1, z21, y2, z22));
}

// Interpolates a column against the first. Beyond the ends, the values at the ends hold.
PSIM_C_FN double psim_table_value(const t_Table* table, double place, long column) {
  if (!table->data || table->rows < 1) return 0;
  const double* x = table->data;
  const long stride = table->columns;
  long low = 0, high = table->rows - 1;
  if (table->monotonic) {
    const double sense = x[high * stride] < x[0] ? -1 : 1;
    if (sense * (place - x[0]) <= 0) high = low;
    if (sense * (place - x[high * stride]) >= 0) low = high;
    while (high - low > 1) {
      const long middle = (low + high) / 2;
      if (sense * (place - x[middle * stride]) < 0) {
        high = middle;
      } else {
        low = middle;
      }
    }
  } else {
    // The rows are in no order, so the nearest on either side are sought among all.
    place = MAX(table->min_x, MIN(place, table->max_x));
    for (long row = 0; row < table->rows; ++row) {
      const double here = x[row * stride];
      if (here <= place && (x[low * stride] > place || here > x[low * stride])) low = row;
      if (here >= place && (x[high * stride] < place || here < x[high * stride])) high = row;
    }
  }
  const double first = psim_table_element(table, low, column),
               second = psim_table_element(table, high, column);
  return table->method[0] == 'n'
             ? Table_Interp1d_nearest(place, x[low * stride], first, x[high * stride], second)
             : Table_Interp1d(place, x[low * stride], first, x[high * stride], second);
}

// Interpolates between the elements around a row and a column that need not be whole. This is no
// macro, since McXtrace declares it again.
PSIM_C_FN double Table_Value2d(t_Table whole, double row, double column) {
  const t_Table* table = &whole;
  const long i = (long)floor(row), j = (long)floor(column);
  if (table->method[0] == 'n') return psim_table_element(table, (long)round(row), (long)round(column));
  return Table_Interp2d(row, column, i, j, i + 1, j + 1, psim_table_element(table, i, j),
                        psim_table_element(table, i, j + 1), psim_table_element(table, i + 1, j),
                        psim_table_element(table, i + 1, j + 1));
}

#ifndef PSIM_FOR_GPU
long Table_Read(t_Table*, const char* name, long block);
long Table_Read_Offset(t_Table*, const char* name, long block, long* offset, long most_rows);
long Table_Read_Offset_Binary(t_Table*, const char* name, const char* type, long* offset, long rows,
                              long columns);
t_Table* Table_Read_Array(const char* name, long* blocks);
long Table_Init(t_Table*, long rows, long columns);
int Table_SetElement(t_Table*, long row, long column, double value);
void Table_Stat(t_Table*);
long Table_Rebin(t_Table*);
long Table_Info(t_Table);
long Table_Info_Array(t_Table*);
void Table_Free(t_Table*);
void Table_Free_Array(t_Table*);
MCDETECTOR Table_Write(t_Table, const char* name, const char* x_label, const char* y_label, double x_low,
                       double x_high, double y_low, double y_high);
char** Table_ParseHeader_backend(const char* header, ...);
#define Table_ParseHeader(...) Table_ParseHeader_backend(__VA_ARGS__, NULL)
FILE* Open_File(const char* name, const char* mode, char* path);
#endif
