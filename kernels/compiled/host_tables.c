// These are the functions of tables.h that only the CPU has. psim's own reader parses the files.
#include "kernels/compiled/host.h"
#include "kernels/compiled/tables.h"

#define WEAK __attribute__((weak))

WEAK FILE* Open_File(const char* name, const char* mode, char* path) {
  if (!name || !*name || !strcmp(name, "NULL") || !strcmp(name, "0")) return NULL;
  if (path) stracpy(path, name, CHAR_BUF_LENGTH);
  FILE* file = fopen(name, mode);
  if (!file) printf("There is no file '%s'. Name its folder with --data-path.\n", name);
  return file;
}

WEAK long Table_Init(t_Table* table, long rows, long columns) {
  *table = (t_Table){.method = "linear"};
  if (rows < 1 || columns < 1) return 0;
  table->data = calloc(rows * columns, sizeof(double));
  table->rows = rows;
  table->columns = columns;
  return rows * columns;
}

WEAK void Table_Free(t_Table* table) {
  free(table->data);
  free(table->header);
  table->data = NULL;
  table->header = NULL;
}

WEAK int Table_SetElement(t_Table* table, long row, long column, double value) {
  if (!table->data) return 0;
  table->data[psim_table_offset(table, row, column)] = value;
  return 1;
}

// Describes the first column, or the only row.
WEAK void Table_Stat(t_Table* table) {
  if (!table->data) return;
  const long count = table->rows > 1 ? table->rows : table->columns,
             stride = table->rows > 1 ? table->columns : 1;
  const double* x = table->data;
  const double mean_step = count > 1 ? (x[(count - 1) * stride] - x[0]) / (count - 1) : 0;
  double least_step = fabs(mean_step);
  table->min_x = table->max_x = x[0];
  table->monotonic = table->constantstep = 1;
  for (long i = 1; i < count; ++i) {
    const double step = x[i * stride] - x[(i - 1) * stride];
    table->min_x = MIN(table->min_x, x[i * stride]);
    table->max_x = MAX(table->max_x, x[i * stride]);
    if (step * mean_step < 0 || (mean_step == 0 && step != 0)) table->monotonic = 0;
    if (fabs(step - mean_step) > READ_TABLE_STEPTOL * fabs(mean_step)) table->constantstep = 0;
    if (step != 0) least_step = MIN(least_step, fabs(step));
  }
  table->step_x = table->constantstep ? fabs(mean_step) : least_step;
}

static long take(t_Table* table, psim_table read, const char* name, long block) {
  const long count = Table_Init(table, read.rows, read.columns);
  if (count > 0) memcpy(table->data, read.values, count * sizeof(double));
  table->header = strdup(read.header);
  stracpy(table->filename, name, sizeof table->filename);
  table->filesize = read.bytes;
  table->end = read.end;
  table->block_number = block;
  table->array_length = 1;
  Table_Stat(table);
  return count;
}

// Block 0 is the whole file. Returns how many numbers were read, or -1 if the name stands for no file.
WEAK long Table_Read_Offset(t_Table* table, const char* name, long block, long* offset, long most_rows) {
  if (!name || !*name || !strcmp(name, "NULL") || !strcmp(name, "0") || !strcmp(name, "none"))
    return Table_Init(table, 0, 0) - 1;
  const long begin = offset ? *offset : 0;
  const long count = take(table, psim->read_table(psim, name, block, begin, most_rows), name, block);
  table->begin = begin;
  if (offset) *offset = table->end;
  return count;
}

WEAK long Table_Read(t_Table* table, const char* name, long block) {
  return Table_Read_Offset(table, name, block, NULL, 0);
}

