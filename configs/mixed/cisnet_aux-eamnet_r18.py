# CISNet with EAMNet as its auxiliary head.
_base_ = ["../cisnet/cisnet_r18_camo-256.py"]

model = dict(
    auxiliary_head=dict(
        type="EAMNetHead", in_channels=[64, 128, 256, 512], level_weights=(0.4, 0.2, 0.1)
    )
)
