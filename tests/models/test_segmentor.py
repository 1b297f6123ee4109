import pytest
import torch
from mmengine.config import Config
from mmengine.optim import build_optim_wrapper
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch.testing import assert_close

from cisnet_mmseg import devices
from cisnet_mmseg.errors import InputError
from cisnet_mmseg.models import CODTTAModel, segmentor
from cisnet_mmseg.models.probability import foreground_probability
from cisnet_mmseg.zoo.shipped import find_config

from .parts import labels, samples


def demo_config(**options):
    cfg = Config.fromfile(find_config("cisnet_r10_demo-96"))
    cfg.merge_from_dict(options)
    return cfg


@pytest.mark.parametrize(
    ("precision", "native", "expected"),
    [
        ("auto", True, torch.bfloat16),
        ("auto", False, torch.float32),
        ("float32", True, torch.float32),
        ("bfloat16", False, torch.bfloat16),
    ],
)
def test_precision_and_memory_format(precision, native, expected, monkeypatch):
    monkeypatch.setattr(segmentor, "has_native_bfloat16", lambda device: native)
    model, seen = MODELS.build(demo_config(**{"model.precision": precision}).model), []
    model.decode_head.cis.merge[0].register_forward_hook(lambda _, __, out: seen.append(out))
    images = torch.randn(2, 3, 64, 64)
    model(images, samples(labels(2, (64, 64))), mode="loss")
    assert model.eval()(images, mode="predict")[0].seg_logits.data.dtype == torch.float32
    assert [x.dtype for x in seen] == [expected] * 2
    assert all(x.is_contiguous(memory_format=torch.channels_last) for x in seen)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_tuned_step_equals_the_plain_one(device):
    cfg = demo_config(**{"model.precision": "float32", "optim_wrapper.optimizer.eps": 1e-3})
    tuned = MODELS.build(cfg.model).to(device)
    del cfg.model.precision
    plain = MODELS.build(cfg.model | dict(type="EncoderDecoder")).to(device)
    plain.load_state_dict(tuned.state_dict())
    images, label = torch.rand(2, 3, 64, 64) * 255, labels(2, (64, 64))
    fused = []
    for model, constructor in (
        (tuned, {}),
        (plain, dict(constructor="DefaultOptimWrapperConstructor")),
    ):
        wrapper = build_optim_wrapper(model.double(), cfg.optim_wrapper | constructor)
        fused.append(bool(wrapper.optimizer.defaults["fused"]))
        for _ in range(2):
            model.train_step(dict(inputs=list(images), data_samples=samples(label)), wrapper)
    assert fused == [devices.has_fused_optimisers(torch.device(device)), False]
    assert_close(tuned.state_dict(), plain.state_dict(), atol=1e-6, rtol=1e-6)


def test_a_stock_head_with_a_wrong_loss_is_refused_too():
    cfg = Config.fromfile(find_config("cisnet_aux-fcn_r18"))
    cfg.model.auxiliary_head.loss_decode.use_sigmoid = False
    with pytest.raises(InputError, match="FCNHead has one output channel"):
        MODELS.build(cfg.model)


@pytest.mark.parametrize("channels", [1, 2])
def test_tta_averages_probabilities(channels):
    model = CODTTAModel(demo_config(**{"model.decode_head.out_channels": channels}).model)
    logits = 3 * torch.randn(3, channels, 9, 7)
    stored = logits.sigmoid() if channels == 1 else logits
    mean = (stored if channels == 1 else logits.softmax(dim=1))[:, -1].mean(dim=0)
    (merged,) = model.merge_preds([[SegDataSample(seg_logits=PixelData(data=x)) for x in stored]])
    assert_close(foreground_probability(merged.seg_logits.data), mean)
    assert torch.equal(merged.pred_sem_seg.data[0] == 1, mean > 0.5)
