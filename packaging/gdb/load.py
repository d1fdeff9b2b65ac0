"""Give this file to GDB's `source` command to print blockfreq's numbers as numbers."""

# All sourced scripts share one namespace, so the printers keep their names in a package.
import os
import sys

sys.path.append(os.path.dirname(os.path.realpath(os.path.expanduser(__file__))))
try:
    import blockfreq_gdb.printers
finally:
    sys.path.pop()

blockfreq_gdb.printers.register()
