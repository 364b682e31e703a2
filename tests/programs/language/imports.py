# Packages, relative imports, imports that fail, and the script as a module.
import __main__
import sys

import garden.beds as beds
from garden import spade, tools
from garden.tools import *

print(spade, _shed, "rake" in globals(), beds.tool, beds.tools is tools, beds.flower, beds.__name__)
print(__main__.spade, __file__.endswith("imports.py"), tools.__file__.endswith("garden/tools.py"))
__main__.planted = 3
print(planted, __import__("garden.tools").__name__, __import__("garden.tools", None, None, ["x"]).__name__)

for statement in (
    "import garden.weeds",
    "import garden.weeds",
    "import garden.pond",
    "from garden import pond",
    "from garden.tools import hose",
):
    try:
        exec(statement)
    except Exception as error:
        print(repr(error))
print(sorted(name for name in sys.modules if name.startswith("garden")))
