"""Vectors for every WordNet sense, from any frozen Transformer.

The names are listed in `__init__.pyi`, and each is imported at its first use, since some bring
torch or Lightning.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
