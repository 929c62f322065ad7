"""PyTorch and JAX on the host. They are too large for CI, so `tools/test-slow wheel` runs this file."""

import jax.numpy as jnp
import numpy as np
import pytest
import torch

import libpar


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.uint8, torch.int32, torch.float16, torch.bfloat16, torch.float64]
)
def test_tensors_make_the_round_trip(dtype):
    x = torch.randint(-9, 9, (30, 40), generator=torch.Generator().manual_seed(1)).to(dtype).T[::2]
    for got, expected in [
        (libpar.sort(x, axis=0), torch.sort(x, dim=0).values),
        (libpar.argsort(x), torch.argsort(x, stable=True)),
        (libpar.max(x), x.max()),
        (libpar.sum(x, axis=1, dtype=torch.float64), x.sum(dim=1, dtype=torch.float64)),
        (libpar.unique_values(x), torch.unique(x)),
        (
            libpar.transform(lambda v: (v * 1.5).astype(torch.bfloat16), x),
            (x.double() * 1.5).to(torch.bfloat16),
        ),
        (libpar.take(x, np.array([], int)), x.flatten()[:0]),
    ]:
        torch.testing.assert_close(got, expected, rtol=0, atol=0)


def test_a_tensor_is_sorted_where_it_lies():
    x = torch.tensor([3.0, 1.0, 2.0])
    view = x.numpy()
    assert libpar.sort(x, out=x) is x
    assert view.tolist() == [1, 2, 3]


def test_tensors_that_cannot_be_shared_say_why():
    with pytest.raises(TypeError, match="detach"):
        libpar.sum(torch.nn.Parameter(torch.ones(3)))
    with pytest.raises(TypeError, match="strided"):
        libpar.sum(torch.eye(3).to_sparse())
    with pytest.raises(ValueError, match="resolve_neg"):
        libpar.sum(torch.ones(3, dtype=torch.complex64).conj().imag)


@pytest.mark.parametrize("dtype", [jnp.bool_, jnp.int32, jnp.bfloat16, jnp.float32])
def test_jax_arrays_make_the_round_trip_and_are_never_written(dtype):
    x = (jnp.arange(12).reshape(3, 4) * 7 % 5).astype(dtype)
    for got, expected in [(libpar.sort(x, axis=0), jnp.sort(x, axis=0)), (libpar.argmax(x), jnp.argmax(x))]:
        assert type(got) is type(x) and got.dtype == expected.dtype and (got == expected).all()
    assert (libpar.sort(np.asarray(x)) == np.asarray(jnp.sort(x))).all()
    with pytest.raises(ValueError, match="read-only"):
        libpar.sort(x, out=x)


def test_autograd_learns_of_a_write():
    weights, x = torch.ones(3, requires_grad=True), torch.tensor([3.0, 1.0, 2.0])
    loss = (weights * x).sum()
    libpar.sort(x, out=x)
    with pytest.raises(RuntimeError, match="modified"):
        loss.backward()


def test_jax_narrows_no_integer_that_does_not_fit():
    assert libpar.var(jnp.array([2**30 + 1, 2**30 + 3])) == 1
    assert libpar.searchsorted(1 + np.arange(3) * 1e-9, 1 + 1.5e-9, sorter=jnp.arange(3)) == 2
    with pytest.raises(OverflowError, match="jax_enable_x64"):
        libpar.sum(jnp.array([2**31 - 1] * 2))
