"""The C core. It lives in _torchada, where start-up can load it without loading torch."""

import sys

from _torchada import _C
from _torchada._C import *  # noqa: F403

sys.modules[__name__] = _C
