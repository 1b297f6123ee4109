import copy

import pytest
import torch
from mmseg.registry import MODELS
from torch.nn import functional as F
from torch.testing import assert_close

from benchmarks import equations as eq
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.models import EdgeDiceLoss, LossNet, StructureLoss

from .parts import build_head, labels, pyramid, samples


@pytest.fixture
def batch():
    """Logits, and labels of which one is empty and one full."""
    label = labels(4)
    label[0], label[1] = 0, 1
    return (3 * torch.randn(label.shape, dtype=torch.float64)).requires_grad_(), label


@pytest.fixture(params=["StructureLoss", "EdgeDiceLoss", "LossNet"])
def loss(request, vgg_file):
    settings = dict(checkpoint=vgg_file, size=32) if request.param == "LossNet" else {}
    return MODELS.build(dict(type=request.param, **settings))


def assert_same_with_gradient(got, expected, logits):
    assert_close(got, expected)
    assert_close(*(torch.autograd.grad(y, logits, retain_graph=True) for y in (got, expected)))


@pytest.mark.parametrize("weighted", [True, False])
def test_structure_loss(batch, weighted):
    P, M = batch
    got = StructureLoss(weighted, loss_weight=2)(P, M[:, 0])
    assert_same_with_gradient(got, 2 * eq.structure_loss(P, M.double(), weighted), P)


@pytest.mark.parametrize("kernel", [3, 5])
def test_edge_loss(batch, kernel):
    Q, M = batch
    assert_same_with_gradient(
        EdgeDiceLoss(kernel)(Q, M[:, 0]), eq.edge_loss(Q, M.double(), kernel), Q
    )


def test_lossnet(batch, vgg_file):
    (P, M), weights = batch, torch.load(vgg_file)
    features = (eq.vgg_features(weights, x, 40) for x in (P.sigmoid(), M.double()))
    gaps = [p - m for p, m in zip(*features, strict=True)]
    got = LossNet(vgg_file, size=40)(P, M[:, 0])
    assert_same_with_gradient(got, 0.1 * sum((gap**2).mean() for gap in gaps), P)
    literal = LossNet(vgg_file, size=40, distance="l2", loss_weight=1)(P, M[:, 0])
    assert_close(literal, sum(gap.flatten(1).norm(dim=1).mean() for gap in gaps))


@pytest.mark.parametrize("loss", ["StructureLoss", "EdgeDiceLoss"], indirect=True)
def test_padding_changes_nothing(loss, batch):
    P, M = batch
    padded = loss(F.pad(P, (0, 20, 0, 9), value=4), F.pad(M, (0, 20, 0, 9), value=255)[:, 0])
    assert_close(padded, loss(P, M[:, 0]))


def test_ignored_pixels_get_no_gradient(loss, batch):
    P, M = batch
    M[0], M[2:, :, 20:] = 255, 255
    value = loss(P, M[:, 0])
    value.backward()
    assert P.grad.isfinite().all()
    assert not P.grad[M == 255].any()
    assert P.grad[M != 255].any()
    assert_close(loss(torch.where(M == 255, -P, P), M[:, 0]), value)


def test_two_channels_equal_their_difference(loss, batch):
    P, M = batch
    other = torch.randn_like(P)
    assert_close(loss(torch.cat([other, other + P], dim=1), M[:, 0]), loss(P, M[:, 0]))
    with pytest.raises(InputError, match="CrossEntropyLoss"):
        loss(P.repeat(1, 3, 1, 1), M[:, 0])


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
def test_half_precision_does_not_overflow_at_704(loss, half):
    M = labels(1, (704, 704))[:, 0]
    P = torch.randn(1, 1, 704, 704).to(half)
    with torch.autocast("cpu", torch.bfloat16):
        value = loss(P, M)
    assert value.dtype == torch.float32
    assert value.item() == pytest.approx(loss(P.double(), M).item(), rel=0.02)


def test_vgg_is_never_trained_saved_or_needed_for_inference(vgg_file):
    plain = build_head("CISNetHead")
    head = build_head("CISNetHead", loss_decode=dict(type="LossNet", checkpoint=vgg_file, size=32))
    head.loss(pyramid(), samples(labels()), None)["loss_lossnet"].backward()
    vgg = copy.deepcopy(head).train().loss_decode.vgg
    assert not vgg.training
    assert not any(parameter.requires_grad for parameter in vgg.parameters())
    assert head.state_dict().keys() == plain.state_dict().keys()

    head = build_head("CISNetHead", loss_decode=dict(type="LossNet", checkpoint="absent.pth"))
    assert head(pyramid()).isfinite().all()
    with pytest.raises(InputError, match=r"(?s)absent\.pth.*vgg16\.tv_in1k"):
        head.loss(pyramid(), samples(labels()), None)
