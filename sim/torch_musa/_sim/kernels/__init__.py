"""Operators that torch_musa has, and whose CPU kernel is missing or will not do.

Each is put together from other operators on the card, so it can be captured and checked.
"""

from . import attention, dropout, normalization, products, recurrent

BY_OPERATOR = (
    attention.BY_OPERATOR
    | dropout.BY_OPERATOR
    | normalization.BY_OPERATOR
    | products.BY_OPERATOR
    | recurrent.BY_OPERATOR
)
