import subprocess
import sys

import pytest
from kernels import expected_gate, gate

from kerngrad import Kernel, New

torch = pytest.importorskip("torch")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

ENCODE = """
__global__ void encode(const float* p, const float* table, float* y) {
  float u = p[threadIdx.x] * 7;
  int cell = floorf(u);
  u -= cell, u = u * u * (3 - 2 * u);
  y[threadIdx.x] = (1 - u) * table[cell * 2654435761u % 32] + u * table[(cell + 1) * 2654435761u % 32];
}"""


def test_trains_with_a_penalty_on_its_gradient():
    kernel = Kernel(ENCODE)

    def plain(p, table):
        cell = (7 * p).floor()
        u = (7 * p - cell) ** 2 * (3 - 2 * (7 * p - cell))
        return (1 - u) * table[cell.long() * 2654435761 % 32] + u * table[(cell.long() + 1) * 2654435761 % 32]

    def losses(encode):
        p = torch.linspace(0.01, 0.99, 32, device=DEVICE, requires_grad=True)
        table = torch.zeros(32, device=DEVICE, requires_grad=True)
        for _ in range(60):
            y = encode(p, table)
            (slope,) = torch.autograd.grad(y.sum(), p, create_graph=True)
            loss = (y - p).square().mean() + 0.01 * (slope - 1).square().mean()
            table.detach().sub_(0.5 * torch.autograd.grad(loss, table)[0])
            yield loss.item()

    found = list(losses(lambda p, table: kernel[1, len(p)](p, table, New(p.shape))))
    torch.testing.assert_close(found, list(losses(plain)), rtol=1e-4, atol=0)
    assert found[-1] < found[0] / 20


class Model(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.k = torch.nn.Parameter(torch.tensor(0.7, dtype=torch.float64))
        self.bias = torch.nn.Parameter(torch.linspace(-1, 1, 4, dtype=torch.float64))

    def forward(self, rows):
        return torch.stack([self.function(self.k, each, self.bias) for each in rows]).square().mean()


def train_as(rank, folder):
    torch.distributed.init_process_group("gloo", init_method=f"file://{folder}/meeting", rank=rank, world_size=2)
    rows = torch.arange(32, dtype=torch.float64, device=DEVICE).view(4, 8).sin()
    ours, alone = Model(gate).to(DEVICE), Model(lambda *x: expected_gate(torch, *x)).to(DEVICE)
    shared = torch.nn.parallel.DistributedDataParallel(ours)
    shared(rows.chunk(2)[rank]).backward()
    alone(rows).backward()
    torch.testing.assert_close(*([each.grad for each in model.parameters()] for model in (ours, alone)))
    torch.distributed.destroy_process_group()


def test_two_processes_give_the_gradients_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    other = subprocess.Popen([sys.executable, __file__, tmp_path])
    try:
        train_as(0, tmp_path)
        assert other.wait(300) == 0
    finally:
        other.kill()


if __name__ == "__main__":
    train_as(1, sys.argv[1])
