# CISNet on one of MMPreTrain's own backbones.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.ResNet",
        depth=18,
        out_indices=(0, 1, 2, 3),
        init_cfg=dict(
            type="Pretrained",
            checkpoint="https://download.openmmlab.com/mmclassification/v0/resnet/"
            "resnet18_8xb32_in1k_20210831-fbbb1da6.pth",
            prefix="backbone",
        ),
    )
)
