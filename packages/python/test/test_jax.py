import numpy
import pytest
from kernels import advance, expected_advance, expected_gate, gate

from kerngrad import Error

jax = pytest.importorskip("jax")
jax.config.update("jax_enable_x64", True)
jnp = jax.numpy
P = jax.sharding.PartitionSpec


def random(*shape, dtype="float64"):
    return jnp.asarray(numpy.random.default_rng(sum(shape)).normal(size=shape), dtype)


def expected(k, x, bias):
    return expected_gate(jnp, k, x, bias)


def assert_close(found, wanted, tolerance=1e-10):
    jax.tree.map(lambda a, b: numpy.testing.assert_allclose(a, b, rtol=tolerance, atol=tolerance), found, wanted)


def loss(f):
    return lambda *x: (f(*x) ** 2).sum()


ALL = 0, 1, 2
ASKS = {
    "eager": lambda f, k, x, b: (f(k, x, b), f(0.5, x, None), jax.grad(loss(f), 1)(k, x, b)),
    "jit of grad": lambda f, *x: jax.jit(jax.value_and_grad(loss(f), ALL))(*x),
    "jvp": lambda f, *x: jax.jit(lambda *x: jax.jvp(f, x, x))(*x),
    "vmap of grad": lambda f, k, x, b: jax.jit(jax.vmap(jax.grad(loss(f), ALL), (None, 1, None)))(
        k, jnp.outer(x, b), b
    ),
    "grad of vmap": lambda f, k, x, b: jax.jit(jax.grad(loss(jax.vmap(f, (0, None, None))), ALL))(k * b, x, b),
    "hessian": lambda f, *x: jax.jit(jax.hessian(loss(f), ALL))(*x),
    "grad of grad": lambda f, *x: jax.jit(jax.grad(loss(jax.grad(loss(f), 1)), ALL))(*x),
    "grad of jvp": lambda f, *x: jax.jit(jax.grad(loss(lambda *x: jax.jvp(f, x, x)[1]), ALL))(*x),
}


@pytest.mark.parametrize("name", ASKS)
def test_transforms(name):
    inputs = random(), random(6), random(3)
    assert_close(*(ASKS[name](f, *inputs) for f in (gate, expected)))


def test_scan_with_an_updated_array_and_a_traced_integer():
    def simulate(f):
        def step(speed, u):
            u, evens = jax.lax.scan(jax.checkpoint(lambda u, i: tuple(f(i, speed, u)[:2])), u, jnp.arange(4))
            return u.sum() + evens.sum()

        return jax.jit(jax.value_and_grad(step, (0, 1)))(
            random(6, dtype="float32"), jnp.linspace(-1, 1, 6, dtype="float32")
        )

    assert_close(simulate(advance), simulate(lambda i, *x: expected_advance(jnp, i.astype("float32"), *x)), 1e-5)


def test_reads_an_integer_of_any_width():
    speed = u = random(6, dtype="float32")
    for step in jnp.int64(-3), jnp.int8(-3):
        assert_close(advance(step, speed, u)[0], expected_advance(jnp, -3, speed, u)[0], 1e-5)


def test_shard_map_sums_the_gradients_of_what_every_shard_has():
    mesh = jax.sharding.Mesh(jax.devices(), "rows")
    inputs = random(), random(6 * mesh.size), random(3)

    def sharded(f):
        return loss(jax.shard_map(f, mesh=mesh, in_specs=(P(), P("rows"), P()), out_specs=P("rows")))

    assert_close(*(jax.jit(jax.value_and_grad(sharded(f), ALL))(*inputs) for f in (gate, expected)))


def test_errors():
    k, x, bias = random(), random(6), random(3)
    with pytest.raises(TypeError, match="bias must be float64, not float32"):
        gate(k, x, bias.astype("float32"))
    with pytest.raises(Exception, match=r"outside bias, which has the shape \(2,\)"):
        gate(k, x, bias[:2]).block_until_ready()
    with pytest.raises(Error, match="forward mode alone"):
        jax.jacfwd(jax.jacfwd(gate))(k, x, bias)
