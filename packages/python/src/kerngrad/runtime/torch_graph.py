"""Only a call that is being compiled imports this, because PyTorch takes a second or more to load its compiler."""

import torch

from .torch_calls import call_operator

# The front end would stop at kerngrad's compiler, and at a Function that has a jvp. The back end traces through both.
torch.compiler.allow_in_graph(call_operator)

__all__ = ["call_operator"]
