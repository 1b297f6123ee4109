_base_ = ["segmentor.py"]

model = dict(
    backbone=dict(
        type="mmpretrain.TIMMBackbone",
        model_name="pvt_v2_b2",
        features_only=True,
        drop_path_rate=0.1,
        init_cfg=dict(type="TimmPretrained"),
    ),
    decode_head=dict(in_channels=[64, 128, 320, 512], num_classes=2),
)
