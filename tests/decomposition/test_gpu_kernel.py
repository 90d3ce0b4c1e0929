import jax
import jax.numpy as jnp
import numpy as np
import pytest
from references import textbook_vmd, tones, worst_gap

import bearing_jax as bj
from bearing_jax.decomposition import gpu_kernel
from bearing_jax.decomposition.sweeps import Controls, run_sweeps

FREQ, STARTS = np.arange(1024, dtype="f4") / 2048, np.arange(5, dtype="f4") / 10
CONTROLS = [
    Controls(np.int32(5), np.float32(2000), None, np.int32(99), None, np.int32(0)),
    Controls(
        np.int32(3), np.float32(500), np.float32(1e-5), np.int32(99), np.float32(0.1), np.int32(1)
    ),
    Controls(np.int32(5), tuple(STARTS * 900 + 500), None, np.int32(99), None, np.int32(0)),
]


def over_two_axes(launcher):
    axes = None, 0, None, None
    return jax.jit(jax.vmap(jax.vmap(launcher, axes), axes))


@pytest.mark.skipif(jax.__version_info__ < (0, 11), reason="the kernel needs jax 0.11")
@pytest.mark.parametrize("controls", CONTROLS)
def test_nested_vmaps_lower_to_one_kernel(controls):
    traced = over_two_axes(gpu_kernel.run_fused).trace(
        FREQ, jnp.ones((3, 2, 1024)), STARTS, controls
    )
    assert traced.lower(lowering_platforms=("cuda",)).as_text().count("@mosaic_gpu") == 1


@pytest.mark.skipif(not gpu_kernel.on_hopper(), reason="needs a Hopper GPU")
@pytest.mark.parametrize("controls", CONTROLS)
def test_the_kernel_agrees_with_xla(controls, rng):
    power = rng.dirichlet(np.ones(1024), (3, 2)).astype("f4")
    fused, plain = (
        over_two_axes(launcher)(FREQ, power, STARTS, controls)
        for launcher in (gpu_kernel.run_fused, run_sweeps)
    )
    np.testing.assert_allclose(fused.gains, plain.gains, atol=2e-4)
    assert np.array_equal(fused.iterations, plain.iterations)


@pytest.fixture
def mock_hopper(monkeypatch):
    monkeypatch.setattr(gpu_kernel, "on_hopper", lambda: True)
    monkeypatch.delenv("BEARING_JAX_KERNEL", raising=False)
    gpu_kernel._compiles.cache_clear()
    yield
    gpu_kernel._compiles.cache_clear()


@pytest.mark.usefixtures("mock_hopper")
def test_a_kernel_that_fails_to_compile_gives_way_to_xla_with_one_notice(monkeypatch, caplog):
    def broken(*_operands):
        raise RuntimeError("ptxas is too old\nand a long dump")

    monkeypatch.setattr(gpu_kernel, "run_fused", broken)
    signal = tones(300, 0.05, 0.3)  # a size that no other test has compiled
    expected, _ = textbook_vmd(signal, 2, 2000, 20)

    def modes(signal):
        return bj.vmd(signal, modes=2, tol=0, max_iter=20).modes

    assert worst_gap(modes(signal), expected) < 1e-3
    assert worst_gap(jax.jit(modes)(signal), expected) < 1e-3
    assert caplog.messages == [
        "The Hopper kernel did not compile, so VMD runs in XLA (RuntimeError: ptxas is too old)."
    ]


@pytest.mark.usefixtures("mock_hopper")
def test_a_kernel_that_compiles_is_used(monkeypatch, caplog):
    monkeypatch.setattr(gpu_kernel, "run_fused", run_sweeps)
    assert gpu_kernel.supports(FREQ, STARTS, CONTROLS[0])
    assert not caplog.messages
