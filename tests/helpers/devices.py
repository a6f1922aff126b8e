"""Tests that run on each device."""

import pytest
import torch

from pconflearn.nn.devices import computing_on

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def device(request):
    with computing_on(request.param) as chosen:
        yield chosen
