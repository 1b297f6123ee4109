# A neck and a head on a frozen DINOv2-S, trained on CAMO alone, for one look with no check.
_base_ = [
    "../_base_/models/segmentor.py",
    "../_base_/datasets/camo_views.py",
    "../_base_/schedules/one_cycle_12e.py",
    "../_base_/default_runtime.py",
]

model = dict(
    backbone=dict(
        type="FrozenViT",
        model_name="vit_small_patch14_dinov2.lvd142m",
        img_size=518,
        blocks=(6, 9, 11, 12),
    ),
    neck=dict(type="TokenPyramid", in_channels=4 * 384, out_channels=32),
    decode_head=dict(
        type="CISNetHead",
        in_channels=[32] * 4,
        channels=16,
        num_heads=4,
        num_classes=2,
        sharpen=1.5,
        loss_decode=dict(type="StructureLoss", weighted_bce=False),
    ),
)

default_hooks = dict(features=dict(type="FeatureCacheHook", max_gb=16))
optim_wrapper = dict(optimizer=dict(lr=5e-3))
train_cfg = dict(max_epochs=32, val_interval=8)
