"""Checks of the bindings of small.cu. Without a GPU, their kernels run on the CPU runner."""

import unittest
import weakref
from concurrent.futures import ThreadPoolExecutor

import advance_op
import lookup_exact_op
import lookup_op
import product_op
import scatter_op
import torch
import torch.autograd.forward_ad as forward_ad
from torch.func import grad, jvp, vmap
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
KEY = 2**62


def setUpModule():
    if DEVICE == "cuda":
        modules = advance_op, product_op, lookup_op, lookup_exact_op, scatter_op
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda module: module._KERNEL.build(0), modules))


def random(*shape):
    return torch.randn(shape, dtype=torch.float64, device=DEVICE)


def bound(a, b, mask):
    return product_op.product(KEY, a, b, mask)


def reference(a, b, mask):
    return a * a.sin() * b * mask


def advance(rate, shift, u):
    return torch.sin(rate * u) + shift, u * u * (torch.arange(len(u), device=DEVICE) % 2 == 0)


def gradients(outputs, inputs, **options):
    return torch.autograd.grad(sum(each.square().sum() for each in outputs), inputs, **options)


class Module(torch.nn.Module):
    def forward(self, a, b, mask):
        return bound(a, b, mask)


class Bindings(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)
        self.a, self.b, self.mask, self.direction = (random(5) for _ in range(4))

    def assert_agree(self, ask, function=bound):
        """`ask` gets a function of one tensor."""
        assert_close(*(ask(lambda a, f=f: f(a, self.b, self.mask)) for f in (function, reference)))

    def dual(self, f):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(f(forward_ad.make_dual(self.a, self.direction))).tangent

    def backward(self, f, a=None):
        a = (self.a if a is None else a).clone().requires_grad_()
        return torch.autograd.grad(f(a).square().sum(), a)

    def test_sums_in_float_and_rounds_once(self):
        token = torch.arange(12000, dtype=torch.int32, device=DEVICE) % 4
        seed = torch.rand(12000, device=DEVICE).bfloat16()
        table = torch.ones(4, dtype=torch.bfloat16, device=DEVICE, requires_grad=True)
        expected = seed.double().view(-1, 4).sum(0).bfloat16()
        for module in lookup_op, lookup_exact_op:
            assert_close(torch.autograd.grad(module.lookup(token, table), table, seed)[0], expected, rtol=0, atol=0)

    def test_deterministic_sums_are_exact(self):
        seed = torch.tensor([2.0**40, 1, -(2.0**40)], dtype=torch.bfloat16, device=DEVICE).repeat_interleave(64)
        table = torch.ones(1, dtype=torch.bfloat16, device=DEVICE, requires_grad=True)
        y = lookup_exact_op.lookup(torch.zeros(192, dtype=torch.int32, device=DEVICE), table)
        self.assertEqual(torch.autograd.grad(y, table, seed)[0].item(), 64)

    def test_pytorchs_own_types(self):
        x = torch.ones(6000, dtype=torch.float16, device=DEVICE, requires_grad=True)
        gain = torch.full((1,), 3, dtype=torch.float16, device=DEVICE, requires_grad=True)
        y = scatter_op.scatter(x, gain)
        y.backward(torch.ones_like(y))
        self.assertEqual((y.unique().item(), x.grad.unique().item(), gain.grad.item()), (6, 3, 6000))

    def test_one_tensor_twice_and_tensors_that_overlap(self):
        for views in lambda x: (x[:5], x[:5]), lambda x: (x[:5], x[1:]):
            x, direction = random(6), random(6)
            both = [lambda x, f=f, views=views: f(*views(x), self.mask) for f in (bound, reference)]
            assert_close(*(self.backward(f, x) for f in both))
            assert_close(*(jvp(f, (x,), (direction,)) for f in both))

    def test_a_number_an_updated_array_and_an_output_that_is_partly_written(self):
        inputs = [each.requires_grad_() for each in (random(), self.a, self.b)]
        found, expected = advance_op.advance(*inputs), advance(*inputs)
        assert_close(found, expected)
        for chosen in slice(2), slice(1), slice(1, 2), slice(2):
            both = [gradients(y[chosen], inputs, retain_graph=True, materialize_grads=True) for y in (found, expected)]
            assert_close(*both)
        assert_close(*(grad(lambda x, f=f: f(*x)[0].sum())(inputs) for f in (advance_op.advance, advance)))
        assert_close(*(gradients(f(0.5, self.mask, self.b), self.b) for f in (advance_op.advance, advance)))
        with torch.no_grad():
            assert_close(advance_op.advance(*inputs), expected)

    def test_keeps_only_what_the_backward_reads(self):
        x = random(6).requires_grad_()
        shift, u = 2 * x, 3 * x
        outputs = advance_op.advance(0.5, shift[1:], u[1:])
        memory = [weakref.ref(each.untyped_storage()) for each in (shift, u)]
        del shift, u
        self.assertEqual([each() for each in memory], [None, None])
        assert_close(gradients(outputs, x), gradients(advance(0.5, 2 * x[1:], 3 * x[1:]), x))

    def test_saved_tensors_may_move(self):
        def moved(f):
            with torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda x: torch.stack([x, x], -1)[..., 0]):
                return self.backward(lambda x: f(x[1:]), self.direction.repeat(2)[:6])

        self.assert_agree(moved)
        self.assert_agree(lambda f: self.backward(lambda x: checkpoint(f, x, use_reentrant=False)))

    def test_a_second_derivative_through_an_array_that_is_not_kept_is_an_error(self):
        u = self.a.requires_grad_()
        first = [
            torch.autograd.grad(f(0.5, self.b, u)[0], u, self.mask, create_graph=True)[0]
            for f in (advance_op.advance, advance)
        ]
        assert_close(*first)
        self.assertRaisesRegex(RuntimeError, "no second derivative", torch.autograd.grad, (first[0] + u).sum(), u)

    def test_transforms(self):
        batch, directions = random(3, 5), random(3, 5)
        jacobian = torch.autograd.functional.jacobian

        def vmap_of_a_backward(f):
            y = f(a := self.a.clone().requires_grad_())
            return vmap(lambda seed: torch.autograd.grad(y, a, seed, retain_graph=True))(batch)

        asks = {
            "jvp of vmap": lambda f: jvp(vmap(f), (batch,), (directions,)),
            "grad of vmap": lambda f: grad(lambda x: vmap(f, 1)(x).square().sum())(batch.T),
            "vmap of grad": lambda f: vmap(grad(lambda x: f(x).square().sum()))(batch),
            "jacfwd": lambda f: torch.func.jacfwd(f)(self.a),
            "vmap of a backward": vmap_of_a_backward,
            "compiled": lambda f: self.backward(torch.compile(f, backend="aot_eager", fullgraph=True)),
            "vectorized": lambda f: jacobian(f, self.a, vectorize=True),
            "vectorized forward": lambda f: jacobian(f, self.a, vectorize=True, strategy="forward-mode"),
        }
        for name, ask in asks.items():
            with self.subTest(name):
                self.assert_agree(ask)

    def test_an_empty_batch(self):
        b = self.b.requires_grad_()
        y = vmap(bound, (0, None, None))(random(0, 5), b, self.mask)
        self.assertEqual(y.shape, (0, 5))
        assert_close(torch.autograd.grad(y.sum(), b)[0], torch.zeros_like(b))
        self.assertEqual(vmap(grad(lambda a: bound(a, b, self.mask).sum()))(random(0, 5)).shape, (0, 5))

    def test_an_exported_program_keeps_both_derivatives(self):
        program = torch.export.export(Module(), (self.a, self.b, self.mask))
        for exported in program.module(), program.run_decompositions().module():
            for ask in self.backward, self.dual, lambda f: jvp(f, (self.a,), (self.direction,)):
                self.assert_agree(ask, exported)

    def test_a_passive_argument_has_no_derivative(self):
        a, b, masks = self.a, self.b, random(3, 5)

        def of_mask(mask):
            return bound(a, b, mask)

        def under_an_inner_transform():
            mask = self.mask.clone().requires_grad_()
            torch.func.vjp(lambda a: bound(a, b, mask), a)[0].sum().backward()

        for ask in (
            lambda: vmap(of_mask)(masks.clone().requires_grad_()),
            lambda: grad(lambda x: vmap(of_mask)(x).sum())(masks),
            lambda: jvp(vmap(of_mask), (masks,), (masks,)),
            lambda: self.dual(of_mask),
            under_an_inner_transform,
        ):
            self.assertRaisesRegex(ValueError, "no derivative for mask", ask)

    def test_takes_any_uint64(self):
        y = product_op.product(2**64 - 2, self.a, self.b, self.mask)
        assert_close(y, 3 * reference(self.a, self.b, self.mask) + 2)
        for key in -1, 2**64:
            self.assertRaisesRegex(ValueError, "does not fit", product_op.product, key, self.a, self.b, self.mask)

    def test_refuses_an_array_that_is_too_short(self):
        self.assertRaisesRegex(
            ValueError, r"outside b, which has the shape \(4,\)", bound, self.a, random(4), self.mask
        )
        token = torch.tensor([0, 4], dtype=torch.int32, device=DEVICE)
        table = torch.ones(4, dtype=torch.bfloat16, device=DEVICE)
        self.assertRaisesRegex(ValueError, "outside table", lookup_op.lookup, token, table)

    def test_second_derivatives_on_request(self):
        inputs = [each.requires_grad_() for each in (self.a, self.b)]
        self.assertTrue(torch.autograd.gradgradcheck(lambda *x: bound(*x, self.mask), inputs, nondet_tol=1e-10))


if __name__ == "__main__":
    unittest.main(verbosity=2)
