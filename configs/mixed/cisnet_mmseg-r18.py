# CISNet on one of MMSegmentation's own backbones.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    backbone=dict(
        _delete_=True,
        type="ResNetV1c",
        depth=18,
        init_cfg=dict(type="Pretrained", checkpoint="open-mmlab://resnet18_v1c"),
    )
)
