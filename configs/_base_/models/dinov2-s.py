# A neck and a narrow CISNet head on a frozen DINOv2-S.
_base_ = ["segmentor.py"]

model = dict(
    backbone=dict(
        type="FrozenViT",
        model_name="vit_small_patch14_dinov2.lvd142m",
        img_size=518,
        blocks=(6, 9, 11, 12),
    ),
    neck=dict(type="TokenPyramid", out_channels=32),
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
