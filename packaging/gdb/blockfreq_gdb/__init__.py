"""GDB pretty printers for blockfreq. ../load.py registers them."""
