"""Fast entropy, complexity and time-frequency features, and modulation recognition.

Names load on first use, from the list in ``__init__.pyi``, so importing compiles nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
