_base_ = ["segmentor.py"]

model = dict(
    backbone=dict(
        type="mmpretrain.TIMMBackbone",
        model_name="resnet18.tv_in1k",
        features_only=True,
        out_indices=(1, 2, 3, 4),
        init_cfg=dict(type="TimmPretrained"),
    ),
    decode_head=dict(in_channels=[64, 128, 256, 512], num_classes=2),
)
