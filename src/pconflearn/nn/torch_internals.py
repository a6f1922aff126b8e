"""All that we use of PyTorch beyond its documented interface. Each has a test of its own."""

import torch
from torch import nn

# The kernel of `torch.optim.Adam(fused=True)`.
fused_adam = torch._fused_adam_
BatchNorm = nn.modules.batchnorm._BatchNorm
convolution_backward = torch.ops.aten.convolution_backward.default
max_pool_backward = torch.ops.aten.max_pool2d_with_indices_backward.default
threshold_backward = torch.ops.aten.threshold_backward.default
tanh_backward = torch.ops.aten.tanh_backward.default
# None in a build without oneDNN.
onednn_linear = (
    torch.ops.mkldnn._linear_pointwise.default
    if torch.backends.mkldnn.is_available() and hasattr(torch.ops.mkldnn, "_linear_pointwise")
    else None
)
