"""A plugin-based framework for benchmarking denoisers.

The public names are those in `__init__.pyi`. Each is imported on first use, so that
`import denoisebench` costs next to nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
