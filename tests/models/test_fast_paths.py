"""Compiling, recomputing and the GPU's step. `pytest -m gpu` runs those that need one."""

import copy

import pytest
import torch
from mmengine.optim import build_optim_wrapper
from mmseg.registry import MODELS
from torch.testing import assert_close

from cisnet_mmseg.models.tuning import use_channels_last
from cisnet_mmseg.zoo.configs import read_config

from .parts import labels, objective, samples

TINY_PVT = dict(model_name="pvt_v2_b0", depths=(1, 1, 1, 1), drop_path_rate=0.0)


@pytest.fixture
def build(vgg_file):
    def call(kind, device="cpu", **settings):
        cfg = read_config(dict(cisnet="cisnet_pvtv2-b0_704", eamnet="eamnet_r18_camo-256")[kind])
        cfg.model.update(backbone=TINY_PVT | dict(out_indices=(0, 1, 2, 3)), **settings)
        cfg.model.decode_head.update(in_channels=[32, 64, 160, 256], channels=16)
        if kind == "cisnet":
            cfg.model.decode_head.loss_decode[1].update(checkpoint=vgg_file, size=16)
        torch.manual_seed(0)
        model = MODELS.build(cfg.model).to(device)
        return model, build_optim_wrapper(model, cfg.optim_wrapper)

    torch._dynamo.reset()
    return call


def batch():
    generator = torch.Generator().manual_seed(1)
    images = torch.randint(256, (2, 3, 64, 64), dtype=torch.uint8, generator=generator)
    torch.manual_seed(1)
    return dict(inputs=list(images), data_samples=samples(labels(2, (64, 64))))


def loss_and_gradients(model):
    model.zero_grad()
    loss = objective(model(**model.data_preprocessor(batch(), True), mode="loss"))
    loss.backward()
    return loss.detach().clone(), torch.cat([p.grad.flatten() for p in model.parameters()])


def test_recomputing_changes_no_gradient(build):
    plain, saving = (build("cisnet", recompute=stages)[0] for stages in (0, 2))
    stages = [stage for name, stage in saving.backbone.timm_model.items() if "stages" in name]
    assert [stage.grad_checkpointing for stage in stages] == [True, True, False, False]
    assert_close(loss_and_gradients(saving), loss_and_gradients(plain))


def test_recomputing_updates_batch_norms_once():
    statistics = []
    for stages in (0, 4):
        torch.manual_seed(0)
        model = MODELS.build(read_config("cisnet_r10_demo-96").model | dict(recompute=stages))
        for _ in range(2):
            loss_and_gradients(model)
        statistics.append({k: x for k, x in model.state_dict().items() if "running" in k})
    assert_close(*statistics)


@pytest.mark.skipif(torch.__version__ < "2.6", reason="older compilers break the graph")
@pytest.mark.parametrize("kind", ["cisnet", "eamnet"])
def test_backbone_head_and_loss_compile_without_a_break(kind, build, monkeypatch):
    graphs, real = [], torch.compile

    def whole(function, **_):
        return real(
            function, fullgraph=True, backend=lambda graph, _: graphs.append(graph) or graph
        )

    monkeypatch.setattr(torch, "compile", whole)
    model = build(kind, compiled=True)[0]
    eager = loss_and_gradients(model)
    assert not graphs
    for _ in range(2):
        assert_close(loss_and_gradients(model), eager)
    assert len(graphs) == 2


def test_our_preprocessor_gives_the_stock_ones_batch():
    cfg = read_config("small").model.data_preprocessor
    ours, stock = (MODELS.build(cfg | dict(type=t)) for t in (cfg.type, "SegDataPreProcessor"))
    data = batch()
    data["inputs"][0] = data["inputs"][0][:, :50]
    data["data_samples"][0] = samples(labels(1, (50, 64)))[0]
    got, expected = ours(data, True), stock(data, True)
    assert torch.equal(got["inputs"], expected["inputs"])
    assert_close(*([s.gt_sem_seg.data for s in x["data_samples"]] for x in (got, expected)))
    assert data["data_samples"][0].gt_sem_seg.shape == (50, 64)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["cisnet", "eamnet"])
def test_cuda_graphs_give_the_eager_result(kind, build):
    model = build(kind, "cuda", compiled=True, precision="float32")[0]
    loss, gradients = loss_and_gradients(model)
    for _ in range(4):
        again, their_gradients = loss_and_gradients(model)
    assert_close(again, loss, atol=1e-2, rtol=1e-2)
    assert torch.cosine_similarity(their_gradients, gradients, dim=0) > 0.99
    x = torch.randn(2, 3, 64, 64, device="cuda")
    with torch.no_grad():
        logits = [model.eval()(x, mode="tensor").clone() for _ in range(4)]
        plain = build(kind, "cuda", precision="float32")[0].eval()
        plain.load_state_dict(model.state_dict())
        assert_close(logits[-1], plain(x, mode="tensor"), atol=2e-2, rtol=2e-2)


@pytest.mark.gpu
@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", ["cisnet", "eamnet"])
def test_the_host_never_waits_inside_a_step(kind, compiled, build):
    model, wrapper = build(kind, "cuda", compiled=compiled)
    for _ in range(5):
        model.train_step(batch(), wrapper)
    torch.cuda.set_sync_debug_mode("error")
    try:
        loss = model.train_step(batch(), wrapper)["loss"]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert loss.isfinite()


def test_a_narrow_strided_layer_keeps_its_results_in_channels_last():
    torch.manual_seed(0)
    plain, x = torch.nn.Conv2d(2, 4, 1, stride=(2, 3)), torch.randn(8, 2, 13, 12)
    use_channels_last(fast := copy.deepcopy(plain))
    assert fast.stride == (1, 1)
    expected, found = plain(x), fast(x.contiguous(memory_format=torch.channels_last))
    (expected.square().sum() + found.square().sum()).backward()
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(fast.weight.grad, plain.weight.grad, rtol=1e-4, atol=1e-4)
