/* fieldgen's explicit formulas over formula_field.h. print_formulas.py writes this header. */
#include <formulas.h>
