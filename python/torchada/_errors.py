class TorchadaError(RuntimeError):
    """The adapter cannot start.

    It is no ImportError on purpose: callers take that to mean "not installed", and carry on.
    """
