from . import simulate as simulate
from ._version import __version__ as __version__
from .engine.errors import UndefinedFeatureWarning as UndefinedFeatureWarning
