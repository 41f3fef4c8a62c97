"""Checks of the bindings that torch.test.ts writes, which must be on the import path. They need a GPU."""

import os
import unittest

import torch
import torch.nn.functional as F
from torch.autograd import gradcheck

from biot_savart_op import biot_savart
from decay_op import decay
from layernorm_double_op import layernorm as layernorm_double
from layernorm_op import layernorm
from splat_op import splat

DEVICE = os.environ.get("KERNGRAD_TORCH_DEVICE", "cuda")


def random(*shape, dtype=torch.float64):
    return (2 * torch.rand(shape, dtype=dtype, device=DEVICE) - 1).requires_grad_()


def layernorm_inputs(rows, width, dtype=torch.float32):
    return random(rows, width, dtype=dtype), random(width, dtype=dtype), random(width, dtype=dtype)


class Bindings(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)

    def assert_differentiable(self, function, *inputs):
        # Atomic sums differ in their last bits from run to run.
        self.assertTrue(gradcheck(function, inputs, check_forward_ad=True, nondet_tol=1e-10))

    def test_layernorm_in_double(self):
        self.assert_differentiable(layernorm_double, *layernorm_inputs(2, 9, torch.float64))

    def test_biot_savart(self):
        self.assert_differentiable(lambda *a: biot_savart(0.01, *a), random(5, 3), random(4, 3), random(4, 3))

    def test_an_active_number_and_an_array_updated_in_place(self):
        rate, u = random(), random(6)
        before = u.detach().clone()
        self.assert_differentiable(lambda *a: decay(*a, 3), rate, u)
        self.assertTrue(torch.equal(u, before))
        torch.testing.assert_close(decay(0.5, u, 1), u * torch.exp(-0.5 * u.roll(-1)))
        self.assertEqual(decay(0.5, random(0), 1).shape, (0,))

    def test_layernorm_matches_torch_and_keeps_its_seed(self):
        inputs, seed = layernorm_inputs(7, 300), random(7, 300, dtype=torch.float32).detach()
        kept = seed.clone()
        expected = F.layer_norm(inputs[0], (300,), *inputs[1:])
        for function in layernorm, torch.compile(layernorm, fullgraph=True, dynamic=True, backend="aot_eager"):
            found = function(*inputs)
            torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
            gradients = [torch.autograd.grad(y, inputs, seed, retain_graph=True) for y in (found, expected)]
            torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
            self.assertTrue(torch.equal(seed, kept))

    def test_compiles_with_numbers_among_the_arguments(self):
        points = random(5, 3), random(4, 3), random(4, 3)

        def loss(x, y, gamma):
            return decay(0.5, biot_savart(0.01, x, y, gamma).flatten(), 2).sum()

        compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
        torch.testing.assert_close(*(torch.autograd.grad(f(*points), points) for f in (compiled, loss)))

    @unittest.skipUnless(DEVICE == "cuda", "needs streams")
    def test_runs_on_the_current_stream(self):
        x, weight, bias = (each.detach() for each in layernorm_inputs(4, 64))
        expected = layernorm(x, weight, bias)
        late = torch.zeros_like(x)
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(200_000_000)
            found = layernorm(late.copy_(x), weight, bias)
        torch.cuda.synchronize()
        torch.testing.assert_close(found, expected)

    def test_refuses_what_the_kernel_would_misread(self):
        x, weight, bias = layernorm_inputs(4, 4)
        self.assertRaisesRegex(TypeError, "x must be torch.float32", layernorm, x.double(), weight, bias)
        self.assertRaisesRegex(ValueError, "x must be contiguous", layernorm, x.t(), weight, bias)
        self.assertRaisesRegex(ValueError, "weight must have the shape", layernorm, x, weight[:3], bias)
        self.assertRaisesRegex(ValueError, "does not fit", decay, 0.5, random(3), 2**40)
        self.assertRaisesRegex(ValueError, "no derivative for core2", biot_savart, random(), *[random(2, 3)] * 3)
        if DEVICE == "cuda":
            self.assertRaisesRegex(ValueError, "bias must be on a CUDA device", layernorm, x, weight, bias.cpu())

    def test_fits_gaussians_to_an_image(self):
        count, side = 6, 16
        first = torch.tensor([0, count], dtype=torch.int32, device=DEVICE)
        order = torch.arange(count, dtype=torch.int32, device=DEVICE)
        # Centre, conic, colour, opacity and padding.
        low = torch.tensor([3, 3, 0.08, -0.01, 0.08, 0, 0, 0, 0.3, 0], device=DEVICE)
        span = torch.tensor([10, 10, 0.1, 0.02, 0.1, 1, 1, 1, 0.4, 0], device=DEVICE)

        def render(unit):
            return splat(side, first, order, low + span * unit, side)

        truth = torch.rand(count, 10, device=DEVICE)
        target = render(truth)
        guess = (truth + 0.3 * (torch.rand_like(truth) - 0.5)).requires_grad_()
        optimiser = torch.optim.Adam([guess], lr=0.01)
        losses = []
        for _ in range(80):
            optimiser.zero_grad()
            loss = F.mse_loss(render(guess), target)
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        self.assertLess(losses[-1], losses[0] / 20)


if __name__ == "__main__":
    unittest.main()
