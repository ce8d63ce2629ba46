"""Check the assumptions and rates of nonparametric in-context learning by computation."""

import lazy_loader

from besovicl._version import __version__ as __version__

# The public names are listed in __init__.pyi and imported on first use, which keeps `import besovicl` instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
