"""Checks of the bindings that `npm run test:torch` writes beside this file. They need a GPU."""

import sys
import unittest
from concurrent.futures import ThreadPoolExecutor

import torch
import torch.autograd.forward_ad as forward_ad
import torch.nn.functional as F
from biot_savart_op import biot_savart
from decay_op import decay
from layernorm_double_op import layernorm as layernorm_double
from layernorm_op import layernorm
from splat_op import splat
from torch.autograd import gradcheck

DEVICE = "cuda"


def random(*shape, dtype=torch.float64):
    return (2 * torch.rand(shape, dtype=dtype, device=DEVICE) - 1).requires_grad_()


def layernorm_inputs(rows, width, dtype=torch.float32):
    return random(rows, width, dtype=dtype), random(width, dtype=dtype), random(width, dtype=dtype)


def setUpModule():
    """Builds the kernels side by side, which their first calls would do one by one."""
    modules = [sys.modules[each.__module__] for each in (biot_savart, decay, layernorm, layernorm_double, splat)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda module: module._KERNEL.build(0), modules))


class Bindings(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)

    def assert_differentiable(self, function, *inputs):
        # Atomic sums differ in their last bits from run to run.
        self.assertTrue(gradcheck(function, inputs, check_forward_ad=True, nondet_tol=1e-10))

    def test_layernorm_in_double(self):
        self.assert_differentiable(layernorm_double, *layernorm_inputs(3, 40, torch.float64))

    def test_biot_savart(self):
        self.assert_differentiable(lambda *a: biot_savart(0.01, *a), random(37, 3), random(35, 3), random(35, 3))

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
        for function in layernorm, torch.compile(layernorm, fullgraph=True, dynamic=True):
            found = function(*inputs)
            torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
            gradients = [torch.autograd.grad(y, inputs, seed, retain_graph=True) for y in (found, expected)]
            torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
            self.assertTrue(torch.equal(seed, kept))
        error = max(((a - b).abs().max() / b.abs().max()).item() for a, b in zip(*gradients))
        print(f"layernorm's gradients are within {error:.1e} of PyTorch's")

    def test_compiles_with_numbers_among_the_arguments(self):
        def loss(core2, shift, x, y, gamma):
            return decay(0.5, biot_savart(core2, x, y, gamma).flatten(), shift).sum()

        compiled = torch.compile(loss, fullgraph=True)
        for core2, shift, n in (0.01, 2, 5), (0.3, 3, 7):
            points = random(n, 3), random(4, 3), random(4, 3)
            gradients = [torch.autograd.grad(f(core2, shift, *points), points) for f in (compiled, loss)]
            torch.testing.assert_close(*gradients)

    def test_no_way_of_asking_for_a_derivative_gives_a_wrong_one(self):
        u, direction = random(6).detach(), random(6).detach()

        def dual(f):
            with forward_ad.dual_level():
                return forward_ad.unpack_dual(f(forward_ad.make_dual(u, direction))).tangent

        def twice_backward(f):
            x = u.clone().requires_grad_()
            (gradient,) = torch.autograd.grad(f(x).square().sum(), x, create_graph=True)
            return torch.autograd.grad(gradient @ direction + x.sum(), x)

        def dual_backward(f):
            def gradient(x):
                return torch.autograd.grad(f(x.requires_grad_()).square().sum(), x)[0] + x

            return dual(gradient)

        def tangent(f):
            return lambda x: torch.func.jvp(f, (x,), (direction,))[1]

        def gradient(f):
            return torch.func.grad(lambda x: f(x).square().sum())

        def compiled(f):
            torch._dynamo.reset()
            return torch.compile(f, backend="aot_eager")

        must_work = {
            "dual": dual,
            "jvp": lambda f: tangent(f)(u),
            "grad": lambda f: gradient(f)(u),
            "jacfwd": lambda f: torch.func.jacfwd(f)(u),
            "jacrev": lambda f: torch.func.jacrev(f)(u),
            "vmap": lambda f: torch.vmap(gradient(f))(torch.stack([u, direction])),
            "compiled jvp": lambda f: compiled(tangent(f))(u),
            "compiled grad": lambda f: compiled(gradient(f))(u),
            "compiled dual": lambda f: compiled(lambda: dual(f))(),
        }
        may_raise = {
            "backward twice": twice_backward,
            "dual of backward": dual_backward,
            "jvp of grad": lambda f: tangent(gradient(f))(u),
            "jvp of jvp": lambda f: tangent(tangent(f))(u),
            "grad of jvp": lambda f: gradient(tangent(f))(u),
            "grad of grad": lambda f: gradient(gradient(f))(u),
        }
        for name, ask in {**must_work, **may_raise}.items():
            with self.subTest(name):
                expected = ask(lambda x: x * torch.exp(-0.5 * x.roll(-1)))
                try:
                    torch.testing.assert_close(ask(lambda x: decay(0.5, x, 1)), expected)
                except RuntimeError as error:
                    if name in must_work or "no second derivative" not in str(error):
                        raise

    def test_runs_on_the_current_stream(self):
        x, weight, bias = (each.detach() for each in layernorm_inputs(4, 64))

        def run(buffers, wait):
            """Each launch's input arrives late, so that a launch on another stream would read zeros."""

            def delayed(i):
                wait()
                return buffers[i].copy_(x)

            value, pull_back = torch.func.vjp(layernorm, delayed(0), weight, bias)
            tangent = torch.func.jvp(lambda x: layernorm(x, weight, bias), (x.square(),), (delayed(1),))[1]
            return value, tangent, pull_back(delayed(2))

        expected = run([torch.zeros_like(x) for _ in range(3)], lambda: None)
        late = [torch.zeros_like(x) for _ in range(3)]
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            found = run(late, lambda: torch.cuda._sleep(200_000_000))
        torch.cuda.synchronize()
        torch.testing.assert_close(found, expected)

    def test_a_graph_captures_a_step(self):
        inputs, seed = layernorm_inputs(64, 256), random(64, 256, dtype=torch.float32).detach()

        def step(function):
            return torch.autograd.grad(function(*inputs), inputs, seed)

        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            step(layernorm)
        with torch.cuda.graph(graph, stream=stream):
            found = step(layernorm)
        inputs[0].detach().normal_()
        graph.replay()
        expected = step(lambda x, *rest: F.layer_norm(x, (256,), *rest))
        torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)

    def test_refuses_what_the_kernel_would_misread(self):
        x, weight, bias = layernorm_inputs(4, 4)
        self.assertRaisesRegex(TypeError, "x must be torch.float32", layernorm, x.double(), weight, bias)
        self.assertRaisesRegex(ValueError, "weight must have the shape", layernorm, x, weight[:3], bias)
        self.assertRaisesRegex(ValueError, "does not fit", decay, 0.5, random(3), 2**40)
        self.assertRaisesRegex(ValueError, "no derivative for core2", biot_savart, random(), *[random(2, 3)] * 3)
        self.assertRaisesRegex(ValueError, "bias is on cpu", layernorm, x, weight, bias.cpu())

    def test_fits_gaussians_to_an_image(self):
        count, side, tiles = 24, 32, 4
        first = count * torch.arange(tiles + 1, dtype=torch.int32, device=DEVICE)
        order = torch.arange(count, dtype=torch.int32, device=DEVICE).repeat(tiles)
        # Centre, conic, colour, opacity and padding.
        low = torch.tensor([3, 3, 0.08, -0.01, 0.08, 0, 0, 0, 0.3, 0], device=DEVICE)
        span = torch.tensor([26, 26, 0.1, 0.02, 0.1, 1, 1, 1, 0.4, 0], device=DEVICE)

        def render(unit):
            return splat(side, first, order, low + span * unit, side)

        truth = torch.rand(count, 10, device=DEVICE)
        target = render(truth)
        direction = torch.rand_like(truth)
        (gradient,) = torch.func.vjp(render, truth)[1](target)
        tangent = torch.func.jvp(render, (truth,), (direction,))[1]
        torch.testing.assert_close((tangent * target).sum(), (gradient * direction).sum(), atol=0, rtol=1e-4)

        guess = (truth + 0.3 * (torch.rand_like(truth) - 0.5)).requires_grad_()
        optimiser = torch.optim.Adam([guess], lr=0.01)
        losses = []
        for _ in range(200):
            optimiser.zero_grad()
            loss = F.mse_loss(render(guess), target)
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        print(f"{count} Gaussians, {len(losses)} steps: the loss fell from {losses[0]:.1e} to {losses[-1]:.1e}")
        self.assertLess(losses[-1], losses[0] / 20)


if __name__ == "__main__":
    unittest.main(verbosity=2)