// The numbers are floats unless `type` is "double". Without a size, the rest of the file makes one column.
WEAK long Table_Read_Offset_Binary(t_Table* table, const char* name, const char* type, long* offset,
                                   long rows, long columns) {
  const int is_double = type && strcmp(type, "double") == 0;
  FILE* file = Open_File(name, "r", NULL);
  if (!file) return Table_Init(table, 0, 0) - 1;
  fseek(file, 0, SEEK_END);
  const long bytes = ftell(file), begin = offset ? *offset : 0;
  const long left = (bytes - begin) / (is_double ? sizeof(double) : sizeof(float));
  columns = MAX(columns, 1);
  const long count = Table_Init(table, rows > 0 ? MIN(rows, left / columns) : left / columns, columns);
  fseek(file, begin, SEEK_SET);
  for (long i = 0; i < count; ++i) {
    float single;
    if (is_double) fread(&table->data[i], sizeof(double), 1, file);
    if (!is_double && fread(&single, sizeof single, 1, file)) table->data[i] = single;
  }
  table->filesize = bytes;
  table->begin = begin;
  table->end = ftell(file);
  if (offset) *offset = table->end;
  fclose(file);
  Table_Stat(table);
  return count;
}

// The array ends with an empty table.
WEAK t_Table* Table_Read_Array(const char* name, long* blocks) {
  const long count = psim->read_table(psim, name, 1, 0, 0).blocks;
  t_Table* tables = calloc(count + 1, sizeof(t_Table));
  for (long i = 0; i < count; ++i) {
    Table_Read(&tables[i], name, i + 1);
    tables[i].array_length = count;
  }
  if (blocks) *blocks = count;
  return tables;
}

WEAK void Table_Free_Array(t_Table* tables) {
  for (long i = 0; tables && i < tables->array_length; ++i) Table_Free(&tables[i]);
  free(tables);
}

// Puts the rows in rising order of the first column, at its least step, or at a millionth of its range.
WEAK long Table_Rebin(t_Table* table) {
  Table_Stat(table);
  if (!table->data || table->rows < 2 || table->step_x == 0) return 0;
  if (table->constantstep && table->data[0] == table->min_x) return table->rows * table->columns;
  const double range = table->max_x - table->min_x;
  t_Table even;
  const long count = Table_Init(&even, (long)MIN(ceil(range / table->step_x), 1e6) + 1, table->columns);
  for (long i = 0; i < count; ++i) {
    const double place = table->min_x + range * (i / even.columns) / (even.rows - 1);
    even.data[i] = i % even.columns == 0 ? place : psim_table_value(table, place, i % even.columns);
  }
  free(table->data);
  table->data = even.data;
  table->rows = even.rows;
  Table_Stat(table);
  return count;
}

WEAK long Table_Info(t_Table table) {
  printf("The table '%s' has %ld rows of %ld numbers.\n", table.filename, table.rows, table.columns);
  return table.rows * table.columns;
}

WEAK long Table_Info_Array(t_Table* tables) {
  for (long i = 0; tables && i < tables->array_length; ++i) Table_Info(tables[i]);
  return tables ? tables->array_length : 0;
}

WEAK MCDETECTOR Table_Write(t_Table table, const char* name, const char* x_label, const char* y_label,
                            double x_low, double x_high, double y_low, double y_high) {
  FILE* file = fopen(name, "w");
  if (!file) return (MCDETECTOR){0};
  fprintf(file, "# xlabel: %s\n# ylabel: %s\n# xylimits: %g %g %g %g\n", x_label, y_label, x_low, x_high,
          y_low, y_high);
  for (long i = 0; i < table.rows * table.columns; ++i)
    fprintf(file, "%.17g%c", table.data[i], (i + 1) % table.columns == 0 ? '\n' : ' ');
  fclose(file);
  return (MCDETECTOR){.m = table.rows, .n = table.columns};
}

// Returns, for each key up to a null, the rest of the line on which it first stands in either case, or null.
WEAK char** Table_ParseHeader_backend(const char* header, ...) {
  if (!header || !*header) return NULL;
  char** values = NULL;
  va_list keys;
  va_start(keys, header);
  int count = 0;
  for (const char* key; (key = va_arg(keys, const char*)); ++count) {
    values = realloc(values, (count + 2) * sizeof(char*));
    values[count] = values[count + 1] = NULL;
    const char* rest = *key ? strcasestr(header, key) : NULL;
    if (!rest) continue;
    rest += strlen(key);
    rest += strspn(rest, " \t:=");
    values[count] = memcpy(calloc(strcspn(rest, "\r\n") + 1, 1), rest, strcspn(rest, "\r\n"));
  }
  va_end(keys);
  return values;
}
