"""Each head, with each of its ablation configs, against the equations in float64."""

import pytest
import torch
from mmengine.config import Config
from mmseg.registry import MODELS
from torch.testing import assert_close

from benchmarks import equations as eq
from cisnet_mmseg.models.blocks.cis import CIS
from cisnet_mmseg.models.blocks.ega import EGA
from cisnet_mmseg.models.blocks.eia import EIA
from cisnet_mmseg.models.blocks.gca import GCA
from cisnet_mmseg.models.blocks.mscsub import MSCSub
from cisnet_mmseg.models.blocks.sea import SEA
from cisnet_mmseg.zoo.shipped import CONFIGS

from .parts import WIDTHS, labels, objective, pyramid, samples, scrambled

SIZES = {"fine": (13, 10), "coarse": (7, 5), "coarser": (4, 3), "coarsest": (2, 2)}
SQUARES = [(3, 3), (5, 5)]


@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])
@pytest.mark.parametrize(
    ("block", "equation", "operands"),
    [
        (MSCSub, eq.Sub, ["coarser", "fine"]),
        (EGA, eq.EGA, ["coarse", "fine"]),
        (SEA, eq.SEA, ["fine", "coarse", "coarse"]),
        (EIA, eq.EIA, ["fine", "coarse", "fine"]),
        (GCA, eq.GCA, ["fine", "coarser"]),
        (lambda c: CIS(c), None, list(SIZES)),
    ],
)
def test_block_and_its_gradients(block, equation, operands, layout):
    module = scrambled(block(32))
    inputs = [
        torch.randn(3, 32, *SIZES[name]).double().to(memory_format=layout) for name in operands
    ]
    inputs = [x.requires_grad_() for x in inputs]
    if equation:
        got, expected = module(*inputs), equation(module, *inputs)
    else:
        got, expected = (
            torch.cat([x.flatten() for x in y]) for y in (module(inputs), eq.CIS(module, *inputs))
        )
    assert_close(got, expected)
    probe, leaves = torch.randn_like(got), [*inputs, *module.parameters()]
    assert_close(*(torch.autograd.grad(y, leaves, probe) for y in (got, expected)))


def head_of(pattern):
    (path,) = CONFIGS.rglob(f"{pattern}.py")
    return scrambled(
        MODELS.build(Config.fromfile(path).model.decode_head | dict(in_channels=WIDTHS))
    )


@pytest.mark.parametrize(
    ("config", "variant", "width"),
    [
        ("cisnet_pvtv2-b2_704", {}, 64),
        ("cisnet_no01*", dict(kernels=[]), 64),
        ("cisnet_no02*", dict(adjacent=True, kernels=[]), 64),
        ("cisnet_no03*", dict(adjacent=True), 64),
        ("cisnet_no04*", dict(adjacent=True, kernels=SQUARES), 64),
        ("cisnet_no05*", dict(kernels=SQUARES), 64),
        ("cisnet_no06*", dict(add=True), 64),
        ("cisnet_no07*", dict(one_round=True), 64),
        ("cisnet_no08*", {}, 64),
        ("cisnet_no09*", {}, 32),
        ("cisnet_no10*", {}, 128),
        ("cisnet_no11*", {}, 256),
    ],
)
def test_cisnet(config, variant, width):
    head, levels = head_of(config), pyramid(dtype=torch.float64)
    logits = head(levels)
    assert_close(logits, eq.CISNet(head, levels, **variant))
    assert head.conv_seg.in_channels == width
    losses = [type(loss).__name__ for loss in head.loss_decode]
    assert losses == ["StructureLoss"] + ["LossNet"] * ("no08" not in config)
    logits.sum().backward()
    assert all(parameter.grad is not None for parameter in head.parameters())


@pytest.mark.parametrize(
    ("config", "variant"),
    [
        ("eamnet_res2net50_384", {}),
        ("eamnet_no-mask-gca", dict(mask_gca=False)),
        ("eamnet_no-edge-gca", dict(edge_gca=False)),
        ("eamnet_no-gca", dict(mask_gca=False, edge_gca=False)),
    ],
)
def test_eamnet_and_its_loss(config, variant):
    head, levels, label = head_of(config), pyramid(3, dtype=torch.float64), labels(3)
    P, Q = eq.EAMNet(head, levels, **variant)
    assert_close(head(levels), P[0])
    assert_close(head.forward_with_edges(levels), (P[0], Q[0]))
    M = label.double()
    expected = sum(
        2**-i * (eq.structure_loss(eq.U(P[i], M), M) + eq.edge_loss(eq.U(Q[i], M), M))
        for i in range(3)
    )
    loss = objective(head.loss(levels, samples(label), None))
    assert_close(loss, expected)
    loss.backward()
    assert all(parameter.grad is not None for parameter in head.parameters())


def test_eamnet_has_the_published_size():
    model = MODELS.build(Config.fromfile(CONFIGS / "eamnet/eamnet_res2net50_384.py").model)
    sizes = [
        sum(p.numel() for p in part.parameters()) for part in (model.decode_head, model.backbone)
    ]
    assert sizes == [4_458_340, 23_669_352]
