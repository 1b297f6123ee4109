# CISNet with a stock auxiliary head.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    auxiliary_head=dict(
        type="FCNHead",
        in_channels=256,
        in_index=2,
        channels=64,
        num_convs=1,
        concat_input=False,
        num_classes=2,
        out_channels=1,
        threshold=0.5,
        norm_cfg=dict(type="BN"),
        loss_decode=dict(
            type="CrossEntropyLoss", use_sigmoid=True, avg_non_ignore=True, loss_weight=0.4
        ),
    )
)
