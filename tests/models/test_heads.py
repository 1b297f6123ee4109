"""The contract of every head."""

import io

import pytest
import torch
from mmengine.config import ConfigDict
from mmseg.registry import MODELS
from torch.testing import assert_close

from cisnet_mmseg.errors import InputError

from .parts import WIDTHS, build_head, labels, objective, pyramid, samples

pytestmark = pytest.mark.parametrize("kind", ["CISNetHead", "EAMNetHead"])


@pytest.mark.parametrize("segmentor", ["EncoderDecoder", "CODSegmentor"])
@pytest.mark.parametrize("size", [(64, 64), (67, 101)])
def test_predicts_probabilities_at_any_size(kind, segmentor, size):
    model = MODELS.build(
        ConfigDict(
            type=segmentor,
            backbone=dict(
                type="mmpretrain.TIMMBackbone", model_name="pvt_v2_b0", features_only=True
            ),
            decode_head=dict(type=kind, in_channels=[32, 64, 160, 256], channels=16),
            test_cfg=dict(mode="whole"),
        )
    )
    images = torch.randn(2, 3, *size)
    assert objective(model(images, samples(labels(2, size)), mode="loss")).isfinite()
    logits = model.eval()(images, mode="tensor")
    assert logits.shape == (2, 1, -(-size[0] // 4), -(-size[1] // 4))
    prediction = model(images, mode="predict")[1]
    p = prediction.seg_logits.data
    assert (p.dtype, p.shape) == (torch.float32, (1, *size))
    assert_close(p, torch.nn.functional.interpolate(logits, size, mode="bilinear")[1].sigmoid())
    assert_close(prediction.pred_sem_seg.data, (p > 0.5).float())


@pytest.mark.parametrize("batch", [1, 3])
def test_every_parameter_gets_a_gradient(kind, batch):
    head = build_head(kind, channels=32)
    objective(head.loss(pyramid(batch), samples(labels(batch)), None)).backward()
    for name, parameter in head.named_parameters():
        assert parameter.grad.isfinite().all(), name
        # A bias right before a batch norm cancels, and EAMNet is published with some.
        assert parameter.grad.any() or name.endswith("bias"), name


def test_saves_and_loads(kind):
    head, other, levels, file = build_head(kind), build_head(kind), pyramid(), io.BytesIO()
    head(levels)  # moves the running statistics
    torch.save(head.state_dict(), file)
    file.seek(0)
    other.load_state_dict(torch.load(file, weights_only=True))
    assert torch.equal(other.eval()(levels), head.eval()(levels))


@pytest.mark.parametrize(
    ("device", "dtype"),
    [
        ("cpu", torch.bfloat16),
        pytest.param("cuda", torch.bfloat16, marks=pytest.mark.gpu),
        pytest.param("cuda", torch.float16, marks=pytest.mark.gpu),
    ],
)
def test_autocast(kind, device, dtype):
    head = build_head(kind).to(device).eval()
    levels, label = [x.to(device) for x in pyramid()], labels().to(device)
    with torch.autocast(device, dtype):
        logits, loss = head(levels), objective(head.loss(levels, samples(label), None))
    loss.backward()
    expected = head(levels)
    assert logits.dtype == loss.dtype == torch.float32
    assert 0 < (logits - expected).norm() / expected.norm() < 0.1
    assert all(parameter.grad.isfinite().all() for parameter in head.parameters())


def test_compiles_to_one_graph(kind):
    head, levels = build_head(kind), pyramid(3)
    torch._dynamo.reset()
    compiled = torch.compile(head, backend="aot_eager", fullgraph=True)
    assert_close(compiled(levels), head(levels), atol=1e-4, rtol=1e-3)


def test_logs_each_term_and_the_objects_iou(kind):
    head, label = build_head(kind), labels()
    terms = set(head.loss(pyramid(), samples(label), None)) - {"loss_edge"}
    assert terms == {"loss_structure_bce", "loss_structure_iou", "iou"}
    label = torch.tensor([1, 1, 1, 0, 0, 255]).view(1, 1, 1, 6)
    logits = torch.tensor([5.0, 5, -5, 5, -5, 5]).view(1, 1, 1, 6)
    assert head.training_score(logits, label)["iou"] == 0.5


@pytest.mark.parametrize(
    "settings",
    [
        dict(loss_decode=dict(type="DiceLoss")),
        dict(loss_decode=[dict(type="StructureLoss"), dict(type="CrossEntropyLoss")]),
        dict(loss_decode=dict(type="TverskyLoss")),
        dict(loss_decode=dict(type="OhemCrossEntropy")),
        dict(loss_decode=dict(type="LovaszLoss", reduction="none")),
        dict(sampler=dict(type="OHEMPixelSampler", thresh=0.7)),
    ],
)
def test_refuses_what_one_channel_would_learn_wrongly(kind, settings):
    with pytest.raises(InputError, match="out_channels=2"):
        build_head(kind, **settings)
    assert build_head(kind, out_channels=2, **settings)(pyramid()).shape[1] == 2


@pytest.mark.parametrize(
    "loss",
    [
        dict(type="CrossEntropyLoss", use_sigmoid=True),
        dict(type="LovaszLoss", loss_type="binary", reduction="none"),
    ],
)
def test_the_stock_losses_it_accepts_push_towards_the_object(kind, loss):
    label = labels()
    logits = torch.zeros(label.shape, requires_grad=True)
    objective(build_head(kind, loss_decode=loss).loss_terms(logits, label)).backward()
    assert logits.grad[label == 1].mean() < 0 < logits.grad[label == 0].mean()


def test_a_pyramid_that_does_not_fit_is_explained(kind):
    with pytest.raises(InputError, match="four levels"):
        build_head(kind, in_channels=WIDTHS[:3])
    with pytest.raises(InputError, match=r"gives levels of \[24, 20, 12, 8\]"):
        build_head(kind)(pyramid()[::-1])
    with pytest.raises(InputError, match="CrossEntropyLoss"):
        build_head(kind, num_classes=3, loss_decode=dict(type="StructureLoss"))
