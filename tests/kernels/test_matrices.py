import numpy as np
import pytest

from inarow.kernels.jit import no_alloc_kernel
from inarow.kernels.matrices import SPARE_ROWS, add_outer_products, add_product
from inarow.kernels.vectors import rows_of


@no_alloc_kernel
def both_products(rows, matrix, count, product, outer):
    add_product(rows, matrix, count, product)
    add_outer_products(rows, product, count, outer)


@pytest.mark.parametrize("width", [8, 64])
@pytest.mark.parametrize("count", [0, 1, 8, 13])
def test_products_equal_numpys_whatever_the_spare_rows_hold(width, count):
    rng = np.random.default_rng(0)
    rows, product = rng.standard_normal((2, count + SPARE_ROWS, width), np.float32)
    matrix, outer = rng.standard_normal((2, width, width), np.float32)
    rows[count:] = np.nan
    into = rows_of(product), rows_of(outer)
    both_products(rows_of(rows), rows_of(matrix), count, *into)
    expected = product[:count] + rows[:count] @ matrix
    assert into[0]["lanes"][:count] == pytest.approx(expected, abs=1e-4)
    assert into[1]["lanes"] == pytest.approx(outer + rows[:count].T @ expected, abs=1e-3)
