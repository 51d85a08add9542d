"""How teamgraph runs a Python plug-in: `python serve.py FILE`."""

import sys

from teamgraph._serve import serve

serve(sys.argv[1])
